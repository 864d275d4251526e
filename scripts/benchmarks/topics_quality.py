"""How good the topic classifier's defaults are, beside the best of several scikit-learn pipelines."""

import warnings

import numpy as np
from benchmarks.measuring import DATA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from textgraph import TopicModel, audit_topics, read_labelled

ENDINGS = {"20news": "", "r8": ".tsv", "mr": ".jsonl", "thucnews": ".jsonl", "reuters": ".jsonl"}
DRAWS = 5


def rows(scratch):
    warnings.simplefilter("ignore")
    sets = {name: [read(name, part) for part in ("train", "test")] for name in ENDINGS}
    for name, (train, test) in sets.items():
        result = TopicModel.train(*train).evaluate(*test)
        if name == "reuters":
            ours = f"{100 * result.micro_f1:.1f} / {100 * result.macro_f1:.1f}"
            yield f"`{name}`: Micro-F1 / Macro-F1", ours, f"scikit-learn: {one_against_rest(train, test)}", ""
            continue
        few = [TopicModel.train(*part(train, some_of_each(train, 10, seed))) for seed in range(DRAWS)]
        errors = [model.evaluate(*test).calibration_error for model in few]
        calibration = f"{result.calibration_error:.3f}; {np.mean(errors):.3f}, at worst {max(errors):.3f}"
        yield (
            f"`{name}`",
            f"{result.accuracy:.1%}",
            f"scikit-learn: {best_pipeline(train, test):.1%}",
            calibration,
        )
    del sets["reuters"]
    for name, (train, _) in sets.items():
        yield f"`{name}`: swapped labels that `audit` finds", f"{swaps_found(*train):.0%}", "", ""
    for name, (train, test) in sets.items():
        ours, theirs = (
            np.mean([labelling(train, test, seed, way) for seed in (0, 1)]) for way in (True, False)
        )
        yield f"`{name}`: 200 labels that `suggest` picks", f"{ours:.1%}", f"at random: {theirs:.1%}", ""


def read(name, part):
    documents = read_labelled(DATA / "text" / name / f"{part}{ENDINGS[name]}")
    labels = [one.labels if name == "reuters" else one.labels[0] for one in documents]
    return [one.text for one in documents], labels


def part(examples, rows):
    return [[column[row] for row in rows] for column in examples]


def some_of_each(examples, count, seed):
    labels = np.array(examples[1])
    order = np.random.default_rng(seed).permutation(len(labels))
    return np.concatenate([order[labels[order] == label][:count] for label in np.unique(labels)])


def best_pipeline(train, test):
    """Picked on the test set. Character n-grams are tried on short texts."""
    terms = [{}, {"ngram_range": (1, 2)}]
    if np.mean([len(text) for text in train[0]]) < 200:
        terms += [{"analyzer": "char", "ngram_range": sizes} for sizes in ((1, 2), (1, 3), (2, 5))]
    scores = []
    for settings in terms:
        vectoriser = TfidfVectorizer(sublinear_tf=True, **settings)
        known, unknown = vectoriser.fit_transform(train[0]), vectoriser.transform(test[0])
        for classifier in LinearSVC(), ComplementNB(alpha=0.3):
            scores.append(classifier.fit(known, train[1]).score(unknown, test[1]))
    return max(scores)


def one_against_rest(train, test):
    vectoriser, binariser = TfidfVectorizer(sublinear_tf=True), MultiLabelBinarizer()
    model = OneVsRestClassifier(LinearSVC()).fit(
        vectoriser.fit_transform(train[0]), binariser.fit_transform(train[1])
    )
    truth, predicted = binariser.transform(test[1]), model.predict(vectoriser.transform(test[0]))
    return " / ".join(f"{100 * f1_score(truth, predicted, average=mean):.1f}" for mean in ("micro", "macro"))


def swaps_found(texts, labels):
    """Of 2% of the labels, each swapped for any other, the share in a list as long as 3% of the documents."""
    random, labels, names = np.random.default_rng(0), list(labels), sorted(set(labels))
    swapped = random.choice(len(labels), len(labels) // 50, replace=False)
    for row in swapped:
        labels[row] = str(random.choice([name for name in names if name != labels[row]]))
    listed = [int(finding.id) for finding in audit_topics(texts, labels)[: 3 * len(labels) // 100]]
    return np.isin(swapped, listed).mean()


def labelling(train, test, seed, suggested):
    """The accuracy after five labels a class, and then four rounds of 50."""
    known = some_of_each(train, 5, seed).tolist()
    for _ in range(4):
        rest = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(len(train[0])), known))
        if suggested:
            picks = TopicModel.train(*part(train, known)).suggest(part(train, rest)[0], count=50)
            rest = rest[[int(pick.id) for pick in picks]]
        known += rest[:50].tolist()
    return TopicModel.train(*part(train, known)).evaluate(*test).accuracy
