"""The checks that turn what callers pass into images."""

import numpy as np
from numpy.typing import ArrayLike

from textgraph.core.arrays import Array, Floats
from textgraph.core.errors import require

# ITU-R BT.601.
LUMA = np.array([0.299, 0.587, 0.114])


def as_colour(image: ArrayLike) -> Floats:
    """Height × width × RGB, from 0 to 1. What is transparent is laid on white.

    Floats run to 1, uint16 to 65,535, and other integers to 255.
    """
    pixels = _as_pixels(image)
    white = 1 if pixels.dtype.kind in "bf" else 65_535 if pixels.dtype == np.uint16 else 255
    require(
        pixels.min() >= 0 and pixels.max() <= white,
        f"pixels of {pixels.dtype} must run from 0 to {white}, not {pixels.min()} to {pixels.max()}; "
        "rescale or clip them",
    )
    colour: Floats = np.divide(pixels, white, dtype=np.float64, order="C")
    if colour.shape[2] in (2, 4):
        colour = 1 - (1 - colour[..., :-1]) * colour[..., -1:]
    return colour if colour.shape[2] == 3 else colour.repeat(3, axis=2)


def as_grey(image: ArrayLike) -> Floats:
    """Height × width. An image with one channel may be on any scale, and keeps it."""
    pixels = _as_pixels(image)
    return pixels[..., 0].astype(np.float64) if pixels.shape[2] == 1 else as_colour(pixels) @ LUMA


def _as_pixels(image: ArrayLike) -> Array:
    pixels = np.asarray(image)
    require(
        pixels.size and (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)),
        f"an image must be height × width, or that × up to 4 channels, not {pixels.shape}; reshape it",
    )
    require(pixels.dtype.kind in "biuf" and np.isfinite(pixels).all(), "pixels must be finite numbers")
    return np.atleast_3d(pixels)
