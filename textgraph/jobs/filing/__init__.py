"""Putting files into class folders, and taking that back."""
