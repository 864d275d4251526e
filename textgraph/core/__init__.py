"""Shared data types, the estimator protocol, errors, kernels and threads, progress, the model file."""
