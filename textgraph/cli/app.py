"""The `textgraph` command and its groups. Nothing heavy is imported until a command runs."""

from typing import Annotated

import typer

import textgraph
from textgraph.cli import demo, nodes, spam, table, topics, words
from textgraph.cli.terminal import say

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")
app.command()(demo.demo)
app.add_typer(spam.app, name="spam")
app.add_typer(topics.app, name="topics")
app.add_typer(nodes.app, name="nodes")
app.add_typer(words.app, name="words")
app.add_typer(table.app, name="table")


def invoke() -> int | None:
    """Run the command line. A wrong call is told in one line, like any other failure."""
    try:
        status: int | None = app(prog_name="textgraph", standalone_mode=False)
    except typer.TyperException as error:
        # Typer has already printed the help of a group that was given no command, and leaves no message.
        if message := " ".join(error.format_message().split()):
            context = getattr(error, "ctx", None)
            say(f"textgraph: {message} (see `{context.command_path if context else 'textgraph'} --help`)")
        return error.exit_code
    return status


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
