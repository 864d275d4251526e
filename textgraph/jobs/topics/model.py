"""A topic model: training it, and what it can then be asked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np

from textgraph.core.arrays import Floats, has_evidence
from textgraph.core.errors import InputError, require, require_choice, require_positive
from textgraph.core.files import PathLike
from textgraph.core.interning import Keys
from textgraph.core.labels import Labelling
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.core.texts import Texts
from textgraph.embeddings.document_vectors import DocumentVectors
from textgraph.embeddings.vectors import Vectors
from textgraph.features.usage import Usage
from textgraph.jobs.topics.examples import Examples, ids_for, measured, merge_copies, names_for
from textgraph.jobs.topics.fitting import Learned, fit_in_memory
from textgraph.jobs.topics.keywords import Keyword, Keywords
from textgraph.jobs.topics.patterns import cleaned, without
from textgraph.jobs.topics.views import Vectoriser, Views, telling
from textgraph.readers.layout import Layout
from textgraph.selection.candidates import Algorithm, TextFeatures
from textgraph.selection.predictor import Evaluation, Prediction, Predictor, Scores
lazy from textgraph.jobs.topics.collecting import answers
lazy from textgraph.jobs.topics.explaining import Reason, reasons
lazy from textgraph.jobs.topics.in_pieces import add_to, fit_hashed
lazy from textgraph.jobs.topics.suggesting import worth_labelling


@dataclass(frozen=True, eq=False)
class TopicModel(Stored):
    """Ways to turn texts into rows, by name, and a predictor of topics from those rows.

    Only a model that can be updated keeps the `usage` of its words.

    >>> model = TopicModel.train(["stars and planets", "soup and bread"], ["astronomy", "cooking"])
    >>> model.predict(["a bowl of soup"])[0].label
    'cooking'
    """

    vectorisers: dict[str, Vectoriser]
    predictor: Predictor
    typical_words: Keywords
    ignore_patterns: list[str]
    merges_copies: bool
    trained_on: Keys
    usage: Usage | None = None

    @classmethod
    def train(
        cls,
        texts: Iterable[str],
        labels: Iterable[Labelling],
        *,
        features: TextFeatures = "auto",
        algorithm: Algorithm = "auto",
        ignore_patterns: Sequence[str] = (),
        multi_label: bool = False,
        vectors: Vectors | None = None,
        embedding: DocumentVectors | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> TopicModel:
        """Each text has a label, a list of them, or None; those without still teach `auto` the language.

        What `ignore_patterns` match is taken out of every text, now and in prediction. Under `multi_label`,
        copies of a text pool their labels. `vectors` are word vectors from other text, and `embedding` holds
        the settings for `word2vec` features.
        """
        require_choice("features", features, get_args(TextFeatures))
        require_choice("algorithm", algorithm, get_args(Algorithm))
        if vectors is not None and features == "word2vec":
            features = "vectors"
        require(
            vectors is None or features in ("auto", "vectors"),
            f"word vectors are of no use to the features `{features}`; choose `auto` or `vectors`",
        )
        examples = Examples.of(texts, labels, ignore_patterns, multi_label, threads)
        if features == "hashed":
            learned = fit_hashed(examples, algorithm, seed, threads)
        else:
            learned = fit_in_memory(Views(examples, vectors, embedding, seed, threads), features, algorithm)
        return cls._of(learned, list(ignore_patterns), multi_label, examples.fingerprints)

    def updated(
        self, texts: Iterable[str], labels: Iterable[Labelling], threads: int | None = None
    ) -> TopicModel:
        """A model that has also learned these texts, and any new classes. Only Naive Bayes can."""
        usage, classes = self.require_updatable(), self.predictor.classes
        examples = Examples.of(texts, labels, self.ignore_patterns, self.merges_copies, threads, classes)
        require(len(examples.rows), "there are no labelled documents to add")
        if (seen := np.isin(examples.fingerprints, self.trained_on)).any():
            notice(
                f"left out {counted(np.count_nonzero(seen), 'document')} that the model has learned already"
            )
        learned = add_to(Learned(self.vectorisers, self.predictor, usage), examples.only(~seen), threads)
        prints = np.concatenate([self.trained_on, examples.fingerprints[~seen]])
        return self._of(learned, self.ignore_patterns, self.merges_copies, prints)

    def require_updatable(self) -> Usage:
        if self.usage is None:
            used = ", ".join(f"{own.algorithm} on {own.features}" for own in self.predictor.members)
            raise InputError(
                f"this model ({used}) cannot be updated without its old documents; train it again on all of "
                "them, or use --algorithm naive-bayes --features counts, which can be updated"
            )
        return self.usage

    def predict(
        self,
        texts: Iterable[str],
        ids: Sequence[str] | None = None,
        top: int | None = None,
        min_confidence: float = 0.0,
    ) -> list[Prediction]:
        """`ids` default to the texts' positions. `top` asks for the probabilities of that many classes."""
        texts = cleaned(self.ignore_patterns, texts, None)
        return self.predictor.predict(ids_for(texts, ids), self._all_scores(texts), top, min_confidence)

    def predict_in(
        self,
        source: PathLike,
        layout: Layout | None = None,
        top: int | None = None,
        min_confidence: float = 0.0,
        threads: int | None = None,
    ) -> Iterator[list[Prediction]]:
        """The predictions for a file, folder or table of any size, a few hundred at a time."""
        predict = partial(self.predict, top=top, min_confidence=min_confidence)
        return answers(predict, source, layout or Layout(), threads)

    def evaluate(self, texts: Iterable[str], labels: Iterable[Labelling]) -> Evaluation:
        texts = cleaned(self.ignore_patterns, texts, None)
        names, prints, rows = names_for(texts, labels), measured(texts, None)[0], np.arange(len(texts))
        if self.merges_copies:
            firsts, names = merge_copies(prints, names)
            texts, prints, rows = texts.take(firsts), prints[firsts], rows[firsts]
        evaluation = self.predictor.evaluate(self._all_scores(texts), names, np.isin(prints, self.trained_on))
        if evaluation.seen_in_training:
            notice(
                f"the model was trained on {evaluation.seen_in_training:,} of these "
                f"{counted(evaluation.samples, 'document')}; "
                + (
                    "the figures are too high"
                    if evaluation.unseen_accuracy is None
                    else "`unseen` omits them"
                )
            )
        return replace(evaluation, outcomes=replace(evaluation.outcomes, rows=rows[evaluation.outcomes.rows]))

    def keywords(self, top: int = 10) -> list[Keyword]:
        """Each class's most typical words in the training texts, up to 50 of them."""
        require_positive(top=top)
        return self.typical_words.listed(self.predictor.classes, top)

    def explain(self, text: str, top: int = 10) -> list[Reason]:
        """The words that speak most for and against each label that the text is given."""
        require_positive(top=top)
        (text,) = without(self.ignore_patterns, [text])
        (answer,) = self.predictor.predict([""], self._scores([text]))

        def log_odds(texts: list[str], label: str) -> Floats:
            return self.predictor.log_odds(self._scores(texts).logits, label)

        labels = answer.labels or filter(None, [answer.label])
        return [reason for label in labels for reason in reasons(text, label, log_odds, top)]

    def suggest(
        self, texts: Iterable[str], ids: Sequence[str] | None = None, count: int = 20
    ) -> list[Prediction]:
        """The texts whose labels would teach the model most, the best first, each with its present guess."""
        require_positive(count=count)
        texts = without(self.ignore_patterns, texts)
        ids, scores = ids_for(texts, ids), self._all_scores(Texts.of(texts))
        rows = worth_labelling(texts, self.predictor.margins(scores.logits), self.trained_on, count)
        return self.predictor.predict([ids[row] for row in rows], scores[rows])

    @classmethod
    def _of(cls, learned: Learned, patterns: list[str], merges_copies: bool, prints: Keys) -> TopicModel:
        keywords, usage = Keywords.among(learned.usage), learned.usage if learned.updatable else None
        return cls(learned.vectorisers, learned.predictor, keywords, patterns, merges_copies, prints, usage)

    def _all_scores(self, texts: Texts) -> Scores:
        parts = list(texts.map(self._scores, None)) or [self._scores([])]
        return Scores(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))

    def _scores(self, texts: list[str]) -> Scores:
        matrices = {name: vectoriser.transform(texts) for name, vectoriser in self.vectorisers.items()}
        evidence = np.any([has_evidence(matrices[name]) for name in telling(list(matrices))], axis=0)
        return Scores(self.predictor.logits(matrices.__getitem__), evidence)
