"""Classify mail, documents and the nodes of graphs. Each name is imported when it is first used."""

lazy from textgraph.clustering.agglomerative import AgglomerativeClustering
lazy from textgraph.clustering.gaussian_mixture import GaussianMixture
lazy from textgraph.clustering.kmeans import KMeans
lazy from textgraph.clustering.multinomial_mixture import MultinomialMixture
lazy from textgraph.clustering.scree import scree
lazy from textgraph.core.cluster import cluster
lazy from textgraph.core.errors import TextgraphError
lazy from textgraph.core.graph import Graph
lazy from textgraph.embeddings.deepwalk import DeepWalk
lazy from textgraph.embeddings.document_vectors import DocumentVectors
lazy from textgraph.embeddings.vectors import Vectors
lazy from textgraph.embeddings.word2vec import Word2Vec
lazy from textgraph.features.bag_of_words import BagOfWords
lazy from textgraph.features.bell_shaping import LogTransformer, PowerTransformer, RootTransformer
lazy from textgraph.features.fourier import FourierFeatures, SoundFeatures
lazy from textgraph.features.images.appearance import describe_patches, describe_regions
lazy from textgraph.features.images.digits import DigitNormalizer
lazy from textgraph.features.images.segmentation import segment
lazy from textgraph.features.images.visual_words import BagOfVisualWords
lazy from textgraph.features.imputation import SimpleImputer
lazy from textgraph.features.landmarks import LandmarkDistances, RBFBasis
lazy from textgraph.features.neighbor_imputation import KNNImputer
lazy from textgraph.features.one_hot import OneHotEncoder
lazy from textgraph.features.ordinal import OrdinalEncoder
lazy from textgraph.features.polynomial import PolynomialFeatures
lazy from textgraph.features.ratios import ProductsAndRatios
lazy from textgraph.features.regression_imputation import IterativeImputer
lazy from textgraph.features.scaling import MinMaxScaler, StandardScaler
lazy from textgraph.features.tokens import Tokenizer
lazy from textgraph.jobs.nodes.model import NodeModel, compare_nodes
lazy from textgraph.jobs.spam.filter import SpamFilter
lazy from textgraph.jobs.spam.verdicts import Cutoffs
lazy from textgraph.jobs.table.comparing import compare_table
lazy from textgraph.jobs.table.exploring.axes import project_table
lazy from textgraph.jobs.table.exploring.clusters import cluster_table
lazy from textgraph.jobs.table.exploring.outliers import find_outliers
lazy from textgraph.jobs.table.model import TableModel
lazy from textgraph.jobs.table.overrides import Overrides
lazy from textgraph.jobs.topics.clustering import cluster_topics
lazy from textgraph.jobs.topics.collecting import collect_labelled
lazy from textgraph.jobs.topics.model import TopicModel
lazy from textgraph.jobs.topics.reviewing import audit_topics, compare_topics
lazy from textgraph.jobs.words import evaluate_words, train_words
lazy from textgraph.readers.data_tables import read_data
lazy from textgraph.readers.documents import read_document, read_documents, read_labelled
lazy from textgraph.readers.edges import read_edges
lazy from textgraph.readers.layout import Layout
lazy from textgraph.readers.mail import read_messages
lazy from textgraph.readers.node_attributes import read_node_attributes
lazy from textgraph.readers.node_labels import read_node_labels
lazy from textgraph.readers.node_texts import read_node_texts
lazy from textgraph.readers.vectors import read_vectors
lazy from textgraph.reduction.pca import PCA
lazy from textgraph.reduction.svd import TruncatedSVD
lazy from textgraph.selection.cross_validation import cross_validate
lazy from textgraph.selection.tuning import grid_search
lazy from textgraph.supervised.discriminant import LinearDiscriminantAnalysis
lazy from textgraph.supervised.kernel_svm.classifier import KernelSVM
lazy from textgraph.supervised.linear_regression import LinearRegression
lazy from textgraph.supervised.logistic import LogisticRegression
lazy from textgraph.supervised.mixed_bayes import CategoricalNaiveBayes, MixedNaiveBayes
lazy from textgraph.supervised.naive_bayes import (
    BernoulliNaiveBayes,
    GaussianNaiveBayes,
    MultinomialNaiveBayes,
)
lazy from textgraph.supervised.neighbors.classifier import KNeighborsClassifier
lazy from textgraph.supervised.neighbors.index import NearestNeighbors
lazy from textgraph.supervised.neighbors.regressor import KNeighborsRegressor
lazy from textgraph.supervised.network import NetworkClassifier, NetworkRegressor
lazy from textgraph.supervised.svm import LinearSVM
lazy from textgraph.supervised.trees.decision_tree import DecisionTreeClassifier, DecisionTreeRegressor
lazy from textgraph.supervised.trees.forest import RandomForestClassifier, RandomForestRegressor

__version__ = "0.1.0"
__all__ = [
    "PCA",
    "AgglomerativeClustering",
    "BagOfVisualWords",
    "BagOfWords",
    "BernoulliNaiveBayes",
    "CategoricalNaiveBayes",
    "Cutoffs",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "DeepWalk",
    "DigitNormalizer",
    "DocumentVectors",
    "FourierFeatures",
    "GaussianMixture",
    "GaussianNaiveBayes",
    "Graph",
    "IterativeImputer",
    "KMeans",
    "KNNImputer",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "KernelSVM",
    "LandmarkDistances",
    "Layout",
    "LinearDiscriminantAnalysis",
    "LinearRegression",
    "LinearSVM",
    "LogTransformer",
    "LogisticRegression",
    "MinMaxScaler",
    "MixedNaiveBayes",
    "MultinomialMixture",
    "MultinomialNaiveBayes",
    "NearestNeighbors",
    "NetworkClassifier",
    "NetworkRegressor",
    "NodeModel",
    "OneHotEncoder",
    "OrdinalEncoder",
    "Overrides",
    "PolynomialFeatures",
    "PowerTransformer",
    "ProductsAndRatios",
    "RBFBasis",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RootTransformer",
    "SimpleImputer",
    "SoundFeatures",
    "SpamFilter",
    "StandardScaler",
    "TableModel",
    "TextgraphError",
    "Tokenizer",
    "TopicModel",
    "TruncatedSVD",
    "Vectors",
    "Word2Vec",
    "audit_topics",
    "cluster",
    "cluster_table",
    "cluster_topics",
    "collect_labelled",
    "compare_nodes",
    "compare_table",
    "compare_topics",
    "cross_validate",
    "describe_patches",
    "describe_regions",
    "evaluate_words",
    "find_outliers",
    "grid_search",
    "project_table",
    "read_data",
    "read_document",
    "read_documents",
    "read_edges",
    "read_labelled",
    "read_messages",
    "read_node_attributes",
    "read_node_labels",
    "read_node_texts",
    "read_vectors",
    "scree",
    "segment",
    "train_words",
]
