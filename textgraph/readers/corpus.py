"""Running text, for learning word vectors."""

import re
from collections.abc import Iterator
from pathlib import Path

from textgraph.core.files import PathLike
from textgraph.readers.documents import read_documents
from textgraph.readers.files import read_text


def read_lines(source: PathLike) -> Iterator[str]:
    """The lines of a file, or of every file in a folder."""
    texts = (
        [document.text for document in read_documents(source)]
        if Path(source).is_dir()
        else [read_text(source)]
    )
    for text in texts:
        yield from map(re.Match.group, re.finditer(r"[^\r\n]+", text))
