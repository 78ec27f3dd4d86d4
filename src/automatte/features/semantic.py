"""Features from a pretrained vision transformer, which the `semantic` extra installs."""

from importlib.util import find_spec


def available() -> bool:
    """Whether the `semantic` extra is installed."""
    return all(find_spec(package) for package in ("torch", "transformers"))
