"""What every estimator that the package exports must do."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import is_regressor
from sklearn.utils import get_tags

import textgraph
from textgraph.core.arrays import dense
from textgraph.core.estimator import Estimator

EXPORTED = {name: getattr(textgraph, name) for name in textgraph.__all__}
KINDS = {name: own for name, own in EXPORTED.items() if isinstance(own, type) and issubclass(own, Estimator)}
METHODS = "predict", "predict_proba", "decision_function", "score_samples", "transform", "kneighbors"
REQUIRED = {"SoundFeatures": [8000]}
# For those that take no new rows.
FITTED = {
    "AgglomerativeClustering": "model.cut(5)",
    "DeepWalk": "model.vectors_",
    "Word2Vec": "model.vectors_",
}
# Only `textgraph` is imported, so the file itself must lead to the classes that it needs.
ANSWER_AFRESH = """
import pickle, sys
import textgraph
from textgraph.core.model_file import Stored
answers = []
for path, X, questions in pickle.load(sys.stdin.buffer):
    model = Stored.load(path)
    answers.append([eval(question) for question in questions])
pickle.dump(answers, sys.stdout.buffer)
"""


def inputs_for(name):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(["sun", "moon", "star", "salt", "soup"], 12)) for _ in range(40)]
    match name:
        case "BagOfWords" | "DocumentVectors" | "Word2Vec":
            return [texts]
        case "DeepWalk":
            return [sparse.csr_array(1 - np.eye(6))]
        case "DigitNormalizer" | "BagOfVisualWords":
            return [list(random.random((6, 48, 48)))]
        case "FourierFeatures" | "SoundFeatures":
            return [list(random.normal(size=(6, 4000)))]
    codes = random.integers(4, size=(40, 5)).astype(float)
    takes = get_tags(KINDS[name]()).input_tags
    gapped = np.where(np.eye(40, 5), np.nan, codes) if takes.allow_nan else codes
    return [gapped, sparse.csr_array(codes)] if takes.sparse else [gapped]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """For each estimator, pairs of what it said and what its loaded copy says in another process."""
    folder, cases, originals = tmp_path_factory.mktemp("models"), [], []
    for name, kind in KINDS.items():
        for X in inputs_for(name):
            model = kind(*REQUIRED.get(name, []))
            model.fit(X, np.arange(40) / 7 if is_regressor(model) else np.arange(40) % 3)
            calls = [f"model.{method}(X)" for method in METHODS if hasattr(model, method)]
            questions = [FITTED[name]] if name in FITTED else calls
            model.save(path := folder / str(len(cases)))
            cases.append((path, X, questions))
            originals.append((name, [eval(question, {"model": model, "X": X}) for question in questions]))
    command = [sys.executable, "-c", ANSWER_AFRESH]
    output = subprocess.run(command, input=pickle.dumps(cases), stdout=subprocess.PIPE, check=True).stdout
    pairs = {name: [] for name in KINDS}
    for (name, said), repeated in zip(originals, pickle.loads(output), strict=True):
        pairs[name] += zip(said, repeated, strict=True)
    return pairs


@pytest.mark.parametrize("name", KINDS)
def test_a_copy_loaded_in_a_fresh_process_answers_the_same(answers, name):
    assert answers[name]
    for said, repeated in answers[name]:
        assert_array_equal(dense(repeated), dense(said), strict=True)
