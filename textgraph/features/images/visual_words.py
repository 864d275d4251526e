"""An image as a bag of visual words: how many of its patches fall in each cluster (Csurka et al. 2004)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import Tags

from textgraph.clustering.kmeans import KMeans
from textgraph.core.arrays import Floats
from textgraph.core.errors import require, require_choice, require_not_negative, require_positive
from textgraph.features.images.appearance import ASPECTS, Aspect, describe_patches, describe_regions
from textgraph.features.images.segmentation import segment
from textgraph.features.items import ItemTransformer, each_item

# More patches than this hardly move a word's centre.
_PATCHES_A_WORD = 500


@dataclass(eq=False)
class BagOfVisualWords(ItemTransformer):
    """Learns up to `n_words` kinds of patch by K-means, and counts them in images of any size.

    `parts` are `patches` of about `patch_size` pixels a side, or the `regions` that `segment` finds.
    `aspects` are those of `describe_regions`. With `normalize`, each row is the square roots of the words'
    shares, which has length 1 and suits linear classifiers; without, it is the counts.

    >>> dark, light = np.zeros((20, 20)), np.ones((20, 30))
    >>> sorted(BagOfVisualWords(2, normalize=False).fit_transform([dark, light]).max(axis=1).tolist())
    [4.0, 6.0]
    """

    n_words: int = 200
    parts: Literal["patches", "regions"] = "patches"
    patch_size: int = 10
    aspects: tuple[Aspect, ...] = ASPECTS
    normalize: bool = True
    seed: int = 0
    threads: int | None = None

    def fit(self, items: Iterable[ArrayLike], y: object = None) -> Self:
        self._learn(items)
        return self

    def fit_transform(self, items: Iterable[ArrayLike], y: object = None) -> Floats:
        return np.array(list(map(self._counted, self._learn(items))))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = True
        return tags

    def _learn(self, images: Iterable[ArrayLike]) -> list[Floats]:
        require_choice("parts", self.parts, ("patches", "regions"))
        require_positive(n_words=self.n_words, patch_size=self.patch_size)
        require_not_negative(seed=self.seed)
        described = each_item(self._described, images)
        require(described, "there are no images to learn from")
        share = _PATCHES_A_WORD * self.n_words / sum(map(len, described))
        random = np.random.default_rng(self.seed)
        sample = np.concatenate([parts[random.random(len(parts)) < share] for parts in described])
        words = KMeans(min(self.n_words, len(sample)), n_init=1, seed=self.seed, threads=self.threads)
        self.vocabulary_ = words.fit(sample)
        return described

    def _described(self, image: ArrayLike) -> Floats:
        if self.parts == "regions":
            histograms = describe_regions(image, segment(image), self.aspects)
        else:
            histograms = describe_patches(image, self.patch_size, self.aspects)
        # Between square roots, Euclidean distance is Hellinger's, which one full bin does not dominate.
        return np.sqrt(histograms, dtype=np.float32)

    def _counted(self, parts: Floats) -> Floats:
        counts = np.bincount(self.vocabulary_.predict(parts), minlength=self._width()).astype(np.float64)
        return np.sqrt(counts / len(parts)) if self.normalize else counts

    def _width(self) -> int:
        self._require_fitted()
        return len(self.vocabulary_.cluster_centers_)

    def _row(self, item: ArrayLike) -> Floats:
        return self._counted(self._described(item))
