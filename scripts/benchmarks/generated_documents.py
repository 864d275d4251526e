"""Labelled documents of any number, length and script: words by Zipf's law, some of them the class's own."""

from functools import cache

import numpy as np

LATIN = "abcdefghijklmnopqrstuvwxyz"
CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыэюя"
CHINESE = "".join(map(chr, range(0x4E00, 0x4E00 + 3000)))
_TYPES, _EXPONENT = 2_000_000, 1.3
# Each class favours its own few of the middling words, and classes overlap in them.
_FAVOURITES, _MIDDLING = 300, (200, 10_000)
_WORDS_AT_ONCE = 2_000_000


@cache
def _spellings(letters):
    """Common words are short."""
    random, longest = np.random.default_rng(0), 3 if letters == CHINESE else 10
    codes = random.choice(np.array(list(map(ord, letters)), np.uint32), (_TYPES, longest))
    lengths = np.log(np.arange(_TYPES) + 20) / np.log(_TYPES) * longest
    codes[np.arange(longest) >= lengths[:, None]] = 0
    return codes.view(f"U{longest}").ravel().astype(object)


def documents(count, classes=20, words=200, seed=0, letters=LATIN):
    """Yield labels and texts. A longer text has more of its class's words, but a smaller share."""
    favourites = np.random.default_rng(0).integers(*_MIDDLING, (classes, _FAVOURITES))
    random, spellings, step = np.random.default_rng(seed), _spellings(letters), _WORDS_AT_ONCE // words + 1
    for start in range(0, count, step):
        labels = random.integers(classes, size=min(step, count - start))
        shape = len(labels), words
        ranks = (5 * np.minimum(random.pareto(_EXPONENT - 1, shape), 1e17)).astype(np.int64) % _TYPES
        own = favourites[labels[:, None], (_FAVOURITES ** random.random(shape)).astype(int) - 1]
        ranks = np.where(random.random(shape) < min(0.25, 0.3 / words**0.5), own, ranks)
        for label, text in zip(labels.tolist(), spellings[ranks].tolist(), strict=True):
            yield f"class{label}", ("" if letters == CHINESE else " ").join(text)


def write_table(path, *shape, **settings):
    with path.open("w", encoding="utf-8") as file:
        file.write("label\ttext\n")
        file.writelines(f"{label}\t{text}\n" for label, text in documents(*shape, **settings))
    return path


def write_folder(folder, *shape, write=lambda path, text: path.write_text(text, "utf-8"), **settings):
    for number, (label, text) in enumerate(documents(*shape, **settings)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        write(folder / label / f"{number}.txt", text)
    return folder
