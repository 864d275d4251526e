"""Reduced-error pruning (Quinlan 1987): a split stays only if it beats a leaf on held-out samples."""

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers
from textgraph.supervised.trees.growth import Grown
from textgraph.supervised.trees.trees import Trees


def pruned(grown: Grown, leaves: Integers, truth: Array, weights: Floats, several: bool) -> Grown:
    """The smallest subtree with the least error on samples that end at `leaves`.

    `truth` is a column of numbers, or flags with a column for each class.
    """
    tree, levels = grown.tree, grown.tree.levels()
    parents = np.append(0, np.repeat(np.arange(len(tree.fans)), tree.fans))

    def with_ancestors(sums: Floats) -> Floats:
        for level in levels[:0:-1]:
            np.add.at(sums, parents[level], sums[level].copy())
        return sums

    def held_out(amounts: Floats) -> Floats:
        sums = np.zeros((len(parents), amounts.shape[1]))
        np.add.at(sums, leaves, amounts)
        return with_ancestors(sums)

    means = with_ancestors(tree.leaf_values() * grown.weights[:, None]) / grown.weights[:, None]
    seen = held_out(weights[:, None])
    if truth.dtype != np.bool_:
        # The squared error, less the sum of the squared targets, which no pruning changes.
        guesses, sums = means - means[0], held_out(weights[:, None] * (truth - means[0]))
        errors = (guesses * (guesses * seen - 2 * sums))[:, 0]
    elif several:
        sums = held_out(weights[:, None] * truth)
        errors = np.where(means > 0.5, seen - sums, sums).sum(axis=1)
    else:
        errors = seen[:, 0] - held_out(weights[:, None] * truth)[np.arange(len(means)), means.argmax(axis=1)]

    splits, below = tree.fans > 0, np.zeros(len(parents))
    for level in levels[::-1]:
        splits[level] &= below[level] < errors[level] - 1e-12 * np.abs(errors[level])
        np.add.at(below, parents[level], np.where(splits[level], below[level], errors[level]))
    kept = np.ones(len(parents), np.bool_)
    for level in levels[1:]:
        kept[level] = kept[parents[level]] & splits[parents[level]]
    return _subtree(grown, kept, splits & kept, means)


def _subtree(grown: Grown, kept: Array, splits: Array, means: Floats) -> Grown:
    tree = grown.tree
    owners = np.repeat(np.arange(len(kept)), tree.lengths)
    terms, staying = splits[owners], splits[tree.fans > 0]
    leaves, slots = np.nonzero(means * (kept & ~splits)[:, None])
    owners = np.append(owners[terms], leaves)
    order = np.argsort(owners, kind="stable")
    subtree = Trees(
        np.array([kept.sum()]),
        (tree.fans * splits)[kept],
        np.bincount(owners, minlength=len(kept))[kept],
        tree.features[staying],
        tree.thresholds[staying],
        tree.fallbacks[staying],
        np.append(tree.targets[terms], slots)[order],
        np.append(tree.values[terms], means[leaves, slots])[order],
        tree.columns,
        tree.width,
    )
    return Grown(subtree, grown.gains[staying], grown.weights[kept])
