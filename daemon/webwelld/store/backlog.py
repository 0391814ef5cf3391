"""Stored pages enter the indexes in batches, which costs half as much and keeps no read waiting.

The file records the last id that is indexed, so a crash loses nothing: what the workers had
prepared is then made again from the stored text.
"""

from contextlib import suppress

import apsw
import zstandard

from webwelld import packing
from webwelld.store import terms
from webwelld.store.copies import Indexed

_MOST_PAGES = 40
_MOST_CHARS = 1 << 20


class Backlog:
    def __init__(self) -> None:
        self._prepared: dict[tuple[str, bytes], Indexed] = {}

    def add(self, title: str, indexed: Indexed) -> None:
        self._prepared[title, indexed.packed_text] = indexed

    def is_full(self) -> bool:
        waiting = self._prepared.values()
        return len(waiting) >= _MOST_PAGES or sum(len(i.words) for i in waiting) > _MOST_CHARS

    def catch_up(self, db: apsw.Connection) -> None:
        prepared, self._prepared = self._prepared, {}
        rows = db.execute(
            "SELECT id, title, zstd FROM pages JOIN texts USING (id) "
            "WHERE id > (SELECT indexed_to FROM state) ORDER BY id"
        ).fetchall()
        if not rows:
            return
        with db:
            for id, title, text in rows:
                assert isinstance(title, str) and isinstance(text, bytes)
                # A damaged entry is passed over; the next download replaces it.
                with suppress(zstandard.ZstdError):
                    entry = prepared.get((title, text)) or terms.prepare(
                        title, packing.unpack(text).decode()
                    )
                    db.execute(
                        "INSERT INTO words (rowid, title, text) VALUES (?, ?, ?);"
                        "INSERT INTO pieces (rowid, text) VALUES (?, ?)",
                        (id, entry.title, entry.words, id, entry.pieces),
                    )
            db.execute("UPDATE state SET indexed_to = ?", (rows[-1][0],))
