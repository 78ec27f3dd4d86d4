"""The methods and their parameters, as the page's panel shows them."""

from dataclasses import fields
from typing import Any

from automatte.methods import METHODS, method_named


def describe_methods() -> list[dict[str, Any]]:
    return [_describe(name) for name in METHODS]


def _describe(name: str) -> dict[str, Any]:
    method = method_named(name)
    # Short words in these names are initials: "iterative-bp" reads "Iterative BP".
    words = (word.upper() if len(word) <= 3 else word for word in name.capitalize().split("-"))
    return {
        "name": name,
        "title": " ".join(words),
        "grids": {grid: len(settings) for grid, settings in method.grids().items()},
        "parameters": [
            {"name": declared.name, "whole": isinstance(declared.default, int), **declared.metadata}
            for declared in fields(method)
        ],
    }
