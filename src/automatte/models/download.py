"""Getting the pretrained models' files: from a folder, the hub's cache, or the hub."""

import json
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from automatte.errors import CancelledError, InputError, OptionError
from automatte.models.semantic import DINO, SAM, Models
from automatte.numerics.threads import checkpoint

DOWNLOADING = "Downloading"
"""How the stage that is passed to `progress` begins."""

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_MEGABYTES = {DINO: 88, SAM: 156}
_FAMILIES = (("DINOv2", "dinov2", "--model"), ("SAM 2", "sam2", "--sam-model"))
_POLL_SECONDS = 0.1


def folder_of(name: str) -> Path | None:
    """Where the model is on disk, if it is. This never uses the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if Path(name).is_dir():
        return Path(name)
    try:
        paths = [try_to_load_from_cache(name, file) for file in (_CONFIG, _WEIGHTS)]
    except HFValidationError:
        raise InputError(
            f"Cannot load the model {name}: it is neither a folder nor a name on huggingface.co."
        ) from None
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def missing(models: Models) -> list[str]:
    """The models that a cut would have to download."""
    return [name for name in models if folder_of(name) is None]


def megabytes(names: Iterable[str]) -> int | None:
    """The size of these models' downloads, or `None` if only the hub knows."""
    sizes = [_MEGABYTES.get(name, 0) for name in names]
    return sum(sizes) if all(sizes) else None


def download(models: Models, progress: Callable[[str, float], None]) -> None:
    """Fetch the models that are missing, and refuse any that is damaged or of the wrong kind."""
    # Those on disk come first, so that a mistake there costs no download.
    for name, family in sorted(
        zip(models, _FAMILIES, strict=True), key=lambda pair: folder_of(pair[0]) is None
    ):
        _check(name, folder_of(name) or _fetch(name, family[2], progress), *family)


@contextmanager
def silenced(library: str) -> Iterator[None]:
    """Drop what this thread logs through a library that prints by a handler of its own."""
    thread, handlers = threading.get_ident(), [*logging.getLogger(library).handlers]

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    for handler in handlers:
        handler.addFilter(from_elsewhere)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(from_elsewhere)


def _check(name: str, folder: Path, family: str, model_type: str, option: str) -> None:
    from safetensors import SafetensorError, safe_open

    try:
        found = str(json.loads((folder / _CONFIG).read_bytes())["model_type"])
        for path in folder.glob("*.safetensors"):
            with safe_open(path, "numpy"):
                pass
    except FileNotFoundError:
        problem = f"it has no {_CONFIG}. Give a folder with that and {_WEIGHTS}."
    except (OSError, ValueError, LookupError, TypeError, SafetensorError):
        # The cache's snapshots only link to the files.
        holder = folder if folder == Path(name) else folder.parent.parent
        problem = f"its files are cut short or damaged. Delete {holder}, and download it again."
    else:
        if found.startswith(model_type):
            return
        problem = f"it is of the type {found!r}, and {option} takes a {family} model."
    raise InputError(f"Cannot load the model {name}: {problem}")


class _Transfer:
    """A download on a thread of its own, so that even a stalled one can be left at once."""

    def __init__(self, name: str) -> None:
        self.done, self.total = 0, 0
        self.abandoned = False
        self.folder: Future[Path] = Future()
        threading.Thread(target=self._run, args=(name,), daemon=True).start()

    def _run(self, name: str) -> None:
        from huggingface_hub import constants, hf_hub_download

        # Only the plain transport stops when its progress bar raises.
        xet_was_off, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
        bar: Any = self._bar
        try:
            with silenced("huggingface_hub"):
                for file in (_CONFIG, _WEIGHTS):
                    path = hf_hub_download(name, file, tqdm_class=bar)
            self.folder.set_result(Path(path).parent)
        except Exception as error:
            self.folder.set_exception(error)
        finally:
            constants.HF_HUB_DISABLE_XET = xet_was_off

    def _bar(self, *, desc: str, total: int | None, **_: object) -> object:
        if not desc.endswith(_CONFIG):
            self.done, self.total = 0, total or 0
        return nullcontext(SimpleNamespace(update=self._advance))

    def _advance(self, count: int) -> None:
        if self.abandoned:
            raise CancelledError
        self.done += count


def _fetch(name: str, option: str, progress: Callable[[str, float], None]) -> Path:
    from huggingface_hub.errors import RemoteEntryNotFoundError, RepositoryNotFoundError

    transfer, told = _Transfer(name), None
    try:
        while True:
            checkpoint()
            finished, total = transfer.folder.done(), transfer.total
            if size := _MEGABYTES.get(name) or -(-total // 1_000_000):
                fraction = min(1, transfer.done / total) if total else 0
                news = f"{DOWNLOADING} {name} ({size} MB, first use only)", fraction
                if news != told:
                    progress(*(told := news))
            if finished:
                break
            wait([transfer.folder], _POLL_SECONDS)
    finally:
        transfer.abandoned = True
    if (error := transfer.folder.exception()) is None:
        return transfer.folder.result()
    if isinstance(error, RepositoryNotFoundError | RemoteEntryNotFoundError):
        problem = f"there is no such folder, and the hub has no {_WEIGHTS} by that name. Correct it"
    else:
        cause = str(error.__cause__ or error).partition("\n")[0].rstrip(".")
        problem = f"the download failed ({cause}). Try again"
    raise OptionError(
        f"Cannot load the model {name}: {problem}.",
        f"Or give {option} a folder that holds the model.",
    ) from error
