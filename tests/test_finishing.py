"""Canvas, margin, quality, shadow and despill, and the ways that a result is handed over."""

import io
from pathlib import Path

import numpy as np
import pytest
import scenes
from commands import load, run, write_scene
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import P3_PRIMARIES, encoded, icc_profile, opened, to_bytes
from scipy import ndimage

import automatte
from automatte import InputError, files
from automatte.files import OutputOptions

SCENE = scenes.furry()


def finished(image, alpha, foreground=None, **options):
    photo = files.read_photo(image)
    foreground = photo.rgb if foreground is None else foreground.astype(np.float32)
    alpha = alpha.astype(np.float32)
    return np.array(files.cutout_image(photo, alpha, foreground, OutputOptions(**options)), int)


def block(top, left, height, width, shape=(60, 80)):
    """A red block on green."""
    alpha = np.zeros(shape, np.float32)
    alpha[top : top + height, left : left + width] = 1
    return np.where(alpha[..., None] > 0, np.uint8([200, 30, 30]), np.uint8([0, 255, 0])), alpha


def box(flags):
    rows, columns = ndimage.find_objects(flags.astype(int))[0]
    return columns.start, rows.start, columns.stop, rows.stop


@pytest.mark.parametrize(
    ("options", "size", "place"),
    [
        ({"size": (200, 200)}, (200, 200), (0, 50, 200, 150)),
        ({"size": [200, 200], "crop": "10%"}, (200, 200), (20, 60, 180, 140)),
        ({"size": "300x50", "crop": "10%"}, (300, 50), (110, 5, 190, 45)),
        ({"size": (30, 40), "crop": 5}, (30, 40), (5, 15, 25, 25)),
        ({"crop": "10%"}, (50, 24), (5, 2, 45, 22)),
        ({"crop": "25 %"}, (80, 40), (20, 10, 60, 30)),
    ],
)
@pytest.mark.parametrize("corner", [(0, 0), (7, 31), (40, 40)])
def test_the_subject_is_centred_inside_its_margin(options, size, place, corner):
    picture = finished(*block(*corner, 20, 40), **options)
    assert picture.shape[1::-1] == size
    assert box(picture[..., 3] >= 128) == place


@settings(derandomize=True, deadline=None, max_examples=80, database=None)
@given(
    corner=st.tuples(st.integers(0, 59), st.integers(0, 79)),
    extent=st.tuples(st.integers(1, 60), st.integers(1, 80)),
    size=st.tuples(st.integers(1, 150), st.integers(1, 150)),
    share=st.integers(0, 49),
)
def test_scaling_lends_the_edge_no_other_colour_and_the_matte_follows(corner, extent, size, share):
    image, alpha = block(*corner, *extent)
    options = {"size": size, "crop": f"{share}%"}
    picture = finished(image, alpha, **options)
    assert picture.shape[1::-1] == size and picture[..., 3].any()
    assert np.abs(picture[picture[..., 3] > 0, :3] - (200, 30, 30)).max() <= 1
    assert not picture[picture[..., 3] == 0].any()
    matte = files.encode_matte(files.read_photo(image), alpha, ".png", OutputOptions(**options))
    assert np.array_equal(np.array(opened(matte)), picture[..., 3])


def test_a_speck_does_not_move_the_subject_on_its_canvas():
    image, alpha = block(10, 10, 40, 40)
    alpha[2, 75] = 1
    assert box(finished(image, alpha, size=(50, 50), crop="10%")[..., 3] > 0) == (5, 5, 45, 45)
    assert finished(image, alpha, crop=0).shape[:2] == (48, 66)


def test_a_shadow_lies_under_the_subject_and_nowhere_else():
    image, alpha = block(60, 100, 160, 100, shape=(300, 300))
    plain = finished(image, alpha, background="white")
    darker = plain - finished(image, alpha, background="white", shadow=True)
    assert not darker[alpha == 1].any() and not darker[:50].any() and not darker[240:].any()
    assert darker.min() == 0 and not np.ptp(darker, axis=2).any()
    below = darker[220:240, 150, 0]
    assert below[0] > 80 and below[4] > 15 and (np.diff(below) <= 0).all()
    assert darker[70, 98, 0] < 5 < 40 < darker[215, 98, 0]
    # With no margin given, a canvas leaves room for it.
    on_canvas = finished(image, alpha, background="white", shadow=True, size=(100, 100))
    assert on_canvas[95, 50, 0] < 200 and on_canvas[-1].min() > 245


def lit_by(backdrop, colour):
    """A disc whose rim reflects its backdrop, and each pixel's depth inside it."""
    depth = 110 - np.hypot(*(np.mgrid[:300, :300] - 150))
    alpha = np.clip(depth / 2, 0, 1)[..., None]
    share = 0.35 * np.exp(-np.maximum(depth, 0) / 3)[..., None]
    seen = (1 - share) * colour + share * backdrop
    return alpha * seen + (1 - alpha) * backdrop, alpha[..., 0], seen, depth


@pytest.mark.parametrize("backdrop", [(0.1, 0.8, 0.15), (0.1, 0.2, 0.85), (0.9, 0.2, 0.7)])
@pytest.mark.parametrize("colour", [(0.85, 0.85, 0.85), (0.2, 0.2, 0.2), (0.8, 0.7, 0.45)])
def test_despill_finds_the_backdrops_colour_and_takes_it_off_the_rim(backdrop, colour):
    *layers, depth = lit_by(np.array(backdrop), np.array(colour))
    before, after = (finished(*layers, despill=each) for each in (False, True))
    hue = backdrop - np.mean(backdrop)
    rim, own = (depth > 0.1) & (depth < 4), max(0, 255 * hue @ colour)
    casts = [np.maximum(each[rim, :3] @ hue - own, 0).mean() for each in (before, after)]
    assert casts[1] <= 0.3 * casts[0] + 0.5
    assert np.array_equal(before[depth > 15], after[depth > 15])
    assert np.array_equal(before[..., 3], after[..., 3])
    assert np.abs((after - before)[..., :3] @ (0.299, 0.587, 0.114)).max() < 1.5


def test_despill_leaves_a_green_subject_green_and_a_grey_backdrop_alone():
    leaf = np.array([0.25, 0.55, 0.2])
    *layers, depth = lit_by(np.array([0.1, 0.8, 0.15]), leaf)
    after = finished(*layers, despill=True)
    assert np.array_equal(after[depth > 15], finished(*layers)[depth > 15])
    assert np.abs(after[depth > 1, :3] - 255 * leaf).max() < 20
    *layers, _ = lit_by(np.array([0.6, 0.62, 0.6]), leaf)
    assert np.array_equal(finished(*layers, despill=True), finished(*layers))


@pytest.fixture(scope="module")
def result():
    photo = encoded(to_bytes(SCENE.image), icc_profile=icc_profile(P3_PRIMARIES), dpi=(300, 300))
    return automatte.cut(io.BytesIO(photo), trimap=SCENE.trimap)


def saved(result, **options):
    stream = io.BytesIO()
    result.save(stream, **options)
    return stream.getvalue()


@pytest.mark.parametrize("kind", ["jpeg", "WEBP", ".avif", "heic"])
def test_a_lower_quality_gives_a_smaller_and_rougher_file(result, kind):
    background = "white" if kind == "jpeg" else None
    exact = files.read_photo(saved(result, format="png", background=background))
    low, high = (saved(result, format=kind, background=background, quality=q) for q in (20, 90))
    errors = [
        np.abs(files.read_photo(each).rgb - exact.rgb)[SCENE.alpha == 1] for each in (low, high)
    ]
    assert len(low) < len(high) and errors[1].mean() < min(errors[0].mean(), 0.01)
    assert background or np.abs(files.read_matte(high) - result.alpha).mean() < 0.005


@pytest.mark.parametrize(
    "options",
    [{}, {"background": "white", "size": (70, 50), "crop": "10%", "shadow": True, "despill": True}],
)
def test_a_file_a_file_object_and_a_pillow_image_hold_the_same_picture(result, options, tmp_path):
    result.save(tmp_path / "out.png", **options)
    with (tmp_path / "named.png").open("wb") as stream:
        result.save(stream, **options)
    data = saved(result, format="png", **options)
    assert (tmp_path / "out.png").read_bytes() == (tmp_path / "named.png").read_bytes() == data
    image = result.to_image(**options)
    assert image.mode == ("RGB" if options else "RGBA")
    assert np.array_equal(image, opened(data))
    assert image.info["icc_profile"] == opened(data).info["icc_profile"]


def test_a_result_describes_and_shows_itself(result):
    assert repr(result).startswith(f"<Result 128x96, subject {SCENE.alpha.mean():.0%}, doubt 0.")
    shown = opened(result._repr_png_())
    assert np.array_equal(np.array(shown)[..., 3], to_bytes(result.alpha))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": None}, "format="),
        ({"format": "xyz"}, r"\.png"),
        ({"crop": "50%"}, "below 50%"),
        ({"crop": 0.1}, "such as 10%"),
        ({"size": 2000}, "width and a height"),
        ({"size": (20.5, 10)}, "width and a height"),
        ({"size": (0, 10)}, "no pixels"),
        ({"size": (10**5, 10**5)}, "200 megapixels"),
        ({"size": (17_000, 10), "format": "webp"}, "16383"),
        ({"size": (40, 40), "crop": 20}, "no room"),
        ({"quality": 90}, "PNG has no quality"),
        ({"quality": 0, "format": "webp"}, "1 to 100"),
        ({"shadow": True}, "needs a background"),
    ],
)
def test_an_option_that_cannot_hold_is_refused(result, options, cause):
    with pytest.raises(InputError, match=cause):
        saved(result, **{"format": "png", **options})


def test_the_library_cut_and_batch_write_the_same_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scene(tmp_path)
    options = "--background white --size 90x60 --crop 10% --shadow --despill --quality 80"
    run(f"cut photo.jpg --trimap trimap.png -o cut.jpg --alpha matte.png {options}")
    library = saved(
        automatte.cut("photo.jpg", trimap="trimap.png"),
        format="jpg",
        background="white",
        size=(90, 60),
        crop="10%",
        shadow=True,
        despill=True,
        quality=80,
    )
    for name, folder in (("photo.jpg", "photos"), ("trimap.png", "trimaps")):
        Path(folder).mkdir()
        Path(name).rename(Path(folder, name).with_stem("a"))
    run(f"batch photos --trimaps trimaps -o out --format jpg {options}")
    assert Path("cut.jpg").read_bytes() == Path("out/a.jpg").read_bytes() == library
    assert load("matte.png").shape == (60, 90)
