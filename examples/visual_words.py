"""Recognising an object wherever it lies in a picture: pixels fail, and a bag of visual words works.

python examples/visual_words.py
"""

import numpy as np

from textgraph.evaluation.splits import stratified_split
from textgraph.features.images.visual_words import BagOfVisualWords
from textgraph.supervised.svm import LinearSVM

SIDE = 60
PATTERNS = {
    "stripes": lambda down, across: np.sin(across) > 0,
    "bars": lambda down, across: np.sin(down) > 0,
    "checks": lambda down, across: np.sin(down) * np.sin(across) > 0,
    "dots": lambda down, across: np.sin(down) + np.sin(across) > 1,
}


def picture(pattern, random):
    """A patterned disc, of any colour, size and place, on a noisy ground of any colour."""
    down, across = np.indices((SIDE, SIDE)) - random.uniform(15, SIDE - 15, (2, 1, 1))
    disc = np.hypot(down, across) < random.uniform(14, 22)
    pitch, phases = random.uniform(0.7, 1.1), random.uniform(0, 2 * np.pi, 2)
    painted = disc & PATTERNS[pattern](pitch * down + phases[0], pitch * across + phases[1])
    pixels = np.where(painted[..., None], random.uniform(0, 0.4, 3), random.uniform(0.5, 1, 3))
    return np.clip(pixels + random.normal(0, 0.03, pixels.shape), 0, 1)


random = np.random.default_rng(0)
labels = np.repeat(list(PATTERNS), 80)
pictures = np.array([picture(label, random) for label in labels])
train, test = stratified_split(labels, test_share=0.4)
# Colours here are random, so words spent on them would be wasted.
bag = BagOfVisualWords(n_words=100, aspects=("texture", "edges")).fit(pictures[train])

for name, rows in {
    "raw pixels": pictures[:, ::3, ::3].mean(axis=3).reshape(len(pictures), -1),
    "visual words": bag.transform(pictures),
}.items():
    model = LinearSVM().fit(rows[train], labels[train])
    print(f"{name}: {model.score(rows[test], labels[test]):.1%}")
