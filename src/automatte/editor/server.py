"""Starting and stopping the editor."""

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import click
import uvicorn

from automatte.editor.drafts import Drafts
from automatte.editor.guard import Guard
from automatte.editor.routes import make_app
from automatte.editor.store import Store
from automatte.editor.workers import Workers
from automatte.errors import InputError

_LOOPBACK = "127.0.0.1"
# A browser's storage belongs to one port. On the same one, a restarted editor finds unsaved edits.
USUAL_PORT = 27316


def serve(image: Path | None, port: int | None, open_browser: bool) -> None:
    """Print the editor's address, and serve it until interrupted."""
    store = Store(Drafts(Path(click.get_app_dir("automatte")) / "drafts"), image)
    listener = _listen_by_default() if port is None else listen(port)
    with listener, suppress(KeyboardInterrupt):
        server = Server(store, listener)
        click.echo(server.address)
        click.echo("The editor is at that address. Press Ctrl-C to stop it.", err=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        try:
            server.workers.warm_up()
            server.run([listener])
        finally:
            server.workers.stop()


def _listen_by_default() -> socket.socket:
    try:
        return listen(USUAL_PORT)
    except InputError:
        return listen(0)


def listen(port: int) -> socket.socket:
    """Listen on loopback, on any free port for 0."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another, or leave out --port."
        ) from error
    # Connections inherit this. Without it a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """Serves one store, at an address that cannot be guessed."""

    def __init__(self, store: Store, listener: socket.socket) -> None:
        token = secrets.token_urlsafe(24)
        self.address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/{token}/"
        self.workers = Workers()
        app = Guard(make_app(store, self.workers, token), token)
        super().__init__(
            uvicorn.Config(
                app, log_config=None, lifespan="off", ws="none", timeout_graceful_shutdown=5
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.workers.stop()
        await super().shutdown(sockets)
