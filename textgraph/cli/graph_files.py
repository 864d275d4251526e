"""The arguments and options that name a graph's files and say how to read them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from textgraph.cli.sources import reading
from textgraph.readers.graph_formats import GraphFormat
lazy from textgraph.readers.node_attributes import read_node_attributes
lazy from textgraph.readers.node_texts import read_node_texts

Edges = Annotated[
    str, typer.Argument(metavar="EDGES", help="Two nodes on each line and perhaps a weight, or a graph file.")
]
Labels = Annotated[str, typer.Argument(metavar="LABELS", help="A node and its labels on each line.")]
Text = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="A table of nodes and their text, or a folder of documents."),
]
Attributes = Annotated[
    str | None, typer.Option(metavar="FILE", help="A table of nodes, with a column for each attribute.")
]
Directed = Annotated[
    bool | None, reading("--directed/--undirected", help="Whether an edge leads only from its first node.")
]
Header = Annotated[bool | None, reading("--header/--no-header", help="Whether EDGES has a header.")]
Weighted = Annotated[bool | None, reading("--weighted/--unweighted", help="Whether EDGES has weights.")]
WeightColumn = Annotated[
    str | None, reading(metavar="COLUMN", help="The weights' column: a name or a number.")
]
Format = Annotated[
    GraphFormat | None, reading(metavar="NAME", help=f"Of EDGES: one of {', '.join(get_args(GraphFormat))}.")
]


@dataclass(frozen=True)
class ContentFiles:
    text: str | None
    attributes: str | None
    label_column: str | None
    text_column: str | None

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.text, self.attributes) if path]

    def read(self, nodes: list[str], labels: str | None) -> dict[str, Any]:
        """As the jobs' keyword arguments. `labels` is the file of labels, which may be one of these."""

        def apart(path: str) -> bool:
            return labels is None or "-" in (path, labels) or not Path(path).samefile(labels)

        content: dict[str, Any] = {}
        if path := self.text:
            columns = self.label_column, self.text_column
            content["texts"] = read_node_texts(path, nodes, *columns, labels_elsewhere=apart(path))
        if path := self.attributes:
            content["attributes"] = read_node_attributes(
                path, nodes, self.label_column, labels_elsewhere=apart(path)
            )
        return content
