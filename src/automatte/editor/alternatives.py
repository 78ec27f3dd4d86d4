"""Search every method, and let the user choose among the winners."""

import base64
from typing import Any

import numpy as np

from automatte.arrays import Floats
from automatte.editor.catalogue import describe_setting
from automatte.editor.edit import Edit
from automatte.editor.open_photo import OpenPhoto
from automatte.editor.pictures import shape_at
from automatte.files import encode_preview
from automatte.numerics.resample import resize
from automatte.session import Progress
from automatte.settings import Settings

_THUMBNAIL_SIDE = 272


def find(opened: OpenPhoto, edit: Edit, progress: Progress) -> list[dict[str, Any]]:
    """The default, the CC and MI winners, and then the other mattes that the search kept."""
    settings = Settings(criterion="cc", semantic=edit.settings.semantic)
    result = opened.session.cut(opened.hints(edit), settings, progress=progress)
    shape = shape_at(opened.photo.shape, _THUMBNAIL_SIDE)
    rgb = resize(opened.photo.rgb, shape)

    def thumbnail(alpha: Floats) -> str:
        data = encode_preview(np.dstack([rgb, resize(alpha, shape)]), ".png", like=opened.photo)
        return "data:image/png;base64," + base64.b64encode(data).decode()

    winners = {criterion: result.winner(criterion) for criterion in ("cc", "mi")}
    default = {"method": "auto", "pinned": {}, "wins": []}
    return [default | {"thumbnail": thumbnail(opened.preview(edit))}] + [
        {
            **describe_setting(trial.method),
            "wins": [criterion for criterion, winner in winners.items() if winner is trial],
            "thumbnail": thumbnail(trial.alpha),
        }
        for trial in dict.fromkeys([*winners.values(), *result.trials])
        if trial.alpha is not None
    ]
