"""A graph from a file in any format, and a notice of what was read."""

from dataclasses import replace
from typing import get_args

import numpy as np

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.graph import Graph, Links, linked
from textgraph.core.labels import identity
from textgraph.core.progress import counted, notice
from textgraph.readers.adjacency import adjacency_listing, grid_listing, is_grid
from textgraph.readers.edge_list import edge_listing
from textgraph.readers.files import suffix_of
from textgraph.readers.graph_formats import GraphFormat, format_of
from textgraph.readers.listing import Listing, Weighting, naming
from textgraph.readers.matrices import matlab_listing, matrix_market_listing
from textgraph.readers.networks import dictionary_listing, has_dictionaries, network_listing
from textgraph.readers.short_rows import read_packed_rows

# Some of these can pass for an edge list, and would give another graph.
_NOT_READ = (".dl", ".dot", ".gdf", ".gephi", ".gv", ".json", ".jsonl", ".net", ".npz")


def read_edges(
    path: PathLike,
    directed: bool | None = None,
    header: bool | None = None,
    weighted: bool | None = None,
    format: GraphFormat | None = None,
    weight_column: str | None = None,
) -> Graph:
    """Read a graph. What is not given is worked out; it is undirected unless the file says otherwise."""
    require(
        format or suffix_of(path) not in _NOT_READ,
        f"{path}: {suffix_of(path)} files are not read; save it as an edge list, GraphML, GEXF or GML",
    )
    listing = _listing(path, format or format_of(path), header, Weighting(weighted, weight_column))
    require(len(listing.links.ends), f"{path}: there are no edges in it")
    with naming(path):
        graph = listing.links.merged(listing.directed if directed is None else directed)
    notice(
        f"{path}: " + "; ".join([_counts(graph, listing.links), _direction(graph, listing), *listing.notes])
    )
    _doubt_spellings(path, graph.nodes)
    return graph


def _listing(
    path: PathLike, format: GraphFormat | None, header: bool | None, weighting: Weighting
) -> Listing:
    match format:
        case "graphml" | "gexf" | "gml":
            return network_listing(path, format, weighting)
        case "mtx":
            return matrix_market_listing(path, weighting)
        case "mat":
            return matlab_listing(path, weighting)
        case "adjlist":
            return adjacency_listing(read_packed_rows(path).unpacked(), header, weighting)
        case "matrix":
            return grid_listing(read_packed_rows(path).unpacked(), weighting)
        case "edgelist" | None if has_dictionaries(path):
            return dictionary_listing(path, weighting)
        case "edgelist" | None:
            rows = read_packed_rows(path)
            if format is None and is_grid(rows):
                return grid_listing(rows.unpacked(), weighting)
            return edge_listing(rows, header, weighting)
    raise InputError(f"format is {format!r}; it must be one of {', '.join(get_args(GraphFormat))}")


def _counts(graph: Graph, links: Links) -> str:
    listed = len(links.ends) if links.weights is None else int(np.count_nonzero(links.weights))
    edges = graph.edge_count
    # An edge that leads both ways counts twice in a directed graph, but was listed once.
    doubled = graph.directed and np.any(links.two_way)
    repeats = listed - (replace(links, two_way=False).merged(True).edge_count if doubled else edges)
    zeros = len(links.ends) - listed
    isolated = int(np.count_nonzero(~linked(graph.adjacency)))
    return (
        f"{counted(len(graph.nodes), 'node')} and {counted(edges, 'edge')}; "
        f"{counted(repeats, 'repeat')} merged; "
        + (f"{counted(zeros, 'edge')} of weight 0 left out; " if zeros else "")
        + counted(isolated, "isolated node")
    )


def _direction(graph: Graph, listing: Listing) -> str:
    if not graph.directed:
        return "undirected, though the file is directed" if listing.directed else "undirected"
    if np.any(listing.links.two_way):
        return "directed, and the file's undirected edges lead both ways"
    return "directed, as the file says" if listing.directed else "directed"


def _doubt_spellings(path: PathLike, nodes: list[str]) -> None:
    # Most graphs' names, such as numbers, are their own identities, which one call can show.
    together = "\n".join([*nodes, ""])
    if identity(together) == together and ".\n" not in together:
        return
    first: dict[str, str] = {}
    for node in nodes:
        if (other := first.setdefault(identity(node), node)) != node:
            notice(f'{path}: "{other}" and "{node}" are read as two nodes; if they are one, spell them alike')
            return
