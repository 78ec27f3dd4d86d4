"""The options of a cut that do not name one photo's files, for every way in."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from automatte.errors import InputError
from automatte.methods import METHODS, method_named
from automatte.models.semantic import DINO, SAM, Models, require_extra

if TYPE_CHECKING:
    from automatte.files import Background, OutputOptions
    from automatte.files.options import Crop, Size
    from automatte.hints import Hints, StrokeColours
    from automatte.methods.base import Method


@dataclass(frozen=True)
class Settings:
    """One field for each option. Batches store these names, so they may not change."""

    method: str = "auto"
    """Or a name in `METHODS`, or "custom" where a program passed candidates of its own."""
    grid: str = "default"
    set: tuple[tuple[str, float], ...] = ()
    criterion: str = "auto"
    semantic: bool = False
    model: str | None = None
    sam_model: str | None = None
    stroke_colours: "StrokeColours | None" = None
    background: "Background | None" = None
    crop: "Crop | None" = None
    size: "Size | None" = None
    quality: int | None = None
    shadow: bool = False
    despill: bool = False
    keep_metadata: bool = False

    def __post_init__(self) -> None:
        # JSON gives the pairs back as lists.
        object.__setattr__(self, "set", tuple((name, value) for name, value in self.set))

    @property
    def names_models(self) -> bool:
        """Whether the pretrained models are to run even on hints that do not need them."""
        return bool(self.semantic or self.model or self.sam_model)

    def models(self) -> Models:
        """The pretrained models. Raises if the extra that runs them is missing."""
        require_extra()
        return Models(self.model or DINO, self.sam_model or SAM)

    def models_for(self, hints: "Hints") -> Models | None:
        return self.models() if self.names_models or hints.need_models else None

    def candidates(self) -> "list[Method] | None":
        """The settings to search, or `None` for the default recipe."""
        if self.method != "auto":
            return method_named(self.method).grid(self.grid, **dict(self.set))
        if self.set:
            raise InputError(
                f"--set {self.set[0][0]} needs a method whose parameter it pins. "
                f"Add --method with one of {', '.join(METHODS)}."
            )
        if self.grid == "default" and self.criterion == "auto":
            return None
        return [setting for name in METHODS for setting in method_named(name).grid(self.grid)]

    def checked(self) -> Self:
        """Refuse what would fail on any photo. Return a copy that works from any folder."""
        from automatte.files import read_background
        from automatte.hints.palette import read_palettes

        self.candidates()
        self.output()
        read_palettes(self.stroke_colours)
        if self.names_models:
            require_extra()
        background = self.background
        if background is not None and (picture := read_background(background).path):
            background = str(picture)
        model, sam_model = (
            str(Path(name).absolute()) if name and Path(name).is_dir() else name
            for name in (self.model, self.sam_model)
        )
        return replace(self, background=background, model=model, sam_model=sam_model)

    def output(self) -> "OutputOptions":
        """The options that finish the picture, checked."""
        from automatte.files import OutputOptions

        names = (field.name for field in fields(OutputOptions))
        return OutputOptions(**{name: getattr(self, name) for name in names})

    def chosen(self) -> dict[str, Any]:
        """The fields that are not at their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def arguments(self) -> list[str]:
        """The command-line arguments that give these settings."""
        words = []
        for name, value in self.chosen().items():
            option = "--" + name.replace("_", "-")
            if name == "set":
                for parameter, number in value:
                    words += [option, f"{parameter}={number!r}"]
            else:
                words += [option] if value is True else [option, str(value)]
        return words
