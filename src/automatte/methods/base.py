"""What every matting method has: checked parameters, grids of them, and a way to solve."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.scene import Scene


def parameter(default: float, low: float, high: float, meaning: str) -> Any:
    """Declare a parameter that may lie from `low` to `high`. A whole default makes it whole."""
    return field(default=default, metadata={"low": low, "high": high, "meaning": meaning})


@dataclass(frozen=True)
class Method(ABC):
    """A matting algorithm at one setting of its parameters."""

    name: ClassVar[str]

    def __post_init__(self) -> None:
        for declared in fields(self):
            value, whole = getattr(self, declared.name), isinstance(declared.default, int)
            low, high = declared.metadata["low"], declared.metadata["high"]
            is_number = isinstance(value, Integral if whole else Real)
            if not (is_number and low <= value <= high):
                raise InputError(
                    f"{self.name}: {declared.name} is {value!r}. "
                    f"Give a {'whole ' * whole}number from {low:g} to {high:g}."
                )
            # One type for each parameter, so that kernels compile once.
            object.__setattr__(self, declared.name, (int if whole else float)(value))

    @classmethod
    def grid(cls, name: str = "default", /, **pinned: float) -> list[Self]:
        """List the settings to search: `"paper"` for the published ones, or else a short list.

        Parameters given by keyword are pinned to that value, and the rest are still searched.
        """
        grids = cls.grids()
        if name not in grids:
            raise InputError(f"There is no grid {name!r}. Choose from {', '.join(grids)}.")
        known = [declared.name for declared in fields(cls)]
        if unknown := [key for key in pinned if key not in known]:
            raise InputError(
                f"{cls.name} has no parameter {unknown[0]!r}. It has {', '.join(known)}."
            )
        return list(dict.fromkeys(replace(method, **pinned) for method in grids[name]))

    @classmethod
    def grids(cls) -> dict[str, list[Self]]:
        """The settings in each named grid."""
        return {"default": [cls()]}

    def canonical(self) -> "Method":
        """The one setting that stands for all those that give the same matte."""
        return self

    @abstractmethod
    def solve(self, scene: Scene) -> Floats:
        """Return a float32 (H, W) matte in 0..1 in which marked pixels keep their value."""
