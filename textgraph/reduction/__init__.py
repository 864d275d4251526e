"""Fewer columns that say most of what many did."""
