"""How good the node classifier's defaults are, beside plain DeepWalk with logistic regression."""

import warnings

import numpy as np
from benchmarks.graphs import GRAPHS, figure, figure_of_vectors, labels_in, split

from textgraph import DeepWalk, Graph, NodeModel, read_edges, read_node_texts

# The graph, the share of its nodes that is labelled, and whether its text is used.
TASKS = [
    ("blogcatalog", 50, False),
    ("ppi", 50, False),
    ("wiki", 20, False),
    ("airports-europe", 20, False),
    ("github", 20, False),
    ("cora", None, False),
    ("cora", None, True),
    ("wikispeedia", 20, True),
]
SPLITS = 10


def rows(scratch):
    warnings.simplefilter("ignore")
    for name, share, with_text in TASKS:
        graph, (known, unknown) = read_edges(GRAPHS / name / "edges.txt"), split(name, share)
        texts = (
            read_node_texts(GRAPHS / name / "text.tsv", graph.nodes, labels_elsewhere=True)
            if with_text
            else None
        )
        model = NodeModel.train(graph, known, texts=texts)
        work = f"`{name}`, {f'{share}%' if share else len(known)} labelled{', with text' * with_text}"
        plain = figure_of_vectors(deepwalk(graph, 10 if name == "github" else 80), known, unknown)
        yield work, f"{figure(model.evaluate(unknown)):.1f}", f"DeepWalk: {plain:.1f}", ""
        if name in ("cora", "github"):
            added, retrained = newcomers(graph, known, labels_in(GRAPHS / name / "labels.txt"), texts, model)
            yield f"{work}: nodes added after training", f"{added:.1f}", f"retrained: {retrained:.1f}", ""
    yield from random_splits()


def deepwalk(graph, walks):
    return dict(zip(graph.nodes, DeepWalk(walks=walks).fit_transform(graph.adjacency), strict=True))


def newcomers(graph, known, labels, texts, retrained):
    """The mean figures on a tenth of the nodes, when they come after training and when they were there."""
    figures = []
    for seed in range(3):
        unknown = [number for number, node in enumerate(graph.nodes) if node not in known]
        late = np.random.default_rng(seed).choice(unknown, len(graph.nodes) // 10, replace=False)
        early = np.setdiff1d(np.arange(len(graph.nodes)), late)
        before = Graph([graph.nodes[number] for number in early], graph.adjacency[early][:, early])
        model = NodeModel.train(before, known, texts=texts and {node: texts[node] for node in before.nodes})
        truth = {graph.nodes[number]: labels[graph.nodes[number]] for number in late}
        figures.append([figure(own.evaluate(truth)) for own in (model.extended(graph, texts), retrained)])
    return np.mean(figures, axis=0)


def random_splits():
    graph = read_edges(GRAPHS / "blogcatalog" / "edges.txt")
    labels, vectors = list(labels_in(GRAPHS / "blogcatalog" / "labels.txt").items()), deepwalk(graph, 80)
    for share in 10, 50, 90:
        figures = []
        for seed in range(SPLITS):
            order = np.random.default_rng(seed).permutation(len(labels))
            known, unknown = (
                dict(labels[row] for row in part) for part in np.split(order, [len(order) * share // 100])
            )
            auto = figure(NodeModel.train(graph, known).evaluate(unknown))
            figures.append([auto, figure_of_vectors(vectors, known, unknown)])
        auto, plain = (f"{own.mean():.1f} ± {own.std():.1f}" for own in np.transpose(figures))
        yield f"`blogcatalog`, {share}% labelled, {SPLITS} random splits", auto, f"DeepWalk: {plain}", ""
