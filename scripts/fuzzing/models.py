"""Model headers. The checksum is made right again, so that the model is decoded, and it is then used.

In loading, any other error than a TextgraphError is a fault. In use, a fault is an index out of bounds in a
kernel, a crash, a hang or a lack of memory; errors that Python or numpy catches are counted apart.
"""

import json
import multiprocessing
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from mutation import CORPORA, mutated
from safetensors.numpy import load, save

from textgraph import Graph, NodeModel, TopicModel, read_edges, read_labelled, read_node_labels
from textgraph.core.errors import TextgraphError
from textgraph.core.kernels import Kernel
from textgraph.core.model_file import Stored, _checksum
from textgraph.jobs.table.model import TableModel

_TEXTS = ["the moons of Jupiter", "a late goal won the cup", ""]
_ROWS = np.random.default_rng(0).normal(size=(40, 3))
_TABLE = {
    "a": _ROWS[:, 0],
    "b": _ROWS[:, 1],
    "c": ["x", "y"] * 20,
    "kind": np.where(_ROWS[:, 0] > 0, "p", "q"),
}
_VALUES = [
    None,
    True,
    False,
    0,
    1,
    -1,
    2,
    3,
    64,
    2**31,
    2**64,
    -(2**40),
    0.5,
    1e308,
    float("nan"),
    "",
    "x",
    [],
    {},
]
_WORDS = [b'"', b"{", b"}", b"[", b"]", b",", b"\\", b"9", b"-", b"null", b"F32", b"I64", b"BF16", b"F8_E4M3"]


def _train(folder: Path) -> None:
    documents = list(read_labelled(CORPORA / "topics/train"))
    texts, labels = [own.text for own in documents], [own.labels for own in documents]
    models: list[Stored] = [
        TopicModel.train(texts, labels, features=features, algorithm=algorithm)
        for features, algorithm in [("counts", "naive-bayes"), ("tfidf", "svm"), ("word2vec", "logistic")]
    ]
    graph = read_edges(CORPORA / "graph/edges.txt")
    known = read_node_labels(CORPORA / "graph/train.txt", graph.nodes)
    models.append(NodeModel.train(graph, known, texts=dict(zip(graph.nodes, texts, strict=False))))
    for algorithm in "tree", "forest", "knn", "kernel-svm", "network", "naive-bayes":
        models.append(TableModel.train(_TABLE, "kind", algorithm=algorithm))
    for number, model in enumerate(models):
        model.save(folder / f"sample-{number}")


def _use(model: Stored) -> None:
    match model:
        case TopicModel():
            list(model.predict(_TEXTS))
            model.keywords()
            model.explain(_TEXTS[0])
        case NodeModel():
            model.predict()
            model.explain(model.graph.nodes[0])
            model.extended(Graph.from_edges(["new"], model.graph.nodes[:1])).predict()
        case TableModel():
            list(model.predict(_TABLE))
            model.explain()


def _places(node: Any) -> Iterator[tuple[Any, Any]]:
    """Every container in the header, with each of its keys."""
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _places(node[key])


def _spoiled(random: Random, array: np.ndarray) -> np.ndarray:
    """Another shape or type, as the safetensors header can claim, or another value."""
    changed = array.copy()
    if array.size:
        changed.flat[random.randrange(array.size)] = np.array(
            random.choice([-1, 0, 1, 99, 2**31 - 1])
        ).astype(array.dtype)
    array = np.atleast_1d(array)
    others = [array[:0], array[1:], array[..., :1], array.T, array.ravel(), array[None], np.tile(array, 2)]
    retyped = array.astype(random.choice([np.bool_, np.int8, np.int64, np.float32]))
    return np.array(random.choice([changed, changed, retyped, *others]), order="C")


class Target:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "model"
        # In another process, whose kernels need not be compiled again with checks.
        trainer = multiprocessing.get_context("fork").Process(target=_train, args=[folder])
        trainer.start()
        trainer.join()
        assert trainer.exitcode == 0
        self.samples = [path.read_bytes() for path in sorted(folder.glob("sample-*"))]

    def make(self, random: Random) -> bytes:
        sample = random.choice(self.samples)
        end = 8 + int.from_bytes(sample[:8], "little")
        if random.random() < 0.1:
            top = mutated(random, sample[8:end], _WORDS)
            return len(top).to_bytes(8, "little") + top + sample[end:]
        header, arrays = json.loads(json.loads(sample[8:end])["__metadata__"]["textgraph"]), load(sample)
        places = list(_places(header))
        (parent, key), (other, other_key) = random.choice(places), random.choice(places)
        match random.randrange(8):
            case 0:
                del parent[key]
            case 1:
                parent[key] = json.loads(json.dumps(other[other_key]))
            case 2 | 3:
                parent[key] = random.choice(_VALUES)
            case _:
                name = random.choice(sorted(arrays))
                with np.errstate(all="ignore"):
                    arrays[name] = _spoiled(random, arrays[name])
        header["checksum"] = _checksum(header.get("model"), arrays)
        return save(arrays, {"textgraph": json.dumps(header)})

    def run(self, data: bytes) -> str | None:
        self.path.write_bytes(data)
        TopicModel.is_stored_in(self.path)
        model = Stored.load(self.path)
        try:
            # Arithmetic on wrong numbers is allowed to give wrong numbers.
            with warnings.catch_warnings(action="ignore"):
                _use(model)
        except TextgraphError, MemoryError:
            raise
        except Exception as error:
            frames = traceback.walk_tb(error.__traceback__)
            in_kernel = any(isinstance(frame.f_locals.get("self"), Kernel) for frame, _ in frames)
            if data in self.samples or (in_kernel and isinstance(error, IndexError)):
                raise
            return "a Python error in using parts that do not fit together (safe, but not a clear error)"
        return None
