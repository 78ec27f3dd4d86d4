"""Skip a test whose optional tool is missing, except in CI, where that is a failure."""

import importlib.util
import os
import shutil

import pytest


def _missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI must install {what}.", pytrace=False)
    pytest.skip(f"needs {what}", allow_module_level=True)


def module(*names):
    """Go on only if these packages are installed. Call it in a test, a fixture or a module."""
    for name in names:
        if importlib.util.find_spec(name) is None:
            _missing(f"the package {name}")


def program(*names):
    """Return the path of the first of these programs that is on PATH."""
    return next(filter(None, map(shutil.which, names)), None) or _missing(f"the program {names[0]}")


def chromium():
    """Return the path of the browser for Playwright to drive."""
    module("playwright")
    return program("chromium", "chromium-browser", "google-chrome")
