"""The inner loops of K-means.

`rows` is (table, indptr, indices, values): a dense table, or an empty one and the arrays of a CSR matrix.
`centres` has a column for each centre, and is whole lanes wide.
"""

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import LANES, add, load, multiply, splat, store
from textgraph.core.kernels.sparse_rows import score_row

type RowArrays = tuple[Floats, Integers, Integers, Floats]

# This many rows share each load of the centres.
BATCH = 4


@subroutine
def _multiply(rows: RowArrays, batch: Integers, size: int, centres: Floats, products: Floats) -> None:
    """products[:size] = rows[batch[:size]] @ centres"""
    table, indptr, indices, values = rows
    if len(indptr):
        for place in range(size):
            start, stop = indptr[batch[place]], indptr[batch[place] + 1]
            score_row(indices[start:stop], values[start:stop], centres, products[place])
        return
    a, b, c, d = table[batch[0]], table[batch[1]], table[batch[2]], table[batch[3]]
    width = centres.shape[1]
    for lane in range(0, width, LANES):
        for_a = for_b = for_c = for_d = splat(centres.dtype.type(0))
        for column in range(len(a)):
            lanes = load(centres, column * width + lane)
            for_a = add(for_a, multiply(splat(a[column]), lanes))
            for_b = add(for_b, multiply(splat(b[column]), lanes))
            for_c = add(for_c, multiply(splat(c[column]), lanes))
            for_d = add(for_d, multiply(splat(d[column]), lanes))
        store(products, lane, for_a)
        store(products, width + lane, for_b)
        store(products, 2 * width + lane, for_c)
        store(products, 3 * width + lane, for_d)


@Kernel
def try_seeds(
    rows: RowArrays,
    norms: Floats,
    start: int,
    stop: int,
    centres: Floats,
    centre_norms: Floats,
    batch: Integers,
    products: Floats,
    closest: Floats,
    trials: Floats,
) -> None:
    """trials[c, i] = what row i's least squared distance, `closest[i]`, would be with centre c added."""
    for first in range(start, stop, BATCH):
        size = min(BATCH, stop - first)
        for place in range(size):
            batch[place] = first + place
        _multiply(rows, batch, size, centres, products)
        for place in range(size):
            row = np.uint64(first + place)
            for centre in range(len(centre_norms)):
                distance = norms[row] + centre_norms[centre] - 2 * products[place, centre]
                trials[centre, row] = min(closest[row], max(distance, 0.0))


@Kernel
def assign(
    rows: RowArrays,
    norms: Floats,
    start: int,
    stop: int,
    centres: Floats,
    centre_norms: Floats,
    batch: Integers,
    products: Floats,
    shifts: Floats,
    labels: Integers,
    upper: Floats,
    lower: Floats,
) -> None:
    """Label each row with its nearest centre, after the centres have moved by `shifts`.

    A row is at most `upper` from its own centre and at least `lower` from any other. While those do not
    cross, it is not even read (Hamerly 2010).
    """
    fastest, largest, next_largest = 0, 0.0, 0.0
    for centre in range(len(shifts)):
        next_largest = max(next_largest, min(largest, shifts[centre]))
        if shifts[centre] > largest:
            fastest, largest = centre, shifts[centre]
    size = 0
    for signed in range(start, stop):
        row = np.uint64(signed)
        upper[row] += shifts[labels[row]]
        lower[row] -= next_largest if labels[row] == fastest else largest
        batch[size] = signed
        size += upper[row] >= lower[row]
        if size < BATCH and signed < stop - 1:
            continue
        _multiply(rows, batch, size, centres, products)
        for place in range(size):
            nearest, least, second = 0, np.inf, np.inf
            for centre in range(len(centre_norms)):
                score = centre_norms[centre] - 2 * products[place, centre]
                second = min(second, max(least, score))
                nearest = centre if score < least else nearest
                least = min(least, score)
            own = np.uint64(batch[place])
            labels[own] = nearest
            upper[own] = np.sqrt(max(norms[own] + least, 0.0))
            lower[own] = np.sqrt(max(norms[own] + second, 0.0))
        size = 0


@Kernel
def transfer(
    rows: RowArrays, weights: Floats, labels: Integers, homes: Integers, sums: Floats, totals: Floats
) -> int:
    """Move rows from `homes` (-1 at first) to `labels`, and count those that moved.

    Cluster c's weighted sum is `sums[c]`, and `totals[c]` is its weight and its number of rows.
    """
    table, indptr, indices, values = rows
    moved = 0
    for row in range(len(labels)):
        if labels[row] == homes[row] or weights[row] == 0:
            continue
        for cluster, sign in (homes[row], -1.0), (labels[row], 1.0):
            if cluster < 0:
                continue
            weight, own = sign * weights[row], sums[cluster]
            totals[cluster, 0] += weight
            totals[cluster, 1] += sign
            if len(indptr):
                for entry in range(indptr[row], indptr[row + 1]):
                    own[indices[entry]] += weight * values[entry]
            else:
                for column in range(len(own)):
                    own[column] += weight * table[row, column]
        homes[row] = labels[row]
        moved += 1
    return moved


@Kernel
def recentre(sums: Floats, totals: Floats, centres: Floats, centre_norms: Floats, shifts: Floats) -> None:
    """Put each centre at its cluster's mean. That of an empty cluster stays."""
    for cluster in range(len(sums)):
        centre_norms[cluster] = shifts[cluster] = 0
    # The two layouts cross, so they are walked a cache's worth of columns at a time.
    for start in range(0, len(centres), 64):
        part = centres[start : start + 64]
        for cluster in range(len(sums)):
            weight, members = totals[cluster, 0], totals[cluster, 1]
            own, filled, share = sums[cluster, start : start + 64], members > 0 and weight > 0, 1 / weight
            norm = shift = 0.0
            for column in range(len(part)):
                old = part[column, cluster]
                new = centres.dtype.type(own[column] * share) if filled else old
                part[column, cluster] = new
                norm += np.float64(new) * new
                shift += np.float64(new - old) * (new - old)
            centre_norms[cluster] += norm
            shifts[cluster] += shift
    for cluster in range(len(sums)):
        shifts[cluster] = np.sqrt(shifts[cluster])
