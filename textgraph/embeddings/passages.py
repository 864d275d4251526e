"""Running text in passages of bounded size, which together have exactly the words of its whole lines."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from textgraph.features.characters import GAP, SYMBOL, UNSPACED, kinds_for, normalise, to_characters
from textgraph.features.tokens import Tokenizer

_CHARACTERS = 1 << 18
_LONGEST_WORD = 1 << 16
_LINE = re.compile(r"[^\r\n]+")


@dataclass(frozen=True)
class Passage:
    """If the last line `goes_on`, the next passage starts with its last `repeated` terms and has the rest."""

    lines: list[str]
    goes_on: bool = False
    repeated: int = 0


def passages(pieces: Iterable[str]) -> Iterator[Passage]:
    text = ""
    for piece in pieces:
        for start in range(0, len(piece), _CHARACTERS):
            text += piece[start : start + _CHARACTERS]
            if len(text) >= _CHARACTERS:
                passage, text = _cut(text)
                yield passage
    yield Passage(_LINE.findall(text))


def _cut(text: str) -> tuple[Passage, str]:
    """A passage from the start of the text, and the text to go on with."""
    if end := max(text.rfind("\n"), text.rfind("\r")) + 1:
        return Passage(_LINE.findall(text, 0, end)), text[end:]
    near_the_end = range(len(text) - 1, len(text) - _LONGEST_WORD, -1)
    cuts = list(islice((at for at in near_the_end if _ends_any_word(text[at])), 2)) or [len(text) - 1]
    # The two sides overlap by a word, since in a script without spaces each pair of neighbours is a term too.
    end, again = cuts[0], cuts[-1]
    return Passage([text[:end]], True, len(Tokenizer().tokenize(text[again:end]))), text[again:]


@functools.lru_cache(1 << 16)
def _ends_any_word(character: str) -> bool:
    first = to_characters(normalise(character))[:1]
    return kinds_for(first)[first[0]] in (GAP, SYMBOL, UNSPACED)
