"""The editor's server, over real HTTP."""

import gc
import json
import os
import signal
import subprocess
import threading
import weakref
from urllib.parse import quote

import commands
import numba
import numpy as np
import pictures
import pytest
import pyvips
from editing import KEEP, PHOTO, REMOVE, SCENE, Client, Refused, edit, endless_cut, running, stroke

import automatte
from automatte import session
from automatte.editor import store
from automatte.editor.guard import UPLOAD_LIMIT
from automatte.editor.server import listen
from automatte.methods import method_named

BOTH = edit(KEEP, REMOVE)
WHOLE = "?region=0,0,128,96&side=128"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with running(tmp_path_factory.mktemp("editor")) as connected:
        yield connected


@pytest.fixture
def photo(client):
    return client.add_photo()


def pixels(data):
    return np.asarray(pictures.opened(data))


def error_of(alpha):
    return np.abs(alpha / 255 - SCENE.alpha).mean()


def test_the_command_prints_a_private_address_and_stops_on_ctrl_c(tmp_path):
    (tmp_path / "фото.png").write_bytes(PHOTO)
    arguments = [*commands.COMMAND, "edit", tmp_path / "фото.png", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    with commands.started(arguments, env=os.environ | home, **pipes) as process:
        client = Client(process.stdout.readline().strip())
        assert client.parts.hostname == "127.0.0.1"
        assert len(client.parts.path) > 32
        opened = client.ask("setup")["photo"]
        assert (opened["name"], opened["width"], opened["height"]) == ("фото.png", 128, 96)
        client.ask(f"photos/{opened['id']}/drafts/a", {"edit": BOTH})
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == 0
    assert len(list(tmp_path.rglob("automatte/drafts/*.a.json"))) == 1


def test_a_bad_photo_or_a_busy_port_stops_the_command(tmp_path):
    (tmp_path / "bad.jpg").write_bytes(b"words")
    assert "bad.jpg" in commands.run("edit", str(tmp_path / "bad.jpg"), status=2).output
    assert "none.jpg" in commands.run("edit", str(tmp_path / "none.jpg"), status=2).output
    with listen(0) as taken:
        host, port = taken.getsockname()
        assert host == "127.0.0.1"
        assert f"port {port}" in commands.run(f"edit --port {port}", status=2).output


def test_compiling_happens_in_the_background_and_is_reported(client, monkeypatch):
    finish = threading.Event()
    monkeypatch.setattr(
        session, "compile_kernels", lambda: (numba.njit(lambda: 1)(), finish.wait())
    )
    client.workers.warm_up()
    try:
        commands.wait_until(lambda: client.ask("compiling")["compiling"])
        assert client.status("") == 200
    finally:
        finish.set()
    commands.wait_until(lambda: client.ask("compiling")["compiling"] is False)


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("", {}, 200),
        ("", {"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ("/", {}, 403),
        ("/api/setup", {}, 403),
        ("/wrong/main.js", {}, 403),
        ("", {"Host": "photos.example"}, 403),
        ("", {"Host": "localhost.example"}, 403),
        ("api/setup", {"Origin": "http://photos.example"}, 403),
        ("api/setup", {"Origin": "http://127.0.0.1:9"}, 403),
        ("api/setup", {"Origin": "null"}, 403),
        ("../routes.py", {}, 404),
        ("api/photos", {"Content-Length": str(UPLOAD_LIMIT + 1)}, 413),
        ("api/photos", {"Transfer-Encoding": "chunked"}, 411),
    ],
)
def test_only_the_page_gets_in(client, path, headers, status):
    assert client.status(path, headers=headers) == status


def test_no_request_can_name_a_path(client, photo, tmp_path):
    secret = tmp_path / "secret.hint"
    secret.write_bytes(pictures.encoded(SCENE.mask))
    with pytest.raises(Refused, match="colour"):
        client.export(photo, BOTH, "composite", colour=str(secret))
    with pytest.raises(Refused, match="not an id"):
        start = {"mask": {"id": str(tmp_path / "secret"), "name": "mask"}}
        client.ask(f"{photo}/preview", {"edit": edit(start=start)})
    with pytest.raises(Refused, match="not an id"):
        client.ask(f"{photo}/drafts/..", {"edit": BOTH})
    with pytest.raises(Refused, match="malformed"):
        client.export(photo, BOTH, "matte", suffix="/../matte.png")
    client.ask(f"photos?name={quote(str(tmp_path / 'new.png'))}", PHOTO)
    assert list(tmp_path.iterdir()) == [secret]


@pytest.mark.parametrize("data", [b"", b"words", PHOTO[:2000]], ids=["empty", "text", "cut short"])
def test_a_damaged_upload_is_refused_by_name(client, data):
    with pytest.raises(Refused, match=r"holiday\.png"):
        client.ask("photos?name=holiday.png", data)


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        {"edit": []},
        {"edit": edit(stroke("paint", 1, 0, 0))},
        {"edit": edit(stroke("keep", 1, 0))},
        {"edit": edit(stroke("keep", 1))},
        {"edit": edit(stroke("keep", -1, 0, 0))},
        {"edit": edit(stroke("keep", 1, float("nan"), 0))},
    ],
)
def test_a_malformed_edit_is_refused(client, photo, body):
    with pytest.raises(Refused, match="malformed"):
        client.ask(f"{photo}/preview", body)


@pytest.mark.parametrize(
    ("strokes", "brush"),
    [([], "Keep"), ([KEEP], "Remove"), ([KEEP, REMOVE, stroke("erase", 20, 64, 48)], "Keep")],
)
def test_missing_strokes_are_asked_for(client, photo, strokes, brush):
    with pytest.raises(Refused, match=brush) as refusal:
        client.ask(f"{photo}/preview", {"edit": edit(*strokes)})
    assert refusal.value.reason == "incomplete"


def test_the_preview_and_the_result_find_the_subject(client, photo):
    preview = pictures.opened(client.ask(f"{photo}/preview", {"edit": BOTH}))
    assert error_of(np.asarray(preview.resize((128, 96)))[..., 3]) < 0.08
    result = "results/a/" + client.ask(f"{photo}/cut", {"edit": BOTH, "tab": "a"})["id"]
    matte = pixels(client.ask(f"{result}/matte{WHOLE}"))[..., 3]
    assert error_of(matte) < 0.04
    assert np.array_equal(matte, pixels(client.export(photo, BOTH, "matte")))
    detail = pixels(client.ask(f"{result}/cutout?region=30,20,40,10&side=40"))
    assert np.array_equal(detail[..., 3], matte[20:30, 30:70])
    assert pixels(client.ask(f"{result}/unsure?region=0,0,128,96&side=32")).shape == (24, 32, 4)
    with pytest.raises(Refused, match="outside"):
        client.ask(f"{result}/matte?region=100,0,40,10&side=40")


def test_a_wide_gamut_photo_is_shown_in_srgb(client):
    flat = np.full((96, 128, 3), (180, 90, 60), np.uint8)
    profile = pictures.icc_profile(pictures.P3_PRIMARIES)
    photo = client.add_photo(pictures.encoded(flat, icc_profile=profile))
    to_srgb = np.linalg.solve(*map(np.transpose, (pictures.SRGB_PRIMARIES, pictures.P3_PRIMARIES)))
    expected = 255 * (1.055 * (to_srgb @ (flat[0, 0] / 255) ** 2.2) ** (1 / 2.4) - 0.055)
    assert pixels(client.ask(f"{photo}/picture{WHOLE}"))[9, 9] == pytest.approx(expected, abs=3)


@pytest.mark.parametrize("kind", [None, "mask", "trimap"])
def test_saved_strokes_give_the_same_matte_through_the_command(client, photo, tmp_path, kind):
    start, options = {}, []
    if kind:
        hint = pictures.encoded(getattr(SCENE, kind))
        (tmp_path / "hint.png").write_bytes(hint)
        start = {kind: client.ask(f"{photo}/hints/{kind}?name=hint.png", hint)}
        options = [f"--{kind}", str(tmp_path / "hint.png")]
        alone = pictures.opened(client.ask(f"{photo}/preview", {"edit": edit(start=start)}))
        assert error_of(np.asarray(alone.resize((128, 96)))[..., 3]) < 0.08
    touches = stroke("soft", 6, 90, 40, 92, 55), stroke("erase", 3, 64, 48)
    painted = edit(KEEP, REMOVE, *touches, start=start)
    (tmp_path / "photo.png").write_bytes(PHOTO)
    (tmp_path / "strokes.png").write_bytes(client.export(photo, painted, "strokes"))
    files = [str(tmp_path / name) for name in ("photo.png", "strokes.png", "alpha.png")]
    commands.run("cut", files[0], "--strokes", files[1], "--alpha", files[2], *options)
    assert np.array_equal(commands.load(files[2]), pixels(client.export(photo, painted, "matte")))


def test_saved_strokes_of_one_class_can_be_painted_on_and_erased(client, photo):
    saved = client.ask(f"{photo}/hints/strokes", client.export(photo, edit(KEEP), "strokes"))
    assert pixels(client.ask(f"{photo}/strokes/{saved['id']}/keep{WHOLE}"))[48, 64, 3] == 255
    later = REMOVE, stroke("erase", 3, 64, 48)
    resumed = client.export(photo, edit({"file": saved}, *later), "strokes")
    assert resumed == client.export(photo, edit(KEEP, *later), "strokes")


def test_a_hint_of_another_size_is_refused(client, photo):
    with pytest.raises(Refused, match="same size"):
        client.ask(f"{photo}/hints/trimap", pictures.encoded(SCENE.trimap[:50]))


def test_exports_keep_sixteen_bits(client):
    deep = np.rint(SCENE.image * 65535).astype(np.uint16)
    data = client.export(client.add_photo(pictures.deep_png(deep)), BOTH, "cutout", ".tif")
    assert pyvips.Image.new_from_buffer(data, "").numpy()[48, 64].tolist() == [*deep[48, 64], 65535]


def test_every_offered_format_exports(client, photo):
    for suffix in client.ask("setup")["formats"]["composite"]:
        data = client.export(photo, BOTH, "composite", suffix, colour="#ff0000")
        shown = pixels(client.ask(f"{client.add_photo(data)}/picture{WHOLE}"))
        assert shown[5, 5] == pytest.approx((255, 0, 0), abs=4), suffix


def test_alternatives_hold_both_winners_and_taking_one_gives_its_matte(client, photo):
    found = client.ask(f"{photo}/alternatives", {"edit": BOTH})["alternatives"]
    assert sorted(win for each in found for win in each["wins"]) == ["cc", "mi"]
    image, strokes = pixels(PHOTO), pixels(client.export(photo, BOTH, "strokes"))
    results = [
        automatte.cut(image, strokes=strokes, method=[method_named(one["method"])(**one["pinned"])])
        for one in found[1:]
    ]
    assert len(results) > 2
    assert np.argmax([result.trials[0].scores.cc for result in results]) == 0
    assert "cc" in found[1]["wins"]
    taken = edit(KEEP, REMOVE, method=found[1]["method"], pinned=found[1]["pinned"])
    matte = pixels(client.export(photo, taken, "matte"))
    assert np.array_equal(matte, pictures.to_bytes(results[0].alpha))


def test_a_bad_parameter_is_explained(client, photo):
    wrong = edit(KEEP, REMOVE, method="svm-bp", pinned={"neighbourhood": 4})
    with pytest.raises(Refused, match="neighbourhood"):
        client.ask(f"{photo}/cut", {"edit": wrong})


def test_leaving_a_solve_cancels_it_and_other_work_never_waits(client, photo, monkeypatch):
    cancelled = threading.Event()

    with monkeypatch.context() as patch:
        patch.setattr(session.Session, "cut", endless_cut(cancelled))
        with client.opened(f"api/{photo}/cut", {"edit": BOTH, "tab": "slow"}) as response:
            assert json.loads(response.readline()) == {"stage": "Thinking", "fraction": 0.25}
            patch.undo()
            client.ask(f"{photo}/preview", {"edit": BOTH})
            client.ask(f"{photo}/cut", {"edit": BOTH, "tab": "other"})
            assert not cancelled.is_set()
    commands.wait_until(cancelled.is_set)


def test_an_export_reuses_its_tabs_result_whatever_other_tabs_do(client, photo, monkeypatch):
    client.ask(f"{photo}/cut", {"edit": BOTH, "tab": "one"})
    for radius in (2, 3, 4):
        inverse = edit(KEEP | {"brush": "remove", "radius": radius}, REMOVE | {"brush": "keep"})
        client.ask(f"{photo}/cut", {"edit": inverse, "tab": "two"})
    monkeypatch.delattr(session.Session, "cut")
    assert pixels(client.export(photo, BOTH, "matte", tab="one"))[48, 64] == 255
    assert pixels(client.export(photo, inverse, "matte", tab="two"))[48, 64] == 0


def test_old_photos_and_results_are_let_go(tmp_path, monkeypatch):
    for budget in ("FILE_BYTES", "PHOTO_PIXELS", "RESULT_PIXELS"):
        monkeypatch.setattr(store, budget, 1)
    decoded, decode = weakref.WeakSet(), store.decode_photo
    monkeypatch.setattr(
        store, "decode_photo", lambda *file: decoded.add(one := decode(*file)) or one
    )
    with running(tmp_path) as client:
        photos = []
        for number in range(6):
            photos.append(client.add_photo(pictures.encoded(pixels(PHOTO)[: 96 - number])))
            client.ask(f"{photos[-1]}/cut", {"edit": BOTH, "tab": number})
        gc.collect()
        assert len(decoded) == 2
        with pytest.raises(Refused, match="Open it again"):
            client.ask(photos[0])
