"""`automatte batch`: pairing, resuming, ownership, and surviving deaths."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import needs
import numpy as np
import psutil
import pytest
import scenes
from commands import COMMAND, load, run, save, snapshot, started, strict_json, wait_until
from hypothesis import given, settings
from hypothesis import strategies as st

from automatte.batch import budget, local
from automatte.batch.budget import Budget
from automatte.batch.claim import claim
from automatte.batch.item import cut_item
from automatte.batch.pairing import pair
from automatte.batch.plan import Plan
from automatte.batch.receipt import Receipt
from automatte.batch.task import Task
from automatte.numerics import cgroups, threads

BATCH = "batch photos --trimaps trimaps -o out"
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals and links")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def in_process(monkeypatch):
    """Spare the seconds that starting workers takes, where they are not what is tested."""
    monkeypatch.setattr(
        local, "cut_locally", lambda needs, *_: (cut_item(item, None) for item, _ in needs)
    )


def add(*names, size=(48, 64)):
    for seed, name in enumerate(names):
        scene = scenes.furry(*size, seed)
        save(Path("photos", name), scene.image)
        save(Path("trimaps", name).with_suffix(".png"), scene.trimap)


def records():
    path = Path("out/results.jsonl")
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    by_name = {record["name"]: record for record in map(strict_json, lines)}
    assert len(by_name) == len(lines)
    return by_name


def having(status):
    return {name for name, record in records().items() if record["status"] == status}


def touch(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def test_a_catalogue_with_problems():
    add("a.jpg", "hats/a.JPG", "hats/猫 v1.2.png", "<b>#1.png", "twin.jpg", "twin.png", "cut.png")
    shutil.copy("photos/a.jpg", "photos/lonely.jpg")
    shutil.copy("trimaps/a.png", "trimaps/orphan.png")
    Path("photos/cut.png").write_bytes(Path("photos/cut.png").read_bytes()[:900])
    touch("photos/notes.txt", "photos/._a.jpg", "photos/empty.png", "trimaps/empty.png")

    outcome = run(f"{BATCH} --jobs 2 --alpha mattes --json", status=1)

    good = {"a.jpg", "hats/a.JPG", "hats/猫 v1.2.png", "<b>#1.png"}
    assert having("done") == good
    assert having("failed") == {"twin.jpg", "twin.png", "lonely.jpg", "cut.png", "empty.png"}
    assert outcome.stdout == Path("out/results.jsonl").read_text()
    before_the_start = outcome.stderr.partition(" to cut, ")[0]
    assert all(name in before_the_start for name in ("twin.png", "lonely.jpg", "orphan.png"))
    for root in (Path("out"), Path("mattes")):
        assert set(root.rglob("*.png")) == {(root / name).with_suffix(".png") for name in good}
    run("cut photos/hats/a.JPG --trimap trimaps/hats/a.png -o single.png")
    assert np.array_equal(load("single.png"), load("out/hats/a.png"))

    sheet = Path("out/contact-sheet.html").read_text("utf-8")
    shown = [name.replace("&lt;b&gt;", "<b>") for name in re.findall("<b>(.*?)</b>", sheet)]
    assert shown == sorted(good, key=lambda name: -records()[name]["doubt"])
    assert 'href="%3Cb%3E%231.png"' in sheet
    assert "lonely.jpg" in sheet
    for thumbnail in re.findall('src="(.*?)"', sheet):
        assert load(Path("out", thumbnail))[0, 0, 3] == 0


def test_only_what_changed_is_redone(in_process, folder, monkeypatch):
    add("photo.png", "hint.png", "output.png", "touched.png")
    run(BATCH)
    save(Path("photos/photo.png"), load("photos/photo.png")[::-1])
    save(Path("trimaps/hint.png"), np.roll(load("trimaps/hint.png"), 1, axis=1))
    Path("out/output.png").unlink()
    os.utime("photos/touched.png", (1, 1))
    run(BATCH)
    assert having("unchanged") == {"touched.png"}
    assert len(having("done")) == 3

    save(Path("wall.png"), np.zeros((48, 64, 3), np.uint8))
    for options in ("--crop 0", "--format webp", "--report pages", "--background wall.png"):
        run(f"{BATCH} {options}")
        assert len(having("done")) == 4
    save(Path("wall.png"), np.full((48, 64, 3), 200, np.uint8))
    run(f"{BATCH} --background wall.png")
    assert (load("out/hint.png")[0, 0] == 200).all()

    monkeypatch.chdir(shutil.copytree(folder, f"{folder}-moved"))
    run(f"{BATCH} --background wall.png --jobs 1")
    assert len(having("unchanged")) == 4


def test_other_peoples_files_are_replaced_only_by_force(in_process):
    add("retouched.png", "ours.png")
    run(BATCH)
    add("foreign.png")
    for name in ("retouched.png", "foreign.png"):
        Path("out", name).write_bytes(b"mine")
    run(f"{BATCH} --crop", status=1)
    assert having("done") == {"ours.png"}
    for name in ("retouched.png", "foreign.png"):
        assert Path("out", name).read_bytes() == b"mine"
        assert "--force" in records()[name]["error"]
    run(f"{BATCH} --crop --force")
    assert having("done") == {"retouched.png", "foreign.png"}


def test_an_input_is_never_replaced(in_process):
    add("a.png", "photos/a.png")
    before = snapshot(Path("photos"))
    assert "input" in run("batch photos --trimaps trimaps -o . --force", status=1).stderr
    assert snapshot(Path("photos")) == before
    assert Path("a.png").exists()


def test_a_stop_between_receipt_and_output_is_made_good(in_process, monkeypatch):
    add("a.png")
    run(BATCH)
    with monkeypatch.context() as patch:
        patch.setattr(Task, "write", lambda *_, **__: signal.raise_signal(signal.SIGINT))
        run(f"{BATCH} --crop 0", status=1)
    assert load("out/a.png").shape[1] == 64
    run(f"{BATCH} --crop 0")
    assert load("out/a.png").shape[1] < 64


def retouch(path):
    save(Path(path), 255 - load(path))


def test_another_photo_of_the_same_name_needs_force_but_a_retouched_one_does_not(in_process):
    add("a.png")
    run(BATCH)
    monday = Path("out/a.png").read_bytes()
    shutil.copytree("photos", "tuesday")
    retouch("tuesday/a.png")
    tuesday = "batch tuesday --trimaps trimaps -o out"
    for _ in range(2):
        assert re.search("another photo.*photos.*--force", run(tuesday, status=1).stderr)
    # Writing it in another format gives no right to the other photo's file.
    run(f"{tuesday} --format webp")
    run(tuesday, status=1)
    assert Path("out/a.png").read_bytes() == monday
    run(f"{tuesday} --force")

    Path("tuesday").rename("moved")
    run("batch moved --trimaps trimaps -o out")
    assert having("unchanged") == {"a.png"}
    retouch("moved/a.png")
    run("batch moved --trimaps trimaps -o out")
    assert Path("out/a.png").read_bytes() == monday


@pytest.fixture
def first_release(in_process, folder):
    """Photos a and hats/b, with the folder that release 0.1.0 cut them into."""
    shutil.copytree(Path(__file__).parent / "released/batch", folder, dirs_exist_ok=True)


def test_the_first_releases_batch_resumes_and_can_be_redone(first_release):
    before = Path("out/a.png").read_bytes()
    for _ in range(2):
        assert re.search("2 .* older release.*--redo-older", run(f"{BATCH} --crop 2").stderr)
        assert having("unchanged") == {"a.png", "hats/b.png"}
    assert Path("out/a.png").read_bytes() == before
    assert "2 of the cut-outs came from an older" in Path("out/contact-sheet.html").read_text(
        "utf-8"
    )
    run(f"{BATCH} --crop 2 --redo-older")
    assert having("done") == {"a.png", "hats/b.png"}
    assert "older" not in run(f"{BATCH} --crop 2 --redo-older").stderr
    assert having("unchanged") == {"a.png", "hats/b.png"}


def test_the_first_releases_cutouts_are_told_from_another_photos(first_release):
    retouch("photos/a.png")
    retouch("photos/hats/b.png")
    shutil.copytree("photos", "tuesday")
    assert "another photo" in run("batch tuesday --trimaps trimaps -o out", status=1).stderr
    assert not having("done")
    run(BATCH)
    assert having("done") == {"a.png", "hats/b.png"}


def test_one_batch_at_a_time_writes_to_a_folder(in_process):
    add("a.png")
    with claim(Path("out"), Plan()):
        assert "Another batch" in run(BATCH, status=2).stderr
        assert [path.name for path in Path("out").iterdir()] == [".automatte"]
    run(BATCH)


@pytest.mark.parametrize("line", [BATCH, "cut photos/a.png --trimap trimaps/a.png -o out/a.png"])
def test_a_file_that_appears_during_the_cut_stays(in_process, monkeypatch, line):
    add("a.png")
    Path("out").mkdir()
    cut = Task.cut

    def overtaken(*arguments):
        Path("out/a.png").write_bytes(b"theirs")
        return cut(*arguments)

    monkeypatch.setattr(Task, "cut", overtaken)
    assert "--force" in run(line, status=1 if line == BATCH else 2).stderr
    assert Path("out/a.png").read_bytes() == b"theirs"


@posix_only
def test_nothing_is_written_through_a_link(in_process):
    add("a.png")
    run(BATCH)
    Path("elsewhere").mkdir()
    for path in snapshot(Path("out")):
        if path.name != "lock":
            path.symlink_to(path.rename(Path("elsewhere", path.name)).absolute())
    before = snapshot(Path("elsewhere"))
    add("a.png", "b.png")
    Path("out/b.png").symlink_to("../elsewhere/new.png")
    run(f"{BATCH} --crop", status=1)
    assert having("failed") == {"b.png"}
    run(f"{BATCH} --crop --force")
    assert snapshot(Path("elsewhere")) == before
    Path("other").mkdir()
    Path("other/.automatte").symlink_to("../elsewhere")
    assert "link" in run("batch photos --trimaps trimaps -o other", status=2).stderr


@posix_only
@pytest.mark.parametrize("line", [BATCH, "cut photos/a.png --trimap trimaps/a.png -o out/a.png"])
def test_a_killed_writers_temporary_file_is_deleted_but_not_a_live_ones(in_process, line):
    add("a.png")
    Path("out").mkdir()
    stall = (
        "import os, time, automatte.files as files;"
        "os.fsync = lambda _: print(flush=True) or time.sleep(600);"
        "files.write_atomically('out/other.png', b'data')"
    )
    with started([sys.executable, "-c", stall], stdout=subprocess.PIPE) as killed:
        killed.stdout.readline()
    [dead] = Path("out").iterdir()
    with started([sys.executable, "-c", stall], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        run(line)
        [live] = Path("out").glob("*.tmp")
    assert live != dead


def test_the_sheet_shows_the_finished_picture_and_what_is_still_to_do(monkeypatch):
    def stop_after_one(needs, *_):
        assert "0 cut out, 0 failed, 3 not" in Path("out/contact-sheet.html").read_text("utf-8")
        yield cut_item(needs[0][0], None)
        raise KeyboardInterrupt

    add("a.png", "b.png", "c.png")
    monkeypatch.setattr(local, "cut_locally", stop_after_one)
    run(f"{BATCH} --background red --crop 1", status=1)
    sheet = Path("out/contact-sheet.html").read_text("utf-8")
    assert "1 cut out, 0 failed, 2 not finished" in sheet
    [thumbnail], cutout = re.findall('src="(.*?)"', sheet), load("out/a.png")
    assert np.array_equal(load(Path("out", thumbnail)), cutout)
    assert f"{cutout.shape[1]} \N{MULTIPLICATION SIGN} {cutout.shape[0]}" in sheet


def test_reports_on_another_drive_are_linked_by_their_whole_path(in_process, monkeypatch):
    def as_on_windows(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    add("a.png")
    monkeypatch.setattr(os.path, "relpath", as_on_windows)
    run(f"{BATCH} --report pages")
    link = Path("pages/a.html").absolute().as_uri()
    assert f'href="{link}"' in Path("out/contact-sheet.html").read_text("utf-8")


def test_receipts_of_format_1_open_and_later_ones_are_refused():
    stored = {"made_from": {"inputs": {}}, "outputs": {}, "ever_written": ["ab"], "summary": {}}
    Path("r.json").write_text(json.dumps({"version": 1, **stored}))
    assert Receipt.load(Path("r.json")).ever_written == ["ab"]
    for text, cause in ((json.dumps({"version": 3}), "later"), ("[", "damaged")):
        Path("r.json").write_text(text)
        with pytest.raises(ValueError, match=cause):
            Receipt.load(Path("r.json"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{BATCH} --masks taken", "--trimaps"),
        ("batch nowhere --trimaps trimaps -o out", "nowhere"),
        ("batch taken --trimaps trimaps -o out", "no photos"),
        ("batch photos --trimaps trimaps -o photos --force", "of their own"),
        ("batch photos --trimaps trimaps -o photos/a.png/out", "is a file"),
        ("batch photos --trimaps trimaps -o taken", "--force"),
        (f"{BATCH} --scheduler nonsense://", "--scheduler"),
        (f"{BATCH} --format jpg", "--background"),
        (f"{BATCH} --background nocolour", "nocolour"),
        (f"{BATCH} --method svm-bp --set bogus=1", "bogus"),
    ],
)
def test_bad_usage_is_refused_before_the_start(folder, line, cause):
    add("a.png")
    touch("taken/results.jsonl")
    before = snapshot(folder)
    assert cause in run(line, status=2).stderr
    assert snapshot(folder) == before
    assert not Path("out").exists()


def test_pairing():
    touch("p/Caf\u00e9.JPG", "p/m/cafe\u0301.png", "p/b.jpg", "p/m/b.png", "s/b.png")
    touch("p/c.jpg", "p/m/c.png", "p/m/c.tif", "p/d.jpg", "s/d.png", "p/out/b.png")
    touch("p/earlier/b.png", "p/earlier/.automatte/receipt.json")
    found = pair(Path("p"), {"strokes": Path("s"), "mask": Path("p/m")}, [Path("p/out")])
    assert found.hints == {
        Path("Caf\u00e9.JPG"): {"mask": Path("p/m/cafe\u0301.png")},
        Path("b.jpg"): {"mask": Path("p/m/b.png"), "strokes": Path("s/b.png")},
    }
    assert found.problems.keys() == {Path("c.jpg"), Path("d.jpg")}
    assert "same name" in found.problems[Path("c.jpg")]
    assert "no mask" in found.problems[Path("d.jpg")]


@pytest.mark.parametrize("hints", ["p", "m"])
def test_hints_may_have_a_word_added_and_share_a_folder(hints):
    masks = {
        "a.jpg": "a.out.png",
        "b.jpg": "B_Mask.png",
        "c.png": "mask_c.png",
        "d.jpg": "d.jpg.png",
        "e.jpg": "e.png",
        "face_mask.jpg": "face_mask-mask.png",
        "sub/f.tif": "sub/f-removebg-preview.png",
    }
    touch(*(f"p/{name}" for name in (*masks, "g.jpg", "a.NEF", "h.dng")))
    others = ("b-cutout.png", "b_strokes.png", "c_trimap.png", "h_mask.png", "g_2_mask.png")
    touch(*(f"{hints}/{name}" for name in (*masks.values(), *others)))
    found = pair(Path("p"), {"strokes": Path(hints), "mask": Path(hints)}, [])
    expected = {Path(photo): {"mask": Path(hints, mask)} for photo, mask in masks.items()}
    expected[Path("b.jpg")]["strokes"] = Path(hints, "b_strokes.png")
    assert found.hints == expected | {Path("h.dng"): {"mask": Path(hints, "h_mask.png")}}
    assert {path.name for path in (*found.problems, *found.unused)} == {"g.jpg", "g_2_mask.png"}


def test_photos_and_hints_in_one_folder_are_cut(in_process):
    add("a.jpg")
    Path("trimaps/a.png").rename("photos/a_trimap.png")
    run("batch photos --trimaps photos -o out")
    assert records().keys() == having("done") == {"a.jpg"}


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        (
            "0::/jobs/ours",
            {
                "jobs/cpu.max": "250000 100000",
                "jobs/memory.max": "3000000",
                "jobs/memory.stat": "anon 1000000\nfile 2000000",
                "jobs/ours/cpu.max": "max 100000",
                "jobs/ours/memory.max": "max",
            },
        ),
        (
            "4:memory:/docker/unseen\n3:cpu,cpuacct:/job\n0::/",
            {
                "cpu/cpu.cfs_quota_us": "-1",
                "cpu/cpu.cfs_period_us": "100000",
                "cpu/job/cpu.cfs_quota_us": "300000",
                "cpu/job/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "2000000",
            },
        ),
    ],
    ids=["v2", "v1"],
)
def test_budgets_heed_the_tightest_limit_above_the_process(monkeypatch, membership, limits):
    for name, text in {"membership": membership, **limits}.items():
        touch(name)
        Path(name).write_text(text)
    monkeypatch.setattr(cgroups, "_ROOT", Path())
    monkeypatch.setattr(cgroups, "_MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(threads, "cpu_quota", cgroups.cpu_quota.__wrapped__)
    monkeypatch.setattr(threads, "_chosen_count", None)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.thread_count() == 3
    assert budget.default_memory() == 0.8 * 2_000_000


@posix_only
def test_linked_folders_are_followed_but_not_round_a_loop():
    touch("elsewhere/a.jpg", "p/b.jpg", "m/link/a.png", "m/b.png")
    Path("p/link").symlink_to("../elsewhere")
    Path("elsewhere/loop").symlink_to(".")
    found = pair(Path("p"), {"mask": Path("m")}, [])
    assert found.hints.keys() == {Path("b.jpg"), Path("link/a.jpg")}
    assert not found.problems


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(1, 64), st.integers(1, 64), st.integers(1, 100), st.integers(1, 30))
def test_the_budget_is_kept_and_every_core_is_used(jobs, cores, memory, need):
    budget, running = Budget(jobs, memory, cores), []
    while budget.admits(need, running):
        running.append(need)
    assert 1 <= len(running) <= jobs
    assert len(running) == 1 or sum(running) <= memory
    assert cores <= len(running) * budget.threads_for(need, 1000) < cores + len(running)
    assert budget.threads_for(need, 1) == cores


def workers_of(process):
    workers = []
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if "--multiprocessing-fork" in child.cmdline():
                workers.append(child)
    return workers


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_dead_worker_costs_one_photo(in_process):
    add("a.png", "b.png", "c.png")
    # So little memory that photos are cut one at a time, whatever --jobs allows.
    with started([*COMMAND, *BATCH.split(), "--jobs", "2", "--memory", "0.01"]) as batch:
        [first] = wait_until(lambda: workers_of(batch))
        # A worker that dies before it is given a photo is replaced at no cost, so let it start up.
        wait_until(lambda: first.num_threads() > 1)
        first.kill()
        seen = {first}
        wait_until(lambda: seen.update(workers_of(batch)) or batch.poll() is not None)
    assert (batch.returncode, len(seen)) == (1, 2)
    assert having("done") == {"b.png", "c.png"}
    assert "worker died" in records()["a.png"]["error"]
    run(BATCH)
    assert having("done") == {"a.png"}


@posix_only
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_it_resumes_after_being_stopped(in_process, stop):
    names = {f"{number}.png" for number in range(16)}
    add(*sorted(names), size=(120, 160))
    line = [*COMMAND, *BATCH.split(), "--jobs", "1"]
    with started(line, stderr=subprocess.PIPE, text=True) as batch:
        [worker] = wait_until(lambda: workers_of(batch))
        wait_until(records)
        batch.send_signal(signal.Signals[stop])
        assert "Traceback" not in batch.stderr.read()
        assert batch.wait() != 0
    wait_until(lambda: gone(worker))
    finished = having("done")
    assert finished < names
    run(BATCH)
    assert having("unchanged") >= finished
    assert having("unchanged") | having("done") == names


@pytest.mark.skipif(sys.platform != "linux", reason="reads a process's memory maps")
def test_a_dask_cluster_that_loses_a_worker(folder, tmp_path_factory):
    needs.module("distributed")
    names = {f"{number}.png" for number in range(16)}
    add(*sorted(names), size=(120, 160))
    Path("photos/0.png").write_bytes(Path("photos/0.png").read_bytes()[:900])
    elsewhere = tmp_path_factory.mktemp("cluster")
    contact, log = elsewhere / "scheduler.json", elsewhere / "log"

    def dask(line):
        private = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
        words = [*line.split(), *private.split(), "--scheduler-file", contact]
        program = [sys.executable, "-m", "dask"]
        return stack.enter_context(started([*program, *words], cwd=elsewhere, stderr=logging))

    with log.open("a") as logging, ExitStack() as stack:
        scheduler = dask("scheduler --port 0")
        workers = [dask("worker --nthreads 1 --no-nanny --local-directory .") for _ in range(2)]
        wait_until(lambda: log.read_text().count("Registered to") == 2)
        address = json.loads(contact.read_text())["address"]
        batch = stack.enter_context(started([*COMMAND, *BATCH.split(), "--scheduler", address]))

        # Only a worker that has been given a photo loads libvips.
        victim = psutil.Process(workers[0].pid)
        wait_until(lambda: any("vips" in region.path for region in victim.memory_maps()))
        wait_until(lambda: having("done"))
        victim.kill()
        assert len(records()) < len(names)
        assert batch.wait() == 1
        assert having("failed") == {"0.png"}
        assert having("done") == names - {"0.png"}

        # With no worker left the batch waits, but not for a scheduler that has gone.
        workers[1].kill()
        wait_until(lambda: log.read_text().count("Remove worker") == 2)
        line = [*COMMAND, *BATCH.split(), "--scheduler", address]
        batch = stack.enter_context(started(line, stderr=subprocess.PIPE, text=True))
        assert "no workers" in batch.stderr.readline()
        scheduler.kill()
        assert "scheduler has gone" in batch.stderr.read()
        assert batch.wait() == 1

    run("cut photos/7.png --trimap trimaps/7.png -o single.png")
    assert np.array_equal(load("single.png"), load("out/7.png"))
