"""Ranked search and grep across every stored page."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import apsw
import zstandard

from webwell.messages.cache import Match, Matches, SearchCachedContent
from webwelld import packing
from webwelld.shape.excerpt import excerpt
from webwelld.shape.grep import Grep
from webwelld.store import terms
from webwelld.store.pages import IN_DOMAIN

_EXCERPT_CHARS = 400
_SHORTEST_SHARE = 80
_MOST_CHARS = 16 << 20
_TITLE_WEIGHT = 5.0
_CUT = "[…]"
_IN_SCOPE = f"(:domain IS NULL OR (SELECT {IN_DOMAIN} FROM pages WHERE id = found.rowid))"


def search(
    db: apsw.Connection, request: SearchCachedContent, domain: str | None, stop: threading.Event
) -> Matches:
    """Runs until done, or until `stop` is set."""
    db.set_progress_handler(stop.is_set, 100_000)
    try:
        budget = min(request.max_chars or _MOST_CHARS, _MOST_CHARS)
        most = min(request.max_results or budget, max(1, budget // _SHORTEST_SHARE))
        find = _ranked if request.query else _grep
        matches, notes = find(db, request, domain, most + 1, stop)
    finally:
        db.set_progress_handler(None)
    if len(matches) > most:
        del matches[most:]
        notes.append(
            f"More than these {most} pages match: narrow the search, or raise max_results and "
            "max_chars."
        )
    if cut := _fit(matches, budget):
        notes.append(f"{cut:,} characters were cut: raise max_chars, or use browse_url on a page.")
    if not matches:
        notes = ["No cached page matches. The cache holds only pages read before; try web_search."]
    return Matches(matches, " ".join(notes) or None)


def _ranked(
    db: apsw.Connection,
    request: SearchCachedContent,
    domain: str | None,
    most: int,
    stop: threading.Event,
) -> tuple[list[Match], list[str]]:
    assert request.query
    for loosened, query in enumerate(terms.ranked_queries(request.query)):
        best = db.execute(
            f"SELECT rowid FROM words(:query) found WHERE {_IN_SCOPE} "
            f"ORDER BY bm25(words, {_TITLE_WEIGHT}), rowid DESC LIMIT :most",
            {"query": query, "domain": domain, "most": most},
        ).fetchall()
        if best:
            size = min(_EXCERPT_CHARS, (request.max_chars or _MOST_CHARS) // len(best)) or 1
            matches = [
                _match(db, id, excerpt(text.decode(), request.query, size))
                for id, text in _texts(db, best, stop)
            ]
            return matches, ["No page has all the words; these have some."] if loosened else []
    return [], []


def _grep(
    db: apsw.Connection,
    request: SearchCachedContent,
    domain: str | None,
    most: int,
    stop: threading.Event,
) -> tuple[list[Match], list[str]]:
    assert request.grep_pattern
    grep = Grep(
        request.grep_pattern,
        ignore_case=request.ignore_case,
        whole_words=request.whole_words,
        invert_match=request.invert_match,
        context_lines=request.context_lines,
        show_line_numbers=request.show_line_numbers,
    )
    query = terms.trigram_query(grep.literals)
    source = "pieces(:query)" if query else "pages"
    candidates = db.execute(
        f"SELECT rowid FROM {source} found WHERE {_IN_SCOPE} ORDER BY rowid DESC",
        {"query": query, "domain": domain},
    )
    matches, notes, size = [], [], 0
    for id, text in _texts(db, candidates, stop):
        if (lines := grep.run(text)) is not None:
            matches.append(_match(db, id, lines))
            if (size := size + len(lines)) > _MOST_CHARS:
                notes.append("The search stopped at 16 million characters: narrow it.")
            if notes or len(matches) >= most:
                break
    candidates.close(force=True)
    return matches, notes


def _texts(
    db: apsw.Connection, ids: Iterable[Any], stop: threading.Event
) -> Iterator[tuple[int, bytes]]:
    for row in ids:
        if stop.is_set():
            return
        # A damaged entry is passed over; the next download replaces it.
        with suppress(zstandard.ZstdError):
            yield row[0], packing.unpack(db.execute("SELECT zstd FROM texts WHERE id = ?", row).get)


def _match(db: apsw.Connection, id: int, text: str) -> Match:
    url, title, at = db.execute("SELECT url, title, fetched_at FROM pages WHERE id = ?", (id,)).get
    return Match(url, title, text, datetime.fromtimestamp(int(at), UTC))


def _fit(matches: list[Match], budget: int) -> int:
    """Share the budget, so that one long match does not crowd out the rest. Returns the loss."""
    cut = 0
    for done, match in enumerate(sorted(matches, key=lambda match: len(match.text))):
        share = budget // (len(matches) - done)
        if len(match.text) > share:
            kept = match.text[: max(share - len(_CUT), 0)]
            kept = kept[: kept.rfind("\n") + 1] or kept
            cut += len(match.text) - len(kept)
            match.text = (kept + _CUT)[:share]
        budget -= len(match.text)
    return cut
