"""What a region or a patch looks like: histograms of its colours, its texture and its edges.

Texture is the rotation-invariant uniform local binary patterns of Ojala, Pietikäinen and Mäenpää (2002).
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import ndimage

from textgraph.core.arrays import Floats, Integers
from textgraph.core.errors import require, require_choice, require_positive
from textgraph.features.images.pixels import LUMA, as_colour

type Aspect = Literal["colour", "texture", "edges"]

ASPECTS: tuple[Aspect, ...] = "colour", "texture", "edges"
_LEVELS = 4
_RING = (0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)
_DIRECTIONS = 8
# A smaller difference in brightness is taken for noise.
_VISIBLE = 0.02


def describe_regions(image: ArrayLike, regions: ArrayLike, aspects: Sequence[Aspect] = ASPECTS) -> Floats:
    """A row for each number in `regions`, in order, holding a histogram that sums to 1 for each aspect.

    `colour` has 64 bins: 4 levels of red × green × blue. `texture` has 10: pixels with an unbroken arc of
    0 to 8 brighter neighbours, then the rest. `edges` has 9: the brightness gradient in 8 directions over
    half a turn, beginning with upright edges, then flatness.

    >>> describe_regions([[0, 0, 255]], [[0, 0, 1]], ["colour"]).argmax(axis=1).tolist()
    [0, 63]
    """
    colour, numbers = as_colour(image), np.asarray(regions)
    require(
        numbers.shape == colour.shape[:2] and numbers.dtype.kind in "biu",
        f"regions must hold an integer for each of the {colour.shape[0]} × {colour.shape[1]} pixels",
    )
    return _describe(colour, np.unique_inverse(numbers).inverse_indices, aspects)


def describe_patches(image: ArrayLike, size: int = 10, aspects: Sequence[Aspect] = ASPECTS) -> Floats:
    """As `describe_regions`, for a grid in reading order. Patches stretch a little to cover the image.

    >>> describe_patches(np.zeros((20, 32, 3))).shape
    (6, 83)
    """
    require_positive(size=size)
    colour = as_colour(image)
    down, across = (np.arange(side) * max(side // size, 1) // side for side in colour.shape[:2])
    return _describe(colour, down[:, None] * (across[-1] + 1) + across, aspects)


def _describe(colour: Floats, regions: Integers, aspects: Sequence[Aspect]) -> Floats:
    require(len(aspects) and not isinstance(aspects, str), f"aspects must list some of {', '.join(ASPECTS)}")
    histograms = []
    for aspect in aspects:
        require_choice("an aspect", aspect, ASPECTS)
        counts = {"colour": _colours, "texture": _textures, "edges": _edges}[aspect](colour, regions)
        histograms.append(counts / counts.sum(axis=1, keepdims=True))
    return np.hstack(histograms)


def _histograms(regions: Integers, bins: Integers, size: int, weights: Floats | None = None) -> Floats:
    slots, count = (regions * size + bins).ravel(), regions.max() + 1
    counts = np.bincount(slots, None if weights is None else weights.ravel(), count * size)
    return counts.reshape(count, size).astype(np.float64, copy=False)


def _colours(colour: Floats, regions: Integers) -> Floats:
    red, green, blue = np.minimum(colour * _LEVELS, _LEVELS - 1).astype(np.uint8).transpose(2, 0, 1)
    return _histograms(regions, (red * _LEVELS + green) * _LEVELS + blue, _LEVELS**3)


def _textures(colour: Floats, regions: Integers) -> Floats:
    grey = colour @ LUMA
    padded, threshold, (height, width) = np.pad(grey, 1, "edge"), grey + _VISIBLE, grey.shape
    brighter = np.array(
        [padded[row : row + height, column : column + width] > threshold for row, column in _RING]
    )
    changes = (brighter != np.roll(brighter, 1, axis=0)).sum(axis=0, dtype=np.uint8)
    patterns = np.where(changes <= 2, brighter.sum(axis=0, dtype=np.uint8), len(_RING) + 1)
    return _histograms(regions, patterns, len(_RING) + 2)


def _edges(colour: Floats, regions: Integers) -> Floats:
    grey = colour @ LUMA
    down, across = (ndimage.sobel(grey, axis) / 8 for axis in (0, 1))
    directions = np.rint(np.arctan2(down, across) * (_DIRECTIONS / np.pi)).astype(np.intp) % _DIRECTIONS
    strength = np.sqrt(down**2 + across**2)
    # Without a bin for flatness, the faint noise of a plain wall would pass for a full set of edges.
    flatness = _histograms(regions, np.zeros((), np.intp), 1, np.maximum(_VISIBLE - strength, 0))
    return np.hstack([_histograms(regions, directions, _DIRECTIONS, strength), flatness])
