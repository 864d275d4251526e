import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from textgraph.core.errors import InputError
from textgraph.features.images.appearance import describe_patches, describe_regions
from textgraph.features.images.segmentation import segment


def plainly_segmented(image, scale, min_size):
    places = list(np.ndindex(image.shape[:2]))
    touching = [(a, b) for a, b in itertools.combinations(places, 2) if np.abs(np.subtract(a, b)).max() == 1]
    edges = sorted((np.linalg.norm(image[a] - image[b]), a, b) for a, b in touching)
    regions, inner = np.arange(len(places)).reshape(image.shape[:2]), {}
    for tidying, (step, a, b) in itertools.product((False, True), edges):
        sizes = {own: np.sum(regions == own) for own in (regions[a], regions[b])}
        alike = all(step <= inner.get(own, 0) + scale / 255 / size for own, size in sizes.items())
        if len(sizes) == 2 and (min(sizes.values()) < min_size if tidying else alike):
            regions[regions == max(sizes)], inner[min(sizes)] = min(sizes), step
    return np.unique_inverse(regions).inverse_indices


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 400), st.integers(0, 5))
def test_segments_are_those_of_the_papers_plain_algorithm(height, width, scale, min_size):
    image = np.random.default_rng(scale).random((height, width, 3))
    np.testing.assert_array_equal(
        segment(image, scale, 0, min_size), plainly_segmented(image, scale, min_size)
    )


def test_noisy_shapes_are_found():
    down, across = np.indices((90, 120))
    truth = np.where(np.hypot(down - 40, across - 35) < 25, 2, across > 80)
    image = np.array([[0.2, 0.3, 0.8], [0.2, 0.7, 0.2], [0.9, 0.8, 0.1]])[truth]
    image += np.random.default_rng(0).uniform(-0.1, 0.1, image.shape)
    assert adjusted_rand_score(truth.ravel(), segment(image).ravel()) > 0.9


def test_colour_is_each_regions_share_of_pixels():
    red, blue = [255, 0, 0], [0, 0, 255]
    rows = describe_regions([[red, red, red, blue, blue]], [[7, 7, 7, 7, -1]], ["colour"])
    assert rows[:, [48, 3]].tolist() == [[0, 1], [0.75, 0.25]]


@pytest.mark.parametrize("direction", range(8))
def test_edges_peak_in_the_direction_of_stripes(direction):
    down, across = np.indices((30, 30))
    angle = np.pi * direction / 8
    stripes = 0.5 + np.sin((down * np.sin(angle) + across * np.cos(angle)) / 2) / 2
    assert describe_patches(stripes, 30, ["edges"]).argmax() == direction


def test_texture_ignores_rotation_and_light_but_tells_rough_from_plain():
    rough = np.random.default_rng(0).random((20, 20)) / 2
    images = rough, np.rot90(rough) + 0.3, rough / 100
    first, turned, plain = (describe_patches(image, 20, ["texture"])[0] for image in images)
    np.testing.assert_allclose(turned, first)
    assert first[0] < 0.2 < plain[0] == 1


def test_patches_are_the_regions_of_a_grid_in_any_pixel_format():
    image = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)
    expected = describe_regions(image, np.kron(np.arange(6).reshape(2, 3), np.ones((10, 10), int)))
    np.testing.assert_allclose(expected.sum(axis=1), 3)
    for same in image, image / 255, image.astype(np.uint16) * 257, np.dstack([image, np.full((20, 30), 255)]):
        np.testing.assert_allclose(describe_patches(same), expected)


@pytest.mark.parametrize("task", [segment, describe_patches])
@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.full((5, 5), 200.0), "float64 must run from 0 to 1"),
        (np.zeros((3, 9, 9)), "up to 4 channels"),
        (np.zeros((0, 5)), "height × width"),
        ("photo.png", "height × width"),
        ([[np.nan]], "finite"),
    ],
)
def test_what_is_not_an_image_is_refused(task, image, message):
    with pytest.raises(InputError, match=message):
        task(image)
