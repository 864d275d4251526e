import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special, stats
from sklearn import datasets, mixture
from sklearn.metrics import adjusted_rand_score

from textgraph.clustering.gaussian_mixture import GaussianMixture
from textgraph.clustering.multinomial_mixture import MultinomialMixture
from textgraph.core.errors import ConvergenceWarning, InputError

BLOBS = datasets.make_blobs(300, 3, centers=3, cluster_std=3, random_state=0)[0]
each_type = pytest.mark.parametrize("kind", ["full", "diag", "spherical"])


def documents(seed, length=40):
    random, topics = np.random.default_rng(seed), np.arange(150) % 3
    return random.multinomial(length, random.dirichlet(np.ones(20), 3)[topics]), topics


def test_gaussian_conforms(conforms):
    conforms(GaussianMixture())


def test_multinomial_conforms(conforms):
    reason = "it takes whatever has predict_proba for a classifier"
    conforms(MultinomialMixture(), {f"check_estimator_sparse_{kind}": reason for kind in ("array", "matrix")})


def test_finds_the_two_sources_of_a_line_of_points():
    random = np.random.default_rng(0)
    X = np.concatenate([random.normal(0, 1, 6000), random.normal(6, 2, 4000)])[:, None]
    model = GaussianMixture(2, tol=1e-6).fit(X)
    found = np.column_stack([model.means_, model.covariances_[:, 0] ** 0.5, model.weights_])
    np.testing.assert_allclose(sorted(found.tolist()), [[0, 1, 0.6], [6, 2, 0.4]], atol=0.08)


@each_type
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
@pytest.mark.filterwarnings("ignore:.*(did not converge|still improving)")
def test_takes_scikit_learns_steps_on_real_tables(data, name, kind):
    X = np.loadtxt(data / "tables" / f"{name}.csv", str, delimiter=",", skiprows=1)[:, :-1].astype(float)
    first, ours = (
        GaussianMixture(3, 1, covariance_type=kind, max_iter=steps, tol=0).fit(X) for steps in (1, 6)
    )
    precisions = np.linalg.inv(first.covariances_) if kind == "full" else 1 / first.covariances_
    start = {"weights_init": first.weights_, "means_init": first.means_, "precisions_init": precisions}
    theirs = mixture.GaussianMixture(3, covariance_type=kind, max_iter=5, tol=0, **start).fit(X)
    np.testing.assert_allclose(ours.history_[:5], theirs.lower_bounds_, atol=1e-6)
    np.testing.assert_allclose(ours.covariances_, theirs.covariances_, rtol=1e-5, atol=1e-9)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
    np.testing.assert_allclose(ours.score_samples(X), theirs.score_samples(X), atol=1e-5)
    assert ours.bic(X) == pytest.approx(theirs.bic(X))
    assert (ours.labels_ == theirs.predict(X)).all()


@given(st.integers(0, 1000), st.sampled_from(["full", "diag", "spherical", "counts"]))
@pytest.mark.filterwarnings("ignore:.*still improving")
def test_every_step_raises_the_likelihood(seed, kind):
    """A step that lost would end the run, so all eight must be there."""
    settings = {"n_init": 1, "max_iter": 8, "tol": 0, "seed": seed}
    if kind == "counts":
        model = MultinomialMixture(4, **settings).fit(documents(seed, length=5)[0])
    else:
        X = np.random.default_rng(seed).normal(size=(200, 2))
        model = GaussianMixture(3, covariance_type=kind, **settings).fit(X)
        assert model.history_[-1] == pytest.approx(model.score(X))
    assert (np.diff(model.history_) > 0).sum() == 7


def test_restarts_find_a_better_fit_and_bic_the_number_of_sources():
    X = datasets.make_blobs(400, centers=12, random_state=1)[0]
    assert GaussianMixture(12, n_init=8).fit(X).score(X) > GaussianMixture(12, n_init=1).fit(X).score(X)
    X = datasets.make_blobs(300, 3, centers=3, random_state=0)[0]
    assert min(range(1, 6), key=lambda count: GaussianMixture(count).fit(X).bic(X)) == 3


@each_type
def test_distance_from_the_origin_changes_nothing(kind):
    near, far = (
        GaussianMixture(3, covariance_type=kind).fit(X).score_samples(X) for X in (BLOBS, BLOBS + 1e9)
    )
    np.testing.assert_allclose(far, near, atol=1e-4)


@each_type
def test_repeated_rows_and_large_collinear_columns_stay_finite(kind):
    for X in np.repeat([[0, 1e7], [3e6, 1]], 5, axis=0), BLOBS[:, [0, 0, 1]] * 1e7:
        assert np.isfinite(GaussianMixture(3, covariance_type=kind).fit(X).score_samples(X)).all()


def test_many_blocks_on_threads_give_the_same_model():
    X = datasets.make_blobs(30_000, 4, centers=3, cluster_std=3, random_state=0)[0]
    one, three = (GaussianMixture(3, threads=threads).fit(X) for threads in (1, 3))
    np.testing.assert_allclose(one.covariances_, three.covariances_)
    assert (one.labels_ == three.predict(X)).all()


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_multinomial_finds_topics_and_scores_as_scipy_does(layout):
    X, topics = documents(0)
    model = MultinomialMixture(3).fit(layout(X))
    assert adjusted_rand_score(topics, model.labels_) > 0.95
    each = np.array([stats.multinomial(40, np.exp(own)).logpmf(X) for own in model.feature_log_prob_])
    expected = special.logsumexp(each.T + np.log(model.weights_), axis=1)
    np.testing.assert_allclose(model.score_samples(layout(X)), expected)
    np.testing.assert_allclose(model.predict_proba(np.zeros((1, 20))), [model.weights_])
    assert model.bic(X) == pytest.approx(59 * np.log(150) - 2 * expected.sum())


@pytest.mark.parametrize("kind", [GaussianMixture, MultinomialMixture])
def test_a_loaded_copy_answers_the_same(kind, tmp_path):
    X = documents(0)[0]
    model = kind(3).fit(X)
    model.save(tmp_path / "model")
    assert (kind.load(tmp_path / "model").predict_proba(X) == model.predict_proba(X)).all()


def test_warns_when_it_stops_short():
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        GaussianMixture(3, max_iter=2, tol=0).fit(BLOBS)


def test_refuses_full_covariances_that_cannot_fit_and_negative_counts():
    with pytest.raises(InputError, match='covariance_type="diag"'):
        GaussianMixture().fit(np.zeros((2, 300_000)))
    with pytest.raises(InputError, match="needs counts"):
        MultinomialMixture().fit(BLOBS)


def test_a_multinomial_mixture_keeps_the_best_of_given_starts_and_smooths_each_column():
    X, alpha = np.array([[90, 0], [90, 0], [0, 80], [0, 80]]), np.array([1.0, 3.0])
    model = MultinomialMixture(2, alpha=alpha).fit_from(X, [[0, 1, 0, 1], [1, 1, 0, 0]])
    assert model.predict(X).tolist() == [1, 1, 0, 0]
    np.testing.assert_allclose(np.exp(model.feature_log_prob_), [[1 / 164, 163 / 164], [181 / 184, 3 / 184]])
    with pytest.raises(InputError, match="from 0 to 1"):
        model.fit_from(X, [[0, 1, 2, 1]])
