"""The inner loops of agglomerative clustering (Müllner 2011).

A cluster is known by its highest row. Those that remain are packed at the start of `ids`, and `places` says
where each is. Distances are squared, except under average linkage. They come from `stored`, a matrix by id
that the Lance-Williams formula keeps up to date, or, if that is empty, from `tiles`: the clusters' centroids
by place, LANES of them side by side. `state` is the number of clusters and the length of the chain, so that
a kernel can stop after `steps` and go on later.
"""

from typing import NamedTuple

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import LANES, add, load, multiply, splat, store, subtract

SINGLE, COMPLETE, AVERAGE, CENTROID, WARD = range(5)


class Forest(NamedTuple):
    method: int
    tiles: Floats
    stored: Floats
    ids: Integers
    places: Integers
    sizes: Floats
    row: Floats
    links: Integers
    bounds: Floats
    merges: Floats
    state: Integers


@subroutine
def _measure(tiles: Floats, place: int, count: int, row: Floats) -> None:
    """row[:count] = the squared distances from the point at `place`, and more to fill the last lanes."""
    own, width = tiles[place // LANES, :, place % LANES], tiles.shape[1]
    for start in range(0, count, LANES):
        total = splat(0.0)
        for column in range(width):
            difference = subtract(load(tiles, start * width + column * LANES), splat(own[column]))
            total = add(total, multiply(difference, difference))
        store(row, start, total)


@subroutine
def _fill_row(forest: Forest, cluster: int) -> None:
    """The distances from this cluster to each place."""
    row, sizes, count, own = forest.row, forest.sizes, forest.state[0], forest.places[cluster]
    if len(forest.stored):
        distances = forest.stored[cluster]
        for place in range(count):
            row[place] = distances[np.uint64(forest.ids[place])]
    else:
        _measure(forest.tiles, own, count, row)
        if forest.method == WARD:
            size = sizes[own]
            for place in range(count):
                row[place] *= 2 * size * sizes[place] / (size + sizes[place])
    row[own] = np.inf


@subroutine
def _least(values: Array, ids: Integers, count: int) -> int:
    """The place of the least value. Of equals, that with the lowest id."""
    best, least = 0, values[0]
    for place in range(1, count):
        if values[place] <= least and (values[place] < least or ids[place] < ids[best]):
            best, least = place, values[place]
    return best


@subroutine
def _lance_williams(
    method: int, to_a: float, to_b: float, between: float, a: float, b: float, other: float
) -> float:
    """The distance from a cluster of size `other` to the union of those of sizes `a` and `b`."""
    if method == SINGLE:
        return min(to_a, to_b)
    if method == COMPLETE:
        return max(to_a, to_b)
    if method == AVERAGE:
        return (a * to_a + b * to_b) / (a + b)
    if method == CENTROID:
        return max((a * to_a + b * to_b - a * b * between / (a + b)) / (a + b), 0.0)
    return max(((a + other) * to_a + (b + other) * to_b - other * between) / (a + b + other), 0.0)


@subroutine
def _record(forest: Forest, first: int, second: int, distance: float) -> None:
    merge = forest.merges[len(forest.ids) - forest.state[0]]
    merge[0], merge[1], merge[2] = first, second, distance


@subroutine
def _remove(forest: Forest, cluster: int) -> None:
    """Give its place to the last cluster."""
    tiles, place, last = forest.tiles, forest.places[cluster], forest.state[0] - 1
    for column in range(tiles.shape[1]):
        tiles[place // LANES, column, place % LANES] = tiles[last // LANES, column, last % LANES]
    forest.ids[place], forest.sizes[place] = forest.ids[last], forest.sizes[last]
    forest.links[place], forest.bounds[place] = forest.links[last], forest.bounds[last]
    forest.places[forest.ids[place]] = place
    forest.state[0] = last


@subroutine
def _merge(forest: Forest, low: int, high: int, distance: float) -> None:
    tiles, stored, sizes = forest.tiles, forest.stored, forest.sizes
    gone, kept = forest.places[low], forest.places[high]
    a, b = sizes[gone], sizes[kept]
    if len(stored):
        for place in range(forest.state[0]):
            other = np.uint64(forest.ids[place])
            stored[high, other] = stored[other, high] = _lance_williams(
                forest.method, stored[low, other], stored[high, other], distance, a, b, sizes[place]
            )
    for column in range(tiles.shape[1]):
        step = tiles[gone // LANES, column, gone % LANES] - tiles[kept // LANES, column, kept % LANES]
        tiles[kept // LANES, column, kept % LANES] += step * (a / (a + b))
    sizes[kept] = a + b
    _record(forest, low, high, distance)
    _remove(forest, low)


@Kernel
def fill_distances(tiles: Floats, start: int, stop: int, stored: Floats) -> None:
    for place in range(start, stop):
        _measure(tiles, place, len(stored), stored[place])


@Kernel
def follow_chains(forest: Forest, chain: Integers, steps: int) -> None:
    """Go from neighbour to nearest neighbour, and merge two that are each other's. Merges come unsorted."""
    state = forest.state
    for _ in range(steps):
        if state[0] == 1:
            return
        if state[1] == 0:
            chain[0], state[1] = forest.ids[_least(forest.ids, forest.ids, state[0])], 1
        tip = chain[state[1] - 1]
        _fill_row(forest, tip)
        nearest = _least(forest.row, forest.ids, state[0])
        distance, back = forest.row[nearest], chain[max(state[1] - 2, 0)]
        if state[1] > 1 and forest.row[forest.places[back]] <= distance:
            _merge(forest, min(tip, back), max(tip, back), distance)
            state[1] -= 2
            continue
        # Rounding can bring a merged cluster nearer than its parts were, and so lead back into the chain.
        for link in range(state[1]):
            if chain[link] == forest.ids[nearest]:
                chain[0], state[1] = tip, 1
                break
        chain[state[1]] = forest.ids[nearest]
        state[1] += 1


@Kernel
def grow_spanning_tree(forest: Forest, chain: Integers, steps: int) -> None:
    """Prim's algorithm. A place is `bounds` from the tree, at the row in `links`. Merges come unsorted."""
    row, bounds, links = forest.row, forest.bounds, forest.links
    for _ in range(steps):
        if forest.state[0] == 1:
            return
        newest = chain[0]
        _fill_row(forest, newest)
        for place in range(forest.state[0]):
            if row[place] < bounds[place]:
                bounds[place], links[place] = row[place], newest
        bounds[forest.places[newest]] = np.inf
        nearest = _least(bounds, forest.ids, forest.state[0])
        chain[0] = forest.ids[nearest]
        _record(forest, links[nearest], chain[0], bounds[nearest])
        _remove(forest, newest)


@Kernel
def merge_closest(forest: Forest, chain: Integers, steps: int) -> None:
    """Merge the closest pair of all, for a linkage under which a merge can bring clusters nearer.

    A place is `bounds` from its nearest cluster, `links`. If that is -1, it is at least that far.
    """
    row, bounds, links = forest.row, forest.bounds, forest.links
    for _ in range(steps):
        if forest.state[0] == 1:
            return
        closest = _least(bounds, forest.ids, forest.state[0])
        cluster, partner = forest.ids[closest], links[closest]
        low, high = min(cluster, partner), max(cluster, partner)
        if partner >= 0:
            _merge(forest, low, high, bounds[closest])
            cluster = high
        _fill_row(forest, cluster)
        if partner >= 0:
            for place in range(forest.state[0]):
                if row[place] <= bounds[place]:
                    bounds[place], links[place] = row[place], high
                elif links[place] == low or links[place] == high:
                    links[place] = -1
        nearest, own = _least(row, forest.ids, forest.state[0]), forest.places[cluster]
        bounds[own], links[own] = row[nearest], forest.ids[nearest]


@Kernel
def number_clusters(merges: Floats, parents: Integers) -> None:
    """Replace the rows that name each merge's two sides by scipy's numbers, and add the sizes."""
    count = len(merges) + 1
    for step in range(len(merges)):
        for side in range(2):
            node = int(merges[step, side])
            while parents[node] != node:
                parents[node] = parents[parents[node]]
                node = parents[node]
            parents[node] = count + step
            merges[step, side] = node
            merges[step, 3] += 1 if node < count else merges[node - count, 3]
        if merges[step, 0] > merges[step, 1]:
            merges[step, 0], merges[step, 1] = merges[step, 1], merges[step, 0]
