"""What isolating and de-slanting gain on handwritten digits that were shifted and slanted on a page.

python examples/digits.py tables/digits.csv
"""

import argparse

import numpy as np
from scipy import ndimage

from textgraph.evaluation.splits import stratified_split
from textgraph.features.images.digits import DigitNormalizer
from textgraph.supervised.logistic import LogisticRegression


def on_a_page(digit, random):
    """The 8 × 8 digit at twice the size, somewhere on a page of 36 × 36, leaning by up to 35°."""
    to_digit = np.array([[1, 0], [random.uniform(-0.7, 0.7), 1]]) / 2
    centre = 17.5 + random.uniform(-4, 4, 2)
    return ndimage.affine_transform(
        digit, to_digit, 3.5 - to_digit @ centre, (36, 36), order=1, mode="grid-constant"
    )


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("table", help="a CSV file with a header: 64 pixels from 0 to 16, then the digit")
table = np.loadtxt(parser.parse_args().table, delimiter=",", skiprows=1)
random = np.random.default_rng(0)
pages = np.array([on_a_page(pixels.reshape(8, 8) / 16, random) for pixels in table[:, :-1]])
labels = table[:, -1].astype(int)
train, test = stratified_split(labels, test_share=0.5)

for name, rows in {
    "raw pixels": pages[:, ::2, ::2].reshape(len(pages), -1),
    "isolated and rescaled": DigitNormalizer(size=12, deslant=False).transform(pages),
    "de-slanted too": DigitNormalizer(size=12).transform(pages),
}.items():
    model = LogisticRegression().fit(rows[train], labels[train])
    print(f"{name}: {model.score(rows[test], labels[test]):.1%}")
