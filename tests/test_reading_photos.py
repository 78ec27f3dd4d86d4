"""Photos as people really save them, and files that are not photos at all."""

import io
import multiprocessing
import os
import struct
import subprocess
import sys

import numpy as np
import OpenEXR
import pillow_heif
import pytest
import pyvips
import scenes
from pictures import P3_PRIMARIES, deep_png, encoded, icc_profile, opened, tagged, to_bytes
from PIL import Image, ImageCms, ImageOps
from PIL.ExifTags import Base

from automatte import InputError, files

SCENE = scenes.furry(48, 64)
RGB = to_bytes(SCENE.image)
RGBA = np.dstack([RGB, to_bytes(SCENE.alpha)])
DEEP = np.random.default_rng(0).integers(0, 65536, (9, 13, 4), dtype=np.uint16)


def heic(pixels, **options):
    stream = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(stream, quality=95, chroma=444, **options)
    return stream.getvalue()


def exr(**channels):
    stream = io.BytesIO()
    OpenEXR.File({"type": OpenEXR.scanlineimage}, channels).write(stream)
    return stream.getvalue()


def every_format():
    kinds = ["PNG", "JPEG", "TIFF", "WEBP", "AVIF", "BMP", "GIF"]
    return {kind: encoded(RGB, kind) for kind in kinds} | {
        "HEIC": heic(RGB),
        "EXR": exr(RGB=SCENE.image),
    }


EVERY_FORMAT = every_format()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP", "AVIF", "BMP", "GIF"])
def test_each_format_reads_as_pillow_reads_it(kind, tmp_path):
    path = tmp_path / f"Кот 猫 [1] é.{kind}"
    path.write_bytes(EVERY_FORMAT[kind])
    photo = files.read_photo(path)
    expected = np.array(opened(EVERY_FORMAT[kind]).convert("RGB"))
    # AVIF decoders enlarge the colour planes in different ways.
    assert np.abs(photo.rgb * 255 - expected).mean() < (4 if kind == "AVIF" else 1)
    assert (photo.depth, photo.opacity, photo.path) == (8, None, path)
    assert photo.rgb.dtype == np.float32
    assert photo.rgb.flags.c_contiguous and photo.rgb.flags.writeable
    assert files.image_size(path) == (48, 64)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_resolution_is_read_from_exif(kind):
    exif = Image.Exif()
    exif.update({Base.XResolution: 300, Base.YResolution: 150, Base.ResolutionUnit: 2})
    assert files.read_photo(encoded(RGB, kind, exif=exif)).dpi == pytest.approx((300, 150))


def test_the_contents_decide_the_format(tmp_path):
    path = tmp_path / "really-a-bmp.jpg"
    path.write_bytes(EVERY_FORMAT["BMP"])
    assert np.array_equal(to_bytes(files.read_photo(str(path)).rgb), RGB)


def test_a_changed_file_is_read_afresh(tmp_path):
    path = tmp_path / "photo.png"
    for pixels in (RGB, 255 - RGB):
        path.write_bytes(encoded(pixels))
        assert np.array_equal(to_bytes(files.read_photo(path).rgb), pixels)


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(encoded(RGB))))
    assert np.array_equal(to_bytes(files.read_photo("-").rgb), RGB)


def test_heic_is_upright_with_its_profile():
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    profile = icc_profile(P3_PRIMARIES)
    photo = files.read_photo(heic(np.rot90(RGB), exif=exif.tobytes(), icc_profile=profile))
    assert np.abs(photo.rgb * 255 - RGB).mean() < 3
    assert photo.profile == profile


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_exr_is_linear_and_premultiplied(dtype):
    pixels = np.array([[[0.2158605, 4, 0, 1], [0.1079303, 0.5, 0, 0.5]]], dtype)
    photo = files.read_photo(exr(RGBA=pixels))
    assert to_bytes(photo.exposed(photo.rgb)).tolist() == [[[128, 255, 0]] * 2]
    assert photo.opacity.tolist() == [[1, 0.5]]
    assert photo.unclipped[0, 0, 1] == 4


@pytest.mark.parametrize(("kind", "module"), [("HEIC", "pillow_heif"), ("EXR", "OpenEXR")])
def test_a_missing_extra_is_named(kind, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    advice = rf"automatte\[{kind.lower()}\]"
    with pytest.raises(InputError, match=advice):
        files.read_photo(EVERY_FORMAT[kind])
    with pytest.raises(InputError, match=advice):
        files.OutputOptions().format_for(f".{kind}")


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_all_sixteen_bits_are_read(channels):
    pixels = DEEP[..., :channels]
    photo = files.read_photo(deep_png(pixels))
    colour = pixels[..., : 1 if channels < 3 else 3]
    assert photo.depth == 16
    assert (np.rint(photo.rgb * 65535) == colour).all()
    if channels % 2 == 0:
        assert np.array_equal(np.rint(photo.opacity * 65535), pixels[..., -1])


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA"])
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_grey_palette_and_transparent_pictures(mode, kind):
    image = (
        Image.fromarray(RGBA).convert(mode) if "A" in mode else Image.fromarray(RGB).convert(mode)
    )
    expected = np.array(image.convert("RGBA"))
    for source in (encoded(image, kind), image):
        photo = files.read_photo(source)
        assert np.array_equal(to_bytes(photo.rgb), expected[..., :3])
        assert (to_bytes(1 if photo.opacity is None else photo.opacity) == expected[..., 3]).all()


@pytest.mark.parametrize("kind", ["PNG", "GIF"])
def test_a_transparent_palette_entry(kind):
    data = encoded(Image.fromarray(RGB).quantize(8), kind, transparency=2)
    expected = np.array(opened(data).convert("RGBA"))[..., 3]
    assert not expected.all()
    for source in (data, opened(data)):
        assert np.array_equal(to_bytes(files.read_photo(source).opacity), expected)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_without_a_profile(kind):
    image = Image.fromarray(RGB).convert("CMYK")
    for source in (encoded(image, kind), image):
        assert np.abs(files.read_photo(source).rgb * 255 - RGB).mean() < 3


def test_cmyk_with_a_profile_becomes_srgb():
    profile = bytes(pyvips.Image.profile_load("cmyk"))
    image = Image.fromarray(RGB).convert("CMYK")
    image.putpixel((0, 0), (255, 255, 255, 255))
    expected = ImageCms.profileToProfile(
        image,
        io.BytesIO(profile),
        ImageCms.createProfile("sRGB"),
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        "RGB",
        flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
    )
    deep = pyvips.Image.new_from_array(np.array(image) * np.uint16(257), interpretation="cmyk")
    for data in (encoded(image, "TIFF", icc_profile=profile), deep.tiffsave_buffer(profile="cmyk")):
        photo = files.read_photo(data)
        assert photo.profile is None
        assert np.abs(photo.rgb * 255 - np.array(expected)).mean() < 2
        assert photo.rgb[0, 0].min() == 0


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_every_orientation_comes_upright(orientation, kind, tmp_path):
    # A dark corner, since the scene alone looks much the same when flipped.
    upright = RGB.copy()
    upright[:16, :16] = 0
    path = tmp_path / "photo"
    path.write_bytes(tagged(upright, orientation, kind))
    assert files.image_size(path) == (48, 64)
    with Image.open(io.BytesIO(path.read_bytes())) as image:
        for source in (path, image, ImageOps.exif_transpose(image)):
            assert np.abs(files.read_photo(source).rgb * 255 - upright).mean() < 6


@pytest.mark.parametrize(
    "array",
    [
        RGB,
        RGB.astype(np.uint16) * 257,
        (RGB.astype(np.uint16) * 257).astype(">u2"),
        RGB / 255,
        np.asfortranarray(RGB / np.float32(255)),
        RGB[..., ::-1].copy()[..., ::-1],
        np.dstack([RGB, np.full((48, 64), 255, np.uint8)]),
    ],
)
def test_arrays_of_every_type_agree_and_are_left_alone(array):
    array.setflags(write=False)
    photo = files.read_photo(array)
    assert np.array_equal(photo.rgb, RGB / np.float32(255))
    assert photo.rgb.flags.c_contiguous and not np.shares_memory(photo.rgb, array)
    assert photo.opacity is None


def test_float_arrays_have_the_depth_that_their_values_need():
    assert files.read_photo(RGB / 255).depth == 8
    assert files.read_photo(SCENE.image).depth == 32


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros(5), "shape"),
        (np.zeros((2, 40, 50)), r"shape is \(2, 40, 50\).*pick one"),
        (np.zeros((8, 3, 40, 50)), "several images"),
        (np.zeros((0, 5, 3)), "no pixels"),
        (np.full((4, 5), 300), "uint16"),
        (np.zeros((4, 5), complex), "complex"),
        (np.linspace(-9, 12, 20).reshape(4, 5), "sigmoid"),
        (np.linspace(-1, 1, 20).reshape(4, 5), "normalised"),
        (io.StringIO("text"), "reading bytes"),
        (np.full((4, 5), np.nan), "NaN"),
        (np.full((4, 5), np.inf), "infinity"),
        (np.full((4, 5), 200.5), "dividing by 255"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), "200 megapixels"),
        ([[1, 2]], "list"),
        (None, "NoneType"),
        (b"", "empty"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not an image"),
        (encoded(np.full((4, 5), np.nan, np.float32), "TIFF"), "NaN"),
        (encoded(np.zeros((4, 5), np.int32), "TIFF"), "int32"),
        (exr(Z=SCENE.alpha), "channels are Z"),
        ("no-such-file.png", "no-such-file.png: there is no such file"),
        (".", "directory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        files.read_photo(source)


@pytest.mark.parametrize("kind", EVERY_FORMAT)
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_truncated_file_is_refused(kind, share, capfd):
    data = EVERY_FORMAT[kind]
    with pytest.raises(InputError, match=r"upload\.bin"):
        files.decode_photo(data[: int(share * len(data))], "upload.bin")
    # OpenEXR prints its own account of the damage, and has no switch for that.
    assert kind == "EXR" or capfd.readouterr() == ("", "")


def test_a_truncated_pillow_image_is_refused():
    with pytest.raises(InputError, match="cut short"):
        files.read_photo(Image.open(io.BytesIO(EVERY_FORMAT["PNG"][:900])))


@pytest.mark.parametrize("kind", EVERY_FORMAT)
def test_a_damaged_file_is_read_or_refused(kind):
    rng = np.random.default_rng(1)
    for _ in range(20):
        data = np.frombuffer(EVERY_FORMAT[kind], np.uint8).copy()
        data[rng.integers(8, min(400, data.size), 3)] = rng.integers(0, 256, 3)
        try:
            rgb = files.read_photo(data.tobytes()).rgb
        except InputError:
            continue
        assert rgb.min() >= 0 and rgb.max() <= 1


def test_gigapixels_are_refused_from_the_header():
    jpeg, bmp = EVERY_FORMAT["JPEG"], EVERY_FORMAT["BMP"]
    size = jpeg.index(b"\xff\xc0") + 5
    for data in (
        deep_png(DEEP, claimed_shape=(50_000, 60_000)),
        jpeg[:size] + struct.pack(">HH", 50_000, 60_000) + jpeg[size + 4 :],
        bmp[:18] + struct.pack("<ii", 60_000, 50_000) + bmp[26:],
    ):
        with pytest.raises(InputError, match="60000x50000, and the limit is 200 megapixels"):
            files.read_photo(data)


def test_a_matte_is_a_grey_picture_or_a_cutouts_alpha():
    alpha = RGBA[..., 3]
    for source in (alpha, encoded(alpha), encoded(RGBA), np.dstack([alpha] * 3), alpha / 255):
        assert np.array_equal(to_bytes(files.read_matte(source, (48, 64))), alpha)
    with pytest.raises(InputError, match=r"truth.*64x48.*64x40"):
        files.read_matte(alpha, (40, 64), "truth")
    with pytest.raises(InputError, match="in colour"):
        files.read_matte(RGB)


def read_in_child():
    with pytest.raises(RuntimeError, match="spawn"):
        files.read_photo(EVERY_FORMAT["PNG"])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_told_to_spawn_and_does_not_hang():
    files.read_photo(EVERY_FORMAT["PNG"])
    child = multiprocessing.get_context("fork").Process(target=read_in_child)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_files_and_hints_need_nothing_heavy():
    heavy = {"numba", "scipy", "OpenEXR", "pillow_heif"}
    code = f"import sys, automatte.files, automatte.hints; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
