"""A hint means the same however it was saved, or is refused with the reason."""

import numpy as np
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import (
    P3_PRIMARIES,
    deep_png,
    encoded,
    icc_profile,
    opened,
    stored,
    tagged,
    to_bytes,
)
from PIL import Image, ImageCms
from scipy import ndimage

from automatte import InputError, files
from automatte.hints import read_hints

SCENE = scenes.furry()
RGB, TRIMAP, MASK = to_bytes(SCENE.image), SCENE.trimap, SCENE.mask
PHOTO = files.read_photo(RGB)
STROKES = np.full(PHOTO.shape, 128, np.uint8)
STROKES[45:51, 50:75], STROKES[10:70, 5:11], STROKES[84:89, 90:120] = 255, 0, 0
WHITE, BLACK, RED, GREEN, BLUE = (255,) * 3, (0,) * 3, (255, 0, 0), (0, 255, 0), (0, 0, 255)
MUTED_RED, MUTED_GREEN, MUTED_BLUE = (237, 28, 36), (34, 177, 76), (63, 72, 204)
PALETTES = [
    (WHITE, BLACK),
    (RED, BLUE),
    (GREEN, RED),
    (MUTED_RED, MUTED_BLUE),
    (MUTED_GREEN, MUTED_RED),
    ((0, 128, 0), RED),
]


def labels(photo=PHOTO, **hints):
    return read_hints(photo, **hints).labels


def coats(strokes, blur):
    sharp = [(strokes == value).astype(float) for value in (255, 0)]
    return [np.minimum(1.1 * ndimage.gaussian_filter(coat, blur), 1) for coat in sharp]


def painted(picture, keep=WHITE, remove=BLACK, blur=0, strokes=STROKES):
    picture = np.broadcast_to(picture, (*strokes.shape, 3)).astype(float)
    for colour, coat in zip((keep, remove), coats(strokes, blur), strict=True):
        picture += coat[..., None] * (colour - picture)
    return np.rint(picture).astype(np.uint8)


def layer(keep=WHITE, remove=BLACK, blur=0, opacity=1, strokes=STROKES):
    keeps, removes = coats(strokes, blur)
    colours = np.where((keeps > removes)[..., None], keep, remove)
    return np.dstack([colours.astype(np.uint8), to_bytes(opacity * np.maximum(keeps, removes))])


def assert_close(found, expected, recall=0.85):
    """Most of each class is found, and nothing is marked more than a pixel outside it."""
    for value in (0, 255):
        wanted, marked = expected == value, found == value
        assert (marked & wanted).sum() >= recall * wanted.sum()
        assert not (marked & ~ndimage.binary_dilation(wanted, np.ones((3, 3)))).any()


MAP_FORMS = {
    "uint8": lambda levels: levels,
    "uint16": lambda levels: levels.astype(np.uint16) * 257,
    "widened": lambda levels: levels.astype(np.uint16),
    "float64": lambda levels: np.where(levels == 128, 0.5, levels / 255),
    "fortran": np.asfortranarray,
    "rgb": lambda levels: np.dstack([levels] * 3),
    "opaque rgba": lambda levels: Image.fromarray(levels).convert("RGBA"),
    "palette": lambda levels: encoded(Image.fromarray(levels).convert("RGB").quantize(3)),
    "16-bit file": lambda levels: deep_png(levels.astype(np.uint16) * 257),
    "16-bit pillow": lambda levels: opened(deep_png(levels.astype(np.uint16) * 257)),
    "transparent": lambda levels: np.dstack([levels, np.uint8(255) * (levels != 128)]),
    "jpeg": lambda levels: encoded(levels, "JPEG", quality=75),
    "colour jpeg": lambda levels: encoded(np.dstack([levels] * 3), "JPEG", quality=75),
    "webp": lambda levels: encoded(levels, "WEBP"),
    "gif": lambda levels: encoded(levels, "GIF"),
    "anti-aliased": lambda levels: ndimage.gaussian_filter(levels / 255, 0.5),
    "off white and black": lambda levels: np.clip(levels, 3, 250),
}


@pytest.mark.parametrize("form", MAP_FORMS)
@pytest.mark.parametrize(("argument", "clean"), [("trimap", TRIMAP), ("strokes", STROKES)])
def test_a_map_gives_the_same_labels_in_any_form(form, argument, clean):
    found = labels(**{argument: MAP_FORMS[form](clean)})
    assert np.array_equal(found, clean)
    assert found.dtype == np.uint8 and found.flags.c_contiguous
    assert not np.shares_memory(found, clean)


@pytest.mark.parametrize("grey", [5, 30, 64, 102, 127, 200, 240])
def test_a_trimap_may_have_any_middle_grey(grey):
    trimap = np.where(TRIMAP == 128, grey, TRIMAP).astype(np.uint8)
    assert np.array_equal(labels(trimap=trimap), TRIMAP)
    if 30 <= grey <= 200:
        assert_close(labels(trimap=encoded(trimap, "JPEG", quality=90)), TRIMAP, recall=0.99)


def test_every_grey_of_a_trimap_is_unknown():
    two_greys = TRIMAP.copy()
    two_greys[:48][TRIMAP[:48] == 128] = 40
    assert np.array_equal(labels(trimap=two_greys), TRIMAP)
    ramp = np.broadcast_to(np.clip(np.arange(128) * 5 - 190, 0, 255).astype(np.uint8), (96, 128))
    assert np.array_equal(labels(trimap=ramp) == 128, (ramp > 25) & (ramp < 230))


@pytest.mark.parametrize("palette", PALETTES)
@pytest.mark.parametrize("opacity", [1, 0.4])
def test_strokes_on_a_layer(palette, opacity):
    assert np.array_equal(labels(strokes=encoded(layer(*palette, opacity=opacity))), STROKES)
    assert_close(labels(strokes=layer(*palette, blur=1.2, opacity=opacity)), STROKES)
    assert_close(labels(strokes=encoded(layer(*palette, opacity=opacity), "WEBP")), STROKES)


def test_grey_on_a_layer_marks_an_edge_as_soft_and_overrides_a_trimap():
    strokes = layer()
    strokes[2, 20:40] = (128, 128, 128, 255)
    hints = read_hints(PHOTO, strokes=strokes, trimap=TRIMAP)
    assert np.array_equal(np.argwhere(hints.soft), [(2, x) for x in range(20, 40)])
    assert (hints.labels[hints.soft] == 128).all() and (TRIMAP[hints.soft] == 0).all()
    assert read_hints(PHOTO, strokes=layer()).soft is None


@pytest.mark.parametrize("palette", PALETTES)
def test_strokes_on_a_copy_of_the_photo(palette):
    assert np.array_equal(labels(strokes=painted(RGB, *palette)), STROKES)
    soft = painted(RGB, *palette, blur=1.2)
    assert_close(labels(strokes=soft), STROKES)
    # That blue is nearly the backdrop's own, so JPEG hides most of it. Nothing may be made up.
    recall = 0 if MUTED_BLUE in palette else 0.75
    for copy in (painted(RGB, *palette), soft):
        assert_close(labels(strokes=encoded(copy, "JPEG", quality=80)), STROKES, recall)


def test_red_on_reddish_and_blue_on_bluish_in_a_jpeg():
    picture = np.where(MASK[..., None] > 0, np.uint8([205, 45, 40]), np.uint8([40, 45, 205]))
    copy = encoded(painted(picture, RED, BLUE), "JPEG", quality=90, subsampling=0)
    assert_close(labels(files.read_photo(picture), strokes=copy), STROKES, recall=0.75)


@pytest.mark.parametrize("canvas", [WHITE, BLACK, (128, 128, 128)])
def test_coloured_strokes_on_a_plain_canvas(canvas):
    picture = painted(np.array(canvas), RED, BLUE)
    assert np.array_equal(labels(strokes=picture), STROKES)
    assert_close(labels(strokes=encoded(picture, "JPEG", quality=85)), STROKES)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize("grey", [False, True])
def test_a_white_or_black_subject_is_not_a_stroke(kind, grey):
    picture = np.repeat(RGB[..., :1], 3, axis=2) if grey else RGB.copy()
    picture[25:40, 50:80], picture[55:70, 50:80], picture[:25, 100:] = 0, 255, 255
    found = labels(files.read_photo(picture), strokes=encoded(painted(picture), kind))
    assert_close(found, STROKES)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_white_on_nearly_white_and_black_on_nearly_black(kind):
    picture = np.where(MASK[..., None] > 0, 235 + RGB // 32, 14 + RGB // 32).astype(np.uint8)
    found = labels(files.read_photo(picture), strokes=encoded(painted(picture), kind, quality=90))
    assert_close(found, STROKES, recall=1 if kind == "PNG" else 0.6)


def test_a_jpeg_saved_again_at_its_own_quality_has_noise_only_by_the_strokes():
    original = encoded(np.where(MASK[..., None] > 0, np.uint8(12), np.uint8([243] * 3)), "JPEG")
    copy = encoded(painted(np.array(opened(original))), "JPEG")
    assert_close(labels(files.read_photo(original), strokes=copy), STROKES)


def test_invisible_paint_is_explained():
    picture = np.where(MASK[..., None] > 0, np.uint8(255), RGB)
    with pytest.raises(InputError, match=r"foreground.*same colour"):
        labels(files.read_photo(picture), strokes=painted(picture))


def test_an_eight_bit_copy_of_a_sixteen_bit_photo():
    deep = np.rint(SCENE.image * 65535).astype(np.uint16)
    copy = painted((deep >> 8).astype(np.uint8))
    assert np.array_equal(labels(files.read_photo(deep), strokes=copy), STROKES)


def test_a_copy_that_lost_or_converted_the_profile():
    profile = icc_profile(P3_PRIMARIES)
    data = encoded(RGB, icc_profile=profile)
    source = ImageCms.ImageCmsProfile(ImageCms.core.profile_frombytes(profile))
    converted = ImageCms.profileToProfile(opened(data), source, ImageCms.createProfile("sRGB"))
    for copy in (RGB, np.array(converted)):
        assert_close(labels(files.read_photo(data), strokes=painted(copy)), STROKES, recall=1)


def test_a_photo_with_holes_takes_a_copy_or_a_layer():
    alpha = np.full(PHOTO.shape, 255, np.uint8)
    alpha[:30, 90:] = 0
    photo = files.read_photo(np.dstack([RGB, alpha]))
    copy = np.dstack([painted(RGB) * (alpha[..., None] > 0), alpha])
    assert np.array_equal(labels(photo, strokes=copy), STROKES)
    assert np.array_equal(labels(photo, strokes=layer()), STROKES)


@pytest.mark.parametrize("colours", ["yellow, #f0f", ("yellow", (255, 0, 255))])
def test_other_colours_are_refused_until_named(colours):
    pair = (255, 255, 0), (255, 0, 255)
    for strokes in (layer(*pair), painted(RGB, *pair), painted(np.array(WHITE), *pair)):
        with pytest.raises(InputError, match=r"#ff.*--stroke-colours"):
            labels(strokes=strokes)
        assert np.array_equal(labels(strokes=strokes, stroke_colours=colours), STROKES)


def test_named_colours_can_swap_the_usual_meanings():
    swapped = np.where(STROKES == 128, 128, 255 - STROKES)
    assert np.array_equal(labels(strokes=STROKES, stroke_colours="black,white"), swapped)
    assert np.array_equal(labels(strokes=layer(RED, BLUE), stroke_colours="blue,red"), swapped)


@pytest.mark.parametrize("colours", ["red", "red,green,blue", "red,nope", "red,#fa0000", 5])
def test_bad_stroke_colours(colours):
    with pytest.raises(InputError, match="stroke colour"):
        labels(strokes=STROKES, stroke_colours=colours)


@pytest.mark.parametrize("draw", [layer, lambda *pair, **more: painted(RGB, *pair, **more)])
def test_corrections_may_hold_one_class_unless_it_is_red(draw):
    for value, colour in [(255, WHITE), (0, BLACK), (255, GREEN), (0, BLUE)]:
        one_class = np.where(value == STROKES, value, 128)
        strokes = draw(colour, colour, strokes=one_class)
        assert np.array_equal(labels(strokes=strokes, mask=MASK), one_class)
        with pytest.raises(InputError, match="background" if value else "foreground"):
            labels(strokes=strokes)
    with pytest.raises(InputError, match=r"only colour.*is red"):
        labels(strokes=draw(RED, RED), mask=MASK)
    assert (labels(strokes=draw(strokes=np.full_like(STROKES, 128)), mask=MASK) == 128).all()


def test_three_colours_are_refused():
    for strokes in (layer(RED, BLUE), painted(RGB, RED, BLUE)):
        strokes[84:89, 90:120, :3] = GREEN
        with pytest.raises(InputError, match="Cannot tell"):
            labels(strokes=strokes)


def test_strokes_override_a_trimap():
    strokes = np.full_like(TRIMAP, 128)
    strokes[:3] = 255
    expected = np.where(strokes == 255, 255, TRIMAP)
    assert np.array_equal(labels(trimap=TRIMAP, strokes=strokes), expected)


MASK_FORMS = {
    "0/255": MASK,
    "0/1": MASK // 255,
    "0/1 file": encoded(MASK // 255),
    "0/1 in 16 bits": (MASK // 255).astype(np.uint16),
    "bool": MASK > 0,
    "float": MASK / 255,
    "one bit": encoded(MASK > 0),
    "jpeg": encoded(MASK, "JPEG", quality=60),
    "cut-out": encoded(np.dstack([RGB, MASK])),
    "black cut-out": np.dstack([0 * MASK, MASK]),
    "class colour": (MASK[..., None] // 255) * np.uint8([128, 0, 0]),
}


@pytest.mark.parametrize("form", MASK_FORMS)
def test_a_mask_is_the_same_in_any_form(form):
    hints = read_hints(PHOTO, mask=MASK_FORMS[form])
    assert np.array_equal(hints.mask, MASK / 255)
    assert hints.mask.dtype == np.float32 and hints.mask.flags.c_contiguous
    assert (hints.labels == 128).all()


def test_a_soft_mask_stays_soft():
    soft = to_bytes(SCENE.alpha)
    assert np.array_equal(to_bytes(read_hints(PHOTO, mask=encoded(soft)).mask), soft)
    assert np.abs(read_hints(PHOTO, mask=encoded(soft, "JPEG")).mask - SCENE.alpha).mean() < 0.01


@pytest.mark.parametrize("size", [(64, 48), (43, 32), (50, 37), (300, 225)])
def test_a_mask_at_another_resolution_is_resized_in_place(size):
    scaled = Image.fromarray(MASK).resize(size, Image.Resampling.BOX)
    mask = read_hints(PHOTO, mask=scaled).mask
    assert mask.shape == PHOTO.shape and mask.min() == 0 and mask.max() == 1
    assert np.mean((mask > 0.5) != (MASK > 0)) < 0.005
    assert np.allclose(ndimage.center_of_mass(mask), ndimage.center_of_mass(MASK), atol=0.2)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_hint_for_a_rotated_photo_need_not_carry_the_tag(orientation):
    photo = files.read_photo(tagged(RGB, orientation))
    copy = painted(RGB)
    forms = [STROKES, tagged(STROKES, orientation), copy, stored(copy, orientation)]
    if orientation >= 5:
        forms.append(stored(STROKES, orientation))
    for strokes in forms:
        assert np.array_equal(labels(photo, strokes=strokes), STROKES)


@pytest.mark.parametrize(
    ("hints", "cause"),
    [
        ({"trimap": TRIMAP, "mask": MASK}, "one of them"),
        ({"strokes": STROKES[::2, ::2]}, "64x48.*128x96"),
        ({"trimap": TRIMAP.T}, "on its side"),
        ({"mask": MASK[:, :110]}, "proportions"),
        ({"mask": MASK[:-1]}, "proportions"),
        ({"trimap": np.minimum(TRIMAP, 128)}, "foreground"),
        ({"trimap": np.maximum(TRIMAP, 128)}, "background"),
        ({"trimap": RGB}, "in colour"),
        ({"mask": 0 * MASK}, "foreground"),
        ({"mask": MASK | 255}, "background"),
        ({"mask": RGB}, "several colours"),
        ({"strokes": RGB}, "copy of the photo"),
        ({"strokes": MASK}, "as a mask"),
        ({"strokes": encoded(MASK, "JPEG")}, "as a mask"),
        ({"strokes": painted(RGB[..., ::-1])}, "not a copy of this photo"),
        ({"strokes": painted(RGB[..., :1])}, "copy of this photo"),
        ({"strokes": "missing.png"}, "strokes missing.png"),
        ({"mask": np.full(PHOTO.shape, np.nan)}, "mask.*NaN"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_hint_is_refused_with_its_cause(hints, cause):
    with pytest.raises(InputError, match=cause):
        read_hints(PHOTO, **hints)


def test_hints_remember_their_files(tmp_path):
    paths = {"strokes": tmp_path / "s.png", "mask": tmp_path / "m.png"}
    paths["strokes"].write_bytes(encoded(STROKES))
    paths["mask"].write_bytes(encoded(MASK))
    assert read_hints(PHOTO, **paths).sources == tuple(paths.values())


SHAPES = st.tuples(st.integers(1, 24), st.integers(1, 24))


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(shape=SHAPES, form=st.sampled_from(["trimap", "map", "layer", "copy"]))
def test_random_marks_of_any_size_are_read_exactly(shape, form):
    rng = np.random.default_rng(shape)
    picture = rng.integers(40, 216, (*shape, 3), dtype=np.uint8)
    marks = rng.choice(np.uint8([0, 128, 255]), shape, p=[0.1, 0.8, 0.1])
    drawn = {"layer": layer(strokes=marks), "copy": painted(picture, strokes=marks)}
    hint = {"trimap" if form == "trimap" else "strokes": drawn.get(form, marks)}
    if marks.min() > 0 or marks.max() < 255:
        with pytest.raises(InputError):
            labels(files.read_photo(picture), **hint)
    else:
        assert np.array_equal(labels(files.read_photo(picture), **hint), marks)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    shape=SHAPES,
    channels=st.integers(1, 4),
    dtype=st.sampled_from([np.uint8, np.uint16, np.bool_, np.float32, np.float64]),
    argument=st.sampled_from(["strokes", "trimap", "mask"]),
)
def test_any_array_gives_valid_hints_or_a_refusal(shape, channels, dtype, argument):
    rng = np.random.default_rng([*shape, channels])
    white = np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1
    hint = (rng.random((*shape, channels)).round(1) * white).astype(dtype)
    hint.setflags(write=False)
    try:
        hints = read_hints(files.read_photo(rng.random((*shape, 3))), **{argument: hint})
    except InputError as error:
        assert argument in str(error)
    else:
        assert hints.labels.shape == shape and set(hints.labels.flat) <= {0, 128, 255}
        assert hints.mask is None or (hints.mask.min() >= 0 and hints.mask.max() <= 1)


def mask_of(source, photo=PHOTO):
    return read_hints(photo, mask=source).mask


@pytest.mark.parametrize("colour", [WHITE, (128, 0, 0)])
@pytest.mark.parametrize("angle", [0, 1, 30])
def test_a_mask_on_black_with_transparent_corners_is_read_by_its_colour(angle, colour):
    drawn = Image.fromarray(np.uint8((MASK[..., None] > 0) * colour)).convert("RGBA")
    drawn.putpixel((0, 0), (0, 0, 0, 0))
    turned = drawn.rotate(angle)
    expected = np.array(turned)[..., 0] > 0
    assert np.array_equal(mask_of(encoded(turned)), expected)
    assert colour != WHITE or np.array_equal(files.read_matte(turned), expected)


def test_the_cutout_of_a_black_and_white_subject_is_still_read_by_its_alpha():
    stripes = np.broadcast_to(np.uint8(np.arange(128) // 4 % 2 * 255), MASK.shape)
    photo = files.read_photo(np.where(MASK > 0, stripes, np.uint8(128)))
    assert np.array_equal(mask_of(np.dstack([stripes, MASK]), photo), MASK / 255)
    assert np.array_equal(files.read_matte(np.dstack([stripes, MASK])), MASK / 255)


@pytest.mark.parametrize("number", [1, 15])
def test_a_label_map_has_its_subject_in_the_class_and_its_border_unknown(number):
    core = ndimage.binary_erosion(MASK, iterations=3)
    expected = np.where(core, 255, np.minimum(MASK, 128))
    numbers = np.where(core, number, MASK)
    for source in (numbers, encoded(numbers.astype(np.uint8))):
        assert np.array_equal(to_bytes(mask_of(source)), expected)
        assert np.array_equal(labels(trimap=source), expected)
        assert np.array_equal(to_bytes(files.read_matte(source)), expected)
    palette = Image.fromarray(numbers.astype(np.uint8))
    palette.putpalette([0, 0, 0, *[128, 0, 0] * 254, 224, 224, 192])
    assert np.array_equal(to_bytes(mask_of(encoded(palette))), expected)
    numbers[:48][core[:48]] += 1
    with pytest.raises(InputError, match="several classes"):
        mask_of(numbers)


@pytest.mark.parametrize("colours", [RGB, RGB[..., 1]], ids=["colour", "grey"])
def test_a_cutout_given_as_a_trimap_is_pointed_to_mask(colours):
    with pytest.raises(InputError, match=r"cut-out.*--mask"):
        labels(trimap=np.dstack([colours, MASK]))


def off_centre(picture, width=128):
    return np.roll(picture, (-9, width // 2 - 44), axis=(0, 1))[:, :width]


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("width", [128, 96])
def test_the_photo_tells_which_way_up_an_untagged_mask_or_trimap_goes(orientation, width):
    photo = files.read_photo(tagged(off_centre(RGB, width), orientation))
    mask, trimap = off_centre(MASK, width), off_centre(TRIMAP, width)
    for made in (lambda upright: upright, lambda upright: stored(upright, orientation)):
        assert np.array_equal(mask_of(made(mask), photo), mask / 255)
        assert np.array_equal(labels(photo, trimap=made(trimap)), trimap)


@pytest.mark.parametrize("padding", [(0, 0), (0, 32), (16, 16)], ids=str)
@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_networks_square_mask_may_be_stretched_or_padded(padding, orientation):
    photo, mask = files.read_photo(tagged(off_centre(RGB), orientation)), off_centre(MASK)
    square = np.array(Image.fromarray(np.pad(mask, (padding, (0, 0)))).resize((256, 256)))
    for source in (square, stored(square, orientation)):
        assert np.mean((mask_of(source[None, None] / 255, photo) > 0.5) != (mask > 0)) < 0.005
