"""Cutting one photo from files to files, which `automatte cut` and `automatte batch` both do."""
