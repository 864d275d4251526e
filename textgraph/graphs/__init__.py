"""What the links say of a node: propagated labels, smoothed features, structural roles."""
