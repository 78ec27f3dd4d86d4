"""What the page can ask for. Each request carries its whole edit, and none names a path."""

import json
import mimetypes
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from automatte import example
from automatte.editor import alternatives, models, pictures
from automatte.editor.catalogue import describe_methods, describe_setting
from automatte.editor.edit import HINT_KINDS, Edit, Upload, read_choice, well_formed
from automatte.editor.export import LOSSY, SUFFIXES, Export
from automatte.editor.guard import UPLOAD_LIMIT
from automatte.editor.pictures import Encoded, Window
from automatte.editor.refusals import explain
from automatte.editor.store import Store
from automatte.editor.strokes import BRUSHES
from automatte.editor.workers import Workers
from automatte.errors import InputError
from automatte.session import Progress
from automatte.settings import Settings

_PAGE = Path(__file__).with_name("page")
_EDIT_BYTES = 16_000_000


class Call:
    """A request whose body has arrived."""

    def __init__(self, store: Store, request: Request, body: bytes) -> None:
        self.store, self.body = store, body
        self.path, self.query = request.path_params, request.query_params
        self.photo_id: str = self.path.get("photo", "")
        self.file_name = self.query.get("name", "upload")

    def read_edit(self) -> tuple[Edit, dict[str, Any]]:
        """The edit in the body, and the whole body."""
        if len(self.body) > _EDIT_BYTES:
            raise InputError(
                f"The strokes take over {_EDIT_BYTES // 10**6} MB. Export them, clear all, and "
                "start from the saved strokes."
            )
        with well_formed("request"):
            sent = json.loads(self.body)
            source = sent["edit"]
        return Edit.read(source), sent


def setup(call: Call) -> object:
    return {
        "photo": call.store.first,
        "uploadLimit": UPLOAD_LIMIT,
        "methods": describe_methods(),
        "formats": SUFFIXES,
        "lossy": LOSSY,
    }


def add_photo(call: Call) -> object:
    return call.store.add_photo(call.body, call.file_name)


def describe_photo(call: Call) -> object:
    return call.store.describe(call.photo_id)


def photo_picture(call: Call) -> Encoded:
    photo = call.store.open_photo(call.photo_id).photo
    return pictures.colours(photo.rgb, photo.opacity, photo, Window.read(call.query, photo.shape))


def add_hint(call: Call) -> object:
    if call.path["kind"] not in HINT_KINDS:
        raise InputError(f"A hint is one of {', '.join(HINT_KINDS)}.")
    opened = call.store.open_photo(call.photo_id)
    return vars(opened.add_start(call.path["kind"], call.body, call.file_name))


def strokes_picture(call: Call) -> Encoded:
    opened = call.store.open_photo(call.photo_id)
    with well_formed("brush"):
        brush = BRUSHES[call.path["brush"]]
    marks = opened.saved_marks(Upload(call.path["hint"], "The file of strokes"))
    return pictures.brush_stencil(marks, brush, Window.read(call.query, opened.photo.shape))


def list_drafts(call: Call) -> object:
    return call.store.drafts.of_photo(call.photo_id)


def read_draft(call: Call) -> object:
    return call.store.drafts.read(call.photo_id, call.path["draft"]).source


def draft_thumbnail(call: Call) -> Encoded:
    opened = call.store.open_photo(call.photo_id)
    edit = call.store.drafts.read(call.photo_id, call.path["draft"])
    marks = opened.sketch(edit)
    rgb = opened.session.picture.resized(marks.shape).image
    return pictures.thumbnail(rgb, marks, opened.small_start(edit), opened.photo)


def write_draft(call: Call) -> object:
    call.store.drafts.write(call.photo_id, call.path["draft"], call.read_edit()[0])
    return {}


def check_choice(call: Call) -> object:
    with well_formed("choice"):
        settings = read_choice(json.loads(call.body))
    settings.candidates()
    return {}


def download_models(_: Call, progress: Progress) -> dict[str, Any]:
    models.fetch(progress)
    return {}


def encode(call: Call, progress: Progress) -> dict[str, Any]:
    models.require_on_disk()
    call.store.open_photo(call.photo_id).session.encode(Settings().models(), progress)
    return {}


def preview(call: Call) -> Encoded:
    return pictures.stencil(call.store.open_photo(call.photo_id).preview(call.read_edit()[0]))


def cut(call: Call, progress: Progress) -> dict[str, Any]:
    edit, sent = call.read_edit()
    result_id, result = call.store.solve(str(sent.get("tab")), call.photo_id, edit, progress)
    winner = None if result.mode == "default" else describe_setting(result.trials[0].method)
    return {"id": result_id, "winner": winner, "tried": len(result.trials)}


def result_picture(call: Call) -> Encoded:
    result = call.store.result(call.path["tab"], call.path["result"])
    window = Window.read(call.query, result.photo.shape)
    match call.path["layer"]:
        case "matte":
            return pictures.stencil(result.alpha, window)
        case "unsure":
            # Most doubt is slight, and would not show at its own opacity.
            return pictures.stencil(result.uncertainty**0.5, window)
        case "cutout":
            return pictures.colours(result.foreground, result.alpha, result.photo, window)
    raise InputError("A result's layers are matte, unsure and cutout.")


def find_alternatives(call: Call, progress: Progress) -> dict[str, Any]:
    opened = call.store.open_photo(call.photo_id)
    return {"alternatives": alternatives.find(opened, call.read_edit()[0], progress)}


def export(call: Call, progress: Progress) -> dict[str, Any]:
    edit, sent = call.read_edit()
    data = Export.read(sent).make(call.store, str(sent.get("tab")), call.photo_id, edit, progress)
    return {"id": call.store.add_download(data)}


def download(call: Call) -> Encoded:
    return Encoded(call.store.download(call.path["download"]), "application/octet-stream")


def make_app(store: Store, workers: Workers, token: str) -> Starlette:
    def route(line: str, respond: Callable[[Call, Request], Awaitable[ASGIApp]]) -> Route:
        async def endpoint(request: Request) -> ASGIApp:
            try:
                return await respond(Call(store, request, await request.body()), request)
            except Exception as error:
                return JSONResponse(*explain(error))

        method, path = line.split()
        return Route(path, endpoint, methods=[method])

    def answer(line: str, handler: Callable[[Call], object], lane: ThreadPoolExecutor) -> Route:
        async def respond(call: Call, request: Request) -> ASGIApp:
            value = await workers.run(lane, partial(handler, call), request.receive)
            if isinstance(value, Encoded):
                return Response(value.data, media_type=value.media_type)
            return JSONResponse(value)

        return route(line, respond)

    def job(
        line: str,
        handler: Callable[[Call, Progress], dict[str, Any]],
        lane: ThreadPoolExecutor = workers.solves,
    ) -> Route:
        async def respond(call: Call, _: Request) -> ASGIApp:
            return workers.stream(lane, partial(handler, call))

        return route(line, respond)

    api = [
        Route("/compiling", lambda _: JSONResponse({"compiling": workers.compiling})),
        Route("/example/photo.jpg", lambda _: FileResponse(example.PHOTO)),
        Route("/example/strokes.png", lambda _: FileResponse(example.STROKES)),
        answer("GET /setup", setup, workers.disk),
        answer("GET /models", lambda _: models.describe(), workers.pictures),
        job("POST /models", download_models, workers.downloads),
        answer("POST /choices", check_choice, workers.disk),
        answer("POST /photos", add_photo, workers.pictures),
        answer("GET /photos/{photo}", describe_photo, workers.pictures),
        answer("GET /photos/{photo}/picture", photo_picture, workers.pictures),
        answer("POST /photos/{photo}/hints/{kind}", add_hint, workers.pictures),
        answer("GET /photos/{photo}/strokes/{hint}/{brush}", strokes_picture, workers.pictures),
        answer("GET /photos/{photo}/drafts", list_drafts, workers.disk),
        answer("GET /photos/{photo}/drafts/{draft}", read_draft, workers.disk),
        answer("GET /photos/{photo}/drafts/{draft}/thumbnail", draft_thumbnail, workers.pictures),
        answer("POST /photos/{photo}/drafts/{draft}", write_draft, workers.disk),
        answer("POST /photos/{photo}/preview", preview, workers.previews),
        job("POST /photos/{photo}/encode", encode),
        job("POST /photos/{photo}/cut", cut),
        job("POST /photos/{photo}/alternatives", find_alternatives),
        job("POST /photos/{photo}/export", export),
        answer("GET /results/{tab}/{result}/{layer}", result_picture, workers.pictures),
        answer("GET /downloads/{download}", download, workers.disk),
    ]
    # Some Windows registries call scripts plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    page = StaticFiles(directory=_PAGE, html=True)
    return Starlette(routes=[Mount(f"/{token}/api", routes=api), Mount(f"/{token}", page)])
