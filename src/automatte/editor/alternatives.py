"""Paper A's workflow: search every method, and let the user choose among the winners."""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np

from automatte.arrays import Floats
from automatte.editor.easel import Easel
from automatte.editor.edit import Edit
from automatte.editor.pictures import shape_at
from automatte.files import encode_preview
from automatte.job import Progress
from automatte.methods import METHODS, method_named
from automatte.methods.base import Method
from automatte.numerics.resample import resize

_THUMBNAIL_SIDE = 272


def find(easel: Easel, edit: Edit, progress: Progress) -> list[dict[str, Any]]:
    """The default, the CC and MI winners, and then the other mattes that the search kept."""
    result = easel.workbench.cut(
        easel.hints(edit),
        method=[setting for name in METHODS for setting in method_named(name).grid()],
        semantic=edit.settings.semantic,
        progress=progress,
    )
    shape = shape_at(easel.photo.shape, _THUMBNAIL_SIDE)
    rgb = resize(easel.photo.rgb, shape)

    def thumbnail(alpha: Floats) -> str:
        data = encode_preview(np.dstack([rgb, resize(alpha, shape)]), ".png", like=easel.photo)
        return "data:image/png;base64," + base64.b64encode(data).decode()

    winners = {criterion: result.winner(criterion) for criterion in ("cc", "mi")}
    default = {"method": "auto", "pinned": {}, "name": "The default recipe", "wins": []}
    return [default | {"thumbnail": thumbnail(easel.preview(edit))}] + [
        {
            "method": trial.method.name,
            "pinned": asdict(trial.method),
            "name": trial.name,
            "wins": [criterion for criterion, winner in winners.items() if winner is trial],
            "thumbnail": thumbnail(trial.alpha),
        }
        for trial in dict.fromkeys([*winners.values(), *result.trials])
        if trial.alpha is not None and isinstance(trial.method, Method)
    ]
