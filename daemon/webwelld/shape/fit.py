"""Fitting a text into a budget, and saying what that left out."""

from webwell.messages.pages import Compaction
from webwelld.shape.compaction import compact_text
from webwelld.shape.cut import GAP, cut
from webwelld.shape.json_compaction import compact_json
from webwelld.shape.json_index import minified
from webwelld.shape.outline import has_too_many_fences
from webwelld.shape.query import Query
from webwelld.shape.shaped import Shaped
from webwelld.shape.units import Units


def fit(
    text: str,
    max_chars: int,
    *,
    query: str | None = None,
    compact: bool = True,
    is_json: bool = False,
    more: str | None = None,
) -> Shaped:
    """Return `text` if it fits, and otherwise the most useful parts of it, verbatim.

    `more` says how to get the rest of a text that research_url and browse_url cannot reach.
    """
    total = len(text)
    if not max_chars or total <= max_chars:
        return Shaped(text, total)
    query = (query or "").strip() or None
    if compact and has_too_many_fences(text):
        more = more or "For more, call browse_url with grep_pattern or offset."
        more, compact = f"It has too many code blocks to compact. {more}", False
    more = more or (
        f"For more, raise max_chars, give research_url {'another' if query else 'a'} query, or "
        f"call browse_url with {'' if is_json else 'section, '}grep_pattern or offset."
    )
    if compact and is_json and (shrunk := compact_json(text, max_chars, query)):
        return Shaped(shrunk[0], total, _json_note(text, *shrunk, more), shrunk[1])
    if compact:
        compacted = compact_text(Units(text, max_chars), max_chars, Query(query) if query else None)
        if compacted:
            return Shaped(compacted.text, total, _note(compacted.report, more), compacted.report)
    shown, kept = cut(text, max_chars)
    return Shaped(shown, total, f"Kept the first {kept:,} of {total:,} characters. {more}")


def _note(report: Compaction, more: str) -> str:
    kept = f"Kept {report.kept_chars:,} of {report.original_chars:,} characters"
    lead = "" if report.matched else "Nothing on the page matches the query. "
    if report.method == "query":
        what = "the passages that best fit the query" if report.matched else "the nearest passages"
    else:
        what = "the beginning, passages from the middle and the ending"
    return f"{lead}{kept}: {what}. {GAP} marks a gap. {more}"


def _json_note(text: str, shown: str, report: Compaction, more: str) -> str:
    lead = "" if report.matched else "Nothing in the JSON matches the query. "
    if report.kept_chars == len(shown) and shown == minified(text):
        return f"{lead}The JSON is complete: only its padding was removed."
    return (
        f"{lead}Kept {report.kept_chars:,} of {report.original_chars:,} characters of JSON; each "
        f'"[… N more]" counts what is missing there. {more}'
    )
