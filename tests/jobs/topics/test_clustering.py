import json
import shutil

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, silhouette_score
from typer.testing import CliRunner

from textgraph import read_labelled
from textgraph.cli.app import app
from textgraph.core.errors import InputError
from textgraph.jobs.topics.clustering import cluster_topics

ALGORITHMS = ["kmeans", "mixture", "agglomerative"]


def texts_and_classes(source):
    documents = read_labelled(source)
    return [own.text for own in documents], [own.labels[0] for own in documents]


def labels_of(found):
    return [str(prediction.label) for prediction in found.predictions]


def planted(topics, each, own_words=12):
    random = np.random.default_rng(0)
    return [
        " ".join([f"t{topic}w{word}x" for word in random.integers(30, size=own_words)] + ["the", "of"])
        for topic in range(topics)
        for _ in range(each)
    ]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("clusters", [4, None])
def test_the_sample_topics_are_found_and_named_without_common_words(corpora, algorithm, clusters):
    texts, classes = texts_and_classes(corpora / "topics" / "train")
    found = cluster_topics(texts, clusters=clusters, algorithm=algorithm)
    assert adjusted_rand_score(classes, labels_of(found)) == 1
    assert [topic.size for topic in found.topics] == [12] * 4
    words = {word for topic in found.topics for word in topic.keywords[:5]}
    assert {"stars", "salt", "goal", "soil"} <= words
    assert not words & {"the", "and", "of", "a"}
    assert silhouette_score(found.coordinates, classes) > 0.4


@pytest.mark.parametrize("topics", [2, 7, 16])
def test_it_counts_unrelated_topics(topics):
    assert len(cluster_topics(planted(topics, 15)).topics) == topics


def test_topics_in_a_script_without_spaces_are_named_by_words():
    texts = ["足球比赛今晚", "昨天足球比赛", "足球联赛", "股票市场上涨", "股票市场下跌", "买入股票"]
    assert [topic.keywords[0] for topic in cluster_topics(texts, clusters=2).topics] == ["足球", "股票"]


def test_a_document_between_topics_is_the_least_certain():
    found = cluster_topics([*planted(2, 20), "t0w1x t0w2x t1w1x t1w2x"], clusters=2)
    confidences = [prediction.confidence for prediction in found.predictions]
    assert confidences[-1] < 0.8 < min(confidences[:-1])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("clusters", [None, 1, 2, 3, 6])
def test_copies_give_topics_with_distinct_names_that_cover_every_document(algorithm, clusters):
    found = cluster_topics(["red wine"] * 4 + ["fast car"] * 2, clusters=clusters, algorithm=algorithm)
    sizes = [labels_of(found).count(topic.name) for topic in found.topics]
    assert sizes == [topic.size for topic in found.topics] == sorted(sizes, reverse=True)
    assert sum(sizes) == 6


@pytest.mark.parametrize(
    ("texts", "settings", "complaint"),
    [
        (["", " "], {}, "no words"),
        (["same", "same"], {}, "no topics to find"),
        (["one", "other"], {}, "no topics to find"),
        (["a b", "a c", "d"], {"clusters": 3}, "ask for 1 to 2"),
        (["a b", "a c", "d"], {"algorithm": "lda"}, "one of kmeans"),
    ],
)
def test_what_cannot_be_clustered_is_explained(texts, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        cluster_topics(texts, **settings)


def test_the_command_gives_each_file_a_row_in_order_and_an_empty_one_no_label(corpora, tmp_path, caplog):
    caplog.set_level("INFO", "textgraph")
    shutil.copytree(corpora / "topics" / "train", tmp_path, dirs_exist_ok=True)
    (tmp_path / "cooking" / "empty.txt").touch()
    result = CliRunner().invoke(app, ["topics", "cluster", str(tmp_path), "--json"], catch_exceptions=False)
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [row["id"] for row in rows] == sorted(map(str, tmp_path.glob("*/*")))
    assert [row["id"] for row in rows if row["label"] is None] == [str(tmp_path / "cooking" / "empty.txt")]
    assert "chose 4 topics" in caplog.text
    assert f"{rows[0]['label']} (12 documents): " in caplog.text


def test_it_follows_real_classes_far_better_than_kmeans_on_tfidf(data):
    texts, classes = texts_and_classes(data / "text" / "as-found" / "ag-news.csv")
    peer = KMeans(4, random_state=0).fit_predict(TfidfVectorizer(stop_words="english").fit_transform(texts))
    ours = labels_of(cluster_topics(texts, clusters=4))
    assert adjusted_rand_score(classes, ours) > max(0.55, adjusted_rand_score(classes, peer) + 0.2)
