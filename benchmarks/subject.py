"""Finding the subject: accuracy on photos left out of training, and speed."""

import json
import time
from collections import defaultdict

import numpy as np

import automatte
from automatte.errors import NoSubjectError
from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.models import pretrained
from automatte.models.download import download, folder_of
from automatte.models.semantic import SAM, Models
from automatte.numerics.resample import shape_within
from automatte.numerics.threads import thread_count
from automatte.session import Session
from automatte.settings import Settings
from benchmarks import cases
from benchmarks.tables import print_head, print_row, spread

SETS = ("everyday", "alphamatting", "grabcut", "network-masks")
_EDITOR_HINT_PIXELS = 200_000


def hints_in(folder):
    yield "No hint", {}
    if (folder / "prompts.json").exists():
        prompts = json.loads((folder / "prompts.json").read_text())
        yield "One click", {"keep": [prompts["click"]]}
        yield "A box", {"box": prompts["box"]}
    for path in sorted(folder.glob("strokes*.png")):
        yield f"`{path.stem}`", {"strokes": path}


def figures(alpha, truth, is_binary):
    """IoU, leaving out a binary truth's grey pixels, and SAD."""
    counted = (truth == 0) | (truth == 1) | (not is_binary)
    found, true = alpha[counted] > 0.5, truth[counted] > 0.5
    return (found & true).sum() / (found | true).sum(), abs(alpha - truth).sum(dtype=float) / 1000


def accuracy(data):
    """Whole cuts with `semantic`. In `network-masks`, the given mask stands for the truth."""
    print_head("Photos", "Hint", "Mean IoU", "Median IoU", "Mean SAD")
    for name in SETS:
        rows = defaultdict(list)
        for folder in cases.folders(data, name):
            session = Session(read_photo(next(folder.glob("image.*"))))
            truth = cases.read(folder / ("mask.png" if name == "network-masks" else "truth.png"))
            for hint, given in hints_in(folder):
                try:
                    hints = read_hints(session.photo, **given)
                    alpha = session.cut(hints, Settings(semantic=True)).alpha
                except NoSubjectError:
                    alpha = np.zeros(truth.shape)
                rows[hint].append(figures(alpha, truth / 255, name == "grabcut"))
        for hint, values in rows.items():
            iou, sad = np.transpose(values)
            cells = f"{iou.mean():.3f}", f"{np.median(iou):.3f}", f"{sad.mean():.2f}"
            print_row(f"{name} ({len(iou)})", hint, *cells)


def speed(data):
    """Seconds on `everyday`, with the models loaded. The first photo only warms up."""
    import torch
    from transformers import Sam2Model

    download(Models(), lambda *_: None)
    plain = Sam2Model.from_pretrained(folder_of(SAM), dtype=torch.float32)
    torch.set_num_threads(thread_count())
    times = defaultdict(list)

    def measure(what, function, *arguments):
        started = np.array([time.perf_counter(), time.process_time()])
        function(*arguments)
        times[what].append((time.perf_counter(), time.process_time()) - started)

    for folder in cases.folders(data, "everyday"):
        path, given = next(folder.glob("image.*")), dict(hints_in(folder))
        session = Session(photo := read_photo(path))
        pixels = pretrained.pixels_for(plain, session.picture.image, (1024, 1024))
        measure("SAM's encoder alone, plain float32", plain.get_image_embeddings, pixels)
        measure("A whole cut with no hint", automatte.cut, path)
        click = given["One click"]["keep"]
        first, further, strokes = (
            read_hints(photo, **each).resized(shape_within(photo.shape, _EDITOR_HINT_PIXELS))
            for each in ({"keep": click}, {"keep": [*click, (9, 9)]}, given["`strokes`"])
        )
        for hints in (first, strokes):
            session.preview(hints, Settings())
        measure("The preview of a further click", session.preview, further, Settings())
        measure("The preview of a further stroke", session.preview, strokes, Settings())
    print_head(f"On {thread_count()} threads", "Clock", "Processor")
    for what, values in times.items():
        print_row(what, *(spread(each, " s") for each in np.transpose(values[1:])))


if __name__ == "__main__":
    cases.run_parts(__doc__, [accuracy, speed])
