"""Filling in the templates."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from automatte import __version__

# Escaping is what keeps file names and messages from becoming markup.
_TEMPLATES = Environment(
    loader=PackageLoader("automatte.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(template: str, **values: object) -> bytes:
    """Return a page as UTF-8. File names need not be valid Unicode, hence `replace`."""
    page = _TEMPLATES.get_template(template).render(version=__version__, **values)
    return page.encode(errors="replace")
