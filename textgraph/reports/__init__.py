"""A job's result as plots and as a page. Each name is imported when it is first used."""

lazy from textgraph.reports.classifiers import classifier_report, comparison_report
lazy from textgraph.reports.diagrams import dendrogram, outline
lazy from textgraph.reports.maps import embedding, network, scatter
lazy from textgraph.reports.nodes import node_report, nodes_report
lazy from textgraph.reports.page import Report
lazy from textgraph.reports.plots import bars, curves, heatmap, histogram
lazy from textgraph.reports.spam import message_report, spam_report
lazy from textgraph.reports.tables import (
    clusters_report,
    projection_report,
    table_comparison_report,
    table_model_report,
    table_report,
)
lazy from textgraph.reports.topics import (
    audit_report,
    document_report,
    found_topics_report,
    keywords_report,
    topics_report,
)
lazy from textgraph.reports.words import words_report

__all__ = [
    "Report",
    "audit_report",
    "bars",
    "classifier_report",
    "clusters_report",
    "comparison_report",
    "curves",
    "dendrogram",
    "document_report",
    "embedding",
    "found_topics_report",
    "heatmap",
    "histogram",
    "keywords_report",
    "message_report",
    "network",
    "node_report",
    "nodes_report",
    "outline",
    "projection_report",
    "scatter",
    "spam_report",
    "table_comparison_report",
    "table_model_report",
    "table_report",
    "topics_report",
    "words_report",
]
