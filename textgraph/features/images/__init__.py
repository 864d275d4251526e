"""Features of images, which are numpy arrays: digits, regions, patches and visual words."""
