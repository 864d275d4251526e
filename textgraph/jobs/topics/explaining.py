"""The words behind one answer, found by taking each out of the text. That works for any model."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from textgraph.core.arrays import Floats
from textgraph.core.texts import batches
from textgraph.features.characters import has_word, to_text
from textgraph.features.tokens import Tokenizer
from textgraph.selection.decisions import strongest

# A long text is not scored again without each of its words, but only without the likeliest of them.
_MOST_CHARACTERS_SCORED = 4_000_000
_SPACE = ord(" ")


@dataclass(frozen=True)
class Reason:
    """`weight` is how much the log-odds of `label` would fall without the word."""

    label: str
    side: Literal["for", "against"]
    word: str
    weight: float


def reasons(text: str, label: str, log_odds: Callable[[list[str], str], Floats], top: int) -> list[Reason]:
    """The `top` words for the label, and then the `top` against it."""
    terms = Tokenizer(punctuation=True).terms([text])
    distinct = np.unique_all(terms.keys)
    words = terms.spell(distinct.indices).splitlines()
    suspects = np.flatnonzero(list(map(has_word, words)))
    if len(suspects) > (room := max(_MOST_CHARACTERS_SCORED // len(terms.characters), 2 * top)):
        alone = log_odds(["", *(words[suspect] for suspect in suspects)], label)
        order = np.argsort((alone[1:] - alone[0]) * (1 + np.log(distinct.counts[suspects])))
        suspects = suspects[np.concatenate([order[: room // 2], order[-(room // 2) :]])]

    def lacking(word: int) -> str:
        characters, places = terms.characters.copy(), distinct.inverse_indices == word
        characters[terms.starts[places, None] + np.arange(len(words[word]))] = _SPACE
        return to_text(characters)

    # A batch at a time, so that only one copy of a long text is ever held.
    variants = chain([to_text(terms.characters)], map(lacking, suspects.tolist()))
    odds = np.concatenate([log_odds(batch, label) for batch in batches(variants)])
    weights = odds[0] - odds[1:]
    return [
        Reason(
            label, "for" if weights[place] > 0 else "against", words[suspects[place]], float(weights[place])
        )
        for place in strongest(weights, top)
    ]
