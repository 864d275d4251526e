"""Which texts to label next: those that stand for the most others of which the model is unsure.

Each pick is the text that most raises the doubt-weighted likeness of every text to its nearest pick: greedy
facility location (Wei, Iyer and Bilmes 2015).
"""

import heapq

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.interning import Keys
from textgraph.features.bag_of_words import BagOfWords
from textgraph.features.characters import has_word
from textgraph.features.duplicates import fingerprints

# Only this many of the most doubtful are compared with one another. The rest follow in order of doubt.
_MOST_COMPARED = 2000


def worth_labelling(texts: list[str], margins: Floats, known: Keys, count: int) -> Integers:
    """Up to `count` rows. Copies, `known` fingerprints and texts without words are passed over."""
    prints = fingerprints(texts)
    rows = np.sort(np.unique(prints, return_index=True)[1])
    rows = rows[~np.isin(prints[rows], known) & np.array([has_word(texts[row]) for row in rows], bool)]
    rows = rows[np.argsort(margins[rows], kind="stable")]
    doubtful, rest = rows[:_MOST_COMPARED], rows[_MOST_COMPARED:]
    if len(doubtful) > 1:
        matrix = BagOfWords().fit_transform([texts[row] for row in doubtful])
        doubts = np.exp(margins[doubtful].min() - margins[doubtful])
        doubtful = doubtful[_covering((matrix @ matrix.T).toarray(), doubts, count)]
    return np.concatenate([doubtful, rest])[:count]


def _covering(likeness: Floats, weights: Floats, count: int) -> list[int]:
    covered, picks = np.zeros(len(weights)), list[int]()
    # A pick's gain only ever falls, so an old figure for it is a bound that seldom needs working out again.
    waiting = [(-gain, row) for row, gain in enumerate((likeness @ weights).tolist())]
    heapq.heapify(waiting)
    while waiting and len(picks) < count:
        row = heapq.heappop(waiting)[1]
        entry = -float(np.maximum(likeness[row] - covered, 0) @ weights), row
        if waiting and entry > waiting[0]:
            heapq.heappush(waiting, entry)
        else:
            picks.append(row)
            np.maximum(covered, likeness[row], out=covered)
    return picks
