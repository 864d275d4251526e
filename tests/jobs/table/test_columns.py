import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from textgraph.core.errors import InputError
from textgraph.jobs.table.columns import Columns, Standardiser
from textgraph.jobs.table.giveaways import warn_of_giveaways
from textgraph.jobs.table.overrides import Overrides
from textgraph.jobs.table.target import Target
from textgraph.readers.data_tables import Table, read_data

AMOUNTS = [1.5 * row + 0.25 for row in range(30)]


def column(cells, name="x", **overrides):
    table = Table.of({name: cells, "other": np.arange(len(cells)) / 7})
    columns = Columns.of(table, overrides=Overrides(**overrides))
    return columns.columns[0], columns.matrix(table)[:, 0]


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", AMOUNTS, "number"),
        ("x", [0, 1, 1] * 10, "number"),
        ("x", ["red", "blue", ""] * 10, "category"),
        ("x", ["01234", "90210"] * 15, "category"),
        ("x", ["1", ""] * 15, "category"),
        ("x", ["High", "low", "medium"] * 10, "ordinal"),
        ("x", [f"2024-01-{day:02}" for day in range(1, 31)], "date"),
        ("x", list(range(30, 0, -1)), "id-like"),
        ("x", [f"K{row * 7}" for row in range(30)], "id-like"),
        ("customerId", [row * 7 for row in range(30)], "id-like"),
        ("shop_id", [17, 4] * 15, "category"),
        ("humid", AMOUNTS, "number"),
        ("x", ["same"] * 30, "constant"),
        ("x", ["", "NA"] * 15, "constant"),
        ("x", [f"the lift was out of order for {row} days" for row in range(30)], "free text"),
    ],
)
def test_a_columns_kind_is_worked_out(name, cells, kind):
    assert column(cells, name)[0].kind == kind


@pytest.mark.parametrize(
    ("cells", "overrides", "values"),
    [
        (["1,5", "1.200,25", "1,234"], {}, [1.5, 1200.25, 1.234]),
        (["1.5", "1,234"], {}, [1.5, 1234]),
        (["1,234", "5,678"], {"decimal": "comma"}, [1.234, 5.678]),
        (["1", "?", "N/A", "-", "#DIV/0!", "2"], {}, [1, *[np.nan] * 4, 2]),
        (["1", "-999.0", "2"], {"missing": "-999"}, [1, np.nan, 2]),
        (["10%", "0", "2.5 %"], {}, [0.1, 0, 0.025]),
        (["54,5 m²", "", "70m²"], {}, [54.5, np.nan, 70]),
        (["01/02/1970", "13/01/1970"], {}, [31, 12]),
        (["01/02/1970", "01/03/1970"], {"day_first": False}, [1, 2]),
        (["Red", "red ", "RED", "blue"], {}, [1, 1, 1, 0]),
        (["good", "poor", "excellent"], {}, [1, 0, 2]),
        (["b", "c", "a"], {"ordinal": {"x": ["c", "a", "b"]}}, [2, 0, 1]),
        (["NA", "EU", ""], {"categorical": "x"}, [1, 0, np.nan]),
    ],
)
def test_cells_become_their_values(cells, overrides, values):
    assert_allclose(column(cells, **overrides)[1], values)


@pytest.mark.parametrize(
    ("cells", "overrides", "complaint"),
    [
        (["01/02/2024", "01/03/2024"], {}, "could be two dates; give --day-first"),
        ([*AMOUNTS, "about 7"], {}, 'table:31: in "x", "about 7" is not a number'),
        (["10%", "20"], {}, "no per cent sign"),
        (["1e200", "1"], {}, "too large"),
        (["a", "b", "c"], {"ordinal": {"x": ["a", "b"]}}, 'holds "c", which its order leaves out'),
        (["1", "2"], {"numeric": "x", "ignore": "x"}, "two options"),
        (["1", "2"], {"ignore": "x,other"}, "no column is left"),
        (["1", "2"], {"ignore": "y"}, 'no column "y"; the columns are x, other'),
    ],
)
def test_a_doubtful_cell_or_option_is_refused_with_the_remedy(cells, overrides, complaint):
    with pytest.raises(InputError, match=complaint):
        column(cells, **overrides)


def test_a_number_that_fits_both_conventions_follows_the_other_columns_or_is_refused():
    table = Table.of({"x": ["1,234", "5"], "y": ["1,5", "2"]})
    assert Columns.of(table).matrix(table)[0, 0] == 1.234
    table = Table.of({"x": ["1,234", "5"]})
    with pytest.raises(InputError, match=r'table:1: in "x", "1,234" could be 1234 or 1\.234; give --decimal'):
        Columns.of(table).matrix(table)


def test_a_comma_between_semicolons_is_a_decimal_mark(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n1,234;x\n5,678;y\n")
    table = read_data(tmp_path / "t.csv")
    assert Columns.of(table).matrix(table)[:, 0].tolist() == [1.234, 5.678]


def test_each_columns_kind_is_printed(flats, caplog):
    Columns.of(flats, ["rent"])
    assert [message for message in caplog.messages if "flat_id" not in message] == [
        "numbers: rooms, area",
        "categories: district (3), balcony (2)",
        "ordinal: condition (poor < fair < good < excellent)",
        "dates: listed",
    ]


def test_a_later_table_may_differ_in_order_spelling_and_notation(caplog):
    columns = Columns.of(Table.of({"mass": ["1.5 kg", "2 kg"], "zip code": ["01234", "09876"]}))
    later = Table.of({"extra": [1, 2, 3], "ZIP_CODE": [9876, 555, "01234"], "Mass": ["2,5", "3kg", ""]})
    assert_array_equal(columns.matrix(later), [[2.5, 1], [3, np.nan], [np.nan, 0]])
    assert 'table:2: in "zip code", "555" was not seen in training' in caplog.text


@pytest.mark.parametrize(
    ("later", "complaint"),
    [
        ({"mass": ["3 lb"], "day": ["2024-01-01"]}, '"3 lb" is not a number of kg'),
        ({"mass": ["3"], "day": ["45303"]}, "format it as a date"),
        ({"mass": ["3"]}, 'there is no column "day"'),
    ],
)
def test_a_later_table_that_means_something_else_is_refused(later, complaint):
    columns = Columns.of(Table.of({"mass": ["1 kg", "2 kg"], "day": ["2024-01-01", "2024-02-01"]}))
    with pytest.raises(InputError, match=complaint):
        columns.matrix(Table.of(later))


def test_standardised_rows_are_z_scores_and_indicators_with_gaps_at_zero():
    table = Table.of({"n": [1, 3, None], "hue": ["b", None, "a"]})
    columns = Columns.of(table)
    standardiser = Standardiser.of(columns, coded := columns.matrix(table))
    assert standardiser.names == ["n", "hue = a", "hue = b"]
    assert_allclose(standardiser.transform(coded), [[-1, 0, 1], [1, 0, 0], [0, 1, 0]])


@pytest.mark.parametrize(
    ("name", "cells", "task"),
    [
        ("y", ["yes", "no"] * 15, "classification"),
        ("y", [1, 2, 3] * 10, "classification"),
        ("y", [0.5, 1.5, 2.5] * 10, "regression"),
        ("y", list(range(15)) * 2, "regression"),
        ("class", list(range(15)) * 2, "classification"),
        ("y", [f"${amount}" for amount in AMOUNTS], "regression"),
        ("y", [f"{amount} kg" for amount in AMOUNTS], "regression"),
    ],
)
def test_the_task_follows_from_the_target(name, cells, task):
    assert Target.of(Table.of({name: cells}), name, "auto", Overrides()).task == task


CLASSES = np.repeat([0, 1], 50)
NOISE = np.random.default_rng(0).normal(size=100)


@pytest.mark.parametrize(
    ("cells", "truth", "warned"),
    [
        (np.array(["no", "yes"])[CLASSES], CLASSES, True),
        (100 * CLASSES + NOISE, CLASSES, True),
        (np.where(CLASSES, NOISE, np.nan), CLASSES, True),
        (np.exp(NOISE), NOISE, True),
        (2 * CLASSES + NOISE, CLASSES, False),
        (np.array(["a", "b"])[np.arange(100) % 2], CLASSES, False),
        (NOISE + NOISE[::-1] / 3, NOISE, False),
    ],
)
def test_only_a_column_that_gives_the_target_away_is_warned_of(caplog, cells, truth, warned):
    table = Table.of({"x": cells})
    columns = Columns.of(table)
    warn_of_giveaways(columns, columns.matrix(table), "y", truth)
    assert ('"x" alone gives "y" away' in caplog.text) == warned
