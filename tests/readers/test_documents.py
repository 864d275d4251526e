import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.readers.documents import read_documents, read_labelled


@pytest.fixture
def write(tmp_path, caplog):
    caplog.set_level("INFO", "textgraph")

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


def pairs(documents):
    return [(document.text, *document.labels) for document in documents]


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
    "a.jsonl": '{"Label":"food","text":"Crème brûlée, café"}\n\n{"text":"Red planet","tags":["space"]}',
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(write, name):
    documents = read_labelled(write(name, SAVED_AS[name]))
    assert pairs(documents) == [("Crème brûlée, café", "food"), ("Red planet", "space")]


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


def test_a_long_text_is_not_cut(write):
    assert len(read_labelled(write("a.csv", "label,text\nx," + "a" * 500_000))[0].text) == 500_000


def test_a_row_without_an_id_is_known_by_its_line(write, caplog):
    path = write("a.csv", 'Title\nid,text\n007,"one\ntwo"\n,three\n')
    assert [document.id for document in read_documents(path)] == ["007", f"{path}:5"]
    assert 'a header on line 2; text in "text", ids in "id"' in caplog.text


@pytest.mark.parametrize("gap", ["null", '""', "[]", "NaN"])
def test_a_missing_label_is_not_a_class(write, caplog, gap):
    path = write("a.jsonl", f'{{"text": "a", "label": 0}}\n{{"text": "b", "label": {gap}}}')
    assert pairs(read_labelled(path)) == [("a", "0")]
    assert "left out 1 document without a label" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "food,soup\n", ":1: no column is named `text`"),
        ("a.csv", 'food,soup\nweb,"links, text, images"\n', ":1: no column is named `text`"),
        ("a.tsv", "web\tlinks, text, images\n", ":1: no column is named `text`"),
        ("a.csv", "label,text\nx,a\ny,b, c\n", ":3: 3 cells, but 2 columns"),
        ("a.csv", 'label,text\nx,"cut off\n', ":2: a quotation mark is not closed"),
        ("a.csv", "label,text\n", ": there are no documents"),
        ("a.csv", "text\nsoup\n", ": no labelled documents"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', ":2: not valid JSON"),
        ("a.jsonl", '["a"]', ":1: each line must be a JSON object"),
        ("a.jsonl", '{"review": "a"}', ':1: no "text" among'),
        ("a.jsonl", '{"text": ["a"]}', ":1: the text must be a string"),
        ("a.jsonl", '{"text": "a", "label": [{"name": "x"}]}', ":1: the label must be a name"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(write, name, content, message):
    with pytest.raises(InputError, match=name + message):
        read_labelled(write(name, content))


def test_class_folders_are_read_to_any_depth_without_clutter_or_loops(write, tmp_path):
    for name in "food/a.txt", "food/more/b.txt", "space/c.txt":
        write(name, name)
    for name in "README", ".git/config", "food/.DS_Store", "food/Thumbs.db", "food/~$a.docx", "__MACOSX/a":
        write(name, "clutter")
    (tmp_path / "food/up").symlink_to(tmp_path)
    expected = [("food/a.txt", "food"), ("food/more/b.txt", "food"), ("space/c.txt", "space")]
    assert pairs(read_labelled(tmp_path)) == expected


def test_an_unreadable_file_keeps_its_place_and_is_named(write, tmp_path, caplog):
    write("a.pdf", "%PDF-1.7")
    (tmp_path / "b.txt").symlink_to("nowhere")
    write("c.txt", "soup")
    assert pairs(read_documents(tmp_path)) == [("",), ("",), ("soup",)]
    assert "a.pdf: not a text file" in caplog.text
    assert "b.txt: No such file" in caplog.text


def test_a_web_page_gives_its_visible_words(write):
    [page] = read_documents(write("a.HTML", "<style>p {}</style><p>caf&eacute;</p><p>soup<script>x</script>"))
    assert page.text.split() == ["café", "soup"]


@pytest.mark.parametrize("name", ["10kgnad.csv", "ag-news.csv", "SMSSpamCollection"])
def test_published_tables_without_a_header_are_refused_rather_than_misread(data, name):
    with pytest.raises(InputError, match=f"{name}.*`text`"):
        read_labelled(data / "text/as-found" / name)
