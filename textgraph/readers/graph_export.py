"""A graph with values on its nodes, as GraphML or GEXF for Gephi."""

import gzip
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from numbers import Integral, Real
from typing import Any

import numpy as np
lazy import networkx as nx

from textgraph.core.errors import require
from textgraph.core.files import PathLike, replacing
from textgraph.core.graph import Graph
from textgraph.core.progress import notice
from textgraph.readers.files import suffix_of
from textgraph.readers.graph_formats import opening

type Value = str | float | bool | None

# Any program that saves the file again drops the comment, and the file is then no longer ours to replace.
_PREAMBLE = '<?xml version="1.0" encoding="UTF-8"?>\n<!-- Written by textgraph -->\n'
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# networkx would write these as a GEXF node's structure.
_RESERVED = {"id", "key", "pid", "start", "end", "parents", "slices", "spells", "viz"}


def require_export_suffix(path: PathLike) -> None:
    require(suffix_of(path) in (".graphml", ".gexf"), f"{path}: a graph's file must end in .graphml or .gexf")


def write_graph(path: PathLike, graph: Graph, columns: Mapping[str, Sequence[Value]]) -> None:
    """Each column has a value for each node, or None. Gephi shows one named `label` as the node's name."""
    require_export_suffix(path)
    network = _network(path, graph, columns)
    lines = (nx.generate_gexf if suffix_of(path) == ".gexf" else nx.generate_graphml)(network)
    packed = os.fspath(path).lower().endswith(".gz")
    with replacing(path) as file, gzip.open(file, "wb") if packed else nullcontext(file) as output:
        output.write(_PREAMBLE.encode())
        output.writelines(f"{line}\n".encode() for line in lines)


def is_graph_export(path: PathLike) -> bool:
    try:
        return opening(path).startswith(_PREAMBLE)
    except OSError, ValueError:
        return False


def _network(path: PathLike, graph: Graph, columns: Mapping[str, Sequence[Value]]) -> nx.Graph[Any]:
    nodes = _escaped(path, graph.nodes)
    require(len(set(nodes)) == len(nodes), f"{path}: two nodes have the same name when written as XML")
    network: nx.Graph[Any] = nx.DiGraph() if graph.directed else nx.Graph()
    network.add_nodes_from((node, {"label": node}) for node in nodes)
    for name, column in zip(_escaped(path, list(columns)), columns.values(), strict=True):
        require(name not in _RESERVED, f'a column cannot be named "{name}"; GEXF has its own use for that')
        require(len(column) == len(nodes), f'"{name}" has {len(column):,} values for {len(nodes):,} nodes')
        given = {node: value for node, value in zip(nodes, column, strict=True) if value is not None}
        for node, value in zip(given, _of_one_type(path, list(given.values())), strict=True):
            network.nodes[node][name] = value
    links = graph.adjacency.tocoo()
    network.add_weighted_edges_from(
        (nodes[source], nodes[target], float(weight))
        for source, target, weight in zip(*links.coords, links.data, strict=True)
        if weight and (graph.directed or source <= target)
    )
    return network


def _of_one_type(path: PathLike, values: list[Any]) -> Sequence[Value]:
    """Both formats declare one type for a column."""
    for kinds, plain in (bool | np.bool_, bool), (Integral, int), (Real, float):
        if all(isinstance(value, kinds) for value in values):
            return list(map(plain, values))
    return _escaped(path, list(map(str, values)))


def _escaped(path: PathLike, texts: list[str]) -> list[str]:
    safe = [_NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text) for text in texts]
    if changed := next((new for new, old in zip(safe, texts, strict=True) if new != old), None):
        notice(f'{path}: characters that XML cannot hold are spelled out, as in "{changed[:60]}"')
    return safe
