"""Classifying documents by topic."""
