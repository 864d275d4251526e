"""Reports on the rows of a table."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from textgraph.core.errors import InputError
from textgraph.jobs.table.comparing import ValueComparison
from textgraph.jobs.table.exploring.axes import Projected
from textgraph.jobs.table.exploring.clusters import FoundClusters
from textgraph.jobs.table.model import TableModel
from textgraph.jobs.table.overrides import Overrides
from textgraph.readers.data_tables import Table
from textgraph.reports import diagrams, maps, plots
from textgraph.reports.branches import branches
from textgraph.reports.classifiers import classifier_report, comparison_report, sizes_section
from textgraph.reports.page import Grid, Report, Section, figures_of
from textgraph.selection.comparison import Comparison
from textgraph.selection.estimates import Errors
from textgraph.selection.predictor import Evaluation

_MOST_BARS = 30
_KINDS = {
    "importance": ("Importance of columns", "column", "share of the loss when shuffled"),
    "rule": ("Rules", "rule", "rows"),
    "coefficient": ("Coefficients", "term", "change for one unit"),
    "residuals": ("Residuals in training", "figure", "value"),
    "outlier": ("Outliers in training", "id", "studentised residual"),
}


def table_report(
    model: TableModel, result: Evaluation | Errors, table: Any, overrides: Overrides | None = None
) -> Report:
    """`result` is what the model made of this `table`."""
    table = model.columns.aligned(Table.of(table))
    columns, target = model.columns.told(table, overrides), model.target
    known = set(target.known(table, columns.notation)[target.name])
    ids = [name for name, cell in zip(columns.ids(table), table[target.name], strict=True) if cell in known]
    if isinstance(result, Evaluation):
        return classifier_report(result, ids, "Evaluation of a table's classifier")
    truth, predicted = result.truth, result.predicted
    if truth is None or predicted is None:
        raise InputError("these errors hold no predictions; report on what `TableModel.evaluate` gives")
    residuals = truth - predicted
    fit = maps.scatter(np.column_stack([predicted, truth]), x="predicted", y="true", slope=1)
    left = maps.scatter(np.column_stack([predicted, residuals]), x="predicted", y="true − predicted", slope=0)
    sections = [
        Section("True against predicted", fit, "Exact predictions lie on the line."),
        Section("Residuals", left, "A curve or a funnel is something that the model has missed."),
        Section("Spread of residuals", plots.histogram({"": residuals}, "true − predicted")),
    ]
    worst = np.argsort(-np.abs(residuals), kind="stable")[:10]
    rows = ([ids[row], float(truth[row]), float(predicted[row])] for row in worst)
    sections.append(Section("Largest errors", Grid.of(["id", "true", "predicted"], rows)))
    return Report("Evaluation of a regression", figures_of(result), sections)


def table_model_report(model: TableModel, top: int | None = None) -> Report:
    """What the model has learned."""
    sections = []
    if model.algorithm == "tree":
        sections.append(Section("Tree", diagrams.outline(branches(model)), "Its first levels."))
    for kind, insights in groupby(model.explain(top), lambda insight: insight.kind):
        (title, *header), rows = _KINDS[kind], [(own.name, own.value) for own in insights]
        if kind == "importance":
            names, shares = zip(*rows[:_MOST_BARS], strict=True)
            note = f"The first {len(names)} out of {len(rows):,}." if len(names) < len(rows) else ""
            sections.append(Section(title, plots.bars(names, shares, header[1]), note))
        else:
            sections.append(Section(title, Grid.of(header, rows)))
    figures: dict[str, object] = {"target": model.target.name, "algorithm": model.algorithm}
    return Report("Explanation of a table's model", figures | {"rows": len(model.trained_on)}, sections)


def table_comparison_report(results: Sequence[Comparison | ValueComparison]) -> Report:
    if not (values := [own for own in results if isinstance(own, ValueComparison)]):
        return comparison_report([own for own in results if isinstance(own, Comparison)])
    names = [own.algorithm for own in values]
    return Report(
        "Comparison of methods",
        {"best": names[0], "R²": values[0].r2},
        [
            Section("Error", plots.bars(names, [own.mse for own in values], "MSE"), "Cross-validated."),
            Section("Time", plots.bars(names, [own.seconds for own in values], "seconds"), "For all folds."),
            Section("Methods", Grid.of_records(values)),
        ],
    )


def clusters_report(found: FoundClusters) -> Report:
    labels, count = [row.label for row in found.rows], len(found.clusters)
    plot = maps.scatter(found.coordinates, labels, x="component 1", y="component 2")
    sections = [
        Section("Map", plot, "The rows on their first two principal components."),
        sizes_section("Sizes", {f"cluster {own.label}": own.size for own in found.clusters}),
    ]
    if found.scree is not None:
        line = found.scree.counts, found.scree.inertias / (found.scree.inertias[0] or 1)
        plot = plots.curves({"": line}, "clusters", "variance left", percent="y", marks={"chosen": count})
        sections.append(Section("Scree curve", plot))
    if found.merges is not None and len(found.merges):
        sections.append(
            Section("Dendrogram", diagrams.dendrogram(found.merges, count), "Cut at the dotted line.")
        )
    rows = ([own.label, own.size, ", ".join(own.traits) or "near the average"] for own in found.clusters)
    sections.append(Section("Clusters", Grid.of(["cluster", "rows", "traits"], rows)))
    agreement = figures_of(found.agreement) if found.agreement else {}
    return Report("Clusters found", {"clusters": count, "rows": len(labels), **agreement}, sections)


def projection_report(found: Projected) -> Report:
    count, shares = len(found.explained), np.array(found.explained)
    x, y, *_ = [f"x{number} ({share:.1%})" for number, share in enumerate(shares, 1)] + ["row"]
    points = np.column_stack([found.coordinates[:, :2], np.arange(len(found.ids)) + 1])[:, :2]
    numbers = np.arange(count) + 1
    lines = {"each axis": (numbers, shares), "together": (numbers, shares.cumsum())}
    return Report(
        "Projection",
        {"rows": len(found.ids), "axes": count, "explained": float(shares.sum())},
        [
            Section("Map", maps.scatter(points, found.labels, x=x, y=y)),
            Section("Scree curve", plots.curves(lines, "axes", "variance explained", percent="y")),
        ],
    )
