"""Learning from the rows of a table, and exploring them."""
