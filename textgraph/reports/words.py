"""The report on word vectors."""

from collections.abc import Sequence

from textgraph.core.arrays import scale_to_unit_rows
from textgraph.embeddings.vectors import Vectors
from textgraph.jobs.words import WordScore
from textgraph.reports import maps
from textgraph.reports.page import Grid, Report, Section

_WORDS_MAPPED = 2_000


def words_report(vectors: Vectors, scores: Sequence[WordScore] = (), excerpts: bool = True) -> Report:
    directions = vectors.values[:_WORDS_MAPPED].astype(float)
    scale_to_unit_rows(directions)
    plot = maps.embedding(directions, names=vectors.names[:_WORDS_MAPPED] if excerpts else None)
    return Report(
        "Evaluation of word vectors",
        {"words": len(vectors.names), "dimensions": vectors.values.shape[1]},
        [
            Section("Tests", Grid.of_records(scores), "Figures are of the covered questions alone."),
            Section("Map", plot, f"The first {len(directions):,} words, which are the most frequent."),
        ],
    )
