"""A map in memory that forgets what was least recently used."""

from collections import Counter, OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

V = TypeVar("V")

_KEY_BYTES = 500


class Recent(Generic[V]):
    """A value that stands under several keys counts once."""

    def __init__(self, most_bytes: int) -> None:
        self._most = most_bytes
        self._size = 0
        self._items: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        self._uses: Counter[int] = Counter()

    def get(self, key: Hashable) -> V | None:
        if key not in self._items:
            return None
        self._items.move_to_end(key)
        return self._items[key][0]

    def put(self, key: Hashable, value: V, size: int) -> None:
        """The newest value is kept even if it alone is over the limit."""
        self.drop(key)
        self._items[key] = (value, size)
        self._size += _KEY_BYTES + (0 if self._uses[id(value)] else size)
        self._uses[id(value)] += 1
        while self._size > self._most and len(self._items) > 1 and not self._is_last(size):
            self.drop(next(iter(self._items)))

    def _is_last(self, size: int) -> bool:
        return len(self._uses) == 1 and size > self._most / 2

    def drop(self, key: Hashable) -> None:
        if key in self._items:
            value, size = self._items.pop(key)
            self._size -= _KEY_BYTES
            self._uses[id(value)] -= 1
            if not self._uses[id(value)]:
                del self._uses[id(value)]
                self._size -= size

    def clear(self) -> None:
        self._items.clear()
        self._uses.clear()
        self._size = 0
