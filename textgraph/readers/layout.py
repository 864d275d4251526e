"""What a source of documents gives, and what its user may say about how it is arranged."""

from dataclasses import dataclass

from textgraph.core.errors import require_positive

# Where `sort` puts what it cannot place. The folder is never a class.
UNSURE = "_unsure"


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    labels: list[str]
    unreadable: bool = False

    def __reduce__(self) -> tuple[object, ...]:
        # A frozen dataclass would be pickled field by field, in Python.
        return Document, (self.id, self.text, self.labels, self.unreadable)


@dataclass(frozen=True)
class Layout:
    """Whatever is None is guessed.

    A column is a name in any letter case, or a number from 1. `text_column` may list several, with commas
    between them. An empty `label_separator` keeps every cell whole. `depth` is how many levels of folders
    make up a class's name.
    """

    label_column: str | int | None = None
    text_column: str | int | None = None
    header: bool | None = None
    label_separator: str | None = None
    depth: int = 1

    def __post_init__(self) -> None:
        require_positive(depth=self.depth)

    @property
    def describes_table(self) -> bool:
        return (self.label_column, self.text_column, self.header) != (None, None, None)
