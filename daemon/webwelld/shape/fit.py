"""Fitting a text into a budget, and saying what that left out."""

from webwell.messages.pages import Compaction
from webwelld.shape.compaction import compact_text
from webwelld.shape.cut import GAP, cut
from webwelld.shape.json_compaction import compact_json
from webwelld.shape.json_index import minified
from webwelld.shape.query import Query
from webwelld.shape.shaped import Shaped
from webwelld.shape.units import Units

_BROWSE = "call browse_url with section, grep_pattern or offset"


def fit(
    text: str,
    max_chars: int,
    *,
    query: str | None = None,
    compact: bool = True,
    is_json: bool = False,
) -> Shaped:
    """Return `text` if it fits, and otherwise the most useful parts of it, verbatim."""
    total = len(text)
    if not max_chars or total <= max_chars:
        return Shaped(text, total)
    query = (query or "").strip() or None
    if compact and is_json and (shrunk := compact_json(text, max_chars, query)):
        return Shaped(shrunk[0], total, _json_note(text, *shrunk, query), shrunk[1])
    if compact:
        compacted = compact_text(Units(text, max_chars), max_chars, Query(query) if query else None)
        if compacted:
            return Shaped(compacted.text, total, _note(compacted.report), compacted.report)
    shown, kept = cut(text, max_chars)
    note = (
        f"Kept the first {kept:,} of {total:,} characters. For more, raise max_chars or {_BROWSE}."
    )
    return Shaped(shown, total, note)


def _note(report: Compaction) -> str:
    kept = f"Kept {report.kept_chars:,} of {report.original_chars:,} characters"
    lead = "" if report.matched else "Nothing on the page matches the query. "
    if report.method == "query":
        what = "the passages that best fit the query" if report.matched else "the nearest passages"
    else:
        what = "the beginning, passages from the middle and the ending"
    again = "a query" if report.matched and report.method == "overview" else "another query"
    more = f"For more, give research_url {again}, or {_BROWSE}."
    return f"{lead}{kept}: {what}. {GAP} marks a gap. {more}"


def _json_note(text: str, shown: str, report: Compaction, query: str | None) -> str:
    lead = "" if report.matched else "Nothing in the JSON matches the query. "
    if report.kept_chars == len(shown) and shown == minified(text):
        return f"{lead}The JSON is complete: only its padding was removed."
    return (
        f"{lead}Kept {report.kept_chars:,} of {report.original_chars:,} characters of JSON; each "
        f'"[… N more]" counts what is missing there. For more, raise max_chars, give research_url '
        f"{'another' if query else 'a'} query, or call browse_url with offset."
    )
