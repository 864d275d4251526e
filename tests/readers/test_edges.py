import csv
import gzip
import io
from collections import Counter

import networkx as nx
import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textgraph.core.errors import InputError
from textgraph.readers.edges import read_edges


@pytest.fixture
def read(tmp_path, caplog):
    caplog.set_level("INFO", "textgraph")

    def read_links(content, name="edges.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return links(read_edges(tmp_path / name, directed=True, **options))

    return read_links


def links(graph):
    return {(graph.nodes[i], graph.nodes[j]): weight for (i, j), weight in graph.adjacency.todok().items()}


SAVED_AS = {
    "spaces": "ann bob 1.5\nbob Zoë 2\nZoë ann 1200\n",
    "aligned": "  ann   bob  1.5\n  bob\tZoë  2\n  Zoë   ann  1200",
    "tabs and spaces": "ann\tbob\t1.5\nbob Zoë 2\nZoë\tann\t1200\n",
    "tabs at line ends": "ann bob 1.5\t\nbob Zoë 2\t\nZoë ann 1200\t\n",
    "old Mac": "ann\tbob\t1.5\rbob\tZoë\t2\rZoë\tann\t1.2e3\r",
    "decimal commas": "ann bob 1,5\nbob Zoë 2\nZoë ann 1200,0\n",
    "European Excel": "sep=;\r\nFROM;TO;Weight;\r\nann;bob;1,5;\r\n;;;\r\nbob;Zoë;2;\r\nZoë;ann;1200;\r\n",
    "title": "Calls in May,,\n,,\nsource,target,weight\nann,bob,1.5\n\nbob,Zoë,2\nZoë,ann,1200\n",
    "comments": "# Directed graph\n% by hand\nann|bob|1.5\n# later\nbob|Zoë|2\nZoë|ann|1200\n",
    "other order": 'Weight,Type,Target,Source\n"1.5",x,bob,ann\n2,x, Zoë ,bob\n1200,x,ann,"Zoë"\n',
    "joined files": "src,dst,w\nann,bob,1.5\nsrc,dst,w\nbob,Zoë,2\nZoë,ann,1200\n",
    "joined on Windows": "\ufeffsrc,dst,w\nann,bob,1.5\n\ufeffsrc,dst,w\nbob,Zoë,2\nZoë,ann,1200\n",
    "data frame": ",caller,callee,weight\n0,ann,bob,1.5\n1,bob,Zoë,2\n2,Zoë,ann,1200\n",
    "tight comments": "#Calls in the month of May\n#Nodes: 3 only\nann bob 1.5\nbob Zoë 2\nZoë ann 1200\n",
    "SNAP": "#Calls\n#FromNodeId\tToNodeId\tWeight\nann\tbob\t1.5\nbob\tZoë\t2\nZoë\tann\t1200\n",
    "networkx": "ann bob {'weight': 1.5, 'a': 1}\nbob Zoë {'weight': 2, 'a': 1}\nZoë ann {'weight': 1200}\n",
    "Gephi's matrix": ";ann;bob;Zoë\nann;0;1.5;0\nbob;0;0;2\nZoë;1200;;\n",
    "code fence": "```csv\nann,bob,1.5\nbob,Zoë,2\nZoë,ann,1200\n```\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_an_edge_list_reads_the_same_however_it_was_saved(read, form):
    assert read(SAVED_AS[form]) == {("ann", "bob"): 1.5, ("bob", "Zoë"): 2, ("Zoë", "ann"): 1200}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encoding_and_gzip_make_no_difference(read, encoding, pack):
    content = pack("source,target\nFrançois,Hélène\nHélène,Müller\n".encode(encoding))
    assert read(content) == {("François", "Hélène"): 1, ("Hélène", "Müller"): 1}


names = st.text('aZ0é東 ,;|"#%-.', min_size=1, max_size=6).filter(lambda name: name == name.strip())


@given(st.lists(st.tuples(names, names), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_quoted_names_come_back_as_typed(tmp_path_factory, edges, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([("source", "target"), *edges])
    path = tmp_path_factory.mktemp("edges") / "edges.csv"
    path.write_bytes(text.getvalue().encode())
    assert links(read_edges(path, directed=True)) == dict.fromkeys(edges, 1)


def test_a_spreadsheets_edges_may_start_in_any_cell(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [], [None, "Calls"], [None, "From", "To", "Weight"], [None, "007", 7, 1.5], [None, 7, "NA", 2]:
        book.active.append(row)
    book.save(file)
    assert read(file.getvalue(), "edges.xlsx") == {("007", "7"): 1.5, ("7", "NA"): 2}


def test_names_are_never_numbers_gaps_or_comments(read):
    assert list(read("007 7\n7 NA\n#python 007\n")) == [("007", "7"), ("7", "NA"), ("#python", "007")]


def test_a_long_run_of_one_name_with_a_comma_does_not_decide_the_separator(read):
    edges = [("Paris,_Texas" if number < 250 else "Rome", f"n{number}") for number in range(1000)]
    assert set(read("".join(f"{a} {b}\n" for a, b in edges))) == set(edges)


def test_words_above_numbers_are_a_header(read):
    assert read("citing cited\n1 2\n2 3\n") == {("1", "2"): 1, ("2", "3"): 1}


def test_names_that_come_again_are_nodes_and_not_a_header(read):
    assert ("start", "end") in read("start end\nend middle\n")


def test_a_first_row_that_may_be_a_header_is_pointed_out(read, caplog):
    content = "person,friend\nann,bob\nbob,cy\n"
    assert ("person", "friend") in read(content)
    assert "edges.txt:1: ['person', 'friend'] is read as an edge" in caplog.text
    assert list(read(content, header=True)) == [("ann", "bob"), ("bob", "cy")]


@pytest.mark.parametrize("other", ["ZOË", "Zoe\u0308", "Zoë."])
def test_names_that_look_alike_stay_apart_and_are_pointed_out(read, caplog, other):
    assert len(read(f"Zoë bob\n{other} bob\n")) == 2
    assert f'"Zoë" and "{other}" are read as two nodes' in caplog.text


@pytest.mark.parametrize(
    "third", ["1700000000", "1700000000.25", "20240131", "2024-01-31", "202401", "1998", "knows"]
)
def test_a_time_or_a_relation_is_not_a_weight(read, caplog, third):
    assert read(f"a b {third}\nb c {third}\n") == {("a", "b"): 1, ("b", "c"): 1}
    assert "no weights; not used: column 3 (column 3 looks like" in caplog.text


def test_an_edges_running_number_is_not_a_weight(read):
    content = "".join(f"hub n{number} {number}\n" for number in range(1, 9))
    assert set(read(content).values()) == {1}
    assert set(read(content, weighted=True).values()) == set(range(1, 9))


def test_a_column_that_a_comment_names_is_not_guessed_at(read, caplog):
    assert read("# Trust\n# FromNodeId\tToNodeId\tSign\n1\t2\t-1\n2\t3\t1\n") == {
        ("1", "2"): 1,
        ("2", "3"): 1,
    }
    assert 'not used: "Sign"' in caplog.text


@pytest.mark.parametrize("column", ["Calls Made", "callsmade", "4"])
def test_the_weight_column_is_chosen_by_name_or_number(read, column):
    assert read("from,to,weight,Calls Made\na,b,2,7\n", weight_column=column) == {("a", "b"): 7}


@pytest.mark.parametrize("options", [{"weight_column": "size"}, {"weight_column": "1"}, {"weighted": True}])
def test_weights_that_are_asked_for_have_to_be_there(read, options):
    with pytest.raises(InputError, match="is the weight"):
        read("from,to\n1,2\n", **options)


@pytest.mark.parametrize(
    ("kinds", "directed", "expected"),
    [
        (("DIRECTED", "directed."), None, "ab bc"),
        (("Undirected", "Undirected"), None, "ab ba bc cb"),
        (("Directed", "Undirected"), None, "ab bc cb"),
        (("Directed", "Directed"), False, "ab ba bc cb"),
        (("Undirected", "Undirected"), True, "ab bc"),
        (("directed", "produced"), None, "ab ba bc cb"),
    ],
)
def test_gephis_type_column_gives_the_direction(tmp_path, kinds, directed, expected):
    content = "Source,Target,Type,Id,Label,timeset,Weight\na,b,{},0,,,2.0\nb,c,{},1,,,2.0\n"
    (tmp_path / "edges.csv").write_text(content.format(*kinds))
    graph = read_edges(tmp_path / "edges.csv", directed)
    assert links(graph) == dict.fromkeys(map(tuple, expected.split()), 2)
    assert graph.directed == (len(expected.split()) < 4)


def test_the_notice_says_what_was_read(tmp_path, caplog):
    caplog.set_level("INFO", "textgraph")
    (tmp_path / "edges.csv").write_text("from,to,year,weight\na,b,2001,1\nb,a,2002,2\nb,c,2003,0\n")
    read_edges(tmp_path / "edges.csv")
    assert caplog.messages[0].endswith(
        "3 nodes and 1 edge; 1 repeat merged; 1 edge of weight 0 left out; 1 isolated node; undirected; "
        'separated by commas; a header; from "from" to "to"; weights in "weight"; not used: "year"'
    )


def test_options_override_the_guess_about_weights(read):
    assert read("a b 3\n", weighted=False) == {("a", "b"): 1}
    assert read("id,source,target,calls\n1,5,6,3\n", weighted=True) == {("5", "6"): 3}


def test_three_decimals_are_a_fraction_when_another_weight_shows_it(read):
    assert read("a\tb\t1,200\nb\tc\t0,250\n") == {("a", "b"): 1.2, ("b", "c"): 0.25}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b 1\n\nb c -2\n", ':3: weight "-2" is negative'),
        ("a b 1\nb c 2\nc d nan\n", ':3: weight "nan" is not a number'),
        ("source,target,weight\na,b,\n", ':2: weight "" is not a number'),
        ("a;b;1,5\nb;c;1.200\n", ':2: weight "1.200" could be 1.2 or 1200'),
        ("a\tb\t1,200\nb\tc\t3\n", ':1: weight "1,200" could be 1.2 or 1200'),
        ("a,b\nb,c\nc,\n", ":3: an edge needs two nodes"),
        ("1 2 3 4\n2 1\n", ":2: 2 cells, but line 1 has 4.*--format adjlist"),
        ("source,target\na,b\nSmith, J,b\n", ":3: 3 cells, but 2 columns"),
        ('a,b\nb,"c\nc,d\n', ":2: a quotation mark is not closed"),
        ("source,target\n", ": there are no edges"),
        ("# nothing\n", ": the file is empty"),
        (gzip.compress(b"a b\n" * 99)[:-9], ": the gzip file is cut off"),
        (b"PK\3\4\0\0", ": not a text file"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, content, message):
    with pytest.raises(InputError, match=f"edges.txt{message}"):
        read(content)


def test_a_format_that_is_not_read_cannot_pass_for_an_edge_list(read):
    with pytest.raises(InputError, match="save it as an edge list"):
        read("*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n", "pajek.net")


@pytest.mark.parametrize(
    ("name", "top", "separator"),
    [("github-edges.csv", 1, ","), ("gnutella.edgelist", 0, "\t"), ("wikispeedia-links.tsv", 0, "\t")],
)
def test_published_edge_lists_give_the_graph_that_networkx_reads(data, name, top, separator):
    path = data / "graphs/as-found" / name
    expected = nx.parse_edgelist(path.read_text().splitlines()[top:], "#", separator, nx.DiGraph)
    assert links(read_edges(path, directed=True)).keys() == set(expected.edges)


ids = st.sampled_from(["7", "007", "NA", "é", "1234567", "12345678", "a-long-name-1", "a-long-name-2"])


@settings(deadline=None)
@given(
    st.lists(st.tuples(ids, ids, st.integers(1, 99).map(lambda n: n / 4)), min_size=1, max_size=30),
    st.sampled_from(" \t,;"),
    st.booleans(),
    st.booleans(),
)
def test_any_edge_list_gives_the_graph_that_networkx_reads(
    tmp_path_factory, edges, separator, directed, weighted
):
    lines = [separator.join(map(str, edge[: 2 + weighted])) for edge in edges]
    kinds = [[nx.Graph, nx.DiGraph], [nx.MultiGraph, nx.MultiDiGraph]]
    expected = nx.parse_edgelist(lines, "#", separator, kinds[weighted][directed], data=[("weight", float)])
    (path := tmp_path_factory.mktemp("edges") / "edges").write_bytes("\r\n".join(lines).encode())
    graph = read_edges(path, directed, header=False, weighted=weighted)
    assert graph.nodes == list(expected)
    assert graph.adjacency.toarray().tolist() == nx.to_numpy_array(expected).tolist()
    assert graph.adjacency.indices.dtype == graph.adjacency.indptr.dtype == np.int32


def test_a_long_list_is_read_to_its_last_line(tmp_path):
    edges = np.random.default_rng(0).integers(1, 5000, (140_000, 3)).tolist()
    text = "from,to,weight\n" + "".join(f'"user-no-{a}",user-no-{b},{w}\n' for a, b, w in edges)
    (path := tmp_path / "edges.gz").write_bytes(gzip.compress(text.encode("utf-16"), 1))
    expected = Counter()
    for a, b, weight in edges:
        expected[f"user-no-{a}", f"user-no-{b}"] += weight
    assert links(read_edges(path, directed=True)) == expected
    path.write_text(text + "a,b,-1")
    with pytest.raises(InputError, match=':140002: weight "-1" is negative'):
        read_edges(path)


@pytest.mark.parametrize(("last", "weighted"), [(4999, False), (5000, True)])
def test_row_numbers_are_told_by_every_row(read, last, weighted):
    content = "".join(f"hub n{number} {number}\n" for number in [*range(1, 4999), last])
    assert (max(read(content).values()) > 1) == weighted


@pytest.mark.parametrize(("last", "said"), [("2", True), ("2.5", False)])
def test_weights_that_may_be_codes_for_relations_are_pointed_out(read, caplog, last, said):
    read(f"a b 1\nb c 1\nc d {last}\n")
    assert ("if they are codes for kinds of edge, use --unweighted" in caplog.text) == said


def test_weights_whose_sum_is_too_large_are_refused(read):
    with pytest.raises(InputError, match='txt: the edge from "a" to "b": weight "inf"'):
        read("a b 1e308\na b 1e308\n", weighted=True)


def test_a_weight_column_past_the_last_attribute_is_refused(read):
    with pytest.raises(InputError, match="is the weight"):
        read("a b {'weight': 2}\n", weight_column="3")
