import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from textgraph.core.errors import InputError
from textgraph.readers.data_tables import Table, read_data
from textgraph.readers.quantities import date_readings, number_readings, unit_of

HEADER, ROWS = "town,rooms,rent\n", "Ely,1,500\nHull,2,700\nBath,3,900\n"
CLEAN = HEADER + ROWS
COLUMNS = [["Ely", "Hull", "Bath"], ["1", "2", "3"], ["500", "700", "900"]]
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n")),
    "utf-16": CLEAN.encode("utf-16"),
    "titles": "Flats to let\n\nExported,Monday\n" + CLEAN,
    "excel's separator line": "sep=,\n" + CLEAN,
    "groups above the header": "Place,,\n" + CLEAN,
    "units": HEADER + ",,GBP\n" + ROWS,
    "units for every column": HEADER + "name,count,GBP\n" + ROWS,
    "dashes for units": HEADER + ",-,-\n" + ROWS,
    "totals and a note": CLEAN + "Total,6,2100\nSource: the agent's own books\n",
    "empty rows and columns": CLEAN.replace("\n", ",\n,,,\n"),
    "two files joined": CLEAN.replace("Bath", HEADER + "Bath"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in (HEADER + "---,---:,---:\n" + ROWS).split()
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_cells(write, form):
    table = read_data(write("flats.csv", SAVED[form]))
    assert (table.names, table.columns) == (["town", "rooms", "rent"], COLUMNS)


@pytest.mark.parametrize("first", ["York,-,-", "York,?,n/a", "York,none,unknown", "York,two,300", "York,,"])
def test_a_first_row_with_gaps_or_a_slip_is_not_taken_for_units(write, first):
    assert read_data(write("flats.csv", f"{HEADER}{first}\n{ROWS}"))["town"][0] == "York"


def test_what_is_left_out_is_told_with_its_line(write, caplog):
    table = read_data(write("flats.csv", f"{HEADER},,GBP\n{ROWS}Total,6,2100\n"))
    assert table.lines == [3, 4, 5]
    assert "flats.csv:2: this row is read as the columns' units" in caplog.text
    assert 'flats.csv:6: "Total" is read as a note' in caplog.text


def test_a_workbook_gives_the_text_that_its_user_sees(tmp_path):
    book = Workbook()
    for row in (["Flats"], [], ["listed", "area", "let"], [datetime.date(2024, 1, 5), 0.1 + 0.2, True]):
        book.active.append(row)
    book.active.append([None, 70.0, False])
    book.save(tmp_path / "flats.xlsx")
    table = read_data(tmp_path / "flats.xlsx")
    assert table.columns == [["2024-01-05", ""], ["0.3", "70"], ["TRUE", "FALSE"]]
    assert table.lines == [4, 5]


def test_without_a_header_columns_are_numbered_and_no_row_is_lost(write):
    table = read_data(write("flats.csv", ROWS))
    assert (table.names, table.columns) == (["column 1", "column 2", "column 3"], COLUMNS)
    assert table.named("3") == "column 3"


def test_an_option_or_an_expected_name_settles_the_header(write):
    path = write("years.csv", "kind,2023,2024\na,1,2\nb,3,4\n")
    assert len(read_data(path, header=False)) == 3
    assert read_data(path, header=True).names == ["kind", "2023", "2024"]
    assert read_data(path, expected=["Kind"]).names == ["kind", "2023", "2024"]


def test_repeated_and_blank_names_are_made_distinct(write):
    assert read_data(write("t.csv", ",x,x\n0,1,2\n1,3,4\n")).names == ["column 1", "x", "x 2"]


def test_a_column_is_found_in_any_case_and_punctuation_unless_that_is_ambiguous():
    table = Table.of({"Floor area": [1], "a-b": [2], "a_b": [3]})
    assert [table.find(name) for name in ("floor_AREA", "a_b", "A B")] == ["Floor area", "a_b", None]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "the file is empty"),
        ("```\n```\n", "the file is empty"),
        (CLEAN + "Rye,1,1,200\n", r"t.csv:5: this row has 4 cells, but the table has 3 columns"),
        (HEADER, "no rows below the header"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(write, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read_data(write("t.csv", content), expected=["rent"])


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ("flats.csv", "read_data"),
        ({"a": 1}, "not a list of values"),
        ({"a": [1, 2], "b": [1]}, '"b" has 1 value'),
        ([], "empty"),
    ],
)
def test_what_is_not_a_table_is_refused(data, complaint):
    with pytest.raises(InputError, match=complaint):
        Table.of(data)


@given(st.integers(-(10**11), 10**11), st.sampled_from(["", ",", " ", "\N{NO-BREAK SPACE}", "'"]))
def test_an_amount_is_read_back_under_its_own_convention(cents, thousands):
    english = f"{cents / 100:,.2f}".replace(",", thousands)
    assert number_readings(f"${english}").first == cents / 100
    assert number_readings(english.translate(str.maketrans(".,", ",.")) + " €").second == cents / 100


@pytest.mark.parametrize(
    ("cell", "value"),
    [("(300)", -300), ("\N{MINUS SIGN}2", -2), ("1.5E3", 1500), ("12,34,567", 1234567), ("７６．５", 76.5)],
)
def test_other_ways_to_write_a_number(cell, value):
    assert number_readings(cell).first == value


@pytest.mark.parametrize("cell", ["inf", "1e999", "1_000", "1.2.3", "10²", "1-2", "12B", "2024-01-05", "$"])
def test_what_only_looks_like_a_number_is_not_one(cell):
    assert number_readings(cell) is None


@pytest.mark.parametrize("cells", [["12B", "14B"], ["5 kg", "5"], ["5 km", "5 m"], ["Rue 5 bis"], []])
def test_a_unit_must_follow_a_number_in_every_cell(cells):
    assert unit_of(cells) is None


@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)))
def test_a_date_is_read_back_in_each_form(day):
    days = (day - datetime.date(1970, 1, 1)).days
    for form in ("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%m/%d/%Y"):
        assert date_readings(day.strftime(form)).first == days
    assert date_readings(day.strftime("%d.%m.%Y")).second == days
