"""The checks that every request passes before any route sees it."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOAD_LIMIT = 500_000_000

# Any port, so that an SSH tunnel works. Any other name may be DNS rebinding.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
    '<meta name="color-scheme" content="dark"><title>automatte</title><h1>automatte</h1><p>{}</p>'
)
_WRONG_ADDRESS = (
    "This address is incomplete, or is from an earlier run. Open the whole address that "
    "<code>automatte edit</code> printed. Your strokes come back when you open their photo there."
)


class Guard:
    """Lets through only requests from the editor's own page, or from a program with its address."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if objection := self._objection(scope):
            app = HTMLResponse(_REFUSAL.format(objection[1]), objection[0])
        await app(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not _LOCAL_HOST.fullmatch(host):
            return 403, "The editor answers only at 127.0.0.1 and localhost."
        if headers.get("origin") not in (None, f"http://{host}"):
            return 403, "The editor answers only its own page."
        offered = scope["raw_path"].removeprefix(b"/").partition(b"/")[0]
        if not secrets.compare_digest(offered, self._token):
            return 403, _WRONG_ADDRESS
        if "transfer-encoding" in headers:
            return 411, "An upload must state its length."
        if int(headers.get("content-length", 0)) > UPLOAD_LIMIT:
            return 413, f"The editor takes files of up to {UPLOAD_LIMIT // 10**6} MB."
        return None
