import numpy as np
import pytest
from scipy import ndimage

from textgraph.features.images.digits import DigitNormalizer, isolate


def four(slant=0.0, zoom=1.0, shift=(0, 0), side=80):
    glyph = np.zeros((40, 40))
    glyph[6:34, 22:26] = glyph[6:22, 12:16] = glyph[18:22, 12:28] = 1
    to_glyph = np.array([[1, 0], [slant, 1]]) / zoom
    return ndimage.affine_transform(
        glyph, to_glyph, 20 - to_glyph @ np.add(shift, side / 2), (side, side), order=1
    )


@pytest.mark.parametrize(
    "page",
    [
        four(shift=(15, -20)),
        four(slant=0.6),
        four(slant=-0.4, zoom=1.7),
        four(zoom=8, side=300),
        (250 - 200 * four()).astype(np.uint8),
        np.dstack([np.zeros((80, 80, 3)), four()]),
        four() + np.random.default_rng(0).normal(0, 0.02, (80, 80)),
    ],
    ids=["shifted", "slanted", "enlarged", "huge", "dark ink", "transparent", "noisy"],
)
def test_a_digit_comes_out_the_same_however_it_was_written(page):
    plain, other = DigitNormalizer().transform([four(), page])
    assert np.corrcoef(plain, other)[0, 1] > 0.98


def test_slant_stays_if_it_is_wanted():
    assert np.corrcoef(DigitNormalizer(deslant=False).transform([four(), four(slant=0.6)]))[0, 1] < 0.7


def test_specks_go_but_a_detached_stroke_stays():
    page = four()
    page[70:74, 30:50] = 1
    specked = page.copy()
    specked[3, 3] = 1
    np.testing.assert_array_equal(isolate(specked), page[26:74, 30:50])


def test_a_blank_page_is_zeros_and_a_dash_stays_flat():
    page = np.zeros((9, 40))
    page[4, 5:20] = page[5, 20:35] = 1
    blank, dash = DigitNormalizer().transform([np.ones((5, 5)), page]).reshape(2, 16, 16) > 0.3
    assert not blank.any()
    assert dash.any(axis=0).sum() > 4 * dash.any(axis=1).sum() > 0
