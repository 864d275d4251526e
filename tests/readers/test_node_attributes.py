import networkx as nx
import pytest

from textgraph.core.errors import InputError
from textgraph.readers.node_attributes import read_node_attributes

NODES = ["007", "NA", "cy"]


@pytest.fixture
def read(tmp_path):
    def read_attributes(content, **options):
        (tmp_path / "nodes.csv").write_bytes(content.encode())
        return read_node_attributes(tmp_path / "nodes.csv", NODES, **options)

    return read_attributes


@pytest.mark.parametrize(
    "content",
    [
        "id,height,room\n007,1.75,12\nNA,?,12b\ncy,,NA\n",
        "Staff;;\r\nperson;height;room\r\n007;1,75;12\r\nNA;NA;12b\r\ncy;;\r\n",
        'room,node,height\n12,007,"1,75"\n12b,NA,\n?,cy,nan\n',
        ",person,height,room\n0,007,1.75,12\n1,NA,,12b\n2,cy,,\n",
        "id,height,room\n007,1.75,12\nNA,#DIV/0!,12b\ncy,,#N/A\n",
        "id height room class\n007 1.75 12 x\n007 1.75 12 y\nNA ? 12b x y\ncy ? ? x\n",
    ],
)
def test_attributes_read_the_same_however_they_were_saved(read, content):
    assert read(content) == {"007": {"height": 1.75, "room": "12"}, "NA": {"room": "12b"}, "cy": {}}


@pytest.mark.parametrize(
    ("name", "option"), [("Label", None), ("label", "team"), ("team", "team"), ("team", "2")]
)
def test_the_label_column_is_left_out_and_that_is_said(read, caplog, name, option):
    caplog.set_level("INFO", "textgraph")
    assert read(f"id,{name},age\n007,x,40\n", label_column=option) == {"007": {"age": 40}}
    assert f'"{name}" holds the labels, which are not used as attributes' in caplog.text


@pytest.mark.parametrize(
    ("content", "expected"),
    [("id,age\n007,40\n", {"age": 40}), ("007 1 0\n", {"column 2": 1, "column 3": 0})],
)
def test_columns_that_would_be_read_as_labels_count_only_if_the_labels_are_elsewhere(read, content, expected):
    assert read(content, labels_elsewhere=True) == {"007": expected}
    with pytest.raises(InputError, match="no attributes besides the labels"):
        read(content)


def test_a_graph_file_gives_its_nodes_attributes(tmp_path):
    network = nx.Graph()
    network.add_nodes_from([("007", {"age": 40, "group": 1}), ("NA", {"town": "Oslo", "group": 2})])
    nx.write_graphml(network, path := tmp_path / "g.graphml")
    assert read_node_attributes(path, NODES) == {"007": {"age": 40}, "NA": {"town": "Oslo"}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,age,town\n007,40,Rome\n007,41,Rome\n", ':3: "age" of "007" is 41.0, but 40.0 on an earlier row'),
        ("id,age,age\n007,40,41\n", ':1: two columns are named "age"'),
        ("id,age,town\n007,40,Paris, Texas\n", ":2: 4 cells, but 3 columns"),
        ('id,pay,town\n007,"1,200",Rome\nNA,950,Oslo\n', ':2: in "pay", "1,200" could be 1.2 or 1200'),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, content, message):
    with pytest.raises(InputError, match=f"nodes.csv{message}"):
        read(content)
