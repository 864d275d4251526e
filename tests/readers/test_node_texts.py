import pytest

from textgraph.core.errors import InputError
from textgraph.readers.node_labels import read_node_labels
from textgraph.readers.node_texts import read_node_texts

NODES = ["007", "NA", "notes.md"]
TEXTS = {"007": "Oil, gas; and more", "NA": "A cup final, won late"}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "nodes.csv").write_bytes(content.encode())
        return tmp_path / "nodes.csv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "node\ttext\n007\t{0}\nNA\t{1}\n",
        "007\t{0}\nNA\t{1}\nnotes.md\t\n",
        "```\n007\t{0}\nNA\t{1}\n```\n",
        "007 {0}\nNA {1}\n",
        '# Papers, 2020\n007,"{0}"\r\nNA,"{1}"\r\n',
        'Papers;\n\nvenue;paper ID;Abstract\nx;007;"{0}"\nx;NA;{1}\n',
        "text\tpaper\n{0}\t007\n{1}\tNA\n",
        "007\tx\t{0}\nNA\ty\t{1}\n",
        'id,text,label\n007,"{0}",x\n007,"{0}",y\nNA,"{1}",x,y\n',
    ],
)
def test_texts_read_the_same_however_they_were_saved(saved, content):
    assert read_node_texts(saved(content.format(*TEXTS.values())), NODES) == TEXTS


def test_one_table_gives_both_labels_and_text(saved, caplog):
    caplog.set_level("INFO", "textgraph")
    path = saved('id,title,class,body\n007,Oil,trade,"Up;\n# 1 again"\nNA,Cup,sport,Won; late\n')
    assert read_node_labels(path, NODES) == {"007": ["trade"], "NA": ["sport"]}
    assert read_node_texts(path, NODES) == {"007": "Oil\nUp;\n# 1 again", "NA": "Cup\nWon; late"}
    assert read_node_texts(path, NODES, text_column="title") == {"007": "Oil", "NA": "Cup"}
    assert '"class" holds the labels, which are not used as text' in caplog.text


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("007,trade\nNA,sport\n", {}),
        ("paper,field\n007,trade\nNA,sport\n", {}),
        ("id,label\n007,oil and gas trade\nNA,sport of all kinds\n", {"labels_elsewhere": True}),
        ("id,label,text\n007,trade,oil\n", {"text_column": "label"}),
        ("id,description\n007,trade\n", {"label_column": "description"}),
    ],
)
def test_labels_are_never_text(saved, content, options):
    with pytest.raises(InputError, match="is the text"):
        read_node_texts(saved(content), NODES, **options)


def test_short_texts_are_read_when_the_labels_are_elsewhere(saved):
    path = saved("007,oil\nNA,cup\n")
    assert read_node_texts(path, NODES, "2", labels_elsewhere=True) == {"007": "oil", "NA": "cup"}


def test_text_that_was_not_quoted_is_not_cut_short(saved):
    with pytest.raises(InputError, match=":3: 3 cells, but 2 columns"):
        read_node_texts(saved("id,text\n007,oil\nNA,cup,final\n"), NODES)


def test_documents_are_named_after_their_nodes(tmp_path):
    (tmp_path / "more").mkdir()
    for name in "007.txt", "more/NA", "notes.md", "stranger.txt", ".hidden":
        (tmp_path / name).write_text(name)
    texts = {node: text.strip() for node, text in read_node_texts(tmp_path, NODES).items()}
    assert texts == {"007": "007.txt", "NA": "more/NA", "notes.md": "notes.md", "stranger": "stranger.txt"}


@pytest.mark.parametrize("name", ["cora", "wikispeedia"])
def test_every_published_text_is_read(data, name):
    path = data / "graphs" / name / "text.tsv"
    expected = dict(line.split("\t") for line in path.read_text().rstrip("\n").split("\n")[1:])
    assert read_node_texts(path, expected) == {node: text.strip() for node, text in expected.items() if text}
