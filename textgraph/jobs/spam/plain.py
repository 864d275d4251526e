"""The library's plain classifiers as spam filters, fitted to the stored excerpts when they are asked for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from textgraph.core.executor import spread
from textgraph.features.bag_of_words import BagOfWords
from textgraph.jobs.spam.verdicts import Cutoffs, Verdict
from textgraph.readers.mail import Message, in_batches
from textgraph.readers.mime import Excerpt, excerpt_of
from textgraph.selection.candidates import QuickAlgorithm, named


class PlainJudge:
    """Naive Bayes with add-one smoothing on word counts, or logistic regression or an SVM on tf-idf."""

    def __init__(
        self, algorithm: QuickAlgorithm, examples: Sequence[tuple[Excerpt, bool]], cutoffs: Cutoffs
    ) -> None:
        labels = [spam for _, spam in examples]
        self.cutoffs, self.messages = cutoffs, [labels.count(False), labels.count(True)]
        self.bag = BagOfWords("counts" if algorithm == "naive-bayes" else "tfidf")
        self.classifier = named(algorithm, self.bag.weighting).classifier
        if all(self.messages):
            self.classifier.fit(self.bag.fit_transform([_text(excerpt) for excerpt, _ in examples]), labels)

    def check_all(self, messages: Iterable[Message], processes: int = 1) -> Iterator[Verdict]:
        return chain.from_iterable(spread(self._check_batch, in_batches(messages), processes))

    def _check_batch(self, batch: list[Message]) -> list[Verdict]:
        log_odds = [0.0] * len(batch)
        if all(self.messages):
            logits = self.classifier.logits(
                self.bag.transform([_text(excerpt_of(one.data)) for one in batch])
            )
            log_odds = (logits[:, 1] - logits[:, 0]).tolist()
        return [
            self.cutoffs.verdict(one.id, own, self.messages) for one, own in zip(batch, log_odds, strict=True)
        ]


def _text(excerpt: Excerpt) -> str:
    return f"{excerpt.headers}\n{excerpt.body}"
