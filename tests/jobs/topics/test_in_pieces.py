import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer

from textgraph import TopicModel
from textgraph.core import kept, texts
from textgraph.core.errors import InputError
from textgraph.selection import search

ONE = [[label] for label in "ab" * 15 + "cab" * 5 + "d" * 4]
SEVERAL = [["a"], ["b"], ["a", "b"]] * 10 + [["c", "a"], ["b"], ["c"]] * 5 + [["d"]] * 4


@pytest.fixture(autouse=True)
def _many_bundles_on_disk(monkeypatch):
    monkeypatch.setattr(texts, "_CHARACTERS_A_PART", 150)
    monkeypatch.setattr(kept, "_BYTES_HELD", 0)


def chances(model, new):
    return np.array([[own.scores[name] for name in "abcd"] for own in model.predict(new, top=4)])


@pytest.mark.parametrize("features", ["counts", "hashed"])
@pytest.mark.parametrize("labels", [ONE, SEVERAL, ONE[:30] + SEVERAL[30:]], ids=["one", "several", "both"])
def test_updates_give_what_scikit_learn_gets_from_all_the_texts(invented, tmp_path, features, labels):
    written, new = invented(labels), invented("abcd", 4, seed=5)
    model = TopicModel.train(iter(written[:30]), labels[:30], features=features, algorithm="naive-bayes")
    for part in slice(30, 45), slice(45, None):
        model.save(tmp_path / "m")
        model = TopicModel.load(tmp_path / "m").updated(iter(written[part]), labels[part])
    bag = CountVectorizer().fit(written)
    if labels is ONE:
        peer = MultinomialNB().fit(bag.transform(written), np.ravel(labels))
    else:
        y = MultiLabelBinarizer().fit_transform(labels)
        peer = OneVsRestClassifier(MultinomialNB()).fit(bag.transform(written), y)
    assert_allclose(chances(model, new), peer.predict_proba(bag.transform(new)), atol=1e-5)
    whole = TopicModel.train(written, labels, features=features, algorithm="naive-bayes")
    assert model.keywords() == whole.keywords()
    assert len(model.trained_on) == len(written)


@pytest.mark.parametrize("features", ["auto", "tfidf", "pairs", "characters"])
def test_weighted_naive_bayes_learns_a_new_class_and_keeps_the_old(invented, features):
    model = TopicModel.train(invented("ab" * 15), "ab" * 15, features=features, algorithm="naive-bayes")
    model = model.updated(invented("c" * 15, seed=1), "c" * 15)
    assert model.evaluate(invented("abc" * 20, 20, seed=2), "abc" * 20).accuracy >= 0.95
    assert model.predictor.validation is None


def test_an_update_leaves_out_what_is_learned_already(invented, said):
    model = TopicModel.train(written := invented(ONE), ONE, features="counts", algorithm="naive-bayes")
    assert model.updated(written, ONE).predict(written) == model.predict(written)
    assert said[-1] == "left out 49 documents that the model has learned already"


def test_other_algorithms_say_that_they_cannot_be_updated(invented):
    model = TopicModel.train(invented(ONE), ONE, features="tfidf", algorithm="svm")
    with pytest.raises(InputError, match=r"\(svm on tfidf\) cannot be updated .* naive-bayes"):
        model.updated(["a1"], "a")


@pytest.mark.parametrize("algorithm", ["svm", "logistic"])
@pytest.mark.parametrize("classes", ["ab", "abcd"])
def test_hashed_linear_models_agree_with_those_fitted_in_memory(invented, algorithm, classes):
    labels, new = sorted(classes * 40), invented(classes * 25, 6, seed=1)
    hashed, plain = (
        TopicModel.train(invented(labels), labels, features=features, algorithm=algorithm).predict(new)
        for features in ("hashed", "words")
    )
    assert np.mean([one.label == other.label for one, other in zip(hashed, plain, strict=True)]) >= 0.97
    assert (
        np.mean([abs(one.confidence - other.confidence) for one, other in zip(hashed, plain, strict=True)])
        < 0.03
    )


def test_a_model_is_the_same_however_its_texts_are_bundled(invented, monkeypatch, tmp_path):
    TopicModel.train(iter(invented(ONE)), ONE).save(tmp_path / "many")
    monkeypatch.undo()
    TopicModel.train(invented(ONE), ONE).save(tmp_path / "one")
    assert (tmp_path / "many").read_bytes() == (tmp_path / "one").read_bytes()


def test_a_large_input_is_validated_on_only_as_many_folds_as_it_needs(invented, monkeypatch):
    monkeypatch.setattr(search, "_ENOUGH_HELD_OUT", 25)
    validation = TopicModel.train(invented("ab" * 50), "ab" * 50).predictor.validation
    assert (validation.folds, validation.samples) == (3, 30)
