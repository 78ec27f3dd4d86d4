"""Files whose tags change what their pixels mean, and inputs as models hand them over."""

import io
import struct

import needs
import numpy as np
import OpenEXR
import pillow_heif
import pytest
import scenes
import tifffile
from pictures import P3_PRIMARIES, encoded, icc_profile, opened, to_bytes
from PIL import Image, ImageCms, PngImagePlugin
from PIL.ExifTags import IFD, Base

import automatte
from automatte import InputError, files
from automatte.files import OutputOptions
from automatte.files.colour import to_linear

SCENE = scenes.furry(48, 64)
RGB, ALPHA = to_bytes(SCENE.image), to_bytes(SCENE.alpha)


def tiff(pixels, **options):
    stream = io.BytesIO()
    tifffile.imwrite(stream, pixels, **{"photometric": "rgb", **options})
    return stream.getvalue()


def exr(pixels, **header):
    stream = io.BytesIO()
    OpenEXR.File(header, {"RGB": np.ascontiguousarray(pixels, np.float32)}).write(stream)
    return stream.getvalue()


def heic(mode, pixels, **options):
    stream = io.BytesIO()
    image = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    image.save(stream, quality=-1, chroma=444, **options)
    return stream.getvalue()


def png(pixels, **chunks):
    info = PngImagePlugin.PngInfo()
    for kind, body in chunks.items():
        info.add(kind.encode(), body)
    return encoded(pixels, pnginfo=info)


def avif(pixels, primaries, transfer):
    data = encoded(pixels, "AVIF", quality=100, subsampling="4:4:4")
    at = data.index(b"nclx") + 4
    return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]


def levels(source):
    return to_bytes(files.read_photo(source).rgb).astype(int)


def written(source, suffix=".png", **options):
    photo = files.read_photo(source)
    alpha = np.ones(photo.shape, np.float32)
    return files.encode_cutout(photo, alpha, photo.rgb, suffix, OutputOptions(**options))


@pytest.mark.parametrize("layout", [{}, {"bigtiff": True}, {"bigtiff": True, "byteorder": ">"}])
def test_a_tiffs_saved_selection_is_not_transparency(layout):
    selection = 255 - ALPHA
    photo = files.read_photo(tiff(np.dstack([RGB, selection]), extrasamples=[0], **layout))
    assert photo.opacity is None and np.array_equal(to_bytes(photo.rgb), RGB)
    for extras, kinds in (([ALPHA, selection], [2, 0]), ([selection, ALPHA], [0, 2])):
        photo = files.read_photo(tiff(np.dstack([RGB, *extras]), extrasamples=kinds, **layout))
        assert np.array_equal(to_bytes(photo.opacity), ALPHA)
    grey = np.dstack([RGB[..., 0], selection, selection])
    photo = files.read_photo(tiff(grey, photometric="minisblack", extrasamples=[0, 0], **layout))
    assert photo.opacity is None and (to_bytes(photo.rgb) == RGB[..., :1]).all()


def test_tiffs_with_layers_or_one_large_strip_are_read():
    layers = (37724, 7, 28_000_000, bytes(28_000_000), False)
    assert np.array_equal(levels(tiff(RGB, extratags=[layers])), RGB)
    large = np.zeros((3000, 3000, 3), np.uint16)
    large[-1, -1] = 65535
    data = tiff(large, rowsperstrip=3000, compression="zlib", compressionargs={"level": 0})
    assert np.array_equal(files.sources.read_raster(data, "image").pixels, large)


def test_a_tiff_with_orientation_0_is_read_unless_it_is_also_damaged():
    data = tiff(RGB, extratags=[(274, 3, 1, 0, False)], compression="zlib", rowsperstrip=8)
    assert np.array_equal(levels(data), RGB)
    for damaged in (data[:3000] + data[3050:] + bytes(50), data[:-500]):
        with pytest.raises(InputError, match="damaged"):
            files.read_photo(damaged)


def two_pages(**first):
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream) as writer:
        writer.write(RGB[::4, ::4], subfiletype=1, **first)
        writer.write(RGB)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tiff(RGB, extratags=[(50706, 1, 4, (1, 4, 0, 0), False)]), "camera raw"),
        (two_pages(subifds=1), "camera raw"),
        (opened(two_pages(subifds=1)), "camera raw"),
        (b"II*\0\x10\0\0\0CR\2\0", "camera raw"),
        (b"FUJIFILMCCD-RAW 0201", "camera raw"),
        (two_pages(), "thumbnail"),
        (tiff(RGB.transpose(2, 0, 1), planarconfig="separate", tile=(16, 16)), "separate plane"),
        (tiff(np.dstack([RGB, ALPHA, ALPHA]), extrasamples=[0, 1]), "premultiplied"),
        (avif(RGB, 9, 16), "PQ"),
        (png(RGB, cICP=bytes([9, 18, 0, 1])), "HLG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_rightly_is_refused_by_name(data, cause):
    with pytest.raises(InputError, match=cause):
        files.read_photo(data)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_is_refused_for_lost_pixels_and_not_for_harmless_flaws(options):
    data = encoded(to_bytes(scenes.furry().image), "JPEG", quality=95, **options)
    whole, late = levels(data), len(data) - 500
    for harmless in (data[:-2], data + b"trailer", data[:20] + b"abc" + data[20:]):
        assert np.array_equal(levels(harmless), whole)
    for damaged in (data[:late] + data[late + 200 :], data[:2000] + data[3000:], data[:-60]):
        with pytest.raises(InputError, match="damaged"):
            files.read_photo(damaged)
        assert np.array_equal(levels(data), whole)


def test_premultiplied_avif_and_heic_have_their_full_colour():
    straight = np.full((16, 16, 4), (200, 100, 50, 128), np.uint8)
    multiplied = np.full((16, 16, 4), (100, 50, 25, 128), np.uint8)
    for data in (
        encoded(straight, "AVIF", alpha_premultiplied=True, quality=100),
        encoded(straight, "AVIF", quality=100),
        heic("RGBa", multiplied),
        heic("RGBa;16", multiplied * np.uint16(257)),
    ):
        assert np.abs(levels(data) - straight[..., :3]).max() <= 3
        assert np.abs(files.read_photo(data).opacity - 0.5).max() < 0.01


def test_limited_range_grey_runs_from_black_to_white():
    grey = np.uint8([[0, 100, 255]]).repeat(16, 0).repeat(16, 1)
    video = np.rint(16 + grey / 255 * 219).astype(np.uint8)
    limited = encoded(grey, "AVIF", range="limited", subsampling="4:0:0", quality=100)
    for data in (
        limited,
        limited.replace(b"colrnclx", b"freenclx"),
        encoded(grey, "AVIF", subsampling="4:0:0", quality=100),
        encoded(grey, "AVIF", range="limited", quality=100),
        heic("L", grey),
        heic("L", video, full_range_flag=0),
        png(video, cICP=bytes([1, 13, 0, 0])),
    ):
        assert np.abs(levels(data) - grey[..., None]).max() <= 1


def test_an_exr_is_its_display_window():
    def window(*corners):
        return np.int32(corners[:2]), np.int32(corners[2:])

    data = exr(SCENE.image, dataWindow=window(-4, 10, 59, 57), displayWindow=window(0, 0, 69, 49))
    expected = np.zeros((50, 70, 3), np.float32)
    expected[10:, :60] = SCENE.image[:40, 4:]
    assert np.array_equal(files.read_photo(data).unclipped, expected)


def test_float_files_on_the_scale_of_integers():
    exact = RGB.astype(np.float32)
    for data in (tiff(exact), tiff(SCENE.image * 255), tiff(exact * 257), exr(exact)):
        assert np.abs(levels(data) - RGB).max() <= 1
        assert np.abs(np.array(opened(written(data)), int)[..., :3] - RGB).max() <= 1
    assert np.allclose(tifffile.imread(io.BytesIO(written(tiff(exact), ".tif")))[..., :3], exact)
    matte = tiff(ALPHA.astype(np.float32), photometric="minisblack")
    assert np.array_equal(to_bytes(files.read_matte(matte)), ALPHA)


@pytest.mark.parametrize("encode", [exr, tiff])
def test_a_brighter_exposure_mattes_as_well_and_stays_brighter(encode):
    errors = {}
    for exposure in (1, 8):
        result = automatte.cut(encode(exposure * SCENE.image), trimap=SCENE.trimap)
        errors[exposure] = np.abs(result.alpha - SCENE.alpha).mean()
    assert errors[8] < 1.2 * errors[1]
    stream = io.BytesIO()
    result.save(stream, format="tif")
    stream.seek(0)
    edge = (SCENE.alpha > 0.3) & (SCENE.alpha < 0.9)
    assert np.abs(tifffile.imread(stream)[..., :3] / 8 - SCENE.foreground)[edge].mean() < 0.06
    assert np.array(result.to_image())[24, 32, :2].tolist() == [255, 255]


# Display P3's (200, 100, 50) in sRGB, by the matrices of CSS Color 4.
P3_ORANGE, IN_SRGB = np.full((16, 16, 3), (200, 100, 50), np.uint8), (215, 93, 31)
P3_POINTS = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329)
CHRM = struct.pack(">8I", *(round(1e5 * value) for value in P3_POINTS[6:] + P3_POINTS[:6]))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (png(P3_ORANGE, cICP=bytes([12, 13, 0, 1])), IN_SRGB),
        (png(P3_ORANGE, gAMA=struct.pack(">I", 45455), cHRM=CHRM), IN_SRGB),
        (png(P3_ORANGE, gAMA=struct.pack(">I", 100_000)), (229, 168, 122)),
        (avif(P3_ORANGE, 12, 13), IN_SRGB),
        (heic("RGB", P3_ORANGE, color_primaries=12, transfer_characteristics=13), IN_SRGB),
        (exr(to_linear(P3_ORANGE / 255), chromaticities=P3_POINTS), IN_SRGB),
    ],
    ids=["cICP", "cHRM", "gAMA", "AVIF", "HEIC", "EXR"],
)
def test_colour_tags_are_kept_as_a_profile(data, expected):
    in_pillow = data.startswith(b"\x89PNG") or b"avif" in data[:32]
    for source in (data, Image.open(io.BytesIO(data))) if in_pillow else (data,):
        image = opened(written(source, background="white"))
        profile = io.BytesIO(image.info["icc_profile"])
        shown = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"))
        assert np.abs(np.array(shown, int) - expected).max() <= 3
    assert np.abs(levels(written(data, ".bmp", background="white")) - expected).max() <= 3


def test_an_exr_keeps_its_chromaticities_and_values():
    data = written(exr(SCENE.image, chromaticities=P3_POINTS), ".exr")
    file = OpenEXR.File(io.BytesIO(data))
    assert file.header()["chromaticities"] == pytest.approx(P3_POINTS)
    assert np.array_equal(file.channels()["RGBA"].pixels[..., :3], SCENE.image)


def test_tags_that_mean_srgb_or_yield_to_a_profile_add_none():
    for data in (png(RGB, gAMA=struct.pack(">I", 45455)), png(RGB, sRGB=b"\0", cHRM=CHRM)):
        assert files.read_photo(data).profile is None
    assert files.read_photo(avif(RGB, 2, 2)).profile is None
    profile = icc_profile(P3_PRIMARIES)
    assert files.read_photo(encoded(RGB, "AVIF", icc_profile=profile)).profile == profile


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp", ".avif", ".heic"])
def test_camera_data_keeps_its_accents(suffix, encoding):
    exif, text = Image.Exif(), "© 2026 José"
    stored = text.encode(encoding)
    blank = "#" * len(stored)
    exif.update({Base.Copyright: blank, Base.Artist: blank, IFD.Exif: {Base.LensModel: blank}})
    photo = encoded(RGB, "JPEG", exif=exif.tobytes().replace(blank.encode(), stored))
    data = written(photo, suffix, background="white", keep_metadata=True)
    kept = Image.Exif()
    kept.load(files.read_photo(data).exif)
    for value in (kept[Base.Copyright], kept[Base.Artist], kept.get_ifd(IFD.Exif)[Base.LensModel]):
        assert value.encode("latin-1").decode().rstrip("\0") == text


class Foreign:
    def __array__(self, dtype=None, copy=None):
        return RGB


def test_inputs_as_programs_hand_them_over(tmp_path):
    first, path = RGB.transpose(2, 0, 1), tmp_path / "photo.png"
    path.write_bytes(encoded(RGB))
    just_written = io.BytesIO()
    just_written.write(encoded(RGB))
    arrays = [Foreign(), first, first[None] / 255, RGB[None], RGB.astype(int), RGB.astype(float)]
    for source in (*arrays, just_written, bytearray(encoded(RGB))):
        assert np.array_equal(levels(source), RGB)
    with path.open("rb") as stream:
        assert files.read_photo(stream).path == path


def test_tensors():
    needs.module("torch")
    import torch

    tensor = torch.tensor(RGB).permute(2, 0, 1)[None] / 255
    for source in (tensor, tensor.clone().requires_grad_(), tensor.bfloat16()):
        assert np.abs(levels(source) - RGB).max() <= 1
    assert np.array_equal(files.read_matte(torch.tensor(ALPHA > 127).long()[None]), ALPHA > 127)


def test_overshoot_from_resampling_is_clipped():
    overshot = 1.19 * SCENE.alpha - 0.09
    assert np.array_equal(files.read_matte(overshot[None, None]), overshot.clip(0, 1))
