"""What goes into an output file, and what must not."""

import io
import os
import struct

import numpy as np
import OpenEXR
import pytest
import pyvips
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import P3_PRIMARIES, deep_png, encoded, icc_profile, opened, tagged, to_bytes
from PIL import Image, ImageCms
from PIL.ExifTags import GPS, IFD, Base

from automatte import InputError, files
from automatte.files import OutputOptions

SCENE = scenes.furry(48, 64)
RGB, ALPHA = to_bytes(SCENE.image), SCENE.alpha
LEVELS = to_bytes(ALPHA)
PHOTO = files.read_photo(RGB)
P3 = icc_profile(P3_PRIMARIES)
TRANSPARENT = [".png", ".tif", ".webp", ".avif", ".heic", ".exr"]


def cutout(suffix=".png", photo=PHOTO, alpha=ALPHA, **options):
    return files.encode_cutout(photo, alpha, SCENE.foreground, suffix, OutputOptions(**options))


def matte(photo, alpha, suffix, **options):
    return files.encode_matte(photo, alpha, suffix, OutputOptions(**options))


def pixels(data):
    return np.array(opened(data))


def deep_pixels(data):
    return pyvips.Image.new_from_buffer(data, "").numpy()


def in_srgb(image, profile):
    target = ImageCms.createProfile("sRGB")
    return np.array(ImageCms.profileToProfile(image, io.BytesIO(profile), target, 1, "RGB"), int)


@pytest.mark.parametrize("suffix", [".png", ".PNG", ".tif", ".webp", ".avif"])
def test_a_cutout_is_the_photo_where_opaque_and_nothing_where_clear(suffix):
    written = pixels(cutout(suffix))
    partial = (LEVELS > 0) & (LEVELS < 255)
    assert np.array_equal(written[..., 3], LEVELS)
    assert np.array_equal(written[LEVELS == 255, :3], RGB[LEVELS == 255])
    assert np.array_equal(written[partial, :3], to_bytes(SCENE.foreground)[partial])
    assert not written[LEVELS == 0].any()


@pytest.mark.parametrize("suffix", TRANSPARENT)
@pytest.mark.parametrize("source", [RGB, RGB.astype(np.uint16) * 257], ids=["8", "16"])
@pytest.mark.parametrize("crop", [None, 6])
def test_no_colour_hides_under_alpha_that_rounds_to_zero(suffix, source, crop):
    haze = np.broadcast_to(np.geomspace(1e-7, 3e-3, 64, dtype=np.float32), ALPHA.shape)
    alpha = np.where(LEVELS == 0, haze * (haze > 2e-7), ALPHA)
    written = files.read_photo(cutout(suffix, files.read_photo(source), alpha, crop=crop))
    assert written.opacity.max() == 1
    assert not written.rgb[written.opacity == 0].any()
    assert crop or (written.opacity == 0).any()


def test_the_photos_own_transparency_keeps_its_colours():
    original = np.dstack([RGB, np.full_like(LEVELS, 100)])
    photo = files.read_photo(encoded(original))
    written = pixels(cutout(photo=photo, alpha=ALPHA * photo.opacity))
    assert np.array_equal(written[ALPHA == 1], original[ALPHA == 1])
    assert not written[ALPHA == 0].any()


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_sixteen_bits_are_kept(suffix):
    deep = np.rint(SCENE.image * 65535).astype(np.uint16)
    photo = files.read_photo(deep_png(deep))
    written = deep_pixels(cutout(suffix, photo))
    assert np.array_equal(written[ALPHA == 1, :3], deep[ALPHA == 1])
    assert np.array_equal(written[..., 3], np.rint(ALPHA * 65535))
    assert np.array_equal(pixels(matte(photo, ALPHA, suffix)), written[..., 3])
    assert np.abs(pixels(cutout(".webp", photo))[..., :3] - deep / 257)[ALPHA == 1].max() < 0.51


@pytest.mark.parametrize("source", [".tif", ".exr"])
@pytest.mark.parametrize("target", [".tif", ".exr"])
def test_light_beyond_white_survives_to_float_output(source, target):
    light = SCENE.image * 8 - 0.5
    stream = io.BytesIO()
    if source == ".exr":
        OpenEXR.File({}, {"RGB": light}).write(stream)
    else:
        stream.write(pyvips.Image.new_from_array(light, interpretation="scrgb").tiffsave_buffer())
    photo = files.read_photo(stream.getvalue())
    data = cutout(target, photo)
    if target == ".exr":
        written = OpenEXR.File(io.BytesIO(data)).channels()["RGBA"].pixels
    else:
        written = deep_pixels(data)
    assert np.array_equal(written[ALPHA == 1, :3], light[ALPHA == 1])
    assert np.array_equal(written[..., 3], ALPHA)
    assert not written[ALPHA == 0].any()
    assert np.array_equal(files.read_matte(matte(photo, ALPHA, target)), ALPHA)
    assert deep_pixels(cutout(".png", photo))[ALPHA == 1, 0].min() == 65535


@pytest.mark.parametrize("suffix", [*TRANSPARENT, ".jpg", ".bmp", ".gif"])
@pytest.mark.parametrize("source", [RGB, SCENE.image], ids=["8", "float"])
def test_composites_and_mattes_in_every_format(suffix, source):
    photo = files.read_photo(source)
    tolerance = 3 if suffix in (".jpg", ".gif") else 0.3
    written = files.read_photo(cutout(suffix, photo, background="#204080"))
    weight = ALPHA[..., None]
    expected = weight * np.where(weight == 1, photo.rgb, SCENE.foreground) * 255
    expected += (1 - weight) * (0x20, 0x40, 0x80)
    # EXR is blended in linear light.
    compared = (ALPHA % 1 == 0) | (suffix != ".exr")
    assert written.opacity is None
    assert np.abs(written.rgb * 255 - expected)[compared].mean() < tolerance
    read = files.read_matte(matte(photo, ALPHA, suffix))
    assert np.abs(read - ALPHA).mean() * 255 < tolerance


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp", ".avif", ".jpg"])
def test_profile_and_dpi_are_kept_and_the_picture_is_upright(suffix):
    photo = files.read_photo(tagged(RGB, 6, "JPEG", icc_profile=P3, dpi=(150, 300)))
    written = opened(cutout(suffix, photo, background="white"))
    exif = written.getexif()
    dpi = written.info.get("dpi") or (exif[Base.XResolution], exif[Base.YResolution])
    assert written.size == (64, 48)
    assert exif.get(Base.Orientation, 1) == 1
    assert written.info["icc_profile"] == P3
    assert [round(float(each)) for each in dpi] == [300, 150]


def test_a_format_with_no_profile_gets_srgb():
    photo = files.read_photo(encoded(RGB, icc_profile=P3))
    written = pixels(cutout(".bmp", photo, background="white"))
    assert np.abs(written - in_srgb(Image.fromarray(RGB), P3))[LEVELS == 255].max() <= 2


def test_a_grey_profile_is_kept_if_it_can_be_and_applied_if_not():
    grey, profile = RGB[..., 1], icc_profile(gamma=1.8)
    photo = files.read_photo(encoded(grey, icc_profile=profile))
    kept = opened(cutout(".png", photo))
    assert (kept.mode, kept.info["icc_profile"]) == ("LA", profile)
    assert np.array_equal(np.array(kept)[LEVELS == 255, 0], grey[LEVELS == 255])
    on_red = pixels(cutout(".png", photo, background="red"))
    assert on_red[0, 0].tolist() == [255, 0, 0]
    assert np.abs(on_red - in_srgb(Image.fromarray(grey), profile))[LEVELS == 255].max() <= 2


@pytest.mark.parametrize("background", ["#c83214", (200, 50, 20), np.array([200, 50, 20]) / 255])
def test_a_background_colour_looks_the_same_in_a_wide_gamut(background):
    photo = files.read_photo(encoded(RGB, icc_profile=P3))
    written = opened(cutout(".png", photo, background=background))
    assert np.abs(in_srgb(written, P3)[0, 0] - (200, 50, 20)).max() <= 2
    assert np.abs(np.array(written, int)[0, 0] - (200, 50, 20)).max() > 10


def test_a_background_picture_covers_the_frame_from_its_centre(tmp_path):
    wide = np.zeros((10, 90, 3), np.uint8)
    wide[:, 30:45], wide[:, 45:60] = (255, 0, 0), (0, 255, 0)
    path = tmp_path / "red"
    path.write_bytes(encoded(wide))
    for background in (path, str(path), wide):
        written = pixels(cutout(background=background))
        assert written[0, 0].tolist() == [255, 0, 0]
        assert written[-1, -1].tolist() == [0, 255, 0]


@pytest.mark.parametrize("background", ["whtie", "#ffffff80", (300, 0, 0), (1, 2), (2.0, 0, 0), 7])
def test_a_bad_background_is_refused(background):
    with pytest.raises(InputError, match="background"):
        cutout(background=background)


@pytest.mark.parametrize("margin", [0, 5, 40])
def test_crop_leaves_an_even_margin_even_past_the_photos_edge(margin):
    alpha = np.full((48, 64), 0.001, np.float32)
    alpha[10:30, 2:32] = 1
    expected = np.pad(np.dstack([RGB, to_bytes(alpha)])[10:30, 2:32], [[margin] * 2] * 2 + [[0, 0]])
    assert np.array_equal(pixels(cutout(alpha=alpha, crop=margin)), expected)
    assert np.array_equal(pixels(matte(PHOTO, alpha, ".png", crop=margin)), expected[..., 3])


def test_a_shop_picture_is_on_pure_white():
    photo = files.read_photo(encoded(RGB, icc_profile=P3))
    written = pixels(cutout(".jpg", photo, background="white", crop=400))
    written[392:-392, 392:-392] = 255
    assert written.min() == 255


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"crop": -1}, "whole pixels"),
        ({"crop": 1.5}, "whole pixels"),
        ({"crop": 10**6}, "200 megapixels"),
        ({"crop": 0, "alpha": np.zeros_like(ALPHA)}, "no subject"),
        ({"suffix": ".jpg"}, "--background white"),
        ({"suffix": ".gif"}, "transparency"),
        ({"suffix": ""}, "no extension"),
        ({"suffix": ".xyz"}, r"\.png"),
        ({"suffix": ".tif", "keep_metadata": True}, "Camera data"),
    ],
)
def test_impossible_output_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        cutout(**options)


def test_a_side_too_long_for_the_format_is_refused():
    strip = files.read_photo(np.zeros((1, 17_000), np.uint8))
    with pytest.raises(InputError, match="16383"):
        matte(strip, strip.rgb[..., 0], ".webp")


def camera_file(kind):
    """A sideways photo with a position, and with the scene hidden everywhere that it can be."""
    exif = Image.Exif()
    exif.update({Base.Make: "Pinhole", Base.Orientation: 6})
    exif[IFD.Exif] = {Base.ISOSpeedRatings: 400, Base.MakerNote: b"HIDDEN"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    if kind == "TIFF":
        return encoded(np.rot90(RGB), kind, exif=exif.tobytes())
    block = bytearray(exif.tobytes())
    thumbnail = encoded(RGB[::4, ::4], "JPEG", comment="HIDDEN")
    # Pillow writes no thumbnails, so link one in after the first directory's entries.
    end = len(block) - 6
    struct.pack_into(">I", block, 16 + 12 * block[15], end)
    entries = (0x201, 4, 1, end + 30, 0x202, 4, 1, len(thumbnail))
    block += struct.pack(">HHHIIHHIII", 2, *entries, 0) + thumbnail
    return encoded(np.rot90(RGB), kind, exif=bytes(block), xmp=b"<x>HIDDEN</x>", comment="HIDDEN")


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp", ".avif"])
def test_camera_data_is_kept_only_on_request_and_thumbnails_never(kind, suffix):
    photo = files.read_photo(camera_file(kind))
    private = cutout(suffix, photo, background="white")
    assert b"Pinhole" not in private and b"HIDDEN" not in private
    assert not opened(private).getexif().get_ifd(IFD.GPSInfo)

    kept = cutout(suffix, photo, background="white", keep_metadata=True)
    exif = opened(kept).getexif()
    assert b"HIDDEN" not in kept
    assert exif[Base.Make] == "Pinhole"
    assert exif.get(Base.Orientation, 1) == 1
    assert exif.get_ifd(IFD.Exif)[Base.ISOSpeedRatings] == 400
    assert exif.get_ifd(IFD.GPSInfo)[GPS.GPSLatitude] == (51, 30, 0)
    assert not exif.get_ifd(IFD.IFD1)


def test_previews_are_small_srgb_pictures():
    photo = files.read_photo(encoded(RGB, icc_profile=P3))
    preview = pixels(files.encode_preview(np.dstack([photo.rgb, ALPHA]), ".png", like=photo))
    assert np.abs(preview[..., :3] - in_srgb(Image.fromarray(RGB), P3))[LEVELS > 0].max() <= 2
    assert not preview[LEVELS == 0].any()
    assert np.array_equal(pixels(files.encode_preview(ALPHA, ".png", like=photo)), LEVELS)
    assert opened(files.encode_preview(RGB, ".jpg", max_side=32)).size == (32, 24)
    assert opened(files.encode_preview(RGB, ".webp", max_side=100)).size == (64, 48)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    shape=st.tuples(st.integers(1, 20), st.integers(1, 20), st.sampled_from([1, 3])),
    dtype=st.sampled_from([np.uint8, np.uint16, np.bool_, np.float32, np.float64]),
    suffix=st.sampled_from([".png", ".tif", ".exr"]),
)
def test_an_opaque_picture_of_any_size_and_type_comes_back(shape, dtype, suffix):
    white = np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1
    array = (np.random.default_rng(shape).random(shape) * white).astype(dtype)
    photo = files.read_photo(array)
    data = files.encode_cutout(
        photo, np.ones(shape[:2], np.float32), 0 * photo.rgb, suffix, OutputOptions()
    )
    assert np.abs(files.read_photo(data).rgb - array / white).max() < 1e-5


def test_a_bad_output_path_is_refused(tmp_path):
    photo, other = tmp_path / "photo.png", tmp_path / "other.png"
    photo.write_bytes(b"photo")
    other.write_bytes(b"other")
    (tmp_path / "link.png").symlink_to(photo)
    (tmp_path / "folder.png").mkdir()
    for name, force, cause in [
        ("photo.png", True, "inputs"),
        ("link.png", True, "inputs"),
        ("folder.png/../photo.png", True, "inputs"),
        ("other.png", False, "--force"),
        ("folder.png", True, "is a folder"),
        ("missing/out.png", True, "no folder"),
        ("x" * 300 + ".png", True, "too long"),
    ]:
        with pytest.raises(InputError, match=cause):
            files.check_destination(tmp_path / name, inputs=[None, photo], force=force)
    (tmp_path / "empty.png").touch()
    files.check_destination(tmp_path / "empty.png")
    files.check_destination(other, inputs=[photo], force=True)


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    path = tmp_path / "out.png"
    files.write_atomically(path, b"old")

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"out\.png"):
        files.write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_replacing_a_file_keeps_its_permissions_and_links(tmp_path):
    path, link = tmp_path / "out.png", tmp_path / "link.png"
    path.touch(0o600)
    link.symlink_to(path)
    files.write_atomically(link, b"new")
    assert link.is_symlink() and path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_dash_is_standard_output(capsysbinary):
    files.check_destination("-")
    files.write_atomically("-", b"\x89PNG")
    assert capsysbinary.readouterr().out == b"\x89PNG"
