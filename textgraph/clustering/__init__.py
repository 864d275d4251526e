"""Groups of similar rows, found without labels."""
