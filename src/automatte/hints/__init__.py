"""Strokes, trimaps, masks, boxes and clicks, each turned into the one `Hints` type."""

from automatte.hints.model import Hints
from automatte.hints.palette import StrokeColours
from automatte.hints.prompts import Prompts, read_prompts
from automatte.hints.reading import read_hints, read_partial_strokes

__all__ = [
    "Hints",
    "Prompts",
    "StrokeColours",
    "read_hints",
    "read_partial_strokes",
    "read_prompts",
]
