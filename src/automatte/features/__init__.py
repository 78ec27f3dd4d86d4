"""Per-pixel descriptions of a photo, and classifiers learned from the hints."""
