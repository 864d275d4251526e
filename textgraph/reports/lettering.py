"""Users' text and numbers, made fit for a page or a plot."""

import re
from itertools import accumulate

from rich.cells import cell_len

# These would reorder the text around them, or cannot be written in UTF-8 or XML.
_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    return _UNFIT.sub(lambda match: ascii(match[0])[1:-1], text)


def plot_text(text: object, width: int = 32) -> str:
    """Never taken for a formula, and cut in the middle, since long names often share their start.

    >>> plot_text("departments/finance/invoices", 17)
    'departme…invoices'
    """
    shown = visible(str(text))
    if cell_len(shown) > width or len(shown) > 2 * width:
        shown = f"{_start(shown, width // 2)}…{_start(shown[::-1], width // 2)[::-1]}"
    return shown.replace("$", r"\$")


def written(value: object) -> str:
    """
    >>> written(12345), written(0.5), written(12345.6), written(0.00002), written(None)
    ('12,345', '0.500', '12,346', '2e-05', '–')
    """
    match value:
        case None:
            return "–"
        case int():
            return f"{value:,}"
        case float() if value and not 1e-3 <= abs(value) < 1e12:
            return f"{value:.3g}"
        case float():
            return f"{value:,.{3 - sum(abs(value) >= size for size in (10, 100, 1000))}f}"
    return str(value)


def _start(text: str, width: int) -> str:
    return text[: sum(reach <= width for reach in accumulate(map(cell_len, text[:width])))]
