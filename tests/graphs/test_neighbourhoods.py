import networkx as nx
import numpy as np

from textgraph.graphs.neighbourhoods import neighbourhoods
from textgraph.graphs.smoothing import two_way


def test_rare_neighbours_count_more_and_a_newcomer_is_no_feature():
    rows = neighbourhoods(two_way(nx.to_scipy_sparse_array(nx.path_graph(4), dtype=float)), 3)
    end, middle = np.log(1 + 3 / 2), np.log(1 + 3 / 3)
    expected = np.array([[end, middle, 0], [end, middle, end], [0, middle, end], [0, 0, end]])
    np.testing.assert_allclose(
        rows.toarray(), expected / np.linalg.norm(expected, axis=1)[:, None], rtol=1e-6
    )
