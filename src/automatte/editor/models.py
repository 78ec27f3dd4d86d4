"""The pretrained models. Only the page's Download button fetches them."""

from typing import Any

from automatte.errors import InputError
from automatte.models import download, semantic
from automatte.session import Progress
from automatte.settings import Settings


def describe() -> dict[str, Any]:
    installed = semantic.available()
    missing = download.missing(Settings().models()) if installed else []
    return {"installed": installed, "missing": missing, "megabytes": download.megabytes(missing)}


def fetch(progress: Progress) -> None:
    download.download(Settings().models(), progress)


def require_on_disk() -> None:
    """Call this before a cut, which would otherwise download them unasked."""
    if download.missing(Settings().models()):
        raise InputError("The pretrained models are not downloaded. Reload the page to get them.")
