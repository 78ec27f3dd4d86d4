"""How much memory a photo needs, and how many may be cut at once."""

from dataclasses import dataclass
from pathlib import Path

import psutil

from automatte.settings import Settings

_PROCESS_BYTES = 350e6
_MODEL_BYTES = 900e6
_BYTES_PER_PIXEL = 90
_SHARE_OF_FREE_MEMORY = 0.8
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_needed(pixels: int, settings: Settings) -> float:
    """Roughly the peak, in bytes, of a process that cuts a photo of this size."""
    model = _MODEL_BYTES if settings.semantic or settings.model else 0
    return _PROCESS_BYTES + model + _BYTES_PER_PIXEL * pixels


def default_memory() -> float:
    """Most of the free memory, in bytes. In a container, psutil sees the whole machine's."""
    limits = [path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists()]
    free: int = min([psutil.virtual_memory().available, *map(int, filter(str.isdigit, limits))])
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
