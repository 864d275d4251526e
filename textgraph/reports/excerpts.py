"""The passage of a text that says most, with its telling words marked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from textgraph.features.characters import has_unspaced_script

MOST_WORDS = 60
_LEAD = 60
# A letter of a script that puts spaces between words.
_SPACED = r"[^\W\u2e80-\U0003ffff]"


@dataclass(frozen=True)
class Excerpt:
    """Each piece of text has a weight: above 0 if it speaks for the answer, and 0 if it is not marked."""

    heading: str
    pieces: list[tuple[str, float]]

    @classmethod
    def of(cls, heading: str, text: str, weights: Mapping[str, float], length: int = 500) -> Excerpt:
        """
        >>> Excerpt.of("", "Soup or soups?", {"soup": 2.0}).pieces
        [('', 0.0), ('Soup', 2.0), (' or soups?', 0.0)]
        """
        text, words = " ".join(text.split()), sorted(filter(None, weights), key=len, reverse=True)
        matches = re.finditer("|".join(map(_pattern, words)), text, re.IGNORECASE) if words else ()
        marks = [(*match.span(), weights[words[(match.lastindex or 1) - 1]]) for match in matches]
        start = 0
        if marks and len(text) > length:
            starts, _, sizes = np.abs(marks).T
            totals = np.append(0, sizes.cumsum())
            best = (totals[starts.searchsorted(starts + length - 2 * _LEAD)] - totals[:-1]).argmax()
            start = max(0, min(marks[best][0] - _LEAD, len(text) - length))
        stop, pieces = start + length, [("…", 0.0)] if start else []
        for first, last, weight in marks:
            if start <= first and last <= stop:
                pieces += [(text[start:first], 0.0), (text[first:last], weight)]
                start = last
        return cls(heading, [*pieces, (text[start:stop] + "…" * (stop < len(text)), 0.0)])


def masked(words: list[str], excerpts: bool) -> list[str]:
    """Without `excerpts`, numbers stand in for the words."""
    return words if excerpts else [f"word {number}" for number in range(1, len(words) + 1)]


def _pattern(word: str) -> str:
    if has_unspaced_script(word):
        return f"({re.escape(word)})"
    return f"(?<!{_SPACED})({re.escape(word)})(?!{_SPACED})"
