"""`textgraph demo`"""

import contextlib
from pathlib import Path
lazy import tempfile

from textgraph.cli import nodes, spam, topics
from textgraph.cli.terminal import say


def demo() -> None:
    """Run the three jobs on the small samples that come with textgraph.

    Example: textgraph demo
    """
    # The samples lie inside an installed package, and beside it in a checkout.
    package = Path(__file__).parent.parent
    samples = package / "corpora" if (package / "corpora").is_dir() else package.parent / "corpora"
    say("The samples are model-written and model-labelled: they show the commands, not their accuracy.")
    with tempfile.TemporaryDirectory(prefix="textgraph-") as scratch, contextlib.chdir(samples):
        db, model = Path(scratch, "spam"), Path(scratch, "topics.model")
        _announce("spam learn --ham mail/train/ham.mbox --spam mail/train/spam.mbox")
        spam.learn(["mail/train/ham.mbox"], ["mail/train/spam.mbox"], db)
        _announce("spam check mail/new")
        spam.check(["mail/new"], db)
        _announce("topics train topics/train -o topics.model")
        topics.train("topics/train", model)
        _announce("topics predict topics.model topics/test")
        topics.predict(model, ["topics/test"])
        model = Path(scratch, "nodes.model")
        _announce("nodes train graph/edges.txt graph/train.txt -o nodes.model")
        nodes.train("graph/edges.txt", "graph/train.txt", model)
        _announce("nodes predict nodes.model")
        nodes.predict(model)


def _announce(command: str) -> None:
    print(f"\n$ textgraph {command}", flush=True)
