import csv
import gzip
import io

import networkx as nx
import pytest
from hypothesis import given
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


@pytest.mark.parametrize("third", ["1700000000", "20240131", "2024-01-31", "knows"])
def test_a_time_or_a_relation_is_not_a_weight(read, third):
    assert read(f"a b {third}\nb c {third}\n") == {("a", "b"): 1, ("b", "c"): 1}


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
        ("1 2 3 4\n2 1\n", ":2: 2 cells, but line 1 has 4"),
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


@pytest.mark.parametrize(
    ("name", "content"),
    [("ring.adjlist", "1 2 3\n2 3 1\n3 1 2\n"), ("a.MTX", "%%MatrixMarket matrix\n3 3 2\n1 2 1\n2 3 1\n")],
)
def test_other_formats_that_look_like_edge_lists_are_refused(read, name, content):
    with pytest.raises(InputError, match="save it as an edge list"):
        read(content, name)


@pytest.mark.parametrize(
    ("name", "top", "separator"),
    [("github-edges.csv", 1, ","), ("gnutella.edgelist", 0, "\t"), ("wikispeedia-links.tsv", 0, "\t")],
)
def test_published_edge_lists_give_the_graph_that_networkx_reads(data, name, top, separator):
    path = data / "graphs/as-found" / name
    expected = nx.parse_edgelist(path.read_text().splitlines()[top:], "#", separator, nx.DiGraph)
    assert links(read_edges(path, directed=True)).keys() == set(expected.edges)


@pytest.mark.parametrize("name", ["karate.adjlist", "blogcatalog.mat"])
def test_published_files_in_other_formats_are_refused(data, name):
    with pytest.raises(InputError, match="save it as an edge list"):
        read_edges(data / "graphs/as-found" / name)
