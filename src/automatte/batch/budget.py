"""How much memory a photo needs, and how many may be cut at once."""

from dataclasses import dataclass

import psutil

from automatte.numerics.cgroups import memory_left

_PROCESS_BYTES = 350e6
_MODEL_BYTES = 900e6
_BYTES_PER_PIXEL = 90
_SHARE_OF_FREE_MEMORY = 0.8


def memory_needed(pixels: int, with_models: bool) -> float:
    """Roughly the peak, in bytes, of a process that cuts a photo of this size."""
    return _PROCESS_BYTES + with_models * _MODEL_BYTES + _BYTES_PER_PIXEL * pixels


def default_memory() -> float:
    """Most of the free memory, in bytes. In a container, psutil sees the whole machine's."""
    free: int = psutil.virtual_memory().available
    if (left := memory_left()) is not None:
        free = min(free, left)
    return _SHARE_OF_FREE_MEMORY * free


@dataclass(frozen=True)
class Budget:
    jobs: int
    memory: float
    cores: int
    threads: int | None = None

    def admits(self, need: float, running: list[float]) -> bool:
        """Whether a photo may start beside the running ones. One alone always may."""
        return not running or (len(running) < self.jobs and need + sum(running) <= self.memory)

    def threads_for(self, need: float, unfinished: int) -> int:
        """Share the cores among as many such photos as will be running together."""
        together = max(1, min(self.jobs, unfinished, int(self.memory // need)))
        return self.threads or -(-self.cores // together)
