"""Options that say how a source of documents is arranged."""

from typing import Annotated, Any

import typer

from textgraph.readers.layout import Document


def reading(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading", show_default=False, **settings)


Labelled = Annotated[
    str,
    typer.Argument(metavar="SOURCE", help="A folder of class folders, or a table of labels and texts."),
]
Sources = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="Files, folders or tables; - is standard input.")
]
LabelColumn = Annotated[str | None, reading(metavar="COLUMN", help="The labels' column: a name or a number.")]
TextColumn = Annotated[
    str | None, reading(metavar="COLUMN", help="The text's column, or several with commas between.")
]
Header = Annotated[bool | None, reading("--header/--no-header", help="Whether the table has a header.")]
LabelSeparator = Annotated[
    str | None, reading(metavar="MARK", help="What stands between the labels in a cell; '' for nothing.")
]
Depth = Annotated[int, reading(min=1, metavar="N", help="How many levels of folders name a class: 1.")]
Unlabelled = Annotated[
    list[str] | None, reading(metavar="PATH", help="Documents without labels, even if inside SOURCE.")
]
IgnorePatterns = Annotated[
    list[str] | None,
    reading("--ignore-pattern", metavar="REGEX", help="Take what this matches out of every text."),
]
MultiLabel = Annotated[
    bool, reading("--multi-label", help="A document that is in several classes has all their labels.")
]


def texts_of(documents: list[Document]) -> list[str]:
    return [document.text for document in documents]


def ids_of(documents: list[Document]) -> list[str]:
    return [document.id for document in documents]
