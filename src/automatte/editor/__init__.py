"""The browser editor: a private local server, and the page in `page/`."""

from automatte.editor.server import serve

__all__ = ["serve"]
