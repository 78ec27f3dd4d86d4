"""Where the subject is, by pretrained models. Importing this takes seconds, and needs the extra.

Our head on DINOv2 believes in the whole subject, patch by patch. SAM outlines that belief. Each
mark that is still on the wrong side then adds or removes the part that SAM finds under it.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage
from scipy.special import expit, logit

from automatte.arrays import BACKGROUND, FOREGROUND, Flags, Floats
from automatte.errors import InputError, NoSubjectError
from automatte.hints import Hints, Prompts
from automatte.models import dino, sam, subject_head
from automatte.models.semantic import DINO, Models
from automatte.numerics.regions import dilate, erode, resize_labels
from automatte.numerics.resample import resize
from automatte.numerics.threads import parallel_map
from automatte.scene import Picture
from automatte.stages import outlines
from automatte.stages.outlines import GRID, SIDE, Cell

OPINION_WEIGHT = 1.0
FAINTEST_SUBJECT = -1.5
"""With no hint, some patch must have these log odds."""

# Strokes stray this far over an edge without meaning to.
_STROKE_SLIP = 3
_MOST_STROKE_CORRECTIONS = 8
_DOUBT_REACH = 21


class _Encoded(NamedTuple):
    sam: sam.Encoding
    graph: subject_head.Graph


class _Marks(NamedTuple):
    """The hints, on SAM's grid."""

    kept: Flags
    removed: Flags
    box: tuple[float, ...] | None
    """In 0..1."""


def encode(picture: Picture, models: Models) -> _Encoded:
    """Run both encoders. The picture keeps what they give."""
    steps: tuple[tuple[Callable[..., Any], str], ...] = (
        (sam.encode, models.sam),
        (_graph, models.dino),
    )
    return _Encoded(*parallel_map(lambda step: picture.shared(*step), steps))


def _graph(picture: Picture, name: str) -> subject_head.Graph:
    return subject_head.prepare(dino.describe(picture, name))


def find_subject(
    picture: Picture, hints: Hints, models: Models, opinion: Floats | None = None
) -> Floats:
    """The probability of subject at the size of `hints`, which is near a half where unsure.

    `picture` is at full size. `opinion` is another probability from the strokes, of any size.
    """
    encoded = encode(picture, models)
    labels, prompts = resize_labels(hints.labels, GRID), hints.prompts
    box = prompts.box and tuple(np.divide(prompts.box, 2 * picture.shape[::-1]).tolist())
    strokes = _Marks(labels == FOREGROUND, labels == BACKGROUND, box)
    clicks = list(_clicks(prompts, picture.shape))
    if hints.mask is None:
        logits = _select(encoded, strokes, clicks, opinion)
        probability = expit(resize(logits, hints.shape))
    else:
        probability = hints.mask if prompts else _snapped(encoded, hints.mask)
    probability = probability * _cover(box, hints.shape)
    inside = resize(probability, GRID) > 0.5
    for keeps, part in _corrections(encoded, inside, strokes, clicks):
        chance = expit(resize(part, hints.shape))
        probability = np.maximum(probability, chance) if keeps else probability * (1 - chance)
    return np.asarray(probability, np.float32)


def _clicks(prompts: Prompts, shape: tuple[int, int]) -> Iterator[tuple[bool, Cell]]:
    for keeps, points in ((True, prompts.keep), (False, prompts.remove)):
        for x, y in points:
            middle = (int(y) + 0.5) / shape[0], (int(x) + 0.5) / shape[1]
            yield keeps, (int(SIDE * middle[0]), int(SIDE * middle[1]))


def _cover(box: tuple[float, ...] | None, shape: tuple[int, int]) -> Floats:
    """How much of each pixel lies in the box."""
    left, top, right, bottom = box or (0, 0, 1, 1)
    rows, columns = (
        np.diff(np.arange(size + 1, dtype=np.float32).clip(low * size, high * size))
        for size, low, high in ((shape[0], top, bottom), (shape[1], left, right))
    )
    return np.outer(rows, columns)


def _believe(encoded: _Encoded, marks: _Marks) -> Floats:
    """The head's log odds. A patch with marks of both kinds has neither."""
    shape = encoded.graph.shape
    kept, removed = (resize(plane, shape) for plane in marks[:2])
    planes = [
        (own > 0.25 * own.max()) & (other == 0) for own, other in ((kept, removed), (removed, kept))
    ]
    planes.append(1 - _cover(marks.box, shape))
    return resize(subject_head.believe(encoded.graph, np.array(planes, np.float32)), GRID)


def _select(
    encoded: _Encoded, strokes: _Marks, clicks: list[tuple[bool, Cell]], opinion: Floats | None
) -> Floats:
    """The log odds of what a box or strokes of both kinds pick, or else the first click."""
    marks, nothing, box = strokes, np.zeros(GRID, bool), strokes.box
    prompt: sam.Prompt = ()
    if not (strokes.kept.any() and strokes.removed.any()):
        marks, opinion = _Marks(nothing.copy(), nothing, box), None
        if not box and clicks and clicks[0][0]:
            marks.kept[clicks[0][1]] = True
            prompt = (outlines.point(clicks[0][1]),)
    if box:
        prompt = (box[0], box[1], sam.TOP_LEFT), (box[2], box[3], sam.BOTTOM_RIGHT)
    hinted = box or marks.kept.any()
    if not hinted and encoded.graph.content is None:
        raise InputError(
            f"Only {DINO} can find a subject unaided, and --model names another model. "
            "Leave it out, or give a box, a click or strokes."
        )
    belief = _believe(encoded, marks)
    if opinion is not None:
        belief += np.float32(OPINION_WEIGHT) * logit(resize(opinion, GRID).clip(0.05, 0.95))
    if not hinted and belief.max() < FAINTEST_SUBJECT:
        if strokes.kept.any():
            return np.full(GRID, -outlines.SURE, np.float32)
        raise NoSubjectError(
            "The photo has no clear subject. Say what to keep with a box, a click or strokes."
        )
    return _tempered(outlines.outline(encoded.sam, belief, prompt, marks.kept), belief)


def _tempered(logits: Floats, belief: Floats) -> Floats:
    """SAM is sure of any outline. Be only as sure as the belief is of that side, nearby."""
    inside, outside = (
        1 + 1.5 * ndimage.maximum_filter(side, _DOUBT_REACH).clip(-0.4)
        for side in (belief, -belief)
    )
    return np.asarray(logits.clip(-outside, inside), np.float32)


def _snapped(encoded: _Encoded, mask: Floats) -> Floats:
    """Move a mask's outline onto that of the objects that it covers."""
    rough = resize(mask, GRID)
    if rough.max() <= 0.5:
        return mask
    logits = outlines.outline(encoded.sam, logit(rough.clip(0.1, 0.9)), (), np.zeros(GRID, bool))
    shape = mask.shape[0], mask.shape[1]
    near = resize(dilate(rough > 0.5, 3) & ~erode(rough > 0.5, 3), shape) > 0.5
    found = expit(resize(logits, shape))
    return np.where(near & ((found > 0.5) != (mask > 0.5)), found, mask)


def _corrections(
    encoded: _Encoded, inside: Flags, strokes: _Marks, clicks: list[tuple[bool, Cell]]
) -> Iterator[tuple[bool, Floats]]:
    """Whether to keep or remove a part, and its log odds, for each mark on the wrong side."""
    marks = _Marks(strokes.kept.copy(), strokes.removed.copy(), None)
    for keeps, cell in clicks:
        (marks.kept if keeps else marks.removed)[cell] = True
    gain = None
    for keeps, cell in _wrong_marks(inside, strokes, clicks):
        if gain is None:
            gain = np.tanh(_believe(encoded, marks) / 2)
        wrong, spared = (~inside, marks.removed) if keeps else (inside.copy(), marks.kept)
        part = outlines.part_at(encoded.sam, cell, wrong, spared, gain if keeps else -gain)
        inside[part > 0] = keeps
        yield keeps, part


def _wrong_marks(
    inside: Flags, strokes: _Marks, clicks: list[tuple[bool, Cell]]
) -> Iterator[tuple[bool, Cell]]:
    """The caller corrects `inside` between one mark and the next."""
    for _ in range(_MOST_STROKE_CORRECTIONS):
        missed = strokes.kept & erode(~inside, _STROKE_SLIP)
        extra = strokes.removed & erode(inside, _STROKE_SLIP)
        if not (wrong := missed | extra).any():
            break
        parts, _ = ndimage.label(wrong, np.ones((3, 3)))
        cell = outlines.middle(parts == np.argmax(np.bincount(parts[wrong])))
        yield bool(missed[cell]), cell
    yield from ((keeps, cell) for keeps, cell in clicks if inside[cell] != keeps)
