"""Numerical building blocks that know nothing of files, hints or methods."""
