"""Growing a tree greedily from the root: ID3 and C4.5 (Quinlan 1986, 1993) and CART (Breiman et al. 1984).

A column's values in a node become *keys*: a rank in the upper half, and in the lower an index. An index
below the node's size is one of its samples; any other is that size plus a row of sums, and stands for many
samples at once. So one scan serves sorted samples, histograms, categories and a sparse column's zeros.

This is one file because numba's cache notices edits only in a kernel's own.
"""

from typing import Any

import numpy as np

from textgraph.core.arrays import Array, Floats, Integers
from textgraph.core.kernels import Kernel, subroutine
from textgraph.core.kernels.lanes import LANES, add, load, maximum, minimum, splat, store, subtract
from textgraph.core.kernels.random import below, draw
from textgraph.supervised.trees.columns import GAP, Columns
from textgraph.supervised.trees.workspace import (
    BINS,
    COUNT,
    EXACT_BINS,
    FEW,
    GAIN_RATIO,
    LEFT,
    MEAN,
    MISSING,
    RADIX_BITS,
    RIGHT,
    SLOTS,
    TOTAL,
    VARIANCE,
    WEIGHT,
    ZERO,
    Answers,
    Bench,
    Plan,
    Sapling,
    Slant,
)

# The node's number of samples, its number of columns of sums, and whether samples have several labels.
type Shape = tuple[int, int, bool]

_INDEX = 0xFFFFFFFF
# Real numbers are rounded to this many steps, to be sorted as ranks are.
_STEPS = 2.0**22 - 1
_OBLIQUE = -1
_SAMPLES_AN_OBLIQUE_TERM = 5
_RIDGE = 1e-4
# A gain must beat another by more than rounding, or the order of the rows would decide ties.
_BETTER = 1 + 1e-12
_WORK_A_CALL = 4_000_000


@Kernel
def grow(
    columns: Columns, answers: Answers, plan: Plan, tree: Sapling, bench: Bench, slant: Slant, room: int
) -> None:
    """Split pending nodes, depth first, for a while or until fewer than `room` entries are free."""
    state, work = tree.state[0], 0
    while state["pending"] and work < _WORK_A_CALL and state["entries"] + room <= len(tree.entry_values):
        state["pending"] -= 1
        node = tree.nodes[tree.pending[state["pending"]]]
        rows = tree.rows[node["start"] : node["stop"]]
        width, base, pure = _open(rows, tree.weights, answers, bench)
        shape = len(rows), width, answers.several
        node["weight"], node["first"], node["fan"] = bench.sums[TOTAL, WEIGHT], state["entries"], 0
        tried = terms = 0
        finished = pure or node["depth"] >= plan.max_depth or len(rows) < plan.min_split

        # Columns are drawn from features[constant:undrawn]. A constant one counts as drawn, as it does in
        # scikit-learn, and is not read again anywhere below this node.
        features, constant, undrawn, drawn = tree.features, int(node["constant"]), len(tree.features), 0
        known = constant if plan.max_features < undrawn else 0
        while not finished:
            if constant < undrawn and (drawn < plan.max_features or not tried):
                state["random"], bits = draw(state["random"])
                place = int(below(bits, known + undrawn - constant)) - known
                drawn += 1
                if place < 0:
                    known -= 1
                    continue
                place += constant
                feature = int(features[place])
            else:
                finished, feature, place = True, _OBLIQUE, 0
                terms = _most_useful(tree.trials[:tried], columns.about, slant.features, len(rows))
                if terms < 2:
                    break
                for term in range(terms):
                    _read(
                        slant.features[term], node, rows, tree.place_of_row, columns, bench.keys, slant, term
                    )
                _project(terms, shape, bench, slant)
            count, low, high = _gather(
                feature, node, rows, tree.place_of_row, columns, bench.keys, slant.values
            )
            work += 8 + count
            if not finished:
                undrawn -= low < high
                other = undrawn if low < high else constant
                constant += low >= high
                features[place], features[other] = features[other], features[place]
            if low < high:
                trial, column = tree.trials[tried], columns.about[max(feature, 0)]
                trial["feature"], trial["gain"] = feature, -1
                levels = column["levels"] if column["categories"] and feature != _OBLIQUE else -1
                _search(count, low, high, levels, shape, plan, bench, trial)
                tried += trial["gain"] >= 0

        if tried:
            node["constant"] = constant
            _split(
                node, rows, _winner(tree.trials[:tried], plan.criterion), terms, columns, tree, bench, slant
            )
        for row in rows:
            for entry in range(answers.starts[row], answers.starts[row + 1]):
                slot = answers.slots[entry]
                if bench.place_of_slot[slot] and not tried:
                    tree.entry_targets[state["entries"]] = slot
                    tree.entry_values[state["entries"]] = base + bench.sums[MEAN, bench.place_of_slot[slot]]
                    state["entries"] += 1
                width -= bench.place_of_slot[slot] > 0
                bench.place_of_slot[slot] = 0
            if width == SLOTS:
                break
        node["last"] = state["entries"]
        state["settled"] += 0 if tried else len(rows)
        work += len(rows)


@subroutine
def _open(rows: Integers, weights: Floats, answers: Answers, bench: Bench) -> tuple[int, float, bool]:
    """Fill in the members and their totals. Only the classes that occur get a column: deep down, few do."""
    sums, width, entries, varied, total = bench.sums, SLOTS, 0, False, 0.0
    # Measuring targets from one of them keeps a large offset out of the sums.
    base = answers.values[rows[0]] if answers.numeric else 0.0
    for index in range(len(rows)):
        row, member = rows[index], bench.members[index]
        amount = (answers.values[row] - base if answers.numeric else 1.0) * weights[row]
        varied |= answers.numeric and amount != 0
        member["weight"], member["amount"] = weights[row], amount
        total += weights[row]
        first = int(np.int64(row))
        last = first + 1
        if answers.several:
            first, last = answers.starts[row], answers.starts[row + 1]
        member["slot"], member["stop"] = first, last
        entries += last - first
        for entry in range(first, last):
            slot = answers.slots[entry]
            if not bench.place_of_slot[slot]:
                bench.place_of_slot[slot], sums[TOTAL, width] = width, 0
                width += 1
            sums[TOTAL, bench.place_of_slot[slot]] += amount
            if not answers.several:
                member["slot"] = bench.place_of_slot[slot]
    sums[TOTAL, COUNT], sums[TOTAL, WEIGHT] = len(rows), total
    for place in range(SLOTS, width):
        sums[MEAN, place] = sums[TOTAL, place] / total
    return width, base, not varied and entries == len(rows) * (width - SLOTS)


@subroutine
def _gather(
    feature: int,
    node: Any,
    rows: Integers,
    place_of_row: Integers,
    columns: Columns,
    keys: Integers,
    slanted: Floats,
) -> tuple[int, int, int]:
    """Make a column's keys. Return their number, and the lowest and highest rank."""
    size = count = len(rows)
    if feature == _OBLIQUE:
        line, least, most = slanted[-1], np.inf, -np.inf
        for index in range(size):
            least, most = (
                line[index] if line[index] < least else least,
                line[index] if line[index] > most else most,
            )
        for index in range(size):
            share = (line[index] - least) / (most - least)
            keys[index] = (np.int64(share * _STEPS) if 0 <= share <= 1 else GAP) << 32 | index
    else:
        column = columns.about[feature]
        ranks = columns.ranks[column["start"] : column["stop"]]
        if not columns.sparse:
            for index in range(size):
                keys[index] = np.int64(ranks[rows[index]]) << 32 | index
        else:
            stored, count = columns.rows[column["start"] : column["stop"]], 0
            if 32 * size < len(stored):
                for index in range(size):
                    entry, span = 0, len(stored)
                    while span > 1:
                        entry += span // 2 * (stored[entry + span // 2] <= rows[index])
                        span -= span // 2
                    keys[count] = np.int64(ranks[entry]) << 32 | index
                    count += stored[entry] == rows[index]
            else:
                start = node["start"]
                for entry in range(len(stored)):
                    index = place_of_row[stored[entry]] - start
                    keys[count] = np.int64(ranks[entry]) << 32 | index
                    count += (index >= 0) & (index < size)
            if count < size:
                keys[count] = np.int64(column["zero"]) << 32 | size + ZERO
                count += 1
    low = high = keys[0]
    for index in range(count):
        low, high = min(low, keys[index]), max(high, keys[index])
    return count, low >> 32, high >> 32


@subroutine
def _add(row: int, index: int, factor: float, shape: Shape, bench: Bench) -> None:
    """Add `factor` times what a key's index stands for to a row of sums."""
    (size, width, several), sums = shape, bench.sums[np.uint64(row)]
    if index >= size:
        source = bench.sums[np.uint64(index - size)]
        for place in range(width):
            sums[place] += factor * source[place]
        return
    member = bench.members[np.uint64(index)]
    sums[COUNT] += factor
    sums[WEIGHT] += factor * member["weight"]
    if several:
        for entry in range(member["slot"], member["stop"]):
            sums[bench.place_of_slot[bench.slots[entry]]] += factor * member["amount"]
    else:
        sums[member["slot"]] += factor * member["amount"]


@subroutine
def _clear(sums: Floats, row: int, width: int) -> None:
    for place in range(width):
        sums[row, place] = 0


@subroutine
def _search(
    count: int, low: int, high: int, levels: int, shape: Shape, plan: Plan, bench: Bench, trial: Any
) -> None:
    """Put the best split of the gathered keys in `trial`. `levels` is negative unless they are categories."""
    keys, sums, (size, width, _) = bench.keys, bench.sums, shape
    if keys[count - 1] & _INDEX >= size:
        for place in range(width):
            sums[ZERO, place] = sums[TOTAL, place]
        for step in range(count - 1):
            _add(ZERO, keys[step] & _INDEX, -1.0, shape, bench)
    _clear(sums, MISSING, width)
    if high == GAP:
        present, high = 0, low
        for step in range(count):
            if keys[step] >> 32 == GAP:
                _add(MISSING, keys[step] & _INDEX, 1.0, shape, bench)
            else:
                keys[present], high = keys[step], max(high, keys[step] >> 32)
                present += 1
        count = present

    # Bins span only the node's own ranks, so they grow finer down the tree, until they are exact.
    categorical = levels >= 0
    shift, binned = 0, categorical or high - low < min(2 * count, plan.bins or EXACT_BINS)
    if not binned and plan.bins and count > FEW:
        binned = True
        while (high - low) >> shift >= min(plan.bins, count):
            shift += 1
    if binned:
        used = 0
        for step in range(count):
            row = BINS + ((keys[step] >> 32) - low >> shift)
            index = keys[step] & _INDEX
            if categorical:
                keys[used] = size + row
                used += sums[row, COUNT] == 0
            _add(row, index, 1.0, shape, bench)
        if not categorical:
            for step in range((high - low >> shift) + 1):
                keys[used] = min(low + (step + 1 << shift) - 1, high) << 32 | size + BINS + step
                used += sums[BINS + step, COUNT] > 0
        count = used

    if categorical and not plan.multiway:
        _line_up(count, shape, sums, keys)
    elif categorical:
        for step in range(count):
            keys[step] |= keys[step] - size - BINS << 32
    if categorical or not binned:
        least, most = (0, high - low if plan.multiway else int(_STEPS)) if categorical else (low, high)
        _sort(keys, count, least, most, bench.spare, bench.digits, bench.few)
    if categorical:
        for step in range(count):
            keys[step] = keys[step] & _INDEX | (0 if plan.multiway else step << 32)

    # branch_of_level[first + index] belongs to the category that a key's index stands for.
    first = levels + low - size - BINS
    if categorical and plan.multiway:
        _fan_out(count, first, shape, plan, bench, trial)
    else:
        _scan(count, shape, plan, bench, trial)
        for step in range(count if categorical else 0):
            bench.branch_of_level[first + (keys[step] & _INDEX)] = step > trial["cut"]
    if binned:
        for step in range(count):
            _clear(sums, (keys[step] & _INDEX) - size, width)


@subroutine
def _sort(
    keys: Integers, count: int, low: int, high: int, spare: Integers, digits: Integers, few: Floats
) -> None:
    """Sort by rank, with no branch that depends on the keys."""
    source, target = keys, spare
    if count <= FEW:
        for step in range(count):
            few[step] = (keys[step] >> 32) * FEW + step
        zero, one = splat(0.0), splat(1.0)
        for start in range(0, count, LANES):
            own, smaller = load(few, start), zero
            for step in range(count):
                smaller = add(smaller, minimum(maximum(subtract(own, splat(few[step])), zero), one))
            store(few, FEW + start, smaller)
        for step in range(count):
            spare[np.uint32(few[FEW + step])] = keys[step]
        source = spare
    else:
        bits, most = 1, 6
        while high - low >> bits:
            bits += 1
        while most < RADIX_BITS and count >> most:
            most += 1
        passes = (bits + most - 1) // most
        stride = (bits + passes - 1) // passes
        mask, origin = (1 << stride) - 1, low << 32
        for shift in range(32, 32 + bits, stride):
            for digit in range(mask + 1):
                digits[digit] = 0
            for step in range(count):
                digits[np.uint64(source[step] - origin >> shift & mask)] += 1
            before = 0
            for digit in range(mask + 1):
                digits[digit], before = before, before + digits[digit]
            for step in range(count):
                own_digit = np.uint64(source[step] - origin >> shift & mask)
                target[digits[own_digit]] = source[step]
                digits[own_digit] += 1
            source, target = target, source
    if source.ctypes.data != keys.ctypes.data:
        for step in range(count):
            keys[step] = spare[step]


@subroutine
def _x_log_x(x: float, table: Floats) -> float:
    if len(table):
        return table[np.uint32(x)]  # type: ignore[no-any-return]
    return x * np.log(x) if x > 0 else 0.0


@subroutine
def _purity(sums: Floats, row: int, shape: Shape, criterion: int, table: Floats) -> float:
    """Minus the impurity times the weight, up to terms that are the same for every split of the node."""
    weight, purity, (_, width, several) = sums[row, WEIGHT], 0.0, shape
    if criterion == VARIANCE:
        for place in range(SLOTS, width):
            purity += (sums[row, place] - weight * sums[MEAN, place]) ** 2
        return purity / weight if weight > 0 else 0.0
    for place in range(SLOTS, width):
        purity += _x_log_x(sums[row, place], table)
        if several:
            purity += _x_log_x(weight - sums[row, place], table)
    return purity - _x_log_x(weight, table) * (width - SLOTS if several else 1)


@subroutine
def _scan(count: int, shape: Shape, plan: Plan, bench: Bench, trial: Any) -> None:
    """Try a cut after each rank, with the missing values on the right and then on the left."""
    keys, sums, table, (size, width, _) = bench.keys, bench.sums, bench.x_log_x, shape
    total, gaps = sums[TOTAL, WEIGHT], sums[MISSING, COUNT] > 0
    before = 0.0 if plan.criterion == VARIANCE else _purity(sums, TOTAL, shape, plan.criterion, table)
    best, cut, fallback, best_left = -1.0, 0, 0, 0.0
    keys[count] = GAP << 32
    for gaps_left in range(1 + gaps):
        for place in range(width):
            sums[LEFT, place] = gaps_left * sums[MISSING, place]
        for step in range(count):
            _add(LEFT, keys[step] & _INDEX, 1.0, shape, bench)
            if size - sums[LEFT, COUNT] < plan.min_leaf:
                break
            if keys[step] >> 32 == keys[step + 1] >> 32 or sums[LEFT, COUNT] < plan.min_leaf:
                continue
            left, gain = sums[LEFT, WEIGHT], 0.0
            if plan.criterion == VARIANCE:
                # The right side departs from the mean by as much as the left, the other way.
                for place in range(SLOTS, width):
                    gain += (sums[LEFT, place] - left * sums[MEAN, place]) ** 2
                gain = gain * total / (left * (total - left)) if 0 < left < total else 0.0
            else:
                for place in range(width):
                    sums[RIGHT, place] = sums[TOTAL, place] - sums[LEFT, place]
                for side in range(LEFT, RIGHT + 1):
                    gain += _purity(sums, side, shape, plan.criterion, table)
                gain = max(gain - before, 0.0)
            if gain > best * _BETTER:
                best, cut, fallback, best_left = gain, keys[step] >> 32, 1 - gaps_left, left
    trial["gain"], trial["cut"], trial["fan"] = best, cut, 2
    trial["fallback"] = fallback if gaps else 2 * best_left < total
    if plan.criterion == GAIN_RATIO:
        trial["spread"] = (
            _x_log_x(total, table) - _x_log_x(best_left, table) - _x_log_x(total - best_left, table)
        )


@subroutine
def _line_up(count: int, shape: Shape, sums: Floats, keys: Integers) -> None:
    """Rank categories by their mean target: that of the class which differs most among them.

    For regression and for two classes, the best division in two is a cut in this order (Fisher 1958).
    """
    (size, width, _), chosen, widest = shape, SLOTS, -1.0
    for place in range(SLOTS, width):
        spread = 0.0
        for step in range(count):
            own = sums[keys[step] - size]
            spread += (own[place] - own[WEIGHT] * sums[MEAN, place]) ** 2 / own[WEIGHT]
        if spread > widest * _BETTER:
            chosen, widest = place, spread
    least, most = np.inf, -np.inf
    for step in range(count):
        mean = sums[keys[step] - size, chosen] / sums[keys[step] - size, WEIGHT]
        least, most = min(least, mean), max(most, mean)
    for step in range(count):
        share = (sums[keys[step] - size, chosen] / sums[keys[step] - size, WEIGHT] - least) / (most - least)
        keys[step] |= (np.int64(share * _STEPS) if 0 <= share <= 1 else 0) << 32


@subroutine
def _fan_out(count: int, first: int, shape: Shape, plan: Plan, bench: Bench, trial: Any) -> None:
    """ID3's split: a branch for each category, and one for gaps and categories too rare to be a leaf.

    If those are too few even together, they join the heaviest branch.
    """
    keys, sums, table, (size, width, _) = bench.keys, bench.sums, bench.x_log_x, shape
    fan, heaviest, fallback = 0, MISSING, 0
    for step in range(count):
        row = keys[step] - size
        bench.branch_of_level[first + keys[step]] = fan
        if sums[row, COUNT] >= plan.min_leaf:
            if not fan or sums[row, WEIGHT] > sums[heaviest, WEIGHT]:
                heaviest, fallback = row, fan
            fan += 1
        else:
            for place in range(width):
                sums[MISSING, place] += sums[row, place]
                sums[row, place] = 0
    if not fan:
        return
    if sums[MISSING, COUNT] >= plan.min_leaf:
        fallback, fan = fan, fan + 1
    else:
        for place in range(width):
            sums[heaviest, place] += sums[MISSING, place]
            sums[MISSING, place] = 0
    gain = spread = 0.0
    for step in range(-2, count):
        row = keys[step] - size if step >= 0 else TOTAL if step == -2 else MISSING
        sign = -1 if row == TOTAL else 1
        if sums[row, COUNT]:
            gain += sign * _purity(sums, row, shape, plan.criterion, table)
            spread -= sign * _x_log_x(sums[row, WEIGHT], table)
        elif step >= 0:
            bench.branch_of_level[first + keys[step]] = fallback
    if fan > 1 and gain == gain:
        trial["gain"], trial["spread"], trial["fan"], trial["fallback"] = (
            max(gain, 0.0),
            spread,
            fan,
            fallback,
        )


@subroutine
def _winner(trials: Array, criterion: int) -> Any:
    """As in C4.5, a gain ratio counts only if its gain is at least the mean: else slivers would win."""
    mean, best, chosen = 0.0, -1.0, 0
    for trial in trials:
        mean += trial["gain"] / len(trials)
    for place in range(len(trials)):
        merit = trials[place]["gain"]
        if criterion == GAIN_RATIO:
            spread = trials[place]["spread"]
            merit = merit / spread if merit * _BETTER >= mean and spread > 0 else 0.0
        if merit > best * _BETTER:
            best, chosen = merit, place
    return trials[chosen]


@subroutine
def _most_useful(trials: Array, about: Array, features: Integers, size: int) -> int:
    """Choose the numeric columns with the best gains for an oblique split, and return their number."""
    wanted = min(len(features), size // _SAMPLES_AN_OBLIQUE_TERM) if len(features) > 1 else 0
    for term in range(wanted):
        best = -1.0
        for trial in trials:
            free = trial["gain"] > best and not about[trial["feature"]]["categories"]
            for earlier in range(term):
                free &= features[earlier] != trial["feature"]
            if free:
                best, features[term] = trial["gain"], trial["feature"]
        if best < 0:
            return term
    return wanted


@subroutine
def _read(
    feature: int,
    node: Any,
    rows: Integers,
    place_of_row: Integers,
    columns: Columns,
    keys: Integers,
    slant: Slant,
    term: int,
) -> None:
    count, _, _ = _gather(feature, node, rows, place_of_row, columns, keys, slant.values)
    levels, values = columns.levels[columns.about[feature]["levels"] :], slant.values[term]
    for index in range(len(rows)):
        values[index] = 0
    for step in range(count):
        if keys[step] & _INDEX < len(rows):
            values[keys[step] & _INDEX] = np.nan if keys[step] >> 32 == GAP else levels[keys[step] >> 32]


@subroutine
def _project(terms: int, shape: Shape, bench: Bench, slant: Slant) -> None:
    """Fit the target, or the class that these columns tell best, by least squares: Fisher's discriminant.

    The weights end in `equations[:, terms]`. The last column holds the means, which stand in for gaps.
    """
    (size, width, _), sums, values, equations = shape, bench.sums, slant.values, slant.equations
    for term in range(terms):
        weight = total = 0.0
        for index in range(size):
            if not np.isnan(values[term, index]):
                weight += bench.members[index]["weight"]
                total += bench.members[index]["weight"] * values[term, index]
        mean = equations[term, -1] = total / weight
        for index in range(size):
            if not np.isnan(values[term, index]):
                _add(BINS + term, index, values[term, index] - mean, shape, bench)
        for other in range(term + 1):
            total, other_mean = 0.0, equations[other, -1]
            for index in range(size):
                product = (values[term, index] - mean) * (values[other, index] - other_mean)
                total += 0.0 if np.isnan(product) else bench.members[index]["weight"] * product
            equations[term, other] = equations[other, term] = total
        equations[term, term] = equations[term, term] * (1 + _RIDGE) if total > 0 else 1.0
    chosen, best = SLOTS, -1.0
    for place in range(SLOTS, width):
        explained = 0.0
        for term in range(terms):
            explained += sums[BINS + term, place] ** 2 / equations[term, term]
        if explained > best * _BETTER:
            chosen, best = place, explained
    for term in range(terms):
        equations[term, terms] = sums[BINS + term, chosen]
        _clear(sums, BINS + term, width)
    for pivot in range(terms):
        for term in range(terms):
            factor = equations[term, pivot] / equations[pivot, pivot] if term != pivot else 0.0
            for other in range(pivot, terms + 1):
                equations[term, other] -= factor * equations[pivot, other]
    largest = 0.0
    for term in range(terms):
        equations[term, terms] /= equations[term, term]
        largest = equations[term, terms] if abs(equations[term, terms]) > abs(largest) else largest
    line = values[-1]
    for term in range(terms):
        coefficient = equations[term, terms] = equations[term, terms] / largest
        for index in range(size):
            line[index] = (line[index] if term else 0.0) + coefficient * values[term, index]


@subroutine
def _between(low: float, high: float) -> float:
    """The midpoint, in single precision where that is fine enough, since it then takes half the room."""
    middle = low / 2 + high / 2
    if 1e-30 < abs(middle) < min(1e30, (high - low) * 2.0**20):
        return np.float64(np.float32(middle))
    return middle if middle < high else low


@subroutine
def _split(
    node: Any,
    rows: Integers,
    trial: Any,
    terms: int,
    columns: Columns,
    tree: Sapling,
    bench: Bench,
    slant: Slant,
) -> None:
    """Record the split, share the node's rows among new children, and leave those pending."""
    state, keys, branches, size = tree.state[0], bench.keys, bench.spare, len(rows)
    feature, cut, fallback = int(trial["feature"]), trial["cut"], np.int64(trial["fallback"])
    count, _, _ = _gather(feature, node, rows, tree.place_of_row, columns, keys, slant.values)
    column = columns.about[max(feature, 0)]
    levels, categorical = columns.levels[column["levels"] :], column["categories"] and feature != _OBLIQUE
    last_left, first_right, beyond = 0, GAP << 32, GAP << 32
    # Backwards, so that a sparse column's zeros come first and the other keys can overwrite them.
    for step in range(count - 1, -1, -1):
        key = keys[step]
        rank, index = key >> 32, key & _INDEX
        if rank == GAP:
            branch = fallback
        elif categorical:
            branch = np.int64(bench.branch_of_level[column["levels"] + rank])
        else:
            branch = np.int64(rank > cut)
            last_left, first_right = (
                max(last_left, key & branch - 1),
                min(first_right, key | beyond & branch - 1),
            )
        if index < size:
            branches[index] = branch
        else:
            for index in range(size):
                branches[index] = branch

    children = tree.nodes[state["nodes"] : state["nodes"] + trial["fan"]]
    node["feature"], node["child"], node["fan"] = max(feature, 0), state["nodes"], len(children)
    node["fallback"], node["gain"], node["threshold"] = fallback, trial["gain"], np.inf
    if feature == _OBLIQUE:
        for term in range(terms):
            tree.entry_targets[state["entries"]] = slant.features[term]
            tree.entry_values[state["entries"]] = slant.equations[term, terms]
            state["entries"] += 1
    if categorical:
        node["threshold"] = np.nan
        for step in range(count):
            rank = keys[step] >> 32
            if rank != GAP and bench.branch_of_level[column["levels"] + rank] >= 0:
                tree.entry_targets[state["entries"]] = bench.branch_of_level[column["levels"] + rank]
                tree.entry_values[state["entries"]] = levels[rank]
                bench.branch_of_level[column["levels"] + rank] = -1
                state["entries"] += 1
    elif first_right < beyond and feature == _OBLIQUE:
        least, most = np.inf, -np.inf
        for index in range(size):
            value = slant.values[-1, index]
            least = value if branches[index] and value < least else least
            most = value if not branches[index] and value > most else most
        node["threshold"] = _between(most, least)
    elif first_right < beyond:
        node["threshold"] = _between(levels[last_left >> 32], levels[first_right >> 32])

    for child in children:
        child["stop"], child["depth"], child["constant"] = 0, node["depth"] + 1, node["constant"]
    for index in range(size):
        keys[index] = rows[index]
        children[branches[index]]["stop"] += 1
    start = node["start"]
    for child in children:
        child["start"], child["stop"], start = start, start, start + child["stop"]
        tree.pending[state["pending"]] = state["nodes"]
        state["pending"] += 1
        state["nodes"] += 1
    for index in range(size):
        child = children[branches[index]]
        tree.rows[child["stop"]] = keys[index]
        if columns.sparse:
            tree.place_of_row[keys[index]] = child["stop"]
        child["stop"] += 1


@Kernel
def breadth_first(nodes: Array, ordered: Array, entries: Integers) -> None:
    """Copy the nodes level by level, and list their entries in that order."""
    ordered[0], placed, listed = nodes[0], 1, 0
    for place in range(len(nodes)):
        node = ordered[place]
        for branch in range(node["fan"]):
            ordered[placed] = nodes[node["child"] + branch]
            placed += 1
        for entry in range(node["first"], node["last"]):
            entries[listed] = entry
            listed += 1
