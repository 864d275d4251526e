"""Isolating, de-slanting and rescaling a written character, so that each pixel has one meaning.

The ink's moments give its centre, slant and height (Casey 1970). One resampling corrects all three.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import ndimage

from textgraph.core.arrays import Floats
from textgraph.core.errors import require_positive
from textgraph.features.images.pixels import as_grey
from textgraph.features.items import ItemTransformer

# Shares of the darkest ink, and of the heaviest stroke.
_FAINT = 0.2
_SPECK = 0.1
# An even stroke is √12 standard deviations long; the rest is a margin.
_DEVIATIONS_A_SIDE = 4.0
# Columns per row. A flatter line, such as a dash, is not a leaning upright one.
_STEEPEST_SLANT = 1.5


def isolate(image: ArrayLike) -> Floats:
    """The ink, from 0 to 1, cut out of its page and without specks. It may be dark or light.

    >>> isolate([[9, 9, 9], [9, 1, 9], [9, 5, 9], [9, 9, 9]]).tolist()
    [[1.0], [0.5]]
    """
    grey = as_grey(image)
    ink = grey - np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    if not ink.any():
        return np.zeros((1, 1))
    ink = np.maximum(ink / ink.flat[np.abs(ink).argmax()], 0)
    around = np.ones((3, 3), bool)
    strokes = ndimage.label(ink > _FAINT, around)[0]
    weights = np.bincount(strokes.ravel(), ink.ravel())
    weights[0] = 0
    # Growing the strokes keeps their soft edges.
    ink *= ndimage.binary_dilation((weights >= _SPECK * weights.max())[strokes], around)
    rows, columns = np.nonzero(ink)
    return np.asarray(ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1])


@dataclass(eq=False)
class DigitNormalizer(ItemTransformer):
    """Images of one character each, of any size, as rows of `size` × `size` pixels from 0 to 1.

    The character is isolated, centred, stood upright if `deslant`, and scaled with its proportions kept.

    >>> upright = DigitNormalizer(size=5).transform([np.eye(9)]).reshape(5, 5)
    >>> upright.argmax(axis=1).tolist()
    [2, 2, 2, 2, 2]
    """

    size: int = 16
    deslant: bool = True

    def _width(self) -> int:
        require_positive(size=self.size)
        return self.size**2

    def _row(self, item: ArrayLike) -> Floats:
        ink = isolate(item)
        if not ink.any():
            return np.zeros(self.size**2)
        places, weights = np.indices(ink.shape).reshape(2, -1), ink.ravel() / ink.sum()
        centre = places @ weights
        offsets = places - centre[:, None]
        # A pixel is a square, whose own variance is 1/12.
        (tall, leaning), (_, wide) = offsets * weights @ offsets.T + np.eye(2) / 12
        slant = leaning / tall if self.deslant and abs(leaning) <= _STEEPEST_SLANT * tall else 0
        step = _DEVIATIONS_A_SIDE * np.sqrt(max(tall, wide - slant * leaning)) / self.size
        to_source = step * np.array([[1, 0], [slant, 1]])
        if step > 1:
            # Without blurring, thin strokes would fall between the samples.
            margin = int(2 * step)
            ink = ndimage.gaussian_filter(np.pad(ink, margin), np.sqrt(step**2 - 1) / 2, mode="constant")
            centre += margin
        offset = centre - to_source @ np.full(2, (self.size - 1) / 2)
        shape = self.size, self.size
        pixels = ndimage.affine_transform(ink, to_source, offset, shape, order=1, mode="grid-constant")
        return np.asarray(pixels.ravel() / (pixels.max() or 1))
