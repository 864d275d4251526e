"""A job's result as plots and as a page."""
