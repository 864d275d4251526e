import pytest

from textgraph.core.errors import InputError
from textgraph.jobs.topics.model import TopicModel
from textgraph.readers.documents import read_labelled

ALGORITHMS = ["auto", "naive-bayes", "logistic", "svm"]


def columns(source):
    documents = read_labelled(source)
    return [document.text for document in documents], [document.labels for document in documents]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("features", ["auto", "counts", "tfidf", "word2vec"])
def test_several_labels_work_even_if_one_is_everywhere_and_one_is_rare(features, algorithm):
    texts = ["soup bread cake", "star planet moon", "soup bread star planet"] * 6 + ["goal"]
    labels = [["all", "food"], ["all", "space"], ["all", "food", "space"]] * 6 + [["all", "sport"]]
    model = TopicModel.train(texts, labels, features=features, algorithm=algorithm)
    predictions = model.predict([texts[0], "", "unheard"], top=4)
    assert {"all", "food"} <= set(predictions[0].labels)
    assert all(0 <= score <= 1 for score in predictions[0].scores.values())
    assert [(own.label, own.labels) for own in predictions[1:]] == [(None, [])] * 2


def test_documents_without_text_or_label_make_no_class():
    model = TopicModel.train(["soup", "star", " \n", "goal"], ["food", "space", "blank", None])
    assert model.predictor.classes == ["food", "space"]


def test_no_texts_give_no_predictions():
    assert TopicModel.train(["soup", "star"], ["food", "space"]).predict([]) == []


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ([], [], {}, "no labels"),
        (["soup", "star"], ["food", "FOOD"], {}, "only one class"),
        (["soup", "star"], ["food"], {}, "2 texts, but 1"),
        (["soup", None], "ab", {}, "must be a string"),
        (["...", "--"], "ab", {}, "word"),
        (["soup", "star"], "ab", {"features": "bert"}, "must be one of"),
        (["soup", "star"], "ab", {"algorithm": "forest"}, "must be one of"),
    ],
)
def test_unusable_training_data_is_refused(texts, labels, options, message):
    with pytest.raises(InputError, match=message):
        TopicModel.train(texts, labels, **options)


@pytest.mark.parametrize(
    ("files", "features", "algorithm", "measure", "floor"),
    [
        ("20news/{}", "tfidf", "svm", "accuracy", 0.86),
        ("r8/{}.tsv", "auto", "auto", "accuracy", 0.965),
        ("r8/{}.tsv", "word2vec", "logistic", "accuracy", 0.93),
        ("mr/{}.jsonl", "auto", "auto", "accuracy", 0.76),
        ("thucnews/{}.jsonl", "tfidf", "svm", "accuracy", 0.86),
        ("reuters/{}.jsonl", "tfidf", "svm", "micro_f1", 0.85),
    ],
)
def test_public_sets_reach_their_floors(data, files, features, algorithm, measure, floor):
    train, test = (columns(data / "text" / files.format(part)) for part in ("train", "test"))
    model = TopicModel.train(*train, features=features, algorithm=algorithm, threads=2)
    assert getattr(model.evaluate(*test), measure) >= floor
