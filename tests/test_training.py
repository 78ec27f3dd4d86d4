"""The scene generator, and training through to an exported network."""

from types import SimpleNamespace

import needs
import numpy as np
import pytest
import scenes

needs.module("cv2", "onnx", "skimage", "torch")

import torch  # noqa: E402

from automatte.models import networks  # noqa: E402
from training import export, hints, loop, photos, pool, shipped, strokes, veils, wide_scenes  # noqa: E402
from training import scenes as close  # noqa: E402
from training.__main__ import TASKS  # noqa: E402


@pytest.fixture(scope="module")
def sources():
    known = scenes.furry(700, 800)
    image, colours, alpha = (
        np.uint8(255 * each) for each in (known.image, known.foreground, known.alpha)
    )
    labelled = [photos.Cutout(colours, alpha, image)]
    return photos.Photos([image], labelled, [photos.Cutout(colours, alpha, None)], labelled)


@pytest.mark.parametrize("kind", close.KINDS)
def test_scenes_are_seeded_and_their_trimaps_are_true(kind, sources):
    scene, again = (close.close_up(np.random.default_rng(3), sources, 96, kind) for _ in range(2))
    assert np.array_equal(scene.image, again.image)
    assert 0 <= scene.alpha.min() < scene.alpha.max() <= 1
    trimap = hints.trimap(np.random.default_rng(0), scene.alpha)
    assert (abs(scene.alpha - trimap / 255)[trimap != 128] <= 0.05).all()


@pytest.mark.parametrize("seed", range(8))
def test_strokes_lie_on_their_own_side(seed, sources):
    rng = np.random.default_rng(seed)
    alpha = wide_scenes.wide(rng, sources, 96).alpha
    labels = strokes.strokes(rng, alpha)
    assert alpha[labels == 255].min() > 0.9
    assert alpha[labels == 0].max() < 0.03


def test_tiles_of_wide_smoke_are_whole_and_their_solves_keep_to_the_trimap(sources):
    for image, alpha, trimap, solves in veils.tiles(np.random.default_rng(0), sources, 48):
        assert image.shape[:2] == alpha.shape == (48, 48)
        assert all((each == trimap / 255)[trimap != 128].all() for each in solves)


@pytest.mark.parametrize(("upright", "ways"), [(True, 2), (False, 8)])
def test_batches_are_whole_crops_turned_every_allowed_way(upright, ways):
    places = np.indices((6, 6), np.float32)
    task = SimpleNamespace(CROP=4, UPRIGHT=upright, examples=lambda *_: [places])
    torch.manual_seed(0)
    with pool.Pool(task, None, [0], torch.device("cpu"), workers=0) as examples:
        crops = examples.batch(200).numpy()
    corners = crops.min(axis=(2, 3), keepdims=True)
    assert len(np.unique(corners, axis=0)) == 9
    turned = [np.rot90(places[:, :4, :4], turns, (1, 2)) for turns in range(4 if ways == 8 else 1)]
    expected = np.unique([*turned, *(each[..., ::-1] for each in turned)], axis=0)
    assert np.array_equal(np.unique(crops - corners, axis=0), expected)


def test_training_ends_when_its_minutes_do(sources, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_FIRST_EXAMPLES", 2)
    task = SimpleNamespace(**vars(TASKS["coarse_judge"]) | {"BATCH": 2})
    loop.train(task, sources, tmp_path / "saved.pt", 1000, seed=0, workers=0, minutes=1e-6)
    assert torch.load(tmp_path / "saved.pt")["step"] == 1


@pytest.mark.parametrize("name", TASKS)
def test_shipped_weights_load_back_into_their_network(name, sources):
    task = TASKS[name]
    planes = next(export.batches(task, sources, 2))
    network = shipped.load_into(task.Network(), networks.WEIGHTS / f"{name}.onnx", planes).eval()
    found = network.finish(network(torch.from_numpy(planes))).detach().numpy()
    expected = np.array([networks.run_network(name, each, 32) for each in planes])
    assert abs(found - expected).mean() < 0.1 * expected.std()


@pytest.mark.parametrize("name", TASKS)
def test_training_resumes_and_the_export_agrees_with_torch(
    name, sources, tmp_path, monkeypatch, request
):
    monkeypatch.setattr(pool, "_FIRST_EXAMPLES", 2)
    monkeypatch.setattr(pool, "_CHUNK", 2)
    monkeypatch.setattr(loop, "_WARM_UP", 1)
    task, checkpoint = SimpleNamespace(**vars(TASKS[name]) | {"BATCH": 2}), tmp_path / "saved.pt"
    heads = []
    for steps in (1, 2):
        loop.train(task, sources, checkpoint, steps, seed=0, workers=0)
        heads.append(loop.trained(task, checkpoint).unet.head.weight)
    assert not torch.equal(*heads)

    network = loop.trained(task, checkpoint)
    export.export(task, network, sources, tmp_path / "new.onnx", calibrations=2)
    monkeypatch.setattr(networks, "WEIGHTS", tmp_path)
    request.addfinalizer(networks._session.cache_clear)
    planes = next(export.batches(task, sources, 1))[0, :, :96, :32].copy()
    expected = network.finish(network(torch.from_numpy(planes)[None]))[0].detach().numpy()
    assert abs(networks.run_network("new", planes, 32) - expected).mean() < 0.1 * expected.std()
