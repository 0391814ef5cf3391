"""The SQLite file: its format, its connections, and what happens when it is damaged."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

log = logging.getLogger(__name__)

FORMAT = 1
_APPLICATION = int.from_bytes(b"WbWl")
_SCHEMA = f"""
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,  -- with a leading dot
    title TEXT NOT NULL,
    fetched_at REAL NOT NULL,
    fresh_until REAL NOT NULL,
    used_at REAL NOT NULL,
    cost INTEGER NOT NULL,  -- about the bytes it takes, indexes included
    facts TEXT NOT NULL  -- JSON: status, headers, author and the like
);
CREATE INDEX pages_by_use ON pages (used_at);
CREATE TABLE texts (id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, zstd BLOB NOT NULL);
CREATE TABLE bodies (id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, zstd BLOB NOT NULL);
CREATE TABLE redirects (
    url TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    fresh_until REAL NOT NULL
);
CREATE INDEX redirects_by_page ON redirects (page);
CREATE TABLE state (hits INTEGER NOT NULL, misses INTEGER NOT NULL, indexed_to INTEGER NOT NULL);
INSERT INTO state VALUES (0, 0, 0);
CREATE VIRTUAL TABLE words USING fts5 (
    title, text, content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
CREATE VIRTUAL TABLE pieces USING fts5 (
    text, content = '', contentless_delete = 1, detail = none,
    tokenize = 'trigram case_sensitive 1'
);
CREATE TRIGGER unindex AFTER DELETE ON pages WHEN old.id <= (SELECT indexed_to FROM state) BEGIN
    DELETE FROM words WHERE rowid = old.id;
    DELETE FROM pieces WHERE rowid = old.id;
END;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
"""
_DAMAGE = (apsw.CorruptError, apsw.NotADBError)
# A file that is no database is taken for a damaged cache only if it is named like one.
_ENDINGS = (".db", ".sqlite", ".sqlite3")
_MOST_IDLE_READERS = 3


class Refused(Exception):
    """Raised for a sound database that this version must not touch."""


class CacheFile:
    """One writer and any number of readers, for use from several threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._writer: apsw.Connection | None = None
        # Replaced whenever the file is, so that a connection to the old one is not used again.
        self._readers: list[apsw.Connection] = []

    def open(self) -> apsw.Connection:
        with self._lock:
            if self._writer and not self.path.exists():
                self.close()
            if self._writer is None:
                try:
                    self._writer = self._connect()
                except _DAMAGE as error:
                    if isinstance(error, apsw.NotADBError) and self.path.suffix not in _ENDINGS:
                        raise Refused(f"{self.path} is no cache. Choose another path.") from None
                    self._set_aside(error)
                    self._writer = self._connect()
            return self._writer

    def close(self) -> None:
        with self._lock:
            readers, self._readers = self._readers, []
            with suppress(IndexError):
                while True:
                    readers.pop().close()
            if self._writer:
                self._writer.close(force=True)
                self._writer = None

    @contextmanager
    def writing(self) -> Iterator[apsw.Connection]:
        with self._lock:
            db = self.open()
            with self._watch_for_damage(self._readers):
                yield db

    @contextmanager
    def reading(self) -> Iterator[apsw.Connection]:
        """A connection that sees one snapshot and holds up no writer."""
        if self._writer is None or not self.path.exists():
            self.open()
        readers = self._readers
        with self._watch_for_damage(readers):
            try:
                db = readers.pop()
            except IndexError:
                db = self._reader()
            try:
                with db:
                    yield db
            except BaseException:
                db.close(force=True)
                raise
            if readers is self._readers and len(readers) < _MOST_IDLE_READERS:
                readers.append(db)
            else:
                db.close()

    @contextmanager
    def _watch_for_damage(self, readers: list[apsw.Connection]) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            with self._lock:
                if readers is self._readers:
                    self._set_aside(error)
            raise

    def _reader(self) -> apsw.Connection:
        db = apsw.Connection(str(self.path), flags=apsw.SQLITE_OPEN_READONLY)
        db.set_busy_timeout(1000)
        return db

    def _connect(self) -> apsw.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(0o600)
        # A read-only look first: even closing a writer may change a file.
        with closing(self._reader()) as db:
            empty = not db.execute("SELECT count(*) FROM sqlite_schema").get
            if not empty and db.pragma("application_id") != _APPLICATION:
                raise Refused(f"{self.path} is another program's database. Choose another path.")
            if (found := db.pragma("user_version")) > FORMAT:
                raise Refused(
                    f"{self.path} is from a newer Webwell (format {found}; this one reads "
                    f"{FORMAT}). Upgrade Webwell, or choose another cache path."
                )
        self.path.chmod(0o600)
        db = apsw.Connection(str(self.path))
        try:
            db.set_busy_timeout(5000)
            if empty:
                db.pragma("auto_vacuum", "incremental")
            db.pragma("journal_mode", "wal")
            db.pragma("synchronous", "normal")
            db.pragma("foreign_keys", True)
            db.pragma("secure_delete", "fast")
            db.pragma("journal_size_limit", 8 << 20)
            if empty:
                with db:
                    db.execute(_SCHEMA)
        except BaseException:
            db.close(force=True)
            raise
        return db

    def _set_aside(self, error: Exception) -> None:
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        log.error("The cache is damaged (%s). It is kept as %s", error, aside)
        for ending in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.rename(f"{self.path}{ending}", aside + ending)
        self.close()
