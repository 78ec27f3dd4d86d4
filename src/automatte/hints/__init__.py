"""Strokes, trimaps and masks, each turned into the one `Hints` type."""

from automatte.hints.model import Hints
from automatte.hints.palette import StrokeColours
from automatte.hints.reading import read_hints, read_partial_strokes

__all__ = ["Hints", "StrokeColours", "read_hints", "read_partial_strokes"]
