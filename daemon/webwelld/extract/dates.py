"""Dates in the forms that metadata uses, as ISO dates."""

import re
from datetime import date

_NUMERIC = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:([-/.])(\d\d?)\2(\d\d?)(?!\d)|(\d\d)(\d\d)(?!\d))")
_DOTTED = re.compile(r"(?<!\d)(\d\d?)\.(\d\d?)\.((?:19|20)\d\d)(?!\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_DAY_FIRST = re.compile(rf"(?<!\d)(\d\d?)(?:st|nd|rd|th|\.)?[ -]{_MONTH},?[ -](\d{{4}})")
_MONTH_FIRST = re.compile(rf"\b{_MONTH} (\d\d?)(?:st|nd|rd|th)?,? (\d{{4}})")


def iso_date(text: str) -> str | None:
    """The first date in a short text, or None. Forms such as 03/04/2020 are ambiguous."""
    text = text[:200].lower()
    if found := _NUMERIC.search(text):
        parts = int(found[1]), int(found[3] or found[5]), int(found[4] or found[6])
    elif found := _DAY_FIRST.search(text):
        parts = int(found[3]), _MONTHS.index(found[2]) + 1, int(found[1])
    elif found := _MONTH_FIRST.search(text):
        parts = int(found[3]), _MONTHS.index(found[1]) + 1, int(found[2])
    elif found := _DOTTED.search(text):
        parts = int(found[3]), int(found[2]), int(found[1])
    else:
        return None
    try:
        return date(*parts).isoformat()
    except ValueError:
        return None
