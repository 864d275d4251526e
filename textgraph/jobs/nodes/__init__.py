"""Classifying the nodes of a graph from a few labelled ones."""
