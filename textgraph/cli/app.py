"""The `textgraph` command and its groups. Nothing heavy is imported until a command runs."""

from typing import Annotated

import typer

import textgraph
from textgraph.cli import demo, nodes, spam, topics, words

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")
app.command()(demo.demo)
app.add_typer(spam.app, name="spam")
app.add_typer(topics.app, name="topics")
app.add_typer(nodes.app, name="nodes")
app.add_typer(words.app, name="words")


def _print_version(asked: bool) -> None:
    if asked:
        print("textgraph", textgraph.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Filter spam, sort documents by topic, and classify the nodes of a graph."""
