"""Scores for mattes that need no ground truth."""
