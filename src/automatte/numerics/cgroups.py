"""The limits that a container, a scheduler or systemd puts on this process, on Linux."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_ROOT = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


@cache
def cpu_quota() -> int | None:
    """How many cores' worth of time the process may use, rounded up."""
    quotas = []
    for group in _groups("cpu"):
        words = _words(group, "cpu.max") or _words(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(words) == 2 and words[0].isdecimal():
            quotas.append(math.ceil(int(words[0]) / int(words[1])))
    return min(quotas, default=None)


def memory_left() -> int | None:
    """The bytes left under the tightest limit. Cached files give way, so they do not count."""
    rooms = []
    for group in _groups("memory"):
        words = _words(group, "memory.stat")
        usage = dict(zip(words[::2], words[1::2], strict=True))
        used = int(usage.get("anon", usage.get("total_rss", 0)))
        limits = _words(group, "memory.max", "memory.high", "memory.limit_in_bytes")
        rooms += [max(int(limit) - used, 0) for limit in limits if limit.isdecimal()]
    return min(rooms, default=None)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of all above it, in cgroups version 1 or 2."""
    lines = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            root = _ROOT / controller if controllers else _ROOT
            yield from (root / each for each in (group, *group.parents))


def _words(group: Path, *names: str) -> list[str]:
    words = []
    for name in names:
        with suppress(OSError):
            words += (group / name).read_text().split()
    return words
