import random

import pytest

from textgraph import TopicModel, audit_topics


@pytest.fixture
def parts(data, columns):
    return lambda files: [columns(data / "text" / files.format(part)) for part in ("train", "test")]


@pytest.mark.parametrize(
    ("files", "floor"),
    [("r8/{}.tsv", 0.976), ("mr/{}.jsonl", 0.78), ("thucnews/{}.jsonl", 0.88), ("20news/{}", 0.873)],
)
def test_the_defaults_are_accurate_calibrated_and_small(parts, tmp_path, files, floor):
    train, test = parts(files)
    TopicModel.train(*train).save(tmp_path / "m")
    evaluation = TopicModel.load(tmp_path / "m").evaluate(*test)
    assert evaluation.accuracy >= floor
    assert evaluation.calibration_error <= 0.05
    assert (tmp_path / "m").stat().st_size < (10e6 if "20news" in files else 15e6)


def test_the_defaults_find_rare_labels_among_several(parts):
    train, test = parts("reuters/{}.jsonl")
    evaluation = TopicModel.train(*train).evaluate(*test)
    assert evaluation.micro_f1 >= 0.88
    assert evaluation.macro_f1 >= 0.50


def test_word2vec_alone_learns_news(parts):
    train, test = parts("r8/{}.tsv")
    model = TopicModel.train(*train, features="word2vec", algorithm="logistic", threads=2)
    assert model.evaluate(*test).accuracy >= 0.93


def test_an_audit_lists_most_swapped_labels_among_its_first_three_percent(parts):
    (texts, labels), chance = parts("r8/{}.tsv")[1], random.Random(0)
    classes, swapped = sorted({own for [own] in labels}), chance.sample(range(len(texts)), len(texts) // 50)
    for row in swapped:
        labels[row] = chance.choice([own for own in classes if [own] != labels[row]])
    listed = {int(own.id) for own in audit_topics(texts, labels)[: len(texts) * 3 // 100]}
    assert len(listed.intersection(swapped)) >= 0.8 * len(swapped)
