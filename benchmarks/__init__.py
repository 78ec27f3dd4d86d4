"""Accuracy and speed, measured against peers in the same run."""
