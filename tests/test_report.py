"""`--report`."""

import base64
import html
import io
import re
import shlex
from pathlib import Path

import needs
import numpy as np
import pytest
from commands import load, run, write_scene

from automatte import ClosedForm
from automatte.judge.scores import Scores
from automatte.report.plots import plot_rows
from automatte.stages.trials import Trial

SEARCH = "--method closed-form --grid paper"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_scene(tmp_path)
    monkeypatch.chdir(tmp_path)


def report(options, photo="photo.jpg"):
    run(f"cut --strokes strokes.png -o out.png --report report.html {options} --", photo)
    return Path("report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "options", ["", SEARCH, "--criterion cc", "--method svm-bp --criterion mi --crop 3"]
)
def test_its_command_reproduces_the_cutout(options):
    name = Path("photo.jpg").rename("-it's $1 猫.jpg").name
    command = re.search(r'<pre id="command">(.*?)</pre>', report(options, name))[1]
    program, *words = shlex.split(html.unescape(command))
    assert program == "automatte"
    assert "paper" not in words
    run("", *words)
    assert np.array_equal(load("out-again.png"), load("out.png"))


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ("", ["the default recipe", "Fused"], ["search"]),
        ("--criterion cc", ["a search by correlation (CC)"], ["default recipe", "Fused"]),
        ("--method closed-form", ["a search by the judge"], ["default recipe", "Fused"]),
        ("--method iterative-bp --set smoothness=0.1", ["one method"], ["search", "winner"]),
    ],
)
def test_it_says_how_the_matte_was_made(options, said, unsaid):
    text = re.sub(r'base64,[^"]*', "", report(options))
    assert [words for words in said + unsaid if words in text] == said


def test_the_chosen_picture_is_the_matte():
    encoded = re.search(r'base64,([^"]*)" alt="Chosen"', report(""))[1]
    shown = load(io.BytesIO(base64.b64decode(html.unescape(encoded))))
    assert abs(shown[..., 0].astype(int) - load("out.png")[..., 3]).mean() < 2


def test_a_heat_map_puts_each_score_at_its_parameters():
    def trial(epsilon, levels, cc):
        scores = None if cc is None else Scores(cc, -np.inf, 0, 0, 0, 0)
        method = ClosedForm(epsilon=epsilon, levels=levels)
        return Trial(method=method, stage="search", scores=scores, seconds=0)

    trials = [trial(1e-7, 1, 0.1), trial(1e-3, 1, 0.9), trial(1e-7, 2, 0.5), trial(1e-3, 2, None)]
    [(_, [plot])] = plot_rows(trials)
    assert (plot.title, plot.across.name, plot.up.name) == ("CC", "epsilon", "levels")
    darkest_first = sorted(plot.marks, key=lambda mark: mark.colour)
    places = [(mark.x, mark.y, mark.best) for mark in darkest_first]
    assert places == [(0.75, 0.25, True), (0.25, 0.75, False), (0.25, 0.25, False)]


def test_in_a_browser_it_is_self_contained_and_names_stay_text():
    chromium = needs.chromium()
    from playwright.sync_api import sync_playwright

    name = Path("photo.jpg").rename("<img src=x onerror=alert(1)> &amp; {{7}}.jpg").name
    report(SEARCH, name)
    address, fetched = Path("report.html").absolute().as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(address)
        assert page.inner_text("h1") == name
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        captions = set(page.locator("figcaption b").all_inner_texts())
        assert {"Hints", "Chosen", "CC winner", "MI winner", "On black", "On white"} <= captions
        assert any(caption.startswith("Number") for caption in captions)
        assert page.locator("svg rect.best").count() == 3
        assert page.locator("tr").count() == 1 + 36
    assert [url for url in fetched if not url.startswith("data:")] == [address]
