"""Classifying documents by topic."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import get_args

from textgraph.core.errors import require, require_choice
from textgraph.core.labels import Labelling, Labels, names_in
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.embeddings.document_vectors import DocumentVectors
from textgraph.features.bag_of_words import BagOfWords
from textgraph.selection.candidates import Algorithm, TextFeatures, candidates
from textgraph.selection.predictor import Evaluation, Prediction, Predictor
from textgraph.selection.search import fit_best, require_classes


@dataclass(frozen=True, eq=False)
class TopicModel(Stored):
    """A way to turn texts into rows, and a classifier of those rows.

    >>> model = TopicModel.train(["stars and planets", "soup and bread"], ["astronomy", "cooking"])
    >>> model.predict(["a bowl of soup"])[0].label
    'cooking'
    """

    vectoriser: BagOfWords | DocumentVectors
    predictor: Predictor

    @classmethod
    def train(
        cls,
        texts: Iterable[str],
        labels: Iterable[Labelling],
        *,
        features: TextFeatures = "auto",
        algorithm: Algorithm = "auto",
        embedding: DocumentVectors | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> TopicModel:
        """Each text has a label or a list of them. `embedding` holds the settings for `word2vec` features."""
        require_choice("features", features, get_args(TextFeatures))
        texts, names = list(texts), [names_in(labelling) for labelling in labels]
        require(len(texts) == len(names), f"there are {len(texts)} texts, but {len(names)} labels")
        require(all(isinstance(text, str) for text in texts), "every text must be a string")
        usable = [bool(own and text and not text.isspace()) for text, own in zip(texts, names, strict=True)]
        if not all(usable):
            notice(f"left out {counted(usable.count(False), 'document')} without text or without a label")
        texts, known = list(compress(texts, usable)), Labels.of(compress(names, usable))
        require_classes(known)

        def vectoriser(kind: str) -> BagOfWords | DocumentVectors:
            if kind == "word2vec":
                return (embedding or DocumentVectors()).clone().set_params(seed=seed, threads=threads)
            return BagOfWords("counts" if kind == "counts" else "tfidf", threads=threads)

        options = candidates(
            "tfidf" if features == "auto" else features, features == "word2vec", algorithm, seed, threads
        )
        if features == "auto" and algorithm in ("auto", "naive-bayes"):
            options += candidates("counts", False, "naive-bayes", seed, threads)
        vectorisers = {option.features: vectoriser(option.features) for option in options}
        matrices = {kind: own.fit_transform(texts) for kind, own in vectorisers.items()}
        predictor = fit_best(options, matrices, known, "auto" in (features, algorithm), seed)
        # The machine that uses the model has its own number of cores.
        return cls(vectorisers[predictor.features].set_params(threads=None), predictor)

    def predict(
        self, texts: Sequence[str], ids: Sequence[str] | None = None, top: int | None = None
    ) -> list[Prediction]:
        """`ids` default to the texts' positions. `top` asks for the probabilities of that many classes."""
        ids = [str(position) for position in range(len(texts))] if ids is None else ids
        return self.predictor.predict(ids, self.vectoriser.transform(texts), top)

    def evaluate(self, texts: Iterable[str], labels: Iterable[Labelling]) -> Evaluation:
        return self.predictor.evaluate(self.vectoriser.transform(texts), labels)
