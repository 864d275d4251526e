"""Adjacency matrices in Matrix Market's and MATLAB's files, and the labels in MATLAB's."""

from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
lazy from scipy import sparse
lazy from scipy.io import loadmat, mmread

from textgraph.core.errors import InputError, require
from textgraph.core.files import PathLike
from textgraph.core.graph import Graph, Links
from textgraph.core.progress import counted, notice
from textgraph.readers.files import read_bytes, read_text
from textgraph.readers.listing import Listing, Weighting, naming, parsing
from textgraph.readers.rows import find_column

_GRAPH_NAMES = ("network", "a", "adj", "adjacency", "graph", "w")
_LABEL_NAMES = ("group", "groups", "label", "labels", "gnd", "class", "y")


def matrix_listing(
    matrix: Any, weighting: Weighting, source: str, nodes: list[str] | None = None, first: int = 0
) -> Listing:
    require(weighting.column is None, "a matrix has no column of weights; leave out --weight-column")
    graph = Graph.of_matrix(matrix != 0 if weighting.weighted is False else matrix, nodes, first)
    links = Links.of_graph(graph)
    if np.all(links.weights == 1):
        links = replace(links, weights=None)
    notes = [source, "no weights" if links.weights is None else "its values are the weights"]
    return Listing(links, graph.directed, notes if nodes else [*notes, f"nodes count from {first}"])


def matrix_market_listing(path: PathLike, weighting: Weighting) -> Listing:
    text = "\n".join(read_text(path).strip().splitlines()) + "\n"
    with parsing(path, "Matrix Market"):
        matrix = mmread(BytesIO(text.encode()), spmatrix=False)
    with naming(path):
        return matrix_listing(matrix, weighting, "Matrix Market", first=1)


def matlab_listing(path: PathLike, weighting: Weighting) -> Listing:
    matrices = _matrices_in(path)
    squares = [name for name, matrix in matrices.items() if matrix.shape[0] == matrix.shape[1] > 1]
    found = 0 if len(squares) == 1 else find_column(squares, _GRAPH_NAMES)
    if found is None:
        raise InputError(f"{path}: which of {list(matrices)} is the graph? Save a square matrix as `network`")
    with naming(path):
        return matrix_listing(matrices[squares[found]], weighting, f'the matrix "{squares[found]}"')


def read_matlab_labels(path: PathLike, variable: str | None) -> dict[str, list[str]]:
    """From a vector of each node's class, or a matrix with a row a node and a column a class."""
    matrices = _matrices_in(path)
    names = list(matrices)
    found = find_column(names, _LABEL_NAMES)
    name = variable or (None if found is None else names[found])
    if name is None or name not in matrices:
        raise InputError(f"{path}: which of {names} holds the labels? Name it with --label-column")
    matrix = matrices[name]
    labels: dict[str, list[str]] = {}
    if 1 in matrix.shape:
        values = sparse.csr_array(matrix, dtype=np.float64).toarray().ravel()
        labels = {str(node): [f"{value:.15g}"] for node, value in enumerate(values) if not np.isnan(value)}
    else:
        for node, label in zip(*sparse.csr_array(matrix > 0).nonzero(), strict=True):
            labels.setdefault(str(node), []).append(str(label))
    require(labels, f'{path}: there are no labels in "{name}"')
    numbered = "nodes" if 1 in matrix.shape else "nodes and labels"
    notice(f'{path}: {counted(len(labels), "labelled node")} in "{name}"; {numbered} count from 0')
    return labels


def _matrices_in(path: PathLike) -> dict[str, Any]:
    data = read_bytes(path)
    require(not data.startswith(b"MATLAB 7.3"), f"{path}: MATLAB 7.3 files are not read; save it with -v7")
    with parsing(path, "a MATLAB file"):
        variables: dict[str, Any] = {}
        for name, value in loadmat(BytesIO(data), spmatrix=False).items():
            # The SuiteSparse collection keeps its matrix in a structure, as Problem.A.
            fields = value.dtype.names if isinstance(value, np.ndarray) and value.size == 1 else None
            variables |= {field: value[field].item() for field in fields} if fields else {name: value}
        for value in variables.values():
            if isinstance(value, sparse.csc_array):
                # scipy's conversions trust these indices.
                value.check_format()
    return {
        name: value
        for name, value in variables.items()
        if getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf"
    }
