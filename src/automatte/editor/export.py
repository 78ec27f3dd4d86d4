"""Full-size files for the page to download."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, Self

from automatte.editor.edit import Edit, well_formed
from automatte.editor.store import Store
from automatte.editor.strokes import as_layer
from automatte.files import Background, encode_preview, formats
from automatte.files.colour import read_colour
from automatte.session import Progress
from automatte.settings import Settings

_OFFERED = [
    each
    for each in formats.FORMATS
    if each not in (formats.BMP, formats.GIF) and (not each.extra or find_spec(each.extra[1]))
]
SUFFIXES = {
    "cutout": [each.suffixes[0] for each in _OFFERED if each.alpha],
    "matte": [each.suffixes[0] for each in _OFFERED],
    "composite": [each.suffixes[0] for each in _OFFERED],
    "strokes": [".png"],
}
LOSSY = [each.suffixes[0] for each in _OFFERED if each.lossy]
_OPTIONS = ("size", "crop", "quality", "shadow", "despill")


@dataclass(frozen=True)
class Export:
    kind: str
    suffix: str
    colour: str | None
    picture_id: str | None
    options: Settings

    @classmethod
    def read(cls, source: Any) -> Self:
        with well_formed("export"):
            kind, suffix, backdrop = source["kind"], source["suffix"], source.get("backdrop", {})
            if suffix not in SUFFIXES[kind]:
                raise ValueError(f"a {kind} cannot be {suffix}")
            options = Settings(**{name: source[name] for name in _OPTIONS if name in source})
            return cls(kind, suffix, backdrop.get("colour"), backdrop.get("picture"), options)

    def make(self, store: Store, tab: str, photo_id: str, edit: Edit, tell: Progress) -> bytes:
        if self.kind == "strokes":
            tell("Writing the file", 0.5)
            return encode_preview(as_layer(store.open_photo(photo_id).marks(edit)), self.suffix)
        background = self._background(store) if self.kind == "composite" else None
        settings = replace(self.options, background=background)
        settings.output().format_for(self.suffix, matte=self.kind == "matte")
        tell("Finishing the matte", 0)
        _, result = store.solve(tab, photo_id, edit, lambda stage, done: tell(stage, done / 2))
        if self.kind != "matte":
            tell("Recovering the subject's colours", 0.5)
            _ = result.foreground
        tell("Writing the file", 0.7)
        kind = "alpha" if self.kind == "matte" else "cutout"
        return result.encode(kind, self.suffix, settings)

    def _background(self, store: Store) -> Background:
        if self.colour is None:
            return store.open_photo(str(self.picture_id)).photo
        # Read here, because the library would take text that is no colour for a path.
        return read_colour(str(self.colour), "The backdrop")
