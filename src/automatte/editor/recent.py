"""The one way the server holds on to things, so that its memory is bounded."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """The most recently used values that fit a budget, and always the last two: one for each of
    two tabs, however large their photos."""

    def __init__(self, budget: int, most: int = 16) -> None:
        self._budget, self._most = budget, most
        self._held: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._held:
                return None
            self._held.move_to_end(key)
            return self._held[key][0]

    def put(self, key: Hashable, value: Value, cost: int) -> Value:
        with self._lock:
            self._held[key] = value, cost
            self._held.move_to_end(key)
            while len(self._held) > 2 and self._is_over():
                self._held.popitem(last=False)
        return value

    def _is_over(self) -> bool:
        spent = sum(cost for _, cost in self._held.values())
        return len(self._held) > self._most or spent > self._budget
