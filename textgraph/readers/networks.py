"""The formats that networkx parses: GraphML, GEXF, GML, and its own edge lists."""

import re
import warnings
from dataclasses import replace
from io import BytesIO
from typing import Any, Literal
lazy from xml.etree import ElementTree

import numpy as np
lazy import networkx as nx

from textgraph.core.files import PathLike
from textgraph.core.graph import Links
from textgraph.core.progress import notice
from textgraph.readers.files import read_bytes, read_text
from textgraph.readers.graph_formats import opening
from textgraph.readers.listing import Listing, Weighting, naming, parsing, weight_attribute
from textgraph.readers.rows import lines_of

type NetworkFormat = Literal["graphml", "gexf", "gml"]

_TITLES = {"graphml": "GraphML", "gexf": "GEXF", "gml": "GML"}
# No XML attribute can have this name.
_TWO_WAY = "\0two-way"
_WITH_DICTIONARY = re.compile(r"(# .*\n)*\S+[ \t]\S+[ \t]\{('.*)?\}\s*$", re.MULTILINE)


def read_network(path: PathLike, format: NetworkFormat) -> nx.Graph[Any]:
    """With each node under the name that users know it by, and the file's default values filled in."""
    # An XML file names its own encoding.
    content = read_text(path) if format == "gml" else read_bytes(path)
    with parsing(path, _TITLES[format]), warnings.catch_warnings(action="ignore", category=UserWarning):
        network = _parse_gml(content) if isinstance(content, str) else _parse_xml(content, format)
    for kind, items in ("node", network.nodes(data=True)), ("edge", network.edges(data=True)):
        if isinstance(defaults := network.graph.get(f"{kind}_default"), dict):
            for *_, data in items:
                data.update(defaults | data)
    # GML's ids have to be integers, and igraph makes up n0, n1... Both keep the real name in an attribute.
    made_up = format == "gml" or list(network) == [f"n{number}" for number in range(len(network))]
    for attribute in ("label", "name") if format == "gml" else ("name",):
        names = {node: str(data[attribute]) for node, data in network.nodes(data=True) if attribute in data}
        if made_up and len(set(names.values()) - {""}) == len(network) > 0:
            notice(f'{path}: nodes are named by their "{attribute}"')
            for _, data in network.nodes(data=True):
                del data[attribute]
            return nx.relabel_nodes(network, names)
    return network


def _parse_xml(content: bytes, format: NetworkFormat) -> nx.Graph[Any]:
    read = nx.read_gexf if format == "gexf" else nx.read_graphml
    try:
        network: nx.Graph[Any] = read(BytesIO(content))
    except nx.NetworkXError:
        # networkx refuses an edge whose direction is not its graph's. Any other fault is raised again.
        one_way, two_way = (read(BytesIO(_only(content, format, directed))) for directed in (True, False))
        network = nx.MultiDiGraph(one_way) if one_way.number_of_edges() else nx.MultiGraph(one_way)
        network.add_edges_from((u, v, data | {_TWO_WAY: True}) for u, v, data in two_way.edges(data=True))
    return network


def _only(content: bytes, format: NetworkFormat, directed: bool) -> bytes:
    """The file with just its directed edges, or just the others."""
    default, own = ("defaultedgetype", "type") if format == "gexf" else ("edgedefault", "directed")
    root = ElementTree.fromstring(content)
    for graph in root.iterfind("{*}graph"):
        usual = graph.get(default)
        for parent in graph.iter():
            edges = set(parent.iterfind("{*}edge"))
            others = {e for e in edges if (e.attrib.pop(own, usual) in ("directed", "true")) != directed}
            parent[:] = [child for child in parent if child not in others]
        graph.set(default, "directed" if directed else "undirected")
    return bytes(ElementTree.tostring(root))


def _parse_gml(text: str) -> nx.Graph[Any]:
    # Published files repeat edges without declaring it, which networkx refuses.
    text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    # networkx would take igraph's 1e-05 for the number 1 and then a key named e.
    text = re.sub(r"(?m)^(\s*\w+ [-+]?\d+)([eE][-+]?\d+\s*)$", r"\1.\2", text)
    network: nx.Graph[Any] = nx.parse_gml(text, label="id")
    return network


def network_listing(path: PathLike, format: NetworkFormat, weighting: Weighting) -> Listing:
    return _listing(path, read_network(path, format), weighting, _TITLES[format])


def has_dictionaries(path: PathLike) -> bool:
    """Whether the rows are like `a b {'weight': 2}`, which is how networkx writes an edge list."""
    return bool(_WITH_DICTIONARY.match(opening(path)))


def dictionary_listing(path: PathLike, weighting: Weighting) -> Listing:
    lines = [line for line in lines_of(read_text(path)) if not line.startswith("# ")]
    with parsing(path, "a networkx edge list"):
        # Any other mark would cut a name such as C# short.
        network = nx.parse_edgelist(lines, comments="\0", create_using=nx.MultiDiGraph)
    return replace(_listing(path, network, weighting, "a networkx edge list"), directed=False)


def _listing(path: PathLike, network: nx.Graph[Any], weighting: Weighting, source: str) -> Listing:
    names = list(dict.fromkeys(name for *_, data in network.edges(data=True) for name in map(str, data)))
    weight = weight_attribute(path, [name for name in names if name != _TWO_WAY], weighting)
    with naming(path):
        links = Links.of_networkx(network, weight)
    if _TWO_WAY in names:
        links = replace(links, two_way=np.array([_TWO_WAY in data for *_, data in network.edges(data=True)]))
    notes = [source, "no weights" if weight is None else f'weights in "{weight}"']
    if unused := [f'"{name}"' for name in names if name not in (weight, "id", _TWO_WAY)]:
        notes.append(f"not used: {', '.join(unused)}")
    return Listing(links, network.is_directed(), notes)
