"""Nearest neighbours: four ways to find them, and the classifier and regressor that ask them."""
