"""A stand-in for the model hub on this machine, whose downloads can stall or fail."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


def model_files(model_type, megabytes=3):
    from safetensors.numpy import save

    weights = save({model_type: np.zeros(megabytes * 1_000_000 - 1000, np.uint8)})
    return {
        "config.json": json.dumps({"model_type": model_type}).encode(),
        "model.safetensors": weights,
    }


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        name, _, file = self.path[1:].partition("/resolve/main/")
        content = self.server.models.get(name, {}).get(file)
        if content is None:
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
        elif self.command == "GET" and self.server.failing and file != "config.json":
            self.send_response(500)
            content = None
        else:
            self.send_response(200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        if content := self.do_HEAD():
            with suppress(ConnectionError):
                self.wfile.write(content[:1_000_000])
                if len(content) > 1_000_000:
                    self.server.flowing.wait()
                    self.wfile.write(content[1_000_000:])

    def log_message(self, *_):
        pass


@contextmanager
def serving(models):
    """Serve {name: {file: bytes}}. Weights stall after 1 MB unless `flowing` is set."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.models, server.requests, server.failing = models, [], False
        server.flowing = threading.Event()
        server.flowing.set()
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.flowing.set()
            server.shutdown()


def point_at(server, cache, monkeypatch):
    """Make this process and its children download from `server`, into the folder `cache`."""
    from huggingface_hub import constants

    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", server.address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    # A machine's own setting may be longer than a socket can wait.
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
    monkeypatch.delenv("HF_HUB_ETAG_TIMEOUT", raising=False)
    monkeypatch.setenv("HF_ENDPOINT", server.address)
    monkeypatch.setenv("HF_HUB_CACHE", str(cache))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
