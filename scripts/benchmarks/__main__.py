"""Runs the named suites, and prints a Markdown table for each."""

import importlib
import sys
import tempfile
from pathlib import Path

for name in sys.argv[1:]:
    print(f"\n### {name}\n\n| Work | textgraph | Peer | |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(prefix="textgraph-") as scratch:
        for row in importlib.import_module(f"benchmarks.{name}").rows(Path(scratch)):
            print("|", " | ".join(row), "|", flush=True)
