"""The jobs on a table that predict nothing: clusters, axes and outliers."""
