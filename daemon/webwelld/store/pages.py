"""Reading and writing pages."""

from dataclasses import dataclass, field

import apsw
import msgspec
import zstandard
from msgspec.structs import replace

from webwelld import packing
from webwelld.net import urls
from webwelld.store.copies import Copy, Indexed, Redirect

# Matches a `host` column against :domain and its subdomains.
IN_DOMAIN = "substr(host, -length(:domain) - 1) = '.' || :domain"


@dataclass
class Usage:
    """Reads that have not been written down yet."""

    hits: int = 0
    misses: int = 0
    used_at: dict[str, float] = field(default_factory=dict)


def load(db: apsw.Connection, url: str, extractor: str) -> tuple[Copy, Redirect | None] | None:
    redirect = db.execute(
        "SELECT r.url, p.url, r.fresh_until FROM redirects r JOIN pages p ON p.id = r.page "
        "WHERE r.url = ?",
        (url,),
    ).get
    row = db.execute(
        "SELECT id, fresh_until, facts, zstd FROM pages JOIN texts USING (id) WHERE url = ?",
        (redirect[1] if redirect else url,),
    ).get
    if row is None:
        return None
    id, fresh_until, facts, text = row
    try:
        copy = msgspec.json.decode(facts, type=Copy)
        copy.fresh_until = fresh_until
        copy.document.text = packing.unpack(text).decode()
    except (msgspec.DecodeError, zstandard.ZstdError):
        # The next download replaces a damaged entry.
        return None
    if copy.has_views or copy.extractor != extractor:
        copy.packed = db.execute("SELECT zstd FROM bodies WHERE id = ?", (id,)).get
    return copy, Redirect(*redirect) if redirect else None


def save(db: apsw.Connection, copy: Copy, indexed: Indexed, now: float) -> None:
    """Store a page in place of any earlier version. Ids rise, so the newest sort last."""
    assert copy.packed is not None
    stored_at = db.execute("SELECT fetched_at FROM pages WHERE url = ?", (copy.url,)).get
    if stored_at and copy.fetched_at < stored_at <= now:
        # A later download finished first.
        return
    redirects = db.execute(
        "SELECT r.url, r.host, r.fresh_until FROM redirects r JOIN pages p ON p.id = r.page "
        "WHERE p.url = ?",
        (copy.url,),
    ).fetchall()
    db.execute("DELETE FROM pages WHERE url = ?", (copy.url,))
    db.execute("DELETE FROM redirects WHERE url = ?", (copy.url,))
    db.execute(
        "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            copy.url,
            _host(copy.final_url),
            copy.document.title,
            copy.fetched_at,
            copy.fresh_until,
            now,
            cost(copy, indexed),
            _facts(copy),
        ),
    )
    id = db.last_insert_rowid()
    db.execute("INSERT INTO texts VALUES (?, ?)", (id, indexed.packed_text))
    db.execute("INSERT INTO bodies VALUES (?, ?)", (id, copy.packed))
    db.executemany(
        "INSERT OR IGNORE INTO redirects VALUES (?, ?, ?, ?)",
        [(url, host, id, until) for url, host, until in redirects if url != copy.url],
    )


def confirm(db: apsw.Connection, copy: Copy) -> None:
    """Record that the site still has this version."""
    db.execute("DELETE FROM redirects WHERE url = ?", (copy.url,))
    db.execute(
        "UPDATE pages SET fetched_at = ?, fresh_until = ?, facts = ? "
        "WHERE url = ? AND facts ->> 'digest' = ?",
        (
            copy.fetched_at,
            copy.fresh_until,
            _facts(copy),
            copy.url,
            msgspec.to_builtins(copy.digest),
        ),
    )


def save_redirect(db: apsw.Connection, redirect: Redirect) -> None:
    db.execute(
        "INSERT OR REPLACE INTO redirects SELECT ?, ?, id, ? FROM pages WHERE url = ?",
        (redirect.url, _host(redirect.url), redirect.fresh_until, redirect.to),
    )


def expire(db: apsw.Connection, url: str) -> None:
    db.execute("UPDATE pages SET fresh_until = 0 WHERE url = ? AND fresh_until", (url,))
    db.execute("UPDATE redirects SET fresh_until = 0 WHERE url = ? AND fresh_until", (url,))


def record(db: apsw.Connection, usage: Usage) -> None:
    db.execute("UPDATE state SET hits = hits + ?, misses = misses + ?", (usage.hits, usage.misses))
    db.executemany("UPDATE pages SET used_at = ?2 WHERE url = ?1", usage.used_at.items())


def cost(copy: Copy, indexed: Indexed) -> int:
    # The indexes take about twice what the compressed text does.
    return len(copy.packed or b"") + 3 * len(indexed.packed_text) + 1000


def evict(db: apsw.Connection, max_size: int) -> list[str]:
    """Drop the least recently used pages until the file fits. Returns their URLs."""
    used = (db.pragma("page_count") - db.pragma("freelist_count")) * db.pragma("page_size")
    if used <= max_size:
        return []
    gone = []
    oldest = db.execute(
        "SELECT url, cost FROM pages WHERE id < (SELECT max(id) FROM pages) ORDER BY used_at"
    )
    for url, size in oldest:
        gone.append(url)
        if (used := used - size) <= max_size:
            break
    oldest.close(force=True)
    with db:
        db.executemany("DELETE FROM pages WHERE url = ?", [(url,) for url in gone])
        _merge_indexes(db)
    db.execute("PRAGMA incremental_vacuum").fetchall()
    return gone


def clear(db: apsw.Connection, url: str | None, domain: str | None, before: float | None) -> int:
    """Remove the pages that meet every condition given, and give their space back."""
    with db:
        removed = db.execute(
            f"""DELETE FROM pages WHERE (:before IS NULL OR fetched_at < :before)
            AND (:url IS NULL OR url = :url OR id IN (SELECT page FROM redirects WHERE url = :url))
            AND (:domain IS NULL OR {IN_DOMAIN}
                 OR id IN (SELECT page FROM redirects WHERE {IN_DOMAIN}))
            RETURNING 1""",
            {"url": url, "domain": domain, "before": before},
        ).fetchall()
        if db.execute("SELECT 1 FROM pages LIMIT 1").get:
            _merge_indexes(db)
        else:
            db.execute("INSERT INTO words (words) VALUES ('delete-all')")
            db.execute("INSERT INTO pieces (pieces) VALUES ('delete-all')")
    db.execute("PRAGMA incremental_vacuum").fetchall()
    # The log holds copies of what was removed. A running search may put this off.
    db.execute("PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    db.set_busy_timeout(5000)
    return len(removed)


def stats(db: apsw.Connection, max_urls: int) -> tuple[int, int, int, int, list[str]]:
    """The file's size, its pages, hits and misses, and the URLs last used."""
    size = db.pragma("page_count") * db.pragma("page_size")
    pages = db.execute("SELECT count(*) FROM pages").get
    hits, misses = db.execute("SELECT hits, misses FROM state").get
    rows = db.execute(
        "SELECT url FROM pages ORDER BY used_at DESC LIMIT ?", (min(max_urls, pages),)
    )
    return size, pages, hits, misses, [url for (url,) in rows]


def _merge_indexes(db: apsw.Connection) -> None:
    """Do a bounded part of the work of dropping removed pages' words."""
    db.execute("INSERT INTO words (words, rank) VALUES ('merge', 200)")
    db.execute("INSERT INTO pieces (pieces, rank) VALUES ('merge', 200)")


def _facts(copy: Copy) -> str:
    bare = replace(copy, packed=None, document=replace(copy.document, text=""))
    return msgspec.json.encode(bare).decode()


def _host(url: str) -> str:
    return "." + urls.parse(url).hostname.removesuffix(".")
