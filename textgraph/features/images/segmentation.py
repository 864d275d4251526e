"""Cutting an image into regions, by Felzenszwalb and Huttenlocher's graph method (2004).

Taking pairs of neighbouring pixels from the most alike, two regions merge unless the step between them is
greater than the steps inside either, with an allowance that shrinks as a region grows.
"""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import ndimage

from textgraph.core.arrays import Floats, Integers
from textgraph.core.errors import require_not_negative
from textgraph.core.kernels import Kernel, subroutine
from textgraph.features.images.pixels import as_colour

_PAIRS_A_CALL = 1 << 21


def segment(image: ArrayLike, scale: float = 300, sigma: float = 0.8, min_size: int = 20) -> Integers:
    """Each pixel's region, numbered from 0 in reading order.

    A greater `scale`, which is in levels out of 255, gives larger regions. The image is first blurred by
    `sigma` pixels. A region of under `min_size` pixels joins its most similar neighbour.

    >>> segment([[0, 0, 255, 255], [0, 0, 255, 255]], sigma=0, min_size=1).tolist()
    [[0, 0, 1, 1], [0, 0, 1, 1]]
    """
    require_not_negative(scale=scale, sigma=sigma, min_size=min_size)
    colour = ndimage.gaussian_filter(as_colour(image), (sigma, sigma, 0))
    height, width = colour.shape[:2]
    first, second, steps = _neighbours(colour)
    order = np.argsort(steps, stable=True)
    parents, sizes, roughness = (
        np.arange(height * width),
        np.ones(height * width, np.int64),
        np.zeros(height * width),
    )
    for allowance, least in (scale / 255, 0), (-np.inf, min_size):
        for start in range(0, len(order), _PAIRS_A_CALL):
            pairs = order[start : start + _PAIRS_A_CALL]
            _merge(
                first[pairs], second[pairs], steps[pairs], allowance, int(least), parents, sizes, roughness
            )
    while ((above := parents[parents]) != parents).any():
        parents = above
    is_root = parents == np.arange(len(parents))
    return np.asarray((np.cumsum(is_root) - 1)[parents].reshape(height, width))


def _neighbours(colour: Floats) -> tuple[Integers, Integers, Floats]:
    """Each pair of pixels that touch at a side or a corner, and the distance between their colours."""
    numbers = np.arange(colour.size // 3).reshape(colour.shape[:2])
    at = np.s_
    pairs = (at[:, :-1], at[:, 1:]), (at[:-1], at[1:]), (at[:-1, :-1], at[1:, 1:]), (at[:-1, 1:], at[1:, :-1])
    return (
        np.concatenate([numbers[here].ravel() for here, _ in pairs]),
        np.concatenate([numbers[there].ravel() for _, there in pairs]),
        np.concatenate([np.linalg.vector_norm(colour[a] - colour[b], axis=2).ravel() for a, b in pairs]),
    )


@subroutine
def _root(parents: Integers, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@Kernel
def _merge(
    first: Integers,
    second: Integers,
    steps: Floats,
    allowance: float,
    least: int,
    parents: Integers,
    sizes: Integers,
    roughness: Floats,
) -> None:
    for pair in range(len(steps)):
        one, other = _root(parents, first[pair]), _root(parents, second[pair])
        if one == other:
            continue
        bearable = min(roughness[one] + allowance / sizes[one], roughness[other] + allowance / sizes[other])
        if steps[pair] <= bearable or min(sizes[one], sizes[other]) < least:
            # A region's root is its first pixel, which numbers the regions in reading order.
            root, child = min(one, other), max(one, other)
            parents[child], roughness[root] = root, steps[pair]
            sizes[root] += sizes[child]
