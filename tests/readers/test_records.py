import csv
import datetime
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.readers.documents import Layout, read_document, read_documents, read_labelled
from textgraph.readers.tables import read_table


def pairs(documents):
    return [(document.text, *document.labels) for document in documents]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


ROWS = [(["food", "space"][n % 2], f"Well, this is the {n}th thing that was said") for n in range(12)]
EXPECTED = [(text, label) for label, text in ROWS]
CLEAN = 'label,text\nfood,"Crème brûlée, café"\nspace,Red planet\n'
SAVED_AS = {
    "clean.csv": CLEAN,
    "windows.CSV": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "excel.csv": CLEAN.encode("utf-8-sig"),
    "unicode.csv": CLEAN.encode("utf-16"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "title.csv": "Notes,\n,\n" + CLEAN + ",\n\n",
    "title-like-a-header.csv": "Content\n" + CLEAN,
    "joined.csv": CLEAN.replace("space", "label,text\nspace"),
    "semicolons.csv": "sep=;\n TEXT ;Category;\nCrème brûlée, café;food;\nRed planet; space ;\n",
    "plain.tsv": "year\tclass\tbody\n1\tfood\tCrème brûlée, café\n2\tspace\tRed planet",
    "apostrophes.csv": CLEAN.replace('"', "'"),
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "bars.txt": "label|text\nfood|Crème brûlée, café\nspace|Red planet\n",
    "spaced.csv": 'label, text\nfood, "Crème brûlée, café"\nspace, Red planet\n',
    "pandas.csv": ',Class Index,Description\n0,food,"Crème brûlée, café"\n1,space,Red planet\n',
    "no-header.csv": CLEAN.partition("\n")[2],
    "no-header-but-a-title.tsv": "Notes\n\nfood\tCrème brûlée, café\nspace\tRed planet",
    "label-last.tsv": "Crème brûlée, café\tfood\nRed planet\tspace",
    "fasttext.train": "__label__food Crème brûlée, café\n\nRed planet __label__space\n",
    "fasttext.gz": gzip.compress("__label__food\tCrème brûlée, café\r\n__label__space Red planet".encode()),
    "a.xlsx": workbook(
        Notes=[["Read me"]],
        Data=[
            ["Title"],
            [],
            [None, "Label", "Text"],
            [None, "food", "Crème brûlée, café"],
            [None, "space", "Red planet"],
        ],
    ),
    "a.jsonl": '{"Label":"food","text":"Crème brûlée, café"}\n\n{"text":"Red planet","tags":["space"]}',
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(write, name):
    documents = read_labelled(write(name, SAVED_AS[name]))
    assert pairs(documents) == [("Crème brûlée, café", "food"), ("Red planet", "space")]
    assert read_documents(write(name, SAVED_AS[name])) == documents


@given(st.lists(st.text('ab é,;"\n\t', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_a_csv_writer(tmp_path_factory, texts, separator):
    texts, table = ["two\nlines", *(f"<{text}>" for text in texts)], io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("label", "text"), *(("x", text) for text in texts)])
    path = tmp_path_factory.mktemp("table") / "table.csv"
    path.write_bytes(table.getvalue().encode())
    assert pairs(read_labelled(path)) == [(text, "x") for text in texts]


@pytest.mark.parametrize("texts", [['"Yes," he said', "no"], ['"It began', "went on", 'and ended"']])
def test_quotation_marks_in_unquoted_tsv_do_not_join_rows(write, texts):
    path = write("a.tsv", "label\ttext\n" + "".join(f"x\t{text}\n" for text in texts))
    assert pairs(read_labelled(path)) == [(text, "x") for text in texts]


def test_a_lone_nul_does_not_make_a_table_binary(write):
    assert pairs(read_labelled(write("a.csv", "label,text\nx,soup\0\n"))) == [("soup\0", "x")]


def test_a_long_text_is_not_cut(write):
    assert len(read_labelled(write("a.csv", "label,text\nx," + "a" * 500_000))[0].text) == 500_000


def test_a_row_without_an_id_is_known_by_its_line(write, caplog):
    path = write("a.csv", 'Title\nid,text\n007,"one\ntwo"\n,three\n')
    assert [document.id for document in read_documents(path)] == ["007", f"{path}:5"]
    assert 'a header on line 2; text in "text", ids in "id"' in caplog.text


@pytest.mark.parametrize("gap", ["null", '""', "[]", "NaN"])
def test_a_missing_label_is_not_a_class(write, gap):
    path = write("a.jsonl", f'{{"text": "a", "label": 0}}\n{{"text": "b", "label": {gap}}}')
    assert pairs(read_labelled(path)) == [("a", "0"), ("b",)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "label,text\nx,a\ny,b, c\n", ":3: 3 cells, but 2 columns"),
        ("a.csv", 'label,text\nx,"cut off\n', ":2: a quotation mark is not closed"),
        ("a.csv", "label,text\n", ": there are no documents"),
        ("a.csv", "text\nsoup\n", ": no column seems to hold labels"),
        ("a.csv", "label,text\n,soup\n", ": no labelled documents"),
        ("a.csv", "id,label\nd1,food\n", ": no column seems to hold text"),
        ("a.csv", "Art,Inhalt\nx,a b c d\ny,e f g h\n", ': .*the columns are 1 "Art", 2 "Inhalt"'),
        ("a.csv", "", ": there are no documents"),
        ("a.csv", "class,topic,text\na,b,c\n", ': .* "class" or "topic"; the columns are .*--label-column'),
        ("a.csv", "label,body,message\na,b,c\n", ': .* "body" or "message"; .*3 "message".*--text-column'),
        ("a.csv", "a,x,one two three four\n" * 4, ": .*column 1 or column 2; there is no header"),
        (
            "a.csv",
            "".join(f"n{n},{n} is a whole number\n" for n in range(20)),
            ": no column seems to hold lab",
        ),
        ("a.csv", "x,a b\ny,c d\nx,e, f\n", ":3: 3 cells, but 2 columns"),
        ("a.tsv", 'label\ttext\nx\t"two\nlines"\ny\t"cut off', ":4: a quotation mark is not closed"),
        ("a.xlsx", "label,text\n", ": the workbook is damaged"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], ": the gzip file is cut off"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', ":2: not valid JSON"),
        ("a.jsonl", '["a"]', ":1: each line must be a JSON object"),
        ("a.jsonl", '{"text": ["a"], "label": 1}', ":1: the text must be a string"),
        ("a.jsonl", '{"text": "a", "label": [{"name": "x"}]}', ":1: the label must be a name"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(write, name, content, message):
    with pytest.raises(InputError, match=name + message):
        read_labelled(write(name, content))


@pytest.mark.parametrize("separator", ",;|\t")
@pytest.mark.parametrize("quote", "\"'")
@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
def test_the_dialect_is_found_without_a_header(write, separator, quote, quoting):
    rows = [[label, f'{text}; it\'s "so" |\n\tor{", not" * n}'] for n, (label, text) in enumerate(ROWS)]
    assert (
        read_table(write("a", table(rows, delimiter=separator, quotechar=quote, quoting=quoting))).cells
        == rows
    )


@pytest.mark.parametrize("separator", ",\t")
def test_a_row_that_may_have_swallowed_others_is_named(write, caplog, separator):
    text = 'label,text\nx,"two\nlines"\nx,"It began\ny,went on\nx,and ended"\ny,last\n'
    read_labelled(write("a.csv", text.replace(",", separator)))
    assert "a.csv:4: one row runs on to line 6" in caplog.text
    assert "a.csv:2" not in caplog.text


def test_a_sheet_gives_cells_as_they_are_shown(write):
    path = write(
        "a.xlsx", workbook(a=[[], [3, 3.0, 0.1 + 0.2, True, datetime.datetime(2020, 1, 2), "007", 10**15]])
    )
    assert read_table(path).cells == [["3", "3", "0.3", "TRUE", "2020-01-02", "007", str(10**15)]]
    assert read_table(path).lines == [2]


@pytest.mark.parametrize("header", [[], [("v1", "v2")], [("Ressort", "Inhalt")], [("Subject", "Body")]])
@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a"])
def test_columns_of_unknown_names_are_told_by_their_contents(write, header, name):
    path = write(name, table(header + ROWS))
    assert pairs(read_labelled(path)) == pairs(read_documents(path)) == EXPECTED


def test_a_label_merged_over_several_rows_labels_them_all(tmp_path):
    book = openpyxl.Workbook()
    for row in ("label", "text"), ("x", "one"), (None, "two"), (None, "three"):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert pairs(read_labelled(tmp_path / "a.xlsx")) == [("one", "x"), ("two", "x"), ("three",)]


def test_a_class_named_like_a_column_is_not_a_header(write):
    rows = [("review", "Good"), ("message", "Hi"), ("review", "Bad"), ("message", "Bye")]
    assert pairs(read_labelled(write("a.csv", table(rows)))) == [(text, label) for label, text in rows]


@pytest.mark.parametrize("header", [[], [("n", "Label", "TITLE", "Body")]])
def test_a_title_joins_the_text_but_a_number_does_not(write, header):
    rows = [(n, label, f"Big news {n}", text) for n, (label, text) in enumerate(ROWS)]
    expected = [(f"{title}\n{text}", label) for _, label, title, text in rows]
    assert pairs(read_labelled(write("a.csv", table(header + rows)))) == expected


@pytest.mark.parametrize("header", [[], [("text", "label")]])
def test_most_rows_may_lack_their_last_cell(write, header):
    rows = [row[: 1 + (n in (3, 4))] for n, row in enumerate(EXPECTED)]
    path = write("a.csv", table(header + [(*row, "")[:2] for row in rows]))
    assert pairs(read_labelled(path)) == rows


@pytest.mark.parametrize(("label", "text"), [("KIND", "b, Note"), ("3", "4,1"), (3, "B,1")])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_columns_are_given_by_name_or_number(write, name, label, text):
    record = {"note": "n", "label": "no", "kind": "x", "b": "t"}
    path = write(name, table([record, record.values()]) if name == "a.csv" else json.dumps(record))
    assert pairs(read_labelled(path, Layout(label, text))) == [("t\nn", "x")]


@pytest.mark.parametrize("layout", [Layout("kind"), Layout("0"), Layout(None, "9"), Layout("2", "2")])
def test_a_column_that_cannot_be_used_is_refused_with_those_seen(write, layout):
    with pytest.raises(InputError, match='the columns are 1 "label", 2 "text"; give --'):
        read_labelled(write("a.csv", CLEAN), layout)


def test_the_header_can_be_insisted_on_or_denied(write):
    assert pairs(read_labelled(write("a.csv", table(ROWS)), Layout(header=True))) == EXPECTED[1:]
    assert pairs(read_labelled(write("a.csv", CLEAN), Layout(header=False)))[0] == ("text", "label")


TEXTS = ["Hello, world", "No comma here", "One, two, three", "It costs 1,000", "'Tis so; or not"]


@pytest.mark.parametrize("header", [[], ["Text"]])
@pytest.mark.parametrize("quoted", [True, False])
def test_a_table_of_texts_alone_can_be_predicted(write, header, quoted):
    content = table([text] for text in header + TEXTS) if quoted else "\n".join(header + TEXTS)
    assert pairs(read_documents(write("a.csv", content), Layout("label"))) == [(text,) for text in TEXTS]


@pytest.mark.parametrize(
    "letter",
    [
        "Dear Ann,\n\nThanks, it came.\nYes, I like it.\n\nLove,\nBob\n",
        "".join(f"Well, line {n} of my poem\n" for n in range(30)),
        "".join(f"\tAn indented line, number {n}\n" for n in range(30)),
        "From: ann\nSubject: fastText\n\nWrite\n__label__x\nfirst.\n",
        "Put these in it:\nlabel,text\nand then send the file.\nThanks\n",
        '{"error": "not found"}\n',
        "",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a"])
def test_a_letter_is_one_document(write, caplog, name, letter):
    assert pairs(read_documents(write(name, letter))) == [(letter,)]
    assert not caplog.text


def test_a_table_can_be_read_as_one_document(write):
    assert read_document(write("a.csv", CLEAN)) == CLEAN


def test_fasttext_lines_have_any_number_of_labels(write):
    path = write("a.txt", "none\n__label__a __label__b two\nnone again\n")
    assert pairs(read_labelled(path)) == [("none",), ("two", "a", "b"), ("none again",)]


def labels_of(write, cells, separator=None):
    path = write("a.csv", table([("label", "text"), *((cell, "words") for cell in cells)]))
    return [document.labels for document in read_labelled(path, Layout(label_separator=separator))]


@pytest.mark.parametrize(
    "cell", ['["a", "b"]', "['a', 'b']", "['a' 'b']", "{'b', 'a'}", "a;b", "a|b", "a, b", "a;b;"]
)
def test_a_cell_may_hold_several_labels(write, caplog, cell):
    assert labels_of(write, [cell, "a", "b", "[]", "[draft]"]) == [["a", "b"], ["a"], ["b"], [], ["[draft]"]]
    assert "several labels" in caplog.text


def test_labels_need_not_occur_alone_to_be_told_apart(write):
    cells = ["a;b", "b;c", "c;a", "a;rare", "Health, Beauty;b"]
    assert labels_of(write, cells) == [cell.split(";") for cell in cells]


@pytest.mark.parametrize("other", ["Health", "Health, Fitness", "Beauty, Health"])
def test_a_name_with_a_comma_stays_one_label(write, other):
    cells = ["Health, Beauty", other, "Food"] * 3
    assert labels_of(write, cells) == [[cell] for cell in cells]


def test_a_few_odd_cells_stay_whole_and_are_named(write, caplog):
    assert labels_of(write, ["a;b", *"ab" * 30])[0] == ["a;b"]
    assert "if it is several, give --label-separator ';'" in caplog.text


def test_the_label_separator_overrides_the_guess(write):
    assert labels_of(write, ["a/b", "c;d", "c", "d"], "/") == [["a", "b"], ["c;d"], ["c"], ["d"]]
    assert labels_of(write, ["c;d", "c", "d"], "")[0] == ["c;d"]


@pytest.mark.parametrize(
    ("name", "dialect"),
    [
        ("10kgnad.csv", {"delimiter": ";", "quotechar": "'"}),
        ("ag-news.csv", {}),
        ("SMSSpamCollection", {"delimiter": "\t", "quoting": csv.QUOTE_NONE}),
    ],
)
@pytest.mark.parametrize("read", [read_labelled, read_documents])
def test_published_tables_are_read_as_their_authors_say(data, name, dialect, read):
    path = data / "text/as-found" / name
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, **dialect))
    assert pairs(read(path)) == [("\n".join(map(str.strip, texts)), label) for label, *texts in rows]
