import csv

import pytest

from textgraph.core.errors import InputError
from textgraph.readers.node_labels import read_node_labels

NODES = ["ann", "bob", "Zoë", "José Luis", "name"]


@pytest.fixture
def read(tmp_path):
    def read_labels(content, column=None):
        (tmp_path / "labels.csv").write_bytes(content.encode())
        return read_node_labels(tmp_path / "labels.csv", NODES, column)

    return read_labels


@pytest.mark.parametrize(
    "content",
    [
        "ann,fine art\nZoë,physics\n",
        'ann "fine art"\nZoë\N{NO-BREAK SPACE}physics\n',
        "\ufeffNode ID;LABEL\r\nann;fine art\r\n;\r\nZoë;physics\r\n",
        "Staff list,\n\nperson,department\nann,fine art\nZoë,physics\n",
        "label,node\nfine art,ann\nphysics,Zoë\n",
        'Class list\nann "fine art"\nZoë physics\n',
        "id,age,label,town\nann,31,fine art,Rome\nZoë,40,physics,Oslo\n",
        "node,label\nann,fine art\nnode,label\nZoë,physics\n",
        "ann,fine art\nZoë,physics\nbob\n",
        "ann\tfine art\nZoë\tphysics\nbob\t\nJosé Luis\t\n",
        "Id,Label,timeset,Class\nann,Ann,,fine art\nZoë,Zoë,,physics\n",
        "id,name,group\n1,ann,fine art\n2,Zoë,physics\n",
        ",person,topic\n0,ann,fine art\n1,Zoë,physics\n",
        "# FORMAT: node label\n#\n\nann\tfine art\nZoë\tphysics\n",
        "```\nann,fine art\nZoë,physics\n```\n",
    ],
)
def test_labels_read_the_same_however_they_were_saved(read, content):
    assert read(content) == {"ann": ["fine art"], "Zoë": ["physics"]}


@pytest.mark.parametrize(
    "content",
    [
        "ann x y\nbob x\n",
        "ann x\nbob x\nann y\n",
        "id,label\nann,x,y\nbob,x",
        """id,label\nann,"['x', 'y']"\nbob,['x']""",
    ],
)
def test_several_labels_share_a_row_or_have_one_each(read, content):
    assert read(content) == {"ann": ["x", "y"], "bob": ["x"]}


def test_a_row_that_sounds_like_a_header_does_not_hide_the_rows_above_it(read):
    assert read("ann solo\nname group\n") == {"ann": ["solo"], "name": ["group"]}


def test_a_mark_can_separate_the_labels_in_one_cell(tmp_path):
    (path := tmp_path / "labels.csv").write_text("node,label\nann,x;y\nbob,x\nZoë,y\n")
    assert read_node_labels(path, NODES)["ann"] == ["x", "y"]
    assert read_node_labels(path, NODES, label_separator="")["ann"] == ["x;y"]


def test_a_first_node_outside_the_graph_is_not_a_header(read):
    assert read("stranger x\nann x\n") == {"stranger": ["x"], "ann": ["x"]}


@pytest.mark.parametrize("column", ["Home Town", "hometown", "3"])
def test_the_label_column_is_chosen_by_name_or_number(read, column):
    assert read("id,age,Home Town,pet\nann,31,Rome,cat\n", column) == {"ann": ["Rome"]}


def test_what_was_guessed_is_said(read, caplog):
    caplog.set_level("INFO", "textgraph")
    read("ann,Ann Lee,x\nbob,x\nZoë,\n")
    assert (
        "2 labelled nodes from 3 rows; 1 with several labels; separated by commas; no header" in caplog.text
    )


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("id,age,town\nann,31,Rome\n", None, ":1: which of .* is the label"),
        ("id,label\nann,x\n", "colour", ":1: which of .* is the label"),
        ("Id,Label,timeset\nann,Ann,\n", None, ":1: which of .* is the label"),
        ("node,text\nann,some words\n", None, ":1: which of .* is the label"),
        ("id,label,town\nann,x,y,Rome\n", None, ":2: 4 cells, but 3 columns"),
        ("ann,x\n", "0", ":1: which of .* is the label"),
        ("id,label\nann,x\n,y\n", None, ":3: a label needs a node"),
        ("ann\nbob\n", None, ": there are no labels"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, content, column, message):
    with pytest.raises(InputError, match=f"labels.csv{message}"):
        read(content, column)


def test_the_names_in_the_github_table_are_not_taken_for_labels(data):
    path = data / "graphs/as-found/github-labels.csv"
    expected = {row["id"]: [row["ml_target"]] for row in csv.DictReader(path.read_text().splitlines())}
    assert read_node_labels(path, expected) == expected


def test_every_wikispeedia_category_is_read(data):
    path = data / "graphs/as-found/wikispeedia-categories.tsv"
    rows = [tuple(line.split("\t")) for line in path.read_text().splitlines() if line and line[0] != "#"]
    labels = read_node_labels(path, dict(rows))
    assert sorted((node, label) for node in labels for label in labels[node]) == sorted(rows)
