"""A real editor server on loopback, and a client that speaks to it as the page does."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import commands
import pictures
import scenes

from automatte.editor.drafts import Drafts
from automatte.editor.server import Server, listen
from automatte.editor.store import Store
from automatte.numerics.threads import checkpoint

SCENE = scenes.furry(96, 128)
PHOTO = pictures.encoded(pictures.to_bytes(SCENE.image))
AUTOMATIC = {
    "method": "auto",
    "grid": "default",
    "criterion": "auto",
    "pinned": {},
    "semantic": False,
}


def stroke(brush, radius, *points):
    return {"brush": brush, "radius": radius, "points": list(points)}


KEEP = stroke("keep", 2, 52, 48, 76, 48)
REMOVE = stroke("remove", 2, 6, 86, 6, 5, 122, 5, 122, 86)


def edit(*steps, start=None, **choice):
    return {"steps": list(steps), "start": start or {}, "choice": AUTOMATIC | choice}


def endless_cut(cancelled):
    """A stand-in for `Session.cut` that runs until it is called off, and then sets the event."""

    def cut(*_, progress, **__):
        progress("Thinking", 0.25)
        try:
            commands.wait_until(checkpoint)
        finally:
            cancelled.set()

    return cut


class Refused(Exception):
    def __init__(self, answer):
        super().__init__(answer["message"])
        self.reason = answer.get("reason")


class Client:
    def __init__(self, address):
        self.address, self.parts = address, urlsplit(address)

    @contextmanager
    def opened(self, path, body=None, headers=None):
        """The unread response. A path that starts with a slash goes without the token."""
        target = path if path.startswith("/") else self.parts.path + path
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        with closing(HTTPConnection(self.parts.netloc, timeout=300)) as connection:
            connection.request("GET" if data is None else "POST", target, data, headers or {})
            with connection.getresponse() as response:
                yield response

    def status(self, path, body=None, headers=None):
        with self.opened(path, body, headers) as response:
            return response.status

    def ask(self, path, body=None):
        """The bytes, JSON or job outcome that the API answers with."""
        with self.opened(f"api/{path}", body) as response:
            data, kind = response.read(), response.getheader("content-type")
        if response.status != 200:
            raise Refused(json.loads(data))
        if "json" not in kind:
            return data
        last = json.loads(data.splitlines()[-1])
        if "ndjson" in kind and "failed" in last:
            raise Refused(last["failed"])
        return last["done"] if "ndjson" in kind else last

    def add_photo(self, data=PHOTO):
        """Upload a photo, and return its path in the API."""
        return "photos/" + self.ask("photos?name=photo.png", data)["id"]

    def export(self, photo, edit, kind, suffix=".png", tab="a", **backdrop):
        asked = {"edit": edit, "tab": tab, "kind": kind, "suffix": suffix, "backdrop": backdrop}
        return self.ask("downloads/" + self.ask(f"{photo}/export", asked)["id"])


@contextmanager
def running(folder, image=None, port=0):
    with listen(port) as listener:
        server = Server(Store(Drafts(folder / "drafts"), image), listener)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            client = Client(server.address)
            client.ask("compiling")
            client.workers = server.workers
            yield client
        finally:
            server.should_exit = True
            thread.join()
