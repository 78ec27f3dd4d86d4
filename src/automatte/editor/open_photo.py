"""An open photo, and how an edit of it becomes hints for the library."""

import math
from dataclasses import dataclass

import numpy as np

from automatte.arrays import Floats
from automatte.editor import models, strokes
from automatte.editor.drafts import Drafts
from automatte.editor.edit import Edit, Upload
from automatte.editor.recent import Recent
from automatte.editor.refusals import IncompleteError
from automatte.editor.strokes import BRUSHES, Marks, Stroke
from automatte.files import Photo
from automatte.hints import Hints, read_hints, read_partial_strokes, read_prompts
from automatte.numerics.resample import shape_within
from automatte.result import Result
from automatte.session import Progress, Session

_PREVIEW_HINT_PIXELS = 200_000
_START_BYTES = 64_000_000


@dataclass(frozen=True, eq=False)
class _Start:
    """A file that an edit starts from, as read. The small forms are for previews."""

    marks: Marks
    small_marks: Marks
    small_mask: Floats | None


class OpenPhoto:
    """Shared by every tab that has the photo open. It holds nothing of any one edit."""

    def __init__(self, photo: Photo, drafts: Drafts) -> None:
        self.photo = photo
        self.pixels = math.prod(photo.shape)
        self.session = Session(photo)
        self._drafts = drafts
        self._small_shape = shape_within(photo.shape, _PREVIEW_HINT_PIXELS)
        self._starts: Recent[_Start] = Recent(_START_BYTES)

    def add_start(self, kind: str, data: bytes, name: str) -> Upload:
        """Check and store a mask, a trimap or saved strokes."""
        upload = Upload.of(data, name)
        self._read_start(kind, upload, data)
        self._drafts.write_hint(upload, data)
        return upload

    def saved_marks(self, upload: Upload) -> Marks:
        return self._start("strokes", upload).marks

    def marks(self, edit: Edit, *, small: bool = False) -> Marks:
        marks = np.zeros(self._small_shape if small else self.photo.shape, np.uint8)
        for step in edit.steps:
            if isinstance(step, Upload):
                saved = self._start("strokes", step)
                strokes.lay(marks, saved.small_marks if small else saved.marks)
            elif isinstance(step, Stroke):
                strokes.paint(marks, [step], self.photo.shape)
        return marks

    def sketch(self, edit: Edit) -> Marks:
        """Small marks, with the clicks and the box drawn in as strokes."""
        marks, prompts, side = self.marks(edit, small=True), edit.prompts(), max(self.photo.shape)
        lines = [
            Stroke(BRUSHES[brush], side / 30, np.array([point]))
            for brush in ("keep", "remove")
            for point in prompts[brush]
        ]
        if prompts["box"]:
            outline = np.take(prompts["box"], [[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]])
            lines.append(Stroke(BRUSHES["keep"], side / 200, outline))
        strokes.paint(marks, lines, self.photo.shape)
        return marks

    def small_start(self, edit: Edit) -> Floats | None:
        """The mask or trimap that an edit starts from, in 0..1."""
        for kind, upload in edit.start.items():
            start = self._start(kind, upload)
            if kind == "mask":
                return start.small_mask
            return strokes.labels_of(start.small_marks) / np.float32(255)
        return None

    def preview(self, edit: Edit) -> Floats:
        return self.session.preview(self._small_hints(edit), edit.settings)

    def hints(self, edit: Edit) -> Hints:
        """Read just as the command reads the saved strokes, so that both give the same matte."""
        self._small_hints(edit)  # For its plainer words when a stroke is missing.
        marks = self.marks(edit)
        files = {kind: self._drafts.read_hint(upload) for kind, upload in edit.start.items()}
        return read_hints(
            self.photo,
            strokes=strokes.as_layer(marks) if marks.any() else None,
            trimap=files.get("trimap"),
            mask=files.get("mask"),
            semantic=edit.uses_models,
            **edit.prompts(),
        )

    def cut(self, edit: Edit, progress: Progress) -> Result:
        return self.session.cut(self.hints(edit), edit.settings, progress=progress)

    def _small_hints(self, edit: Edit) -> Hints:
        """Made without touching an array of the photo's size. Raises if more strokes are needed."""
        marks, mask = self.marks(edit, small=True), None
        soft = marks == BRUSHES["soft"]
        if "trimap" in edit.start:
            marks = np.where(marks, marks, self._start("trimap", edit.start["trimap"]).small_marks)
        if "mask" in edit.start:
            mask = self._start("mask", edit.start["mask"]).small_mask
        if edit.uses_models:
            models.require_on_disk()
        elif mask is None and BRUSHES["keep"] not in marks:
            raise IncompleteError("Paint a stroke inside the subject with Keep.")
        elif mask is None and BRUSHES["remove"] not in marks:
            raise IncompleteError("Now paint on the backdrop with Remove.")
        prompts = read_prompts(self.photo.shape, **edit.prompts())
        labels, from_trimap = strokes.labels_of(marks), "trimap" in edit.start
        return Hints(
            labels, mask, soft if soft.any() else None, from_trimap=from_trimap, prompts=prompts
        )

    def _start(self, kind: str, upload: Upload) -> _Start:
        held = self._starts.get((kind, upload.id))
        return held or self._read_start(kind, upload, self._drafts.read_hint(upload))

    def _read_start(self, kind: str, upload: Upload, data: bytes) -> _Start:
        if kind == "strokes":
            hints = read_partial_strokes(self.photo, data)
        elif kind == "trimap":
            hints = read_hints(self.photo, trimap=data)
        else:
            hints = read_hints(self.photo, mask=data)
        marks, small = strokes.marks_of(hints), hints.resized(self._small_shape)
        start = _Start(marks, strokes.marks_of(small), small.mask)
        return self._starts.put((kind, upload.id), start, marks.nbytes)
