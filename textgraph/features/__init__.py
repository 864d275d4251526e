"""Text into matrices."""
