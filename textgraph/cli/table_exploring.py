"""`textgraph table cluster`, `project` and `outliers`"""

from math import isnan
from types import SimpleNamespace
from typing import Annotated, Literal

import typer

from textgraph import reports
from textgraph.cli import clustering, options, sources, table_options
from textgraph.cli.reporting import NO_REPORT, Reporting, reported
from textgraph.cli.results import show
from textgraph.core.progress import counted, notice
lazy from textgraph.jobs.table.exploring.axes import project_table
lazy from textgraph.jobs.table.exploring.clusters import Agreement, cluster_table
lazy from textgraph.jobs.table.exploring.outliers import find_outliers
lazy from textgraph.readers.data_tables import listed, read_data

_EXPLAINED = {"pca": "variance", "lda": "variance between classes", "svd": "variance about zero"}


@reported
def cluster(
    data: table_options.Data,
    clusters: clustering.Clusters = None,
    algorithm: clustering.Algorithm = "kmeans",
    linkage: Annotated[
        Literal["ward", "single", "complete", "average", "centroid"] | None,
        typer.Option(
            metavar="NAME",
            help="For agglomerative: ward (the default), single, complete, average or centroid.",
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Known classes: left out, and compared with the clusters."),
    ] = None,
    categorical: table_options.Categorical = None,
    numeric: table_options.Numeric = None,
    ordinal: table_options.Ordinal = None,
    ignore: table_options.Ignore = None,
    id_column: table_options.IdColumn = None,
    missing: table_options.Missing = None,
    decimal: table_options.Decimal = None,
    day_first: table_options.DayFirst = None,
    header: sources.Header = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Group the rows that are alike.

    Example: textgraph table cluster customers.csv --clusters 4
    """
    overrides = table_options.overrides(locals())
    if linkage and algorithm != "agglomerative":
        notice("--linkage has no effect without --algorithm agglomerative")
    found = cluster_table(
        read_data(data, header, [target] if target else []),
        clusters=clusters,
        algorithm=algorithm,
        linkage=linkage or "ward",
        target=target,
        overrides=overrides,
        seed=seed,
        threads=threads,
    )
    for own in found.clusters:
        notice(
            f"cluster {own.label} ({counted(own.size, 'row')}): {', '.join(own.traits) or 'near the average'}"
        )
    if found.agreement:
        _tell(found.agreement)
    report.write(lambda: reports.clusters_report(found))
    show(found.rows, json)


@reported
def project(
    data: table_options.Data,
    algorithm: Annotated[
        Literal["pca", "lda", "svd"], typer.Option(metavar="NAME", help="One of pca, lda, svd.")
    ] = "pca",
    dimensions: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many coordinates to give.", show_default="2")
    ] = None,
    variance: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="SHARE", help="Or as many as explain this share, such as 0.9."),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Left out, and printed as the label. lda needs it.")
    ] = None,
    categorical: table_options.Categorical = None,
    numeric: table_options.Numeric = None,
    ordinal: table_options.Ordinal = None,
    ignore: table_options.Ignore = None,
    id_column: table_options.IdColumn = None,
    missing: table_options.Missing = None,
    decimal: table_options.Decimal = None,
    day_first: table_options.DayFirst = None,
    header: sources.Header = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Reduce each row to a few coordinates, to plot or to learn from.

    Example: textgraph table project plants.csv --target species --variance 0.9
    """
    overrides = table_options.overrides(locals())
    found = project_table(
        read_data(data, header, [target] if target else []),
        algorithm=algorithm,
        dimensions=dimensions,
        variance=variance,
        target=target,
        overrides=overrides,
        seed=seed,
        threads=threads,
    )
    axes = [f"x{number}" for number in range(1, len(found.explained) + 1)]
    shares = listed(f"{axis} {share:.1%}" for axis, share in zip(axes, found.explained, strict=True))
    notice(f"explained {_EXPLAINED[algorithm]}: {sum(found.explained):.1%} ({shares})")
    rows = (
        SimpleNamespace(
            id=name,
            **({"label": found.labels[row] or None} if found.labels else {}),
            **{
                axis: None if isnan(value) else value
                for axis, value in zip(axes, point.tolist(), strict=True)
            },
        )
        for row, (name, point) in enumerate(zip(found.ids, found.coordinates, strict=True))
    )
    report.write(lambda: reports.projection_report(found))
    show(rows, json)


def outliers(
    data: table_options.Data,
    categorical: table_options.Categorical = None,
    numeric: table_options.Numeric = None,
    ordinal: table_options.Ordinal = None,
    ignore: table_options.Ignore = None,
    id_column: table_options.IdColumn = None,
    missing: table_options.Missing = None,
    decimal: table_options.Decimal = None,
    day_first: table_options.DayFirst = None,
    header: sources.Header = None,
    json: options.Json = False,
) -> None:
    """Rank the rows, the most unusual first, and name the cells that make them so.

    Example: textgraph table outliers orders.csv | head
    """
    overrides = table_options.overrides(locals())
    show(find_outliers(read_data(data, header), overrides=overrides), json)


def _tell(agreement: Agreement) -> None:
    pairs = agreement.pairs
    notice(f"alignment with the classes: accuracy {agreement.accuracy:.1%}, purity {agreement.purity:.1%}")
    notice(
        f"pairs: {pairs.true_positives:,} rightly together, {pairs.false_positives:,} wrongly together, "
        f"{pairs.false_negatives:,} wrongly apart, {pairs.true_negatives:,} rightly apart; precision "
        f"{pairs.precision:.1%}, recall {pairs.recall:.1%}, F1 {pairs.f1:.1%}, "
        f"adjusted Rand {pairs.adjusted_rand:.3f}"
    )
