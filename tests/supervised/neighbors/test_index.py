import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from textgraph.core.errors import InputError
from textgraph.supervised.neighbors.index import NearestNeighbors

EXACT = "brute", "kd-tree", "inverted-lists"


def counts(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return random.random((rows, columns)) * (random.random((rows, columns)) < 0.6) + np.eye(1, columns)


def divergences(queries, points):
    queries, points = (rows / rows.sum(axis=1, keepdims=True) for rows in (queries, points))
    return rel_entr(queries[:, None], np.maximum(points, 1e-12)).sum(axis=2)


@pytest.mark.parametrize("columns", [3, 37])
@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        ({"metric": "euclidean"}, cdist),
        ({"metric": "manhattan"}, lambda a, b: cdist(a, b, "cityblock")),
        ({"metric": "hamming"}, lambda a, b: cdist(a, b, "hamming")),
        ({"metric": "cosine"}, lambda a, b: cdist(a, b, "cosine")),
        ({"metric": "kl"}, divergences),
        ({"p": 3}, lambda a, b: cdist(a, b, "minkowski", p=3)),
        ({"p": 1.5}, lambda a, b: cdist(a, b, "minkowski", p=1.5)),
        ({"p": 0}, lambda a, b: (a[:, None] != b).sum(axis=2)),
    ],
)
def test_every_exact_index_finds_the_distances_that_scipy_does(settings, reference, columns):
    points, queries = counts(301, columns), counts(41, columns, seed=1)
    expected = reference(queries, points)
    ways = [("brute", np.asarray), ("brute", sparse.csr_array), ("inverted-lists", sparse.csr_array)]
    if settings.get("metric") not in ("cosine", "kl"):
        ways.append(("kd-tree", np.asarray))
    for algorithm, layout in ways:
        index = NearestNeighbors(7, algorithm=algorithm, **settings).fit(layout(points))
        for asked in queries, sparse.csr_array(queries):
            distances, rows = index.kneighbors(asked)
            np.testing.assert_allclose(distances, np.sort(expected)[:, :7], atol=1e-12)
            np.testing.assert_allclose(distances, np.take_along_axis(expected, rows, 1), atol=1e-12)


@given(st.integers(1, 200), st.integers(1, 20), st.integers(1, 40), st.integers(0, 2), st.integers(0, 99))
def test_of_equally_near_rows_every_exact_index_takes_the_earlier(rows, columns, count, p, seed):
    random, count = np.random.default_rng(seed), min(count, rows)
    points, queries = random.integers(0, 3, (rows, columns)), random.integers(0, 3, (19, columns))
    gaps = np.abs(queries[:, None] - points)
    expected = np.argsort((gaps**p * (gaps > 0)).sum(axis=2), stable=True)[:, :count]
    for algorithm in EXACT:
        found = NearestNeighbors(count, p=p, algorithm=algorithm).fit(points).kneighbors(queries)[1]
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_differences_too_fine_for_float32_still_decide(metric, scale):
    random = np.random.default_rng(0)
    points = scale * (random.normal(size=(600, 5)) + 1e9 * random.integers(-1, 2, (600, 1)))
    queries = points[:50] + scale * random.normal(size=(50, 5))
    expected = np.argsort(cdist(queries, points, metric))[:, :3]
    for algorithm in EXACT:
        index = NearestNeighbors(3, p=2 if metric == "euclidean" else 1, algorithm=algorithm).fit(points)
        np.testing.assert_array_equal(index.kneighbors(queries)[1], expected)


@pytest.mark.parametrize("algorithm", EXACT)
def test_a_distance_that_overflows_is_infinite_and_names_a_real_row(algorithm):
    distances, rows = NearestNeighbors(2, algorithm=algorithm).fit([[0], [1], [2]]).kneighbors([[1e300]])
    assert (distances.tolist(), rows.tolist()) == ([[np.inf, np.inf]], [[0, 1]])


def test_auto_picks_an_exact_index_to_suit_the_data():
    inputs = counts(5000, 2), counts(5000, 30), sparse.csr_array(counts(50, 30))
    assert [NearestNeighbors().fit(X).algorithm_ for X in inputs] == ["kd-tree", "brute", "inverted-lists"]
    assert NearestNeighbors(metric="cosine").fit(inputs[0]).algorithm_ == "brute"


def test_a_stored_row_is_not_its_own_neighbour_even_among_copies():
    distances, rows = NearestNeighbors(1).fit([[0], [0], [0], [5]]).kneighbors()
    assert (distances.ravel().tolist(), rows.ravel().tolist()) == ([0, 0, 0, 5], [1, 0, 0, 0])


def test_an_empty_row_is_at_right_angles_to_all():
    distances, _ = NearestNeighbors(2, "cosine").fit([[0, 0], [1, 0]]).kneighbors([[2, 0], [0, 0]])
    assert distances.tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_hashing_finds_most_neighbours_and_more_with_more_tables(layout):
    random = np.random.default_rng(0)
    points = layout(random.normal(size=(40, 32)).repeat(50, axis=0) + random.normal(3, 0.5, (2000, 32)))
    exact = NearestNeighbors().fit(points).kneighbors()[1]

    def recall(**settings):
        found = NearestNeighbors(algorithm="lsh", **settings).fit(points).kneighbors()[1]
        return (found[:, :, None] == exact[:, None]).any(axis=2).mean()

    assert recall(n_tables=2) < 0.9 < 0.98 < recall()


def test_hashing_looks_everywhere_if_a_region_has_too_few_rows():
    points = counts(30, 8)
    hashed = NearestNeighbors(29, algorithm="lsh", n_tables=1, n_bits=12).fit(points)
    np.testing.assert_array_equal(hashed.kneighbors(), NearestNeighbors(29).fit(points).kneighbors())


@pytest.mark.parametrize("algorithm", [*EXACT, "lsh"])
def test_a_loaded_copy_answers_the_same_on_any_number_of_threads(algorithm, tmp_path):
    points = counts(2000, 6)
    index = NearestNeighbors(algorithm=algorithm, threads=1)
    index.fit(sparse.csr_array(points) if algorithm == "inverted-lists" else points).save(tmp_path / "index")
    loaded = NearestNeighbors.load(tmp_path / "index").set_params(threads=3)
    np.testing.assert_array_equal(loaded.kneighbors(points), index.kneighbors(points))


def test_a_model_whose_rows_do_not_fit_its_shape_is_refused(tmp_path):
    index = NearestNeighbors().fit(counts(9, 4))
    index.n_features_in_ = 400
    index.save(tmp_path / "index")
    with pytest.raises(InputError, match="damaged"):
        NearestNeighbors.load(tmp_path / "index").kneighbors(counts(1, 400))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_neighbors": 4}, "from 1 to 3"),
        ({"n_neighbors": 1.5}, "from 1 to 3"),
        ({"metric": "kl"}, "needs counts or shares"),
        ({"metric": "taxi"}, "one of minkowski"),
        ({"p": -1}, "0 or more"),
        ({"algorithm": "kd-tree", "metric": "cosine"}, "K-D tree takes neither"),
        ({"algorithm": "lsh", "n_bits": 99}, "from 1 to 24"),
    ],
)
def test_a_setting_that_cannot_work_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        NearestNeighbors(**settings).fit([[-1], [0], [1]]).kneighbors([[0]])


def test_it_follows_scikit_learns_protocol(conforms):
    conforms(NearestNeighbors())
