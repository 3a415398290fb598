"""Remembers slow results, for all visitors."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Threads that ask for one key at once share the work. A new `stamp` replaces its result."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, tuple[Hashable, Future[T]]] = OrderedDict()
        self._lock = threading.Lock()

    def holds(self, key: Hashable, stamp: Hashable) -> bool:
        held, result = self._entries.get(key, (None, None))
        # A failure is tried again, since its cause may have been mended.
        return result is not None and held == stamp and not (result.done() and result.exception())

    def get(self, key: Hashable, make: Callable[[], T], stamp: Hashable = None) -> T:
        with self._lock:
            if is_new := not self.holds(key, stamp):
                self._entries[key] = stamp, Future()
            result = self._entries[key][1]
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        if is_new:
            try:
                result.set_result(make())
            except Exception as error:
                result.set_exception(error)
        return result.result()
