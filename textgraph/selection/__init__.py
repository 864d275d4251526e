"""What `auto` does: choosing a classifier by cross-validation."""
