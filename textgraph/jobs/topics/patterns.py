"""Taking out of texts what a model should not see."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from textgraph.core.errors import InputError, require
from textgraph.core.texts import Texts
from textgraph.features.characters import as_read


def without(patterns: Sequence[str], texts: Iterable[str]) -> list[str]:
    r"""The texts with a space for each match, in any letter case or Unicode form. `^` and `$` match at lines.

    >>> without([r"\bstrasse\b"], ["Straße 5"])
    ['  5']
    """
    require(not isinstance(texts, str | bytes), "expected a list of texts, not a single text")
    require(not isinstance(patterns, str), "expected a list of patterns, not a single pattern")
    texts = list(texts)
    require(all(isinstance(text, str) for text in texts), "every text must be a string")
    if patterns:
        texts = [text if text.isascii() else as_read(text) for text in texts]
    for compiled in map(_compiled, patterns):
        texts = [compiled.sub(lambda match: match[0] and " ", text) for text in texts]
    return texts


def cleaned(patterns: Sequence[str], texts: Iterable[str], threads: int | None) -> Texts:
    """`without`, for any number of texts."""
    without(patterns, [])
    return Texts.of(texts).rewritten(partial(without, patterns), threads) if patterns else Texts.of(texts)


def pattern_for(term: str, among_unspaced: bool) -> str:
    """Matches a word or a pair of words, if need be in texts that also hold a script without spaces."""
    pattern = (r"\W+" if term.isascii() else r"\W*").join(map(re.escape, term.split()))
    # To `\b` a Chinese character is a letter like any other, but it ends the word beside it.
    if among_unspaced:
        return rf"(?a)\b{pattern}\b" if term.isascii() else pattern
    start, end = (r"\b" if re.match(r"\w", edge) else "" for edge in (term[0], term[-1]))
    return start + pattern + end


def _compiled(pattern: str) -> re.Pattern[str]:
    # Only what lies beyond ASCII is folded as the texts are, since `\W` and `\w` differ.
    folded = re.sub(r"\\?([^\0-\x7f]+)|\\.", _folded, pattern)
    try:
        return re.compile(folded, re.IGNORECASE | re.MULTILINE)
    except (re.PatternError, OverflowError, RecursionError) as error:
        raise InputError(f'"{pattern}" is not a regular expression: {error}') from error


def _folded(match: re.Match[str]) -> str:
    return re.escape(as_read(match[1])) if match[1] else match[0]
