"""The methods and their parameters, as the page's panel shows them."""

from dataclasses import asdict, fields
from typing import Any

from automatte.methods import METHODS, method_named
from automatte.methods.base import Method


def describe_methods() -> list[dict[str, Any]]:
    return [_describe(name) for name in METHODS]


def describe_setting(method: object) -> dict[str, Any]:
    """The choice that runs this one setting."""
    assert isinstance(method, Method)
    return {"method": method.name, "pinned": asdict(method)}


def _describe(name: str) -> dict[str, Any]:
    method = method_named(name)
    # Short words in these names are initials: "iterative-bp" reads "Iterative BP".
    words = (word.upper() if len(word) <= 3 else word for word in name.capitalize().split("-"))
    return {
        "name": name,
        "title": " ".join(words),
        "grids": {grid: [*map(asdict, settings)] for grid, settings in method.grids().items()},
        "parameters": [
            {"name": declared.name, "whole": isinstance(declared.default, int), **declared.metadata}
            for declared in fields(method)
        ],
    }
