"""The colours that strokes are drawn in, and what each means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.errors import InputError, OptionError
from automatte.files.colour import Colour, read_colour
from automatte.files.samples import Bytes
from automatte.hints.planes import distance

StrokeColours = str | Sequence[Colour]
"""The colour that keeps and the colour that removes: a pair, or text such as "yellow,cyan"."""

# Two colours closer than this in every channel cannot be told apart after compression.
_DISTINCT = 48


@dataclass(frozen=True)
class Paint:
    name: str
    rgb: tuple[int, ...]

    @property
    def colour(self) -> Bytes:
        return np.array(self.rgb, np.uint8)

    def matches(self, colours: Bytes) -> Flags:
        """Which of the (N, 3) colours a person would call by this paint's name."""
        if np.ptp(self.rgb) < _DISTINCT:
            return distance(colours, self.colour) < 64
        # Every paint program has its own red, so go by hue: within 30 degrees, and vivid.
        own, chroma = _chroma(self.colour), _chroma(colours)
        strength, own_strength = np.linalg.norm(chroma, axis=1), np.linalg.norm(own)
        same_hue = chroma @ own > 0.87 * strength * own_strength
        matching: Flags = same_hue & (strength > 0.35 * own_strength)
        return matching


@dataclass(frozen=True)
class Palette:
    keep: Paint
    remove: Paint

    def __str__(self) -> str:
        return f"{self.keep.name} to keep and {self.remove.name} to remove"


WHITE, BLACK = Paint("white", (255, 255, 255)), Paint("black", (0, 0, 0))
RED, GREEN, BLUE = (
    Paint("red", (255, 0, 0)),
    Paint("green", (0, 255, 0)),
    Paint("blue", (0, 0, 255)),
)
MONOCHROME = Palette(WHITE, BLACK)
STANDARD = (MONOCHROME, Palette(RED, BLUE), Palette(GREEN, RED))
_OPTION = "--stroke-colours (in Python, stroke_colours)"


def read_palettes(stroke_colours: StrokeColours | None) -> tuple[Palette, ...]:
    """The palettes that the strokes may be in."""
    if stroke_colours is None:
        return STANDARD
    pair = stroke_colours.split(",") if isinstance(stroke_colours, str) else stroke_colours
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(
            f"The stroke colours are {stroke_colours!r}. Give two, the one that keeps and then "
            "the one that removes, such as yellow,cyan."
        )
    keep, remove = (_paint(colour) for colour in pair)
    if distance(keep.colour, remove.colour) < _DISTINCT:
        raise InputError(
            f"The stroke colours {keep.name} and {remove.name} are too alike to tell apart. "
            "Paint in colours that differ more."
        )
    return (Palette(keep, remove),)


def refuse_lone_red(name: str) -> NoReturn:
    raise OptionError(
        f"The only colour in {name} is red, which keeps beside blue but removes beside green. "
        "Add strokes in the other colour.",
        f"Or give {_OPTION} as red,blue or green,red.",
    )


def refuse_colours(name: str, stray: Bytes, palettes: Sequence[Palette]) -> NoReturn:
    """Name the commonest of the (N, 3) `stray` colours, and say which would do."""
    colours, counts = np.unique(stray, axis=0, return_counts=True)
    raise OptionError(
        f"Cannot tell what the colour {_code(colours[counts.argmax()])} in {name} means. Paint "
        f"with {', or '.join(map(str, palettes))}.",
        f"For others, give {_OPTION} as KEEP,REMOVE.",
    )


def _paint(colour: Colour) -> Paint:
    rgb = np.rint(255 * read_colour(colour, "A stroke colour")).astype(np.uint8)
    return Paint(colour.strip() if isinstance(colour, str) else _code(rgb), tuple(rgb.tolist()))


def _code(rgb: Bytes) -> str:
    return "#" + rgb.tobytes().hex()


def _chroma(colours: Bytes) -> Floats:
    chroma: Floats = colours - colours.mean(axis=-1, keepdims=True, dtype=np.float32)
    return chroma
