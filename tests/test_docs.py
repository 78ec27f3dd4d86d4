"""The docs stay true: their examples run, their links lead somewhere, and no option is missing."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import click
import pytest
from commands import write_scene

import automatte
from automatte.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, request):
    write_scene(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    request.addfinalizer(lambda: automatte.set_threads(None))
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        language, code = example.groups()
        if language == "python":
            # Padded, so that a traceback gives the page's own line number.
            padding = "\n" * text.count("\n", 0, example.start(2))
            exec(compile(padding + code, page, "exec"), names)
        else:
            shell = ["bash", "-euo", "pipefail", "-c", code]
            outcome = subprocess.run(shell, capture_output=True, stdin=subprocess.DEVNULL)
            assert outcome.returncode == 0, f"{code}\n{outcome.stderr.decode()}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("name", main.commands)
def test_every_option_is_documented(name):
    if name == "batch":
        text = (ROOT / "docs/batches.md").read_text("utf-8")
    else:
        page = (ROOT / "docs/command.md").read_text("utf-8")
        text = page.split(f"\n## {name}\n")[1].split("\n## ")[0]
    options = [option for option in main.commands[name].params if isinstance(option, click.Option)]
    spellings = {spelling for option in options for spelling in option.opts}
    assert spellings <= set(re.findall(r"`(--?[\w-]+)", text))
    for option in options:
        assert option.help
