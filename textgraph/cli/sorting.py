"""`textgraph topics sort` and `textgraph topics undo`"""

from collections import Counter
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Annotated

import typer

from textgraph.cli import options
from textgraph.cli.results import show
from textgraph.core.errors import InputError, explanation, require
from textgraph.core.progress import counted, notice, track
lazy from textgraph.jobs.filing.acts import Undone, undo_filing
lazy from textgraph.jobs.filing.cabinet import Filed, Labelled, file_away, files_to_sort
lazy from textgraph.jobs.topics.model import TopicModel
lazy from textgraph.readers.documents import read_document

_DOCUMENTS_AT_ONCE = 1000


def sort(
    model: options.Model,
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Files or folders.")],
    into: Annotated[Path, typer.Option(metavar="DIR", help="Where the class folders are, or are to be.")],
    move: Annotated[bool, typer.Option("--move", help="Move the files instead of copying them.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and write nothing.")] = False,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Put less certain documents in DIR/_unsure.")
    ] = 0.5,
    threads: options.Threads = None,
    json: options.Json = False,
) -> None:
    """File documents into a folder for each topic.

    Example: textgraph topics sort topics.model inbox/ --into docs/
    """
    loaded = TopicModel.load(model)
    classes, itself = loaded.predictor.classes, model.resolve()
    paths = [path for path in files_to_sort(sources, into, classes) if Path(path).resolve() != itself]
    filed = file_away(
        _labelled(loaded, paths), into, classes, min_confidence=min_confidence, move=move, dry_run=dry_run
    )
    actions = Counter(file.action for file in filed)
    notice(
        "; ".join(f"{action}: {counted(count, 'file')}" for action, count in actions.items()) or "no files"
    )
    show(filed, json, Filed)
    require(not actions["failed"], f"{counted(actions['failed'], 'file')} could not be sorted")


def undo(
    acts: Annotated[Path, typer.Argument(metavar="LIST", help="A .sorted-*.jsonl file that `sort` wrote.")],
    json: options.Json = False,
) -> None:
    """Undo a run of `sort`, except for files that have changed since.

    Example: textgraph topics undo docs/.sorted-20270105-093000-1f2e3d.jsonl
    """
    undone = undo_filing(acts)
    show(undone, json, Undone)
    refused = sum(file.action == "refused" for file in undone)
    require(not refused, f"{counted(refused, 'file')} could not be put back")


def _labelled(model: TopicModel, paths: list[str]) -> Iterator[Labelled]:
    for some in batched(track(paths, "Reading files"), _DOCUMENTS_AT_ONCE, strict=False):
        for prediction in model.predict(list(map(_text_of, some)), list(some)):
            yield Labelled(prediction.id, prediction.label, prediction.confidence)


def _text_of(path: str) -> str:
    try:
        return read_document(path)
    except (InputError, OSError) as error:
        notice(explanation(error))
        return ""
