"""Series of any length as the weights of their sine waves, which ignore shift and volume."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from textgraph.core.arrays import Floats
from textgraph.core.errors import require, require_positive
from textgraph.features.items import ItemTransformer

_FRAME_SECONDS = 0.032
_HOPS_A_FRAME = 4
_FRAMES_AT_ONCE = 1024
# The share of a recording's energy, at each end, that counts as the silence around it.
_SILENCE = 1e-3
# As a share of the mean: below this, a band's level says more about the room than about the sound.
_ENERGY_FLOOR = 1e-3


@dataclass(eq=False)
class FourierFeatures(ItemTransformer):
    """The amplitudes of the waves that make 1, 2... `n_frequencies` cycles in a series, as shares of it all.

    Their squares are shares of the variance, so adding a constant, scaling and shifting round in a circle
    change nothing. Cycles are counted by the series, so one shape sampled at two rates gives one answer.

    >>> wave = np.sin(np.arange(40) / 40 * 2 * 2 * np.pi)
    >>> FourierFeatures(3).transform([wave, 5 * np.roll(wave, 7) + 1, wave[::2]]).round(2).tolist()
    [[0.0, 1.0, 0.0], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]]
    """

    n_frequencies: int = 32

    def _width(self) -> int:
        require_positive(n_frequencies=self.n_frequencies)
        return self.n_frequencies

    def _row(self, item: ArrayLike) -> Floats:
        series, row = _as_series(item), np.zeros(self.n_frequencies)
        amplitudes = np.abs(np.fft.rfft(series))[1:]
        if len(series) % 2 == 0:
            # Every other wave has a mirror image that the real transform leaves out.
            amplitudes[-1] /= np.sqrt(2)
        row[: len(amplitudes)] = amplitudes[: len(row)] / (np.linalg.norm(amplitudes) or 1)
        return row


@dataclass(eq=False)
class SoundFeatures(ItemTransformer):
    """Log energy in `n_bands` mel bands, in each of `n_segments` equal stretches of a recording.

    Silence at either end is cut off and energies are relative to their mean, so neither delay nor volume
    matters. `sample_rate` is in hertz, and is the same for all recordings. Columns of channels are mixed.

    >>> tone = np.sin(2 * np.pi * 3000 * np.arange(4000) / 8000)
    >>> SoundFeatures(8000, n_bands=4, n_segments=1).transform([tone]).argmax().item()
    3
    """

    sample_rate: float
    n_bands: int = 24
    n_segments: int = 5

    def _width(self) -> int:
        require_positive(sample_rate=self.sample_rate, n_bands=self.n_bands, n_segments=self.n_segments)
        require(self.sample_rate >= 1000, f"sample_rate is {self.sample_rate}; in hertz, it is 1000 or more")
        return self.n_bands * self.n_segments

    def _row(self, item: ArrayLike) -> Floats:
        samples = np.asarray(item)
        mixed = samples.mean(axis=1) if samples.ndim == 2 and samples.shape[1] < len(samples) else samples
        # Differences have no offset, and lift the high frequencies, which are faint in speech and music.
        sound = np.diff(_as_series(mixed))
        if not sound.any():
            return np.zeros(self.n_segments * self.n_bands)
        bands = self._band_energies(_without_silence(sound))
        energies = _in_stretches(bands, self.n_segments).ravel()
        return np.log1p(energies / (_ENERGY_FLOOR * energies.mean()))

    def _band_energies(self, sound: Floats) -> Floats:
        size = round(_FRAME_SECONDS * self.sample_rate)
        frames = sliding_window_view(np.pad(sound, size // 2), size)[:: size // _HOPS_A_FRAME]
        window, filters = np.hanning(size), _mel_filters(self.sample_rate, size, self.n_bands)
        parts = (frames[start : start + _FRAMES_AT_ONCE] for start in range(0, len(frames), _FRAMES_AT_ONCE))
        return np.concatenate([np.abs(np.fft.rfft(part * window)) ** 2 @ filters for part in parts])


def _as_series(item: ArrayLike) -> Floats:
    """The series less its first value, with its largest swing scaled to 1."""
    series = np.asarray(item)
    require(
        series.ndim == 1 and len(series) and series.dtype.kind in "biuf",
        f"expected a series of numbers, got shape {series.shape} of {series.dtype}; give a list of series",
    )
    require(np.isfinite(series).all(), "the series holds NaN or inf; fill those values, or cut off padding")
    swings: Floats = series.astype(np.float64) - float(series[0])
    return swings / (np.abs(swings).max() or 1)


def _without_silence(sound: Floats) -> Floats:
    energy = np.cumsum(sound**2)
    first, last = np.searchsorted(energy, [_SILENCE * energy[-1], (1 - _SILENCE) * energy[-1]])
    return sound[first : last + 1]


def _in_stretches(frames: Floats, count: int) -> Floats:
    """Sums over equal stretches of time, which share the frames that they cut."""
    edges = np.linspace(0, len(frames), count + 1)
    shares = np.diff(np.clip(edges[:, None] - np.arange(len(frames)), 0, 1), axis=0)
    return np.asarray(shares @ frames)


@lru_cache(8)
def _mel_filters(sample_rate: float, size: int, bands: int) -> Floats:
    """Frequency × band: overlapping triangles, evenly spaced in pitch as it is heard."""
    mels = np.log1p(np.fft.rfftfreq(size, 1 / sample_rate) / 700)
    peaks, spacing = np.linspace(0, mels[-1], bands + 2, retstep=True)
    return np.asarray(np.maximum(1 - np.abs(mels[:, None] - peaks[1:-1]) / spacing, 0))
