import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.cluster import hierarchy
from sklearn import datasets, decomposition, discriminant_analysis
from sklearn.metrics import adjusted_rand_score

from textgraph.core.errors import InputError
from textgraph.jobs.table.exploring.axes import project_table
from textgraph.jobs.table.exploring.clusters import cluster_table
from textgraph.jobs.table.exploring.outliers import find_outliers

ALGORITHMS = ["kmeans", "mixture", "agglomerative"]
WINE, CULTIVARS = datasets.load_wine(return_X_y=True)
SCORES = stats.zscore(WINE)
WINES = {f"c{place}": column for place, column in enumerate(WINE.T)} | {"cultivar": CULTIVARS}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_planted_groups_are_counted_found_and_described_whatever_their_units(algorithm):
    points, groups = datasets.make_blobs([60, 40, 20], centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    found = cluster_table({"mm": points[:, 0] * 1000, "m": points[:, 1]}, algorithm=algorithm)
    assert [row.label for row in found.rows] == [str(group + 1) for group in groups]
    assert [(own.size, own.traits[0]) for own in found.clusters[1:]] == [(40, "high mm"), (20, "high m")]
    assert (found.scree is None) == (algorithm == "mixture")
    assert (found.merges is None) == (algorithm != "agglomerative")


@pytest.mark.parametrize("linkage", ["ward", "single", "complete", "average", "centroid"])
def test_the_merges_are_scipys_and_the_agreement_is_scikit_learns(linkage):
    found = cluster_table(WINES, clusters=3, algorithm="agglomerative", linkage=linkage, target="cultivar")
    assert_allclose(found.merges[:, 2], hierarchy.linkage(SCORES, linkage)[:, 2], rtol=1e-5)
    expected = adjusted_rand_score(CULTIVARS, [row.label for row in found.rows])
    assert found.agreement.pairs.adjusted_rand == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("clusters", [None, 1, 2, 4])
def test_copies_are_clustered_and_an_empty_row_is_not(algorithm, clusters):
    found = cluster_table({"hue": ["a", None, "a", "a", "b"]}, clusters=clusters, algorithm=algorithm)
    assert [row.label is None for row in found.rows] == [False, True, False, False, False]
    assert np.isnan(found.coordinates).all(axis=1).tolist() == [False, True, False, False, False]
    assert sum(cluster.size for cluster in found.clusters) == 4


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_column_of_very_many_categories_does_not_hide_the_groups(algorithm):
    random, groups = np.random.default_rng(0), np.arange(900) % 2
    table = {"x": random.normal(20 * groups), "shop": [f"s{row // 3}" for row in range(900)], "y": groups}
    assert cluster_table(table, clusters=2, algorithm=algorithm, target="y").agreement.accuracy == 1


@pytest.mark.parametrize(
    ("algorithm", "peer"),
    [
        ("pca", decomposition.PCA(2)),
        ("svd", decomposition.TruncatedSVD(2, algorithm="arpack")),
        ("lda", discriminant_analysis.LinearDiscriminantAnalysis()),
    ],
)
def test_the_axes_are_scikit_learns(algorithm, peer):
    found, expected = (
        project_table(WINES, algorithm=algorithm, target="cultivar"),
        peer.fit(SCORES, CULTIVARS),
    )
    # Ours shrinks LDA's covariance a little.
    tolerance = 0.03 if algorithm == "lda" else 1e-5
    for ours, theirs in zip(found.coordinates.T, expected.transform(SCORES).T, strict=True):
        assert abs(np.corrcoef(ours, theirs)[0, 1]) > 1 - tolerance
    assert_allclose(found.explained, expected.explained_variance_ratio_, atol=tolerance)


@pytest.mark.parametrize("algorithm", ["pca", "svd"])
@pytest.mark.parametrize("share", [0.5, 0.9, 1])
def test_a_share_of_the_variance_takes_the_fewest_axes_that_reach_it(algorithm, share):
    found = project_table(WINES, algorithm=algorithm, variance=share, target="cultivar")
    assert sum(found.explained[:-1]) < share <= sum(found.explained) + 1e-6


def test_lda_places_rows_that_have_no_class():
    found = project_table({"x": [1, 2, 8, 9, 8.5], "y": [*"aabb", None]}, algorithm="lda", target="y")
    assert found.coordinates[4] == pytest.approx(found.coordinates[2:4].mean())


@pytest.mark.parametrize(
    ("job", "settings", "complaint"),
    [
        (cluster_table, {"clusters": 81}, "from 1 to 80"),
        (cluster_table, {"algorithm": "pca"}, "one of kmeans"),
        (project_table, {"algorithm": "lda"}, "--target"),
        (project_table, {"algorithm": "lda", "target": "rent"}, "lda needs classes"),
        (project_table, {"dimensions": 2, "variance": 0.9}, "not both"),
        (project_table, {"variance": 0}, "such as 0.9"),
    ],
)
def test_what_cannot_be_done_is_explained(flats, job, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        job(flats, **settings)


def test_outlier_scores_are_a_normal_distributions_log_likelihoods():
    logs = stats.norm.logpdf(SCORES).sum(axis=1)
    found = find_outliers({name: cells for name, cells in WINES.items() if name != "cultivar"})
    assert [int(row.id) - 1 for row in found] == np.argsort(logs).tolist()
    assert_allclose([row.score for row in found], logs.mean() - np.sort(logs), rtol=0.002)


def test_a_wild_number_and_a_rare_category_come_first_and_an_empty_row_last(fruit):
    table = fruit(90)
    table["weight"][5], table["colour"][8] = 1000, "gren"
    for name in table.keys() - {"id"}:
        table[name][0] = None
    first, second, *_, last = find_outliers(table)
    assert [(first.id, first.cells), (second.id, second.cells)] == [
        ("r0-5", ["weight = 1000"]),
        ("r0-8", ["colour = gren"]),
    ]
    assert (last.id, last.score) == ("r0-0", None)
