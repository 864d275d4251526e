"""Classify mail, documents and the nodes of graphs. Each name is imported when it is first used."""

lazy from textgraph.core.errors import TextgraphError
lazy from textgraph.core.graph import Graph
lazy from textgraph.embeddings.deepwalk import DeepWalk
lazy from textgraph.embeddings.document_vectors import DocumentVectors
lazy from textgraph.embeddings.word2vec import Word2Vec
lazy from textgraph.features.bag_of_words import BagOfWords
lazy from textgraph.features.tokens import Tokenizer
lazy from textgraph.jobs.nodes import NodeModel
lazy from textgraph.jobs.spam.filter import SpamFilter
lazy from textgraph.jobs.spam.verdicts import Cutoffs
lazy from textgraph.jobs.topics import TopicModel
lazy from textgraph.readers.documents import read_documents, read_labelled
lazy from textgraph.readers.edges import read_edges
lazy from textgraph.readers.mail import read_messages
lazy from textgraph.readers.node_labels import read_node_labels
lazy from textgraph.selection.cross_validation import cross_validate
lazy from textgraph.supervised.logistic import LogisticRegression
lazy from textgraph.supervised.naive_bayes import GaussianNaiveBayes, MultinomialNaiveBayes
lazy from textgraph.supervised.svm import LinearSVM

__version__ = "0.1.0"
__all__ = [
    "BagOfWords",
    "Cutoffs",
    "DeepWalk",
    "DocumentVectors",
    "GaussianNaiveBayes",
    "Graph",
    "LinearSVM",
    "LogisticRegression",
    "MultinomialNaiveBayes",
    "NodeModel",
    "SpamFilter",
    "TextgraphError",
    "Tokenizer",
    "TopicModel",
    "Word2Vec",
    "cross_validate",
    "read_documents",
    "read_edges",
    "read_labelled",
    "read_messages",
    "read_node_labels",
]
