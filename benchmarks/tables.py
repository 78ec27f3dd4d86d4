"""Timing a call, and printing figures as Markdown tables."""

import time

import numpy as np


def timed(function, *arguments, **options):
    started = time.perf_counter()
    value = function(*arguments, **options)
    return time.perf_counter() - started, value


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(*titles):
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def spread(values, unit=""):
    """The median, then the range."""
    low, middle, high = (f"{each:.3g}" for each in np.quantile(values, [0, 0.5, 1]))
    return f"{middle}{unit}" if len(values) == 1 else f"{middle}{unit} ({low} to {high})"
