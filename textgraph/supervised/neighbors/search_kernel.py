"""The inner loops of every search. All measure a point alike, so the exact ones agree to the last bit.

Each fills a row of `measures` and `found` for each query. Until `sort_heaps`, a row is a
heap with the worst neighbour on top. Of two points at one distance, the later is the worse.
"""

import numpy as np

from textgraph.core.arrays import Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import (
    LANES,
    add,
    load,
    maximum,
    minimum,
    multiply,
    prefetch,
    splat,
    store,
    subtract,
)
from textgraph.supervised.flat_rows import Rows
from textgraph.supervised.neighbors.metrics import PRODUCT

# As many points as keep a CPU's multipliers busy while their sums stay in registers.
GROUP = 8
# Far more than the share by which sums of the same terms in another order can differ.
_ROUNDING = 1e-10
_UNDERFLOW = 1e-30
_ROWS_AHEAD = 4


@subroutine
def _term(a: float, b: float, power: float) -> float:
    gap = abs(a - b)
    if power == 2:
        return gap * gap
    if power == 1:
        return gap
    if power == PRODUCT:
        return -a * b
    if power == 0:
        return 1.0 if gap else 0.0
    return gap * gap * gap if power == 3 else gap**power


@subroutine
def _dense_measure(queries: Rows, query: int, points: Rows, point: int, power: float, spare: Floats) -> float:
    # Unsigned, or numba would test every index for a count from the end.
    width, total, done = points.width, 0.0, 0
    a, b, i, j = queries.values, points.values, np.uint64(query * width), np.uint64(point * width)
    if power == 0:
        differences = 0
        for place in range(np.uint64(width)):
            differences += a[i + place] != b[j + place]
        return float(differences)
    if width >= LANES and (power == 2 or power == 1 or power == PRODUCT):
        sums, done = splat(0.0), width - width % LANES
        for column in range(0, done, LANES):
            x, y = load(a, query * width + column), load(b, point * width + column)
            if power == PRODUCT:
                sums = subtract(sums, multiply(x, y))
            else:
                gap = subtract(maximum(x, y), minimum(x, y))
                sums = add(sums, multiply(gap, gap) if power == 2 else gap)
        store(spare, 0, sums)
        for lane in range(0, LANES, 4):
            total += (spare[lane] + spare[lane + 1]) + (spare[lane + 2] + spare[lane + 3])
    for place in range(np.uint64(done), np.uint64(width)):
        total += _term(a[i + place], b[j + place], power)
    return total


@subroutine
def _sparse_measure(queries: Rows, query: int, points: Rows, point: int, power: float) -> float:
    i, i_stop = queries.starts[query], queries.starts[query + 1]
    j, j_stop = points.starts[point], points.starts[point + 1]
    total = 0.0
    while i < i_stop or j < j_stop:
        left = queries.columns[i] if i < i_stop else points.width
        right = points.columns[j] if j < j_stop else points.width
        a, b = queries.values[i] if left <= right else 0.0, points.values[j] if right <= left else 0.0
        # The product is written out so that it is rounded as in `search_lists`.
        total = total - a * b if power == PRODUCT else total + _term(a, b, power)
        i, j = i + (left <= right), j + (right <= left)
    return total


@subroutine
def _is_worse(measure: float, point: int, other_measure: float, other: int) -> bool:
    return (measure > other_measure) | ((measure == other_measure) & (point > other))


@subroutine
def _offer(measures: Floats, found: Integers, measure: float, point: int) -> None:
    """Put the point in place of the heap's worst, unless it is worse still."""
    if _is_worse(measure, point, measures[0], found[0]):
        return
    place, child = 0, 1
    while child < len(found):
        if child + 1 < len(found):
            child += _is_worse(measures[child + 1], found[child + 1], measures[child], found[child])
        if not _is_worse(measures[child], found[child], measure, point):
            break
        measures[place], found[place] = measures[child], found[child]
        place, child = child, 2 * child + 1
    measures[place], found[place] = measure, point


@Kernel
def sort_heaps(measures: Floats, found: Integers) -> None:
    for row in range(len(found)):
        for last in range(found.shape[1] - 1, 0, -1):
            measure, point = measures[row, last], found[row, last]
            measures[row, last], found[row, last] = measures[row, 0], found[row, 0]
            _offer(measures[row, :last], found[row, :last], measure, point)


@Kernel
def search_buckets(
    queries: Rows,
    points: Rows,
    power: float,
    members: Integers,
    spans: Integers,
    last_seen_by: Integers,
    spare: Floats,
    measures: Floats,
    found: Integers,
) -> None:
    """Measure the stretches of `members` that `spans` lists for each query.

    The last stretch is a reserve, for a query that has too few neighbours without it.
    """
    for query in range(len(found)):
        heap, ids, seen = measures[query], found[query], 0
        for span in range(spans.shape[1]):
            if span == spans.shape[1] - 1 and seen >= len(ids):
                break
            stop = spans[query, span, 1]
            for place in range(spans[query, span, 0], stop):
                point = members[place]
                if last_seen_by[point] == query:
                    continue
                last_seen_by[point], seen = query, seen + 1
                if len(points.starts):
                    measure = _sparse_measure(queries, query, points, point, power)
                else:
                    ahead = members[min(place + _ROWS_AHEAD, stop - 1)] * points.width
                    for column in range(0, points.width, 8):
                        prefetch(points.values, ahead + column)
                    measure = _dense_measure(queries, query, points, point, power, spare)
                _offer(heap, ids, measure, point)


@subroutine
def _screen(
    lanes: Floats, groups: Floats, offsets: Floats, by_maximum: bool, minima: Floats, least: Floats
) -> None:
    """Score each group of points by its best, for a query in each lane, and keep the `least` such scores.

    A point's score is its offset plus, over the columns, its products with the query or their maxima.
    """
    for group in range(len(groups)):
        own = offsets[group]
        a, b, c, d = splat(own[0]), splat(own[1]), splat(own[2]), splat(own[3])
        e, f, g, h = splat(own[4]), splat(own[5]), splat(own[6]), splat(own[7])
        if by_maximum:
            for column in range(len(lanes)):
                q, x = load(lanes, column * LANES), groups[group, column]
                a, b = add(a, maximum(q, splat(x[0]))), add(b, maximum(q, splat(x[1])))
                c, d = add(c, maximum(q, splat(x[2]))), add(d, maximum(q, splat(x[3])))
                e, f = add(e, maximum(q, splat(x[4]))), add(f, maximum(q, splat(x[5])))
                g, h = add(g, maximum(q, splat(x[6]))), add(h, maximum(q, splat(x[7])))
        else:
            for column in range(len(lanes)):
                q, x = load(lanes, column * LANES), groups[group, column]
                a, b = add(a, multiply(q, splat(x[0]))), add(b, multiply(q, splat(x[1])))
                c, d = add(c, multiply(q, splat(x[2]))), add(d, multiply(q, splat(x[3])))
                e, f = add(e, multiply(q, splat(x[4]))), add(f, multiply(q, splat(x[5])))
                g, h = add(g, multiply(q, splat(x[6]))), add(h, multiply(q, splat(x[7])))
        best = minimum(minimum(minimum(a, b), minimum(c, d)), minimum(minimum(e, f), minimum(g, h)))
        store(minima, group * LANES, best)
        for rank in range(len(least)):
            held = load(least, rank * LANES)
            store(least, rank * LANES, minimum(held, best))
            best = maximum(held, best)


@Kernel
def search_screened(
    queries: Rows,
    points: Rows,
    power: float,
    sketches: Floats,
    sizes: Floats,
    doubt: float,
    groups: Floats,
    offsets: Floats,
    lanes: Floats,
    minima: Floats,
    least: Floats,
    spare: Floats,
    measures: Floats,
    found: Integers,
) -> None:
    """Measure the groups that score as well as the k-th best group, give or take a share `doubt`."""
    count, bounds = len(points.values) // points.width, least[-1]
    for first in range(0, len(found), LANES):
        used = min(LANES, len(found) - first)
        for lane in range(used):
            for column in range(len(lanes)):
                lanes[column, lane] = sketches[first + lane, column]
        for rank in range(len(least)):
            store(least, rank * LANES, splat(np.float32(np.inf)))
        _screen(lanes, groups, offsets, power == 1, minima, least)
        for lane in range(used):
            bounds[lane] += doubt * (abs(bounds[lane]) + sizes[first + lane]) + _UNDERFLOW
        for group in range(len(minima)):
            passes = False
            for lane in range(LANES):
                passes |= minima[group, lane] <= bounds[lane]
            for lane in range(used if passes else 0):
                if minima[group, lane] <= bounds[lane]:
                    query = first + lane
                    for point in range(group * GROUP, min((group + 1) * GROUP, count)):
                        measure = _dense_measure(queries, query, points, point, power, spare)
                        _offer(measures[query], found[query], measure, point)


@subroutine
def _to_box(query: Floats, low: Floats, high: Floats, power: float) -> float:
    total = 0.0
    for column in range(len(low)):
        total += _term(query[column], min(max(query[column], low[column]), high[column]), power)
    return total * (1 - _ROUNDING)


@Kernel
def search_tree(
    queries: Rows,
    points: Rows,
    power: float,
    leaves: Integers,
    lows: Floats,
    highs: Floats,
    pending: Integers,
    reaches: Floats,
    spare: Floats,
    measures: Floats,
    found: Integers,
) -> None:
    """Node n has the children 2n and 2n + 1. `points` are in the order of `leaves`, where −1 is padding."""
    for query in range(len(found)):
        row, heap, ids = queries.values[query * points.width :], measures[query], found[query]
        pending[0], reaches[0], depth = 1, 0.0, 1
        while depth:
            depth -= 1
            node = pending[depth]
            if reaches[depth] > heap[0]:
                continue
            if node < len(leaves):
                left = _to_box(row, lows[2 * node], highs[2 * node], power)
                right = _to_box(row, lows[2 * node + 1], highs[2 * node + 1], power)
                nearer = 2 * node + (right < left)
                pending[depth], reaches[depth] = nearer ^ 1, max(left, right)
                pending[depth + 1], reaches[depth + 1] = nearer, min(left, right)
                depth += 2
                continue
            leaf = node - len(leaves)
            for place in range(leaves.shape[1]):
                measure = _dense_measure(queries, query, points, leaf * leaves.shape[1] + place, power, spare)
                if measure <= heap[0] and leaves[leaf, place] >= 0:
                    _offer(heap, ids, measure, leaves[leaf, place])


@Kernel
def search_lists(
    queries: Rows,
    points: Rows,
    power: float,
    lists: Rows,
    sizes: Floats,
    changes: Floats,
    measures: Floats,
    found: Integers,
) -> None:
    """`lists` is `points` transposed, and `sizes` their measures from zero. `changes` starts as zeros."""
    for query in range(len(found)):
        heap, ids, size = measures[query], found[query], 0.0
        for entry in range(queries.starts[query], queries.starts[query + 1]):
            column, value = queries.columns[entry], queries.values[entry]
            start, stop = lists.starts[column], lists.starts[column + 1]
            holders, held = lists.columns[start:stop], lists.values[start:stop]
            alone = _term(value, 0.0, power)
            size += alone
            if power == 2 or power == PRODUCT:
                factor = -2 * value if power == 2 else -value
                for place in range(len(holders)):
                    changes[holders[place]] += factor * held[place]
            else:
                for place in range(len(holders)):
                    apart = alone + _term(0.0, held[place], power)
                    changes[holders[place]] += _term(value, held[place], power) - apart
        for point in range(len(sizes)):
            measure = (size + sizes[point]) * (1 - _ROUNDING) + changes[point]
            changes[point] = 0
            if measure > heap[0]:
                continue
            if power != PRODUCT:
                # Subtraction has cost the digits that tell close points apart.
                measure = _sparse_measure(queries, query, points, point, power)
            _offer(heap, ids, measure, point)
