"""Writing a file so that it is whole or absent, whatever stops the program."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

type PathLike = str | os.PathLike[str]

_drafts: set[Path] = set()


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file beside `path` that takes its place, and its permissions, if the block succeeds."""
    path = Path(path)
    if path.exists() and not path.is_file() and not path.is_dir():
        # Renaming over a device or a pipe, such as /dev/null, would remove it.
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    _drafts.add(draft)
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)


def discard_drafts() -> None:
    """Remove every unfinished file, for a process that is about to end without unwinding."""
    for draft in list(_drafts):
        draft.unlink(missing_ok=True)
