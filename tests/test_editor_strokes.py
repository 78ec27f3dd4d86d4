"""The editor's rasteriser, against a direct measurement of distances."""

from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from automatte.editor import strokes
from automatte.editor.strokes import BRUSHES, Stroke
from automatte.files import read_photo
from automatte.hints import Hints, read_hints

SHAPE = (30, 40)
places = st.integers(-2000, 6000).map(lambda hundredths: hundredths / 100)


def painted(shape, photo_shape, *lines):
    marks = np.zeros(shape, np.uint8)
    made = [Stroke(BRUSHES[brush], radius, np.array(at, float)) for brush, radius, at in lines]
    strokes.paint(marks, made, photo_shape)
    return marks


def distance_to(points):
    rows, columns = np.indices(SHAPE) + 0.5
    centres, corners = columns + 1j * rows, [complex(*point) for point in points]
    nearest = abs(centres - corners[0])
    for start, end in pairwise(corners):
        if start != end:
            along = ((centres - start) / (end - start)).real.clip(0, 1)
            nearest = np.minimum(nearest, abs(centres - start - along * (end - start)))
    return nearest


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(places, places), min_size=1, max_size=5), st.floats(0.75, 25))
def test_a_stroke_covers_the_pixels_within_its_radius(points, radius):
    marks, distance = painted(SHAPE, SHAPE, ("keep", radius, points)), distance_to(points)
    decided = abs(distance - radius) > 1e-6
    assert np.array_equal(marks[decided] == 1, distance[decided] < radius)


def test_a_hairline_on_a_large_photo_is_unbroken_in_the_preview():
    line = ("keep", 0.5, [(200, 100), (3800, 2900)])
    marks = painted(SHAPE, (3000, 4000), line, ("remove", 0.5, [(3000, 500)]))
    assert ndimage.label(marks == 1)[1] == 1
    assert marks[1, 2] == marks[28, 37] == 1
    assert marks[5, 30] == 2


def test_saved_hairlines_survive_reduction():
    marks = np.zeros((301, 403), np.uint8)
    marks[155], marks[300, 402] = 1, 2
    small = strokes.marks_of(Hints(strokes.labels_of(marks)).resized(SHAPE))
    assert (small[15] == 1).all()
    assert small[-1, -1] == 2
    assert np.count_nonzero(small) == 41


def test_later_strokes_win_but_soft_goes_under_and_the_layer_reads_back_unchanged():
    marks = painted(
        SHAPE,
        SHAPE,
        ("keep", 3, [(0, 10), (40, 10)]),
        ("remove", 2, [(10, 0), (10, 30)]),
        ("soft", 2, [(20, 0), (20, 30)]),
        ("erase", 2, [(30, 0), (30, 30)]),
    )
    layer = strokes.as_layer(marks)
    expected = [[255, 255, 255, 255], [0, 0, 0, 255], [128, 128, 128, 255], [0, 0, 0, 0]]
    assert layer[[10, 10, 20, 10], [2, 10, 20, 30]].tolist() == expected
    assert marks[10, 20] == BRUSHES["keep"]
    hints = read_hints(read_photo(np.zeros((*SHAPE, 3))), strokes=layer)
    assert np.array_equal(strokes.marks_of(hints), marks)
    assert np.array_equal(strokes.labels_of(marks), hints.labels)
