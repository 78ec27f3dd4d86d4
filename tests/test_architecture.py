"""Imports point one way, as docs/architecture.md says."""

import ast
import graphlib
import re
from pathlib import Path

import automatte

PACKAGE = Path(automatte.__file__).parent
PAGE = Path(__file__).parents[1] / "docs/architecture.md"


def module_name(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def imported(path):
    """The package's modules that a file imports, inside functions and for types too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for alias in node.names:
                top, *parts = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if top == "automatte" and parts != ["__version__"]:
                    names = (".".join(parts), ".".join(parts[:-1]), "__init__")
                    yield next(name for name in names if name in MODULES)


IMPORTS = {name: set(imported(path)) for name, path in MODULES.items()}


def test_no_import_goes_in_a_circle():
    assert len([*graphlib.TopologicalSorter(IMPORTS).static_order()]) == len(MODULES)


def test_every_import_points_down_the_documented_table():
    cells = re.findall(r"^\| (`[\w./]+`[^|]*)\|", PAGE.read_text("utf-8"), re.MULTILINE)
    rooms = ["__init__", "__main__", *re.findall(r"`(\w+)(?:/|\.py)`", "".join(cells))]
    assert sorted(rooms) == sorted({name.split(".")[0] for name in MODULES})
    upward = [
        f"{name} imports {other}"
        for name, others in IMPORTS.items()
        for other in others
        if rooms.index(other.split(".")[0]) < rooms.index(name.split(".")[0])
    ]
    assert not upward
