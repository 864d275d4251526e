"""The support vector machine with a kernel, and its solver."""
