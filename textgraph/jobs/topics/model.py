"""A topic model: training it, and what it can then be asked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from textgraph.core.arrays import Floats, has_evidence
from textgraph.core.errors import require, require_choice, require_positive
from textgraph.core.interning import Keys
from textgraph.core.labels import Labelling
from textgraph.core.model_file import Stored
from textgraph.core.progress import counted, notice
from textgraph.embeddings.document_vectors import DocumentVectors
from textgraph.embeddings.vectors import Vectors
from textgraph.features.duplicates import fingerprints
from textgraph.jobs.topics.examples import Examples, ids_for, merge_copies, paired
from textgraph.jobs.topics.keywords import Keyword, Keywords, warn_of
from textgraph.jobs.topics.patterns import without
from textgraph.jobs.topics.views import TextView, Vectoriser, Views, telling
from textgraph.selection.candidates import Algorithm, TextFeatures, named
from textgraph.selection.predictor import Evaluation, Prediction, Predictor, Scores
from textgraph.selection.search import fit_one
lazy from textgraph.jobs.topics.explaining import Reason, reasons
lazy from textgraph.jobs.topics.searching import start_search, try_out
lazy from textgraph.jobs.topics.suggesting import worth_labelling


@dataclass(frozen=True, eq=False)
class TopicModel(Stored):
    """Ways to turn texts into rows, by name, and a predictor of topics from those rows.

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
        examples = Examples.of(texts, labels, None, ignore_patterns, multi_label)
        views = Views(examples, vectors, embedding, seed, threads)
        keywords = Keywords.of(views.counted("words"), examples.labels)
        giveaways = keywords.giveaways(examples.labels.names)
        if features != "auto" and algorithm != "auto":
            used = [views.named(features)]
            predictor = fit_one(used[0], named(algorithm, used[0].values), examples.labels, seed, threads)
        else:
            search = start_search(views)
            choice = try_out(search, views, features, algorithm)
            predictor = search.conclude(choice)
            used = [view for view in choice.views if isinstance(view, TextView)]
            if "pairs" in predictor.features:
                pairs = Keywords.of(views.counted("pairs"), examples.labels)
                giveaways = pairs.giveaways(examples.labels.names) | giveaways
            if vectors is not None and "vectors" not in predictor.features:
                notice("the word vectors are left out, since cross-validation did not show that they help")
        warn_of(giveaways, examples.texts)
        vectorisers = {view.name: view.vectoriser() for view in used}
        return cls(
            vectorisers, predictor, keywords, list(ignore_patterns), multi_label, examples.fingerprints
        )

    def predict(
        self,
        texts: Iterable[str],
        ids: Sequence[str] | None = None,
        top: int | None = None,
        min_confidence: float = 0.0,
    ) -> list[Prediction]:
        """`ids` default to the texts' positions. `top` asks for the probabilities of that many classes."""
        texts = without(self.ignore_patterns, texts)
        return self.predictor.predict(ids_for(texts, ids), self._scores(texts), top, min_confidence)

    def evaluate(self, texts: Iterable[str], labels: Iterable[Labelling]) -> Evaluation:
        texts, names = paired(without(self.ignore_patterns, texts), labels)
        prints = fingerprints(texts)
        if self.merges_copies:
            firsts, names = merge_copies(prints, names)
            texts, prints = [texts[first] for first in firsts], prints[firsts]
        evaluation = self.predictor.evaluate(self._scores(texts), names, np.isin(prints, self.trained_on))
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
        return evaluation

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
        ids, scores = ids_for(texts, ids), self._scores(texts)
        rows = worth_labelling(texts, self.predictor.margins(scores.logits), self.trained_on, count)
        return self.predictor.predict([ids[row] for row in rows], scores[rows])

    def _scores(self, texts: list[str]) -> Scores:
        matrices = {name: vectoriser.transform(texts) for name, vectoriser in self.vectorisers.items()}
        evidence = np.any([has_evidence(matrices[name]) for name in telling(list(matrices))], axis=0)
        return Scores(self.predictor.logits(matrices.__getitem__), evidence)
