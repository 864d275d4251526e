import numpy as np
import pytest

from textgraph.core.errors import InputError, NotFittedError
from textgraph.features.images.visual_words import BagOfVisualWords

RED, GREEN, BLUE = np.eye(3)


def mosaic(*tiles):
    return np.hstack([np.tile(colour, (10, 10, 1)) for colour in tiles])


def test_patches_are_counted_wherever_they_lie():
    images = [mosaic(RED, RED, GREEN), mosaic(RED, GREEN, RED), mosaic(BLUE)]
    first, moved, other = BagOfVisualWords(3, aspects=("colour",), normalize=False).fit_transform(images)
    assert sorted(first) == [0, 1, 2]
    assert first.tolist() == moved.tolist()
    assert first @ other == 0


@pytest.mark.parametrize("parts", ["patches", "regions"])
def test_a_loaded_copy_gives_the_same_rows_of_length_one(parts, tmp_path):
    images = [mosaic(*colours) for colours in np.random.default_rng(0).random((8, 5, 3))]
    bag = BagOfVisualWords(6, parts)
    rows = bag.fit_transform(iter(images))
    bag.save(tmp_path / "model")
    np.testing.assert_array_equal(BagOfVisualWords.load(tmp_path / "model").transform(images), rows)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1)


def test_few_patches_give_few_words():
    assert BagOfVisualWords().fit_transform([mosaic(RED, BLUE)]).shape == (1, 2)


def test_words_must_first_be_learned_from_images():
    with pytest.raises(NotFittedError):
        BagOfVisualWords().transform([mosaic(RED)])
    with pytest.raises(InputError, match="no images"):
        BagOfVisualWords().fit([])
