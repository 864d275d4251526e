"""Edge lists, under any options. An input's first byte picks them."""

import gzip
import itertools
from pathlib import Path
from random import Random

import numpy as np
from mutation import CORPORA, mutated

from textgraph.readers.edges import read_edges

_FILES = [
    "".join((CORPORA / "graph/edges.txt").read_text().splitlines(keepends=True)[:30]),
    "# Calls\n# FromNodeId\tToNodeId\tWeight\n1\t2\t0.5\n2\t3\t2\n3\t1\t0\n",
    "Source,Target,Type,Id,Weight\r\na,b,Directed,0,2.0\r\nb,c,Undirected,1,1\r\n",
    'sep=;\nCalls;;\nfrom;to;weight\n"Lee; A";"B ""x""";1,5\nZoë;"two\nlines";1200\n',
    ",caller,callee\n0,ann,a-rather-long-name\n1,a-rather-long-name,#cy\n",
    "citing cited year\n1 2 1998\n2 3 2001\n",
    "a|b|1\nb|c|2\nc|d|3\nd|e|4\ne|f|5\nf|a|6",
    "a b {'weight': 2}\nb c {}\n",
    ";a;b;c\na;0;1;0\nb;0;0;2\nc;1;;\n",
    "0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0\n",
    "a: b c\nb: c\nd:\n",
]
_WORDS = b'" "" , ; | # % // : - . 0 1 -1 1e308 1e999 nan 1.200 1,200 _ { } source target weight type'.split()
_OPTIONS = [
    {"directed": directed, "header": header} | rest
    for directed, header, rest in itertools.product(
        [None, True],
        [None, None, True, False],
        [
            *[{}] * 4,
            *({"weighted": weighted} for weighted in (True, False)),
            *({"weight_column": column} for column in ("3", "weight")),
            *({"format": format} for format in ("edgelist", "adjlist", "matrix")),
        ],
    )
]


class Target:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "edges.txt"
        self.samples = [b"\0" + text.encode() for text in _FILES[:-1]]

    def make(self, random: Random) -> bytes:
        data = random.choice(_FILES).encode(random.choice([*["utf-8"] * 18, "utf-16", "cp1252"]))
        data = mutated(random, data, _WORDS)
        if random.random() < 0.05:
            data = gzip.compress(data, mtime=0)
            data = random.choice([data, mutated(random, data, _WORDS)])
        return bytes([random.randrange(len(_OPTIONS))]) + data

    def run(self, data: bytes) -> None:
        self.path.write_bytes(data[1:])
        graph = read_edges(self.path, **_OPTIONS[data[0]])
        graph.adjacency.check_format()
        assert graph.adjacency.shape[0] == len(set(graph.nodes)) == len(graph.nodes)
        assert "" not in graph.nodes
        assert (np.isfinite(graph.adjacency.data) & (graph.adjacency.data > 0)).all()
        assert graph.directed or np.allclose(graph.adjacency.toarray(), graph.adjacency.T.toarray())
