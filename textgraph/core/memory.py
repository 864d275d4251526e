"""Refusing work that cannot fit, before any of it is done."""

lazy import psutil

from textgraph.core.errors import require

# Below this, asking the system would cost more than the work.
_SURELY_FITS = 1 << 28


def require_room(size: float, what: str, alternative: str) -> None:
    """`size` is in bytes."""
    if size > _SURELY_FITS:
        free = psutil.virtual_memory().available
        require(
            size <= free,
            f"{what} needs {size / 2**30:,.1f} GiB, but {free / 2**30:,.1f} are free; {alternative}",
        )
