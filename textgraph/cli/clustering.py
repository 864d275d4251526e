"""`textgraph topics cluster`"""

from typing import Annotated, Literal

import typer

from textgraph import reports
from textgraph.cli import options, sources
from textgraph.cli.reporting import NO_REPORT, Reporting, reported
from textgraph.cli.results import show_predictions
from textgraph.cli.sources import ids_of, texts_of
from textgraph.core.progress import counted, notice
from textgraph.readers.layout import Layout
lazy from textgraph.jobs.topics.clustering import cluster_topics
lazy from textgraph.readers.documents import read_documents

Algorithm = Annotated[
    Literal["kmeans", "mixture", "agglomerative"],
    typer.Option(metavar="NAME", help="One of kmeans, mixture, agglomerative."),
]
Clusters = Annotated[
    int | None, typer.Option(min=1, metavar="K", help="How many to find.", show_default="chosen to suit")
]


@reported
def cluster(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A folder or a table; - is standard input.")
    ],
    clusters: Clusters = None,
    algorithm: Algorithm = "mixture",
    ignore_patterns: sources.IgnorePatterns = None,
    label_column: sources.LabelColumn = None,
    text_column: sources.TextColumn = None,
    header: sources.Header = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    json: options.Json = False,
    report: Reporting = NO_REPORT,
) -> None:
    """Find and name the topics of unsorted documents.

    Example: textgraph topics cluster inbox/ --clusters 8
    """
    documents = read_documents(source, Layout(label_column, text_column, header))
    found = cluster_topics(
        texts_of(documents),
        ids_of(documents),
        clusters=clusters,
        algorithm=algorithm,
        ignore_patterns=ignore_patterns or [],
        seed=seed,
        threads=threads,
    )
    for topic in found.topics:
        notice(f"{topic.name} ({counted(topic.size, 'document')}): {', '.join(topic.keywords)}")
    report.write(
        lambda: reports.found_topics_report(
            found, texts_of(documents), ignore_patterns or [], report.excerpts
        )
    )
    show_predictions(found.predictions, json)
