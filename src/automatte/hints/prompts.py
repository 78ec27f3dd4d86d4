"""A box and clicks: the hints that only a pretrained model can follow."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from automatte.errors import InputError
from automatte.files.raster import size_text

Point = tuple[float, float]


@dataclass(frozen=True)
class Prompts:
    """In pixels of the upright photo at full size, whatever the size of the other hints."""

    box: tuple[float, ...] | None = None
    """(x0, y0, x1, y1), with x1 and y1 exclusive."""
    keep: tuple[Point, ...] = ()
    remove: tuple[Point, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.box or self.keep or self.remove)

    def arguments(self) -> list[str]:
        """The command-line arguments that give these prompts."""
        given = {
            "--box": [self.box] if self.box else [],
            "--keep": self.keep,
            "--remove": self.remove,
        }
        return [word for name in given for each in given[name] for word in (name, _text(each))]


def read_prompts(
    shape: tuple[int, int],
    *,
    box: ArrayLike | None = None,
    keep: ArrayLike | None = None,
    remove: ArrayLike | None = None,
) -> Prompts:
    """Check a box and clicks against the (height, width) of the upright photo."""
    kept, removed = _clicks("keep", keep, shape), _clicks("remove", remove, shape)
    pixels = {(int(x), int(y)) for x, y in kept}
    for x, y in removed:
        if (int(x), int(y)) in pixels:
            raise InputError(f"The click {_text((x, y))} is both to keep and to remove. Drop one.")
    return Prompts(None if box is None else _box(box, shape), kept, removed)


def _box(box: ArrayLike, shape: tuple[int, int]) -> tuple[float, ...]:
    numbers = _numbers(box)
    if numbers is None or numbers.shape != (4,):
        raise InputError(f"The box is {box!r}. Give four numbers: (x0, y0, x1, y1).")
    corners = left, top, right, bottom = tuple(numbers.tolist())
    if right - left < 1 or bottom - top < 1:
        raise InputError(
            f"The box {_text(corners)} is empty. Give its left, top, right and bottom, "
            "not its width and height."
        )
    if min(left, top) < 0 or right > shape[1] or bottom > shape[0]:
        raise _outside(f"The box {_text(corners)} reaches", shape)
    return corners


def _clicks(name: str, clicks: ArrayLike | None, shape: tuple[int, int]) -> tuple[Point, ...]:
    numbers = _numbers(() if clicks is None else clicks)
    if numbers is None or (numbers.size and numbers.shape[1:] != (2,)):
        raise InputError(f"`{name}` is {clicks!r}. Give a list of points, each an x and a y.")
    points = tuple((x, y) for x, y in numbers.reshape(-1, 2).tolist())
    for x, y in points:
        if not (0 <= x < shape[1] and 0 <= y < shape[0]):
            raise _outside(f"The {name} click {_text((x, y))} is", shape)
    return points


def _numbers(values: ArrayLike) -> np.typing.NDArray[np.float64] | None:
    try:
        numbers = np.asarray(values)
    except ValueError:
        return None
    return (
        numbers.astype(float)
        if numbers.dtype.kind in "iuf" and np.isfinite(numbers).all()
        else None
    )


def _outside(what: str, shape: tuple[int, int]) -> InputError:
    return InputError(
        f"{what} outside the photo, whose size is {size_text(shape)}. "
        "Give x and then y, in pixels from the top left of the upright photo."
    )


def _text(numbers: tuple[float, ...]) -> str:
    return ",".join(f"{number:.10g}" for number in numbers)
