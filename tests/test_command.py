"""`cut`, `rank` and `compare`, as a user runs them."""

import dataclasses
import errno
import html
import io
import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import needs
import numpy as np
import pytest
from commands import COMMAND, load, run, save, snapshot, started, strict_json, write_scene
from PIL import Image

import automatte
from automatte import files
from automatte.cli import main
from automatte.session import Session
from automatte.settings import Settings

CUT = "cut photo.jpg --trimap trimap.png"
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals or a pseudo-terminal")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_scene(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("hint", ["strokes", "trimap", "mask"])
def test_cut_writes_the_librarys_matte(hint):
    outcome = run(f"cut photo.jpg --{hint} {hint}.png -o out.png --alpha matte.png")
    expected = automatte.cut("photo.jpg", **{hint: f"{hint}.png"}).alpha
    assert outcome.stdout == ""
    assert abs(load("out.png")[..., 3] - expected * 255).max() <= 0.501
    assert np.array_equal(load("out.png")[..., 3], load("matte.png"))
    assert abs(load("matte.png") / 255 - load("truth.png") / 255).mean() < 0.03


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ("", {"photo-cutout.png"}),
        ("--alpha a.png", {"a.png"}),
        ("--alpha a.png --background red", {"a.png", "photo-cutout.png"}),
    ],
)
def test_default_output_name(folder, options, written):
    before = set(folder.iterdir())
    run(f"{CUT} {options}")
    assert {path.name for path in set(folder.iterdir()) - before} == written


def test_one_command_gives_a_cropped_jpeg_on_white():
    run(f"{CUT} --background white --crop 4 -o shop.jpg --alpha matte.png")
    run(f"{CUT} --crop -o wide.png")
    shop = load("shop.jpg")
    assert shop.shape == (*load("matte.png").shape, 3)
    assert shop.shape[1] == load("wide.png").shape[1] - 2 * 12 < 96
    assert (shop[:2, :2] == 255).all()


def test_camera_data_is_kept_only_on_request():
    exif = Image.Exif()
    exif[0x010F] = "Pinhole"
    Image.fromarray(load("photo.jpg")).save("photo.jpg", exif=exif)
    run(f"{CUT} -o plain.png")
    run(f"{CUT} -o kept.png --keep-metadata")
    assert b"Pinhole" not in Path("plain.png").read_bytes()
    assert b"Pinhole" in Path("kept.png").read_bytes()


def test_named_stroke_colours():
    strokes = load("strokes.png")
    layer = np.zeros((*strokes.shape, 4), np.uint8)
    layer[strokes == 255], layer[strokes == 0] = (255, 255, 0, 255), (255, 0, 255, 255)
    save(Path("layer.png"), layer)
    run("cut photo.jpg --strokes layer.png --stroke-colours yellow,#ff00ff --alpha named.png")
    run("cut photo.jpg --strokes strokes.png --alpha plain.png")
    assert np.array_equal(load("named.png"), load("plain.png"))


def test_set_pins_one_parameter_and_the_rest_are_searched():
    line = f"{CUT} --method closed-form --grid paper --set levels=1 --criterion cc --json"
    record = strict_json(run(line).stdout)
    trials = record["trials"]
    assert {trial["parameters"]["levels"] for trial in trials} == {1}
    assert len({trial["parameters"]["epsilon"] for trial in trials}) > 1
    scores = [trial["scores"]["cc"] for trial in trials]
    assert scores == sorted(scores, reverse=True)
    assert record["winners"]["cc"]["scores"]["cc"] == scores[0]
    assert (record["width"], record["height"], record["cutout"]) == (128, 96, "photo-cutout.png")


def test_a_failed_candidate_is_reported_and_the_search_goes_on(monkeypatch):
    solve = automatte.ClosedForm.solve
    monkeypatch.setattr(
        automatte.ClosedForm,
        "solve",
        lambda method, scene: 1 / 0 if method.epsilon == 1e-5 else solve(method, scene),
    )
    outcome = run(f"{CUT} --method closed-form --grid paper --json --report report.html")
    assert "18 of 36 candidates failed" in outcome.stderr
    assert strict_json(outcome.stdout)["trials"][-1]["scores"] is None
    assert Path("report.html").read_text("utf-8").count("ZeroDivisionError") == 18


def test_paper_grid_without_a_method_is_all_four():
    assert len(Settings(grid="paper").candidates()) == 20 + 36 + 529 + 396


def test_json_is_strict_when_scores_are_undefined():
    save(Path("flat.png"), np.zeros((96, 128), np.uint8))
    ranked = strict_json(run("rank photo.jpg flat.png truth.png --criterion cc --json").stdout)
    assert [entry["matte"] for entry in ranked] == ["truth.png", "flat.png"]
    assert ranked[1]["scores"]["cc"] is None
    assert "inf" not in run("rank photo.jpg flat.png").stdout


def test_rank_reads_cutouts_and_hints():
    truth = load("truth.png")
    save(Path("shifted.png"), np.roll(truth, 7, axis=1))
    save(Path("cutout.png"), np.dstack([load("photo.jpg"), truth]))
    mattes = ["shifted.png", "cutout.png"]
    ranked = strict_json(run("rank photo.jpg --strokes strokes.png --json", *mattes).stdout)
    expected = automatte.rank("photo.jpg", mattes, strokes="strokes.png")
    assert ranked == [{"matte": e.matte, "scores": dataclasses.asdict(e.scores)} for e in expected]
    table = run("rank photo.jpg --criterion cc", *mattes).stdout.splitlines()
    assert [row.split()[-1] for row in table] == ["matte", "cutout.png", "shifted.png"]


def test_compare():
    difference = abs(load("mask.png") / 255 - load("truth.png") / 255)
    errors = strict_json(run("compare mask.png truth.png --trimap trimap.png --json").stdout)
    assert list(errors) == ["sad", "mse", "gradient", "connectivity"]
    assert errors["sad"] == pytest.approx(difference.sum() / 1000, rel=1e-4)
    unknown = difference[load("trimap.png") == 128]
    assert errors["mse"] == pytest.approx((unknown**2).mean(), rel=1e-4)
    assert run("compare truth.png truth.png").stdout.split()[:2] == ["sad", "0"]


@pytest.mark.parametrize(
    ("line", "piped"),
    [("cut - --trimap trimap.png", "photo.jpg"), ("cut photo.jpg --trimap - -o -", "trimap.png")],
)
def test_standard_streams(line, piped):
    run(f"{CUT} -o file.png")
    outcome = run(line, stdin=Path(piped).read_bytes())
    assert np.array_equal(load(io.BytesIO(outcome.stdout_bytes)), load("file.png"))


def test_a_click_outside_the_photo_is_refused_before_the_work(monkeypatch):
    needs.module("torch", "transformers")
    monkeypatch.setattr(
        "automatte.session.Session.cut", lambda *_, **__: pytest.fail("The work began.")
    )
    assert "outside the photo" in run("cut photo.jpg --keep 128,0", status=2).stderr


BEFORE_THE_WORK = [
    (f"{CUT} --method svm-bp --set bogus=1", "bogus"),
    (f"{CUT} --method closed-form --set levels=1.5", "whole"),
    (f"{CUT} --method closed-form --set epsilon=nan", "epsilon"),
    (f"{CUT} --method closed-form --set levels", "NAME=NUMBER"),
    (f"{CUT} --method closed-form --set levels=1 --set levels=2", "twice"),
    (f"{CUT} --set levels=1", "--method"),
    (f"{CUT} -o out.jpg", "background"),
    (f"{CUT} -o out.xyz", "xyz"),
    (f"{CUT} -o nowhere/out.png", "nowhere"),
    (f"{CUT} -o out.png --alpha nowhere/a.png", "nowhere"),
    (f"{CUT} -o out.png --report nowhere/r.html", "nowhere"),
    (f"{CUT} --report report.png", ".html"),
    (f"{CUT} -o truth.png", "--force"),
    (f"{CUT} -o trimap.png --force", "input"),
    (f"{CUT} --background mask.png -o mask.png --force", "input"),
    (f"{CUT} -o same.png --alpha ./same.png", "same file"),
    (f"{CUT} --background nocolour", "nocolour"),
    (f"{CUT} --background empty.png", "empty.png"),
    (f"{CUT} --stroke-colours red", "red"),
    (f"{CUT} -o - --json", "only one"),
    ("cut - --trimap -", "Only one"),
    (f"{CUT} --threads 0", "--threads"),
]
WHILE_READING = [
    ("cut missing.jpg --trimap trimap.png", "missing.jpg"),
    ("cut empty.png --trimap trimap.png", "empty.png"),
    ("cut - --trimap trimap.png", "standard input"),
    ("cut photo.jpg --trimap small.png", "small.png"),
    ("cut photo.jpg --strokes half.png", "remove"),
    (f"{CUT} --mask mask.png", "mask"),
    ("rank photo.jpg truth.png small.png", "small.png"),
    ("compare missing.png truth.png", "missing.png"),
    ("edit missing.jpg --no-browser", "missing.jpg"),
]


@pytest.mark.parametrize(("line", "cause"), BEFORE_THE_WORK + WHILE_READING)
def test_bad_input_gets_one_message_and_writes_nothing(folder, monkeypatch, line, cause):
    Path("empty.png").touch()
    save(Path("small.png"), load("trimap.png")[:50])
    save(Path("half.png"), np.maximum(load("strokes.png"), 128))
    if (line, cause) in BEFORE_THE_WORK:
        monkeypatch.setattr(
            "automatte.session.Session.cut", lambda *_, **__: pytest.fail("The work began.")
        )
    before = snapshot(folder)
    outcome = run(line, status=2)
    assert outcome.stdout == ""
    assert outcome.stderr.count("Error:") == 1
    assert cause in outcome.stderr
    assert snapshot(folder) == before


def test_force_replaces_a_file():
    run(f"{CUT} -o truth.png --force")
    assert load("truth.png").shape == (96, 128, 4)


def test_a_full_disk_leaves_no_output(folder, monkeypatch):
    write = files.write_atomically

    def fill_up(path, data, **options):
        if path.name == "matte.png":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data, **options)

    monkeypatch.setattr(files, "write_atomically", fill_up)
    before = snapshot(folder)
    assert "No space left" in run(f"{CUT} --alpha matte.png -o out.png", status=1).stderr
    assert snapshot(folder) == before


def test_settings_survive_the_command_line():
    settings = Settings(
        *("svm-bp", "paper", (("a", 1e-7), ("b", 2)), "mi", True, "m", "s", "red,blue"),
        *("#fff", 0, "20x30", 80, True, True, True),
    )
    assert len(settings.chosen()) == len(dataclasses.fields(Settings))
    words = shlex.split(shlex.join(settings.arguments()))
    for name, rest in (("cut", ["x"]), ("batch", ["x", "-o", "y"])):
        parsed = main.commands[name].make_context(name, [*rest, *words]).params
        assert Settings(**{key: parsed[key] for key in settings.chosen()}) == settings


def test_a_model_folder_turns_semantic_on_and_needs_the_extra(folder, monkeypatch):
    Path("model").mkdir()
    monkeypatch.setattr("automatte.models.semantic.available", lambda: False)
    assert "automatte[semantic]" in run(f"{CUT} --model model", status=2).stderr

    cut, asked = Session.cut, []

    def spy(session, hints, settings, **options):
        asked.append(settings.models_for(hints).dino)
        return cut(session, hints, Settings(), **options)

    monkeypatch.setattr("automatte.models.semantic.available", lambda: True)
    monkeypatch.setattr("automatte.session.Session.cut", spy)
    run(f"{CUT} --model model")
    run(f"{CUT} --semantic --force")
    assert asked == [str(folder / "model"), "facebook/dinov2-small"]


def test_after_compile_a_cut_compiles_nothing():
    run("compile")
    line = [*COMMAND, "cut", "photo.jpg", "--strokes", "strokes.png"]
    said = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    assert said == "Wrote photo-cutout.png\n"


def test_compile_fails_when_nothing_can_be_kept(monkeypatch):
    def no_folder(_):
        raise RuntimeError("no locator available")

    monkeypatch.setattr("automatte.numerics.kernel._Cache", no_folder)
    assert "NUMBA_CACHE_DIR" in run("compile", status=1).stderr


def imported_by(*arguments):
    timed = [sys.executable, "-X", "importtime", "-m", "automatte", *arguments]
    lines = subprocess.run(timed, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "click" in imported
    assert not imported & {"numba", "scipy", "sklearn", "numpy", "pyvips"}


def test_cut_imports_only_what_it_needs_and_threads_change_nothing():
    imported = imported_by(*CUT.split(), "--threads", "1", "-o", "one.png")
    assert "numba" in imported
    assert not imported & {"sklearn", "torch", "starlette", "distributed", "rich"}
    run(f"{CUT} -o all.png")
    assert np.array_equal(load("one.png"), load("all.png"))


@posix_only
def test_a_terminal_shows_progress():
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    shown = b""
    with started([*COMMAND, *CUT.split()], stderr=theirs, env=environment) as process:
        os.close(theirs)
        with suppress(OSError):  # Linux's way to say that the other end has closed.
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        assert process.wait() == 0
    assert b"%" in shown
    assert b"Wrote photo-cutout.png" in shown


@posix_only
def test_compiling_is_announced_and_ctrl_c_stops_it(folder, tmp_path_factory):
    before = snapshot(folder)
    cold = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))}
    line = [*COMMAND, *CUT.split(), "--grid", "paper"]
    with started(line, stderr=subprocess.PIPE, text=True, env=cold) as process:
        assert process.stderr.readline().startswith("Compiling")
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == "Aborted!"
        assert process.wait() == 1
    assert snapshot(folder) == before


def test_on_windows_brackets_are_part_of_a_name_and_the_report_has_double_quotes(monkeypatch):
    Path("photo.jpg").rename("my photo[1].jpg")
    Path("my photo1.jpg").touch()
    words = ["automatte", "cut", "my photo[1].jpg", "--trimap", "tri*.png", "--report", "r.html"]
    windows = SimpleNamespace(platform="win32", argv=words)
    for module in ("cli.exits", "report.single"):
        monkeypatch.setattr(f"automatte.{module}.sys", windows)
    main(standalone_mode=False)
    assert Path("my photo[1]-cutout.png").exists()
    page = html.unescape(Path("r.html").read_text("utf-8"))
    assert 'automatte cut "my photo[1].jpg" --trimap trimap.png' in page
