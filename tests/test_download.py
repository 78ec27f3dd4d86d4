"""Fetching the pretrained models, against a stand-in for the hub."""

import os
import signal
import subprocess
import threading

import needs
import pytest
from commands import COMMAND, started, wait_until, write_scene
from hub import model_files, point_at, serving

import automatte
from automatte.errors import CancelledError
from automatte.models.download import download, megabytes, missing
from automatte.models.semantic import SAM, Models
from automatte.numerics.threads import cancellable

needs.module("torch", "transformers")

MODELS = Models("test/dino", "test/sam")


def ignore(*_):
    pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    from huggingface_hub import constants

    dino, sam = model_files("dinov2"), model_files("sam2_video", 4)
    with serving({"test/dino": dino, "test/sam": sam, SAM: sam}) as server:
        point_at(server, tmp_path / "cache", monkeypatch)
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 250_000)
        yield server


def test_a_slow_download_names_each_model_and_its_size_and_happens_once(hub, capfd):
    told = []

    def tell(stage, fraction):
        told.append((stage, fraction))
        if 0 < fraction < 1:
            hub.flowing.set()

    hub.flowing.clear()
    assert missing(MODELS) == [*MODELS]
    assert (megabytes(MODELS), megabytes(Models())) == (None, 244)
    download(MODELS, tell)
    for name, size in zip(MODELS, (3, 4), strict=True):
        fractions = [done for stage, done in told if f"{name} ({size} MB" in stage]
        assert fractions == sorted(fractions)
        assert fractions[-1] == 1
    hub.requests.clear()
    download(MODELS, lambda *_: pytest.fail("There is nothing to tell."))
    assert missing(MODELS) == hub.requests == []
    assert capfd.readouterr() == ("", "")


def test_a_stalled_download_can_be_cancelled_and_tried_again(hub, tmp_path):
    hub.flowing.clear()
    stop = threading.Event()
    with cancellable(stop), pytest.raises(CancelledError):
        download(MODELS, lambda _, fraction: fraction and stop.set())
    hub.flowing.set()
    wait_until(lambda: not [*tmp_path.rglob("*.incomplete")])
    assert missing(MODELS) == [*MODELS]
    download(MODELS, ignore)
    assert missing(MODELS) == []


def test_a_failed_download_says_so_and_can_be_tried_again(hub, capfd):
    hub.failing = True
    with pytest.raises(automatte.InputError, match=r"test/dino: the download failed.*500.*--model"):
        download(MODELS, ignore)
    hub.failing = False
    download(MODELS, ignore)
    assert missing(MODELS) == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("models", "message"),
    [
        (Models("test/absent", "test/sam"), "no such folder, and the hub has no"),
        (Models("./no/such/folder", "test/sam"), "neither a folder nor a name"),
        (Models("test/sam", "test/sam"), "--model takes a DINOv2 model"),
        (Models("test/dino", "test/dino"), "--sam-model takes a SAM 2 model"),
    ],
)
def test_a_wrong_model_is_refused(hub, models, message):
    with pytest.raises(automatte.InputError, match=message):
        download(models, ignore)


def test_a_truncated_model_names_the_folder_to_delete(hub, tmp_path):
    download(MODELS, ignore)
    folder = tmp_path / "cache" / "models--test--sam"
    os.truncate(next(folder.rglob("model.safetensors")), 2_000_000)
    with pytest.raises(automatte.InputError, match="cut short") as refusal:
        download(MODELS, ignore)
    assert f"Delete {folder}," in str(refusal.value)


@pytest.mark.parametrize("line", ["cut photos/photo.jpg -o out.png", "batch photos -o out"])
def test_the_command_announces_the_download_and_stops_on_ctrl_c(hub, tmp_path, line):
    write_scene(tmp_path / "photos")
    hub.flowing.clear()
    arguments = [*COMMAND, *line.split(), "--model", "test/dino"]
    with started(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert any("Downloading test/dino (3 MB" in said for said in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(300) == 1
        assert process.stderr.read().strip() == "Aborted!"
    assert not [*tmp_path.glob("out*")]
