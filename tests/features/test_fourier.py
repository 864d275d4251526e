import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from textgraph.core.errors import InputError
from textgraph.features.fourier import FourierFeatures, SoundFeatures


def notes(*pitches, rate=8000, seconds=0.2):
    time = np.arange(int(rate * seconds)) / rate
    return np.concatenate([np.sin(2 * np.pi * pitch * time) * np.hanning(len(time)) for pitch in pitches])


@given(st.lists(st.integers(-99, 99), min_size=1, max_size=40), st.integers(0, 40), st.floats(1e-6, 1e6))
def test_shift_offset_and_volume_change_nothing(series, shift, volume):
    plain, altered = FourierFeatures().transform([series, volume * (np.roll(series, shift) + 3)])
    np.testing.assert_allclose(altered, plain, atol=1e-9)
    assert (plain**2).sum() == pytest.approx(float(len(set(series)) > 1))


@pytest.mark.parametrize("length", [11, 64, 1001])
def test_the_features_are_the_weights_of_the_sine_waves_at_any_length(length):
    turn = 2 * np.pi * np.arange(length) / length
    row = FourierFeatures(6).transform([3 * np.sin(2 * turn + 1) + 4 * np.cos(5 * turn)])
    np.testing.assert_allclose(row, [[0, 0.6, 0, 0, 0.8, 0]], atol=1e-12)


def test_gestures_are_recognised_though_shifted_and_scaled(data):
    train, test = (np.loadtxt(data / f"tables/gunpoint/GunPoint_{part}.txt") for part in ("TRAIN", "TEST"))
    random = np.random.default_rng(0)
    moved = np.array([np.roll(row, random.integers(150)) * random.uniform(0.2, 5) for row in test[:, 1:]])
    spectral = make_pipeline(FourierFeatures(), KNeighborsClassifier(1))
    raw = KNeighborsClassifier(1).fit(train[:, 1:], train[:, 0]).score(moved, test[:, 0])
    assert raw < 0.7 < 0.95 < spectral.fit(train[:, 1:], train[:, 0]).score(moved, test[:, 0])


def test_a_sound_is_the_same_later_softer_and_in_stereo():
    tune = notes(440, 660, 880)
    altered = np.pad(tune, (777, 3000)) / 1000 + 128
    plain, *others = SoundFeatures(8000).transform([tune, altered, np.column_stack([tune, tune / 2])])
    np.testing.assert_allclose(others, [plain, plain], atol=1e-6)


def test_the_order_of_notes_matters_more_than_their_pace():
    tune, slow, backward = SoundFeatures(8000).transform(
        [notes(440, 550), notes(440, 550, seconds=0.3), notes(550, 440)]
    )
    assert np.linalg.norm(tune - slow) < np.linalg.norm(tune - backward) / 3


def test_silence_a_click_and_loud_integers_give_finite_rows():
    loud = np.tile(np.int16([32767, -32768]), 500)
    rows = SoundFeatures(44_100).transform([np.zeros(99), [7], [0, 1], loud, loud / 2])
    assert np.isfinite(rows).all()
    assert rows.any(axis=1).tolist() == [False, False, True, True, True]
    np.testing.assert_allclose(rows[3], rows[4])


@pytest.mark.parametrize("features", [FourierFeatures(5), SoundFeatures(8000, 7, 2)])
def test_a_loaded_copy_answers_the_same(features, tmp_path):
    expected = features.fit_transform(iter([notes(440)]))
    features.save(tmp_path / "model")
    np.testing.assert_array_equal(type(features).load(tmp_path / "model").transform([notes(440)]), expected)


@pytest.mark.parametrize("features", [FourierFeatures(), SoundFeatures(8000)])
@pytest.mark.parametrize(
    ("series", "message"),
    [([[1, 2], []], "item 1: expected"), ([1, 2], "list of series"), ([[1], [2], [np.nan]], "item 2: .*NaN")],
)
def test_a_bad_series_is_named(features, series, message):
    with pytest.raises(InputError, match=message):
        features.transform(series)
