"""Results on standard output: a table on a terminal, CSV in a pipe, JSON Lines on request."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

lazy from rich.cells import cell_len

from textgraph.cli.terminal import printable, printable_json
from textgraph.core.progress import notice
lazy from textgraph.selection.predictor import Evaluation, Prediction, Predictor

_ROWS_THAT_SET_THE_WIDTHS = 2000
_FORMULA = re.compile(r"(?![-+]\d*\.?\d*\Z)\s*[-+=@]")


def as_json(result: Any) -> str:
    return printable_json(json.dumps(result, default=_record, ensure_ascii=False))


def show(results: Iterable[Any], json_lines: bool, kind: type[Any] | None = None) -> None:
    """Print dataclasses of one `kind`, which gives the header if there are none."""
    if json_lines:
        for result in results:
            print(as_json(result))
        return
    records = map(_record, results)
    first = next(records, None)
    rows = (list(record.values()) for record in chain([first] if first else [], records))
    columns = [own.name for own in fields(kind) if own.repr and own.default is not None] if kind else []
    _show_rows(list(first or columns), rows)


def show_one(result: Any, json_lines: bool) -> None:
    """Print one dataclass: on a terminal, with a line for each field."""
    if json_lines or not sys.stdout.isatty():
        show([result], json_lines)
    else:
        _show_rows([], [[name.replace("_", " "), value] for name, value in _record(result).items()])


def flushing[T](batches: Iterable[list[T]]) -> Iterator[T]:
    """For `show`, so that a pipe's reader has one batch while the next is worked out."""
    for batch in batches:
        yield from batch
        sys.stdout.flush()


def show_predictions(predictions: Iterable[Prediction], json_lines: bool) -> None:
    show(predictions, json_lines, Prediction)


def show_evaluation(evaluation: Evaluation, json_lines: bool) -> None:
    if json_lines:
        show([evaluation], json_lines)
        return
    overall = _record(evaluation)
    by_class = [[name, *_record(figures).values()] for name, figures in overall.pop("classes").items()]
    columns = ["precision", "recall", "f1", "support"]
    if sys.stdout.isatty():
        _show_rows(["class", *columns], by_class)
        print()
        _show_rows([], map(list, overall.items()))
    else:
        # One table: the first row is the whole, and the others are the classes.
        whole = [None, *overall.values(), *[None] * len(columns)]
        parts = ([name, *[None] * len(overall), *figures] for name, *figures in by_class)
        _show_rows(["class", *overall, *columns], [whole, *parts])


def describe(path: Path, samples: str, predictor: Predictor) -> None:
    """Tell what `train` has written, and how good it is."""
    parts = [
        f"{name}{f' {predictor.shares[name]:.0%}' if len(predictor.shares) > 1 else ''} "
        f"({' + '.join(dict.fromkeys(own.algorithm for own in predictor.members if own.features == name))})"
        for name in predictor.shares or predictor.features
    ]
    several = ", several to a sample" if predictor.multi_label else ""
    notice(f"wrote {path}: {samples}; {len(predictor.classes):,} classes{several}; {', '.join(parts)}")
    if (found := predictor.validation) is None:
        if predictor.shares:
            notice("no class has two samples, so there is no telling how good the model is")
        return
    notice(
        f"cross-validated {'Micro-F1' if predictor.multi_label else 'accuracy'} {found.micro_f1:.1%} "
        f"(95% interval {found.low:.1%} to {found.high:.1%}); "
        f"the majority baseline, always giving the commonest label, is {found.baseline:.1%}"
    )
    if small := found.small_classes:
        notice(f"too small to validate, with under five distinct samples: {', '.join(small)}")


def _record(result: Any) -> dict[str, Any]:
    """A dataclass's fields, without the optional ones that are not set or those that its `repr` omits."""
    kind: type = type(result)
    hidden = _hidden_fields(kind)
    return {
        name: value
        for name, value in vars(result).items()
        if name not in hidden and (value is not None or not hasattr(kind, name))
    }


@cache
def _hidden_fields(kind: Any) -> set[str]:
    return {field.name for field in fields(kind) if not field.repr} if is_dataclass(kind) else set()


def _show_rows(header: list[str], rows: Iterable[list[Any]]) -> None:
    if not sys.stdout.isatty():
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(map(_spreadsheet_cell, row) for row in rows)
        return
    table = ([printable(_terminal_cell(value)) for value in row] for row in chain([header], rows) if row)
    first = list(islice(table, _ROWS_THAT_SET_THE_WIDTHS))
    widths = [max(map(cell_len, column)) for column in zip(*first, strict=True)]
    for row in chain(first, table):
        print(
            "  ".join(
                cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
            ).rstrip()
        )


def _spreadsheet_cell(value: object) -> object:
    if isinstance(value, list | dict):
        return as_json(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _terminal_cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case float():
            return f"{value:.4f}"
        case list():
            return ", ".join(value)
        case dict():
            return ", ".join(f"{name} {score:.3f}" for name, score in value.items())
    return str(value)
