"""Reading sources where the work is done, so that no process has to hold all their text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from textgraph.core.executor import spread, spread_and_keep
from textgraph.core.files import PathLike
from textgraph.core.progress import stage
from textgraph.core.texts import Bundle, Texts, bundled
from textgraph.core.threads import stream_promptly
from textgraph.readers.documents import Document, Layout, Part, labelled_parts_of, parts_of, report_unread

_GUESSED = Layout()


@dataclass(frozen=True)
class Collection:
    """Documents whose `texts` wait in a temporary file, or with the workers that read them."""

    ids: list[str]
    texts: Texts
    labels: list[list[str]]


def collect_labelled(
    source: PathLike,
    layout: Layout = _GUESSED,
    unlabelled: Sequence[PathLike] = (),
) -> Collection:
    """What `read_labelled` gives, for a source of any size."""
    ids, labels, bundles, unread = list[str](), list[list[str]](), list[Bundle](), 0
    distinct: dict[tuple[str, ...], list[str]] = {}
    parts = bundled(labelled_parts_of(source, layout, unlabelled))
    with stage("Reading") as advance:
        # Reading holds the GIL, and threads that pass it back and forth for each file take twice as long.
        for documents, texts in spread_and_keep(_read, parts, threads=1):
            ids += (document.id for document in documents)
            labels += (distinct.setdefault(tuple(own.labels), own.labels) for own in documents)
            bundles.append(Bundle.of(texts, len(documents)))
            unread += sum(document.unreadable for document in documents)
            advance(len(documents))
    report_unread(source, unread, len(ids))
    return Collection(ids, Texts(bundles), labels)


def answers[R](
    answer: Callable[[list[str], list[str]], list[R]], source: PathLike, layout: Layout, threads: int | None
) -> Iterator[list[R]]:
    """`answer(texts, ids)` for each part of the source, as soon as it is read."""
    total = unread = 0
    for results, own in spread(partial(_answer, answer), parts_of(source, layout), threads, _read_ahead):
        total, unread = total + len(results), unread + own
        yield results
    report_unread(source, unread, total)


def _read_ahead[R](task: Callable[[Part], R], parts: Iterable[Part], threads: int) -> Iterator[R]:
    return stream_promptly(task, (Part(list(part.read())) for part in parts), threads)


def _read(parts: Iterable[Part]) -> tuple[list[Document], list[str]]:
    documents = [document for part in parts for document in part.read()]
    return [Document(own.id, "", own.labels, own.unreadable) for own in documents], [
        own.text for own in documents
    ]


def _answer[R](answer: Callable[[list[str], list[str]], list[R]], part: Part) -> tuple[list[R], int]:
    documents, texts = _read([part])
    return answer(texts, [own.id for own in documents]), sum(own.unreadable for own in documents)
