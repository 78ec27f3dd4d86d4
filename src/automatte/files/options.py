"""How a cut-out is finished: the options that the library, the commands and the editor share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from automatte.errors import InputError, OptionError
from automatte.files import formats
from automatte.files.backdrop import Background
from automatte.files.raster import check_size

Crop = int | str
Size = Sequence[int] | str


@dataclass(frozen=True, eq=False, kw_only=True)
class OutputOptions:
    """Making one checks each value, and `format_for` checks them against a format."""

    background: Background | None = None
    """A colour or a picture to lay the subject over."""
    crop: Crop | None = None
    """Trim to the subject, with a margin of so many pixels or a share such as "10%"."""
    size: Size | None = None
    """Scale the subject and centre it on a canvas of this width and height."""
    quality: int | None = None
    """From 1 to 100. It makes WebP, AVIF and HEIC lossy."""
    shadow: bool = False
    despill: bool = False
    keep_metadata: bool = False

    def __post_init__(self) -> None:
        if self.crop is not None:
            read_crop(self.crop)
        if self.size is not None:
            width, height = read_size(self.size)
            if isinstance(margin := self.margin, int) and 2 * margin >= min(width, height):
                raise InputError(
                    f"A margin of {margin} pixels leaves no room in a size of {width}x{height}. "
                    "Give a smaller crop."
                )
        if self.quality is not None and not (_is_whole(self.quality) and 1 <= self.quality <= 100):
            raise InputError(f"quality is {self.quality!r}. Give a whole number from 1 to 100.")
        if self.shadow and self.background is None:
            raise OptionError("A shadow needs a background to fall on.", "Try --background white.")

    @property
    def margin(self) -> int | float | None:
        """Pixels if it is an `int`, a share of the output if a `float`, or `None` for no crop."""
        if self.crop is not None:
            return read_crop(self.crop)
        return None if self.size is None else 0.05 if self.shadow else 0

    @property
    def canvas(self) -> tuple[int, int] | None:
        """The height and width of the output, if they are set."""
        return None if self.size is None else read_size(self.size)[::-1]

    def format_for(self, suffix: str, *, matte: bool = False) -> formats.Format:
        """The format that `suffix` names, if it can hold the cut-out, or else the matte."""
        kind = formats.output_format(
            suffix,
            transparent=self.background is None and not matte,
            keep_metadata=self.keep_metadata and not matte,
        )
        if self.quality is not None and not (kind.lossy or matte):
            raise OptionError(
                f"{kind.name} has no quality to set. Save as .jpg, .webp or .avif.",
                "Or leave out --quality.",
            )
        if self.canvas:
            kind.check_shape(self.canvas)
        return kind


def read_crop(crop: object) -> int | float:
    """A margin in pixels as an `int`, or as a share of the output as a `float`."""
    if isinstance(crop, Integral) and _is_whole(crop) and int(crop) >= 0:
        return int(crop)
    found = re.fullmatch(r"(\d+)|(\d*\.?\d+) *%", crop.strip()) if isinstance(crop, str) else None
    if found and found[1]:
        return int(found[1])
    if found and float(found[2]) < 50:
        return float(found[2]) / 100
    raise InputError(
        f"crop is {crop!r}. Give a margin in whole pixels, from 0, or a share of the output "
        "below 50%, such as 10%."
    )


def read_size(size: Size) -> tuple[int, int]:
    """The width and height, from a pair or from text such as "2000x1500"."""
    sides: object = size
    if isinstance(size, str) and (found := re.fullmatch(r"(\d+) *[xX\xd7] *(\d+)", size.strip())):
        sides = [int(side) for side in found.groups()]
    if not (isinstance(sides, tuple | list) and len(sides) == 2 and all(map(_is_whole, sides))):
        raise InputError(
            f"size is {size!r}. Give a width and a height in pixels, such as 2000x1500 or, in "
            "Python, (2000, 1500)."
        )
    width, height = map(int, sides)
    check_size((height, width), "that size")
    return width, height


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
