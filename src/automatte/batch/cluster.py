"""Workers on a Dask cluster that shares this machine's file system."""

from collections.abc import Generator
from concurrent.futures import CancelledError
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING

from automatte.batch.item import Item, cut_item, failure
from automatte.errors import InputError
from automatte.report.records import Record

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10


def connect(address: str) -> "Client":
    """Return a client of the scheduler at `address`, for use in a `with` statement."""
    if find_spec("distributed") is None:
        raise InputError("--scheduler needs the dask extra: pip install 'automatte[dask]'")
    from distributed import Client
    from distributed.comm import get_address_host_port

    try:
        get_address_host_port(address)  # A client with a malformed address hangs on closing.
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at --scheduler {address} ({error}). "
            "Give the address that `dask scheduler` prints."
        ) from None


def cut_on_cluster(
    client: "Client", items: list[Item], jobs: int | None, threads: int
) -> Generator[Record]:
    """Yield records as they finish. Dask gives a dead worker's photos to another worker."""
    from distributed import as_completed

    waiting = iter(items)
    names = {}
    finishing = as_completed(loop=client.loop)

    def submit(count: int | None) -> None:
        for item in islice(waiting, count):
            future = client.submit(cut_item, item, threads, pure=False)
            names[future.key] = item.name
            finishing.add(future)

    submit(jobs)
    for future in finishing:
        try:
            record = future.result()
        except CancelledError:
            raise ConnectionError(
                "The scheduler has gone, or has cancelled the work. Run the batch again to resume."
            ) from None
        except Exception as error:
            record = failure(names[future.key], error)
        # Dask would cut a photo again if its worker died while the result was still wanted.
        future.release()
        yield record
        submit(1)
