"""A search as it is put to an engine. No I/O."""

import re
from typing import Literal

from msgspec import Struct

from webwell.errors import WebwellError
from webwell.messages.search import SafeSearch, TimeRange
from webwell.printable import one_line
from webwelld.net.urls import unwrap

MOST_CHARS = 499

# A name such as node.js or ASP.NET is a query. So a bare host counts only with these endings.
_URL = re.compile(
    r"https?://\S+|www\.[\w-]+\.\S+|([\w-]+\.)+(com|org|edu|gov)"
    r"|([\w-]+\.)+(com|org|net|edu|gov|dev|app|info|(?!js|ts|py|rb|cs|md)[a-z]{2})(:\d+)?/\S*",
    re.IGNORECASE,
)
# Engines send `!word` and `\word` on to another site. In quotes they are searched for.
_SHORTCUT = re.compile(r'("[^"]*")|(?<!\S)[!\\][^\s"]+(?!\S)')
_ONLY_LANGUAGES = ("cs", "da", "el", "en", "he", "ja", "ko", "nb", "zh")
_TAGS = re.compile(r"pt-br|(fr|de|it|nl)-(at|be|ca|ch)|es-(ar|cl|co|mx|pe|us)")


class Question(Struct, frozen=True):
    kind: Literal["text", "images"]
    query: str
    safe_search: SafeSearch
    time_range: TimeRange | None = None
    # Country and language, as in us-en. Empty for no region.
    region: str = ""

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for searches that engines take as equal. Operators go by their letter case."""
        words = tuple(w if w in ("AND", "NOT", "OR") else w.lower() for w in self.query.split())
        return self.kind, words, self.safe_search, self.time_range, self.region


def query(written: str) -> str:
    """Raises `bad_request` for what is not a query."""
    text = one_line(written, len(written))
    if _URL.fullmatch(unwrap(text)):
        raise WebwellError(
            "bad_request", "The query is a URL.", "Read it with research_url, or search for words."
        )
    text = _SHORTCUT.sub(lambda found: found[1] or f'"{found[0]}"', text).strip()
    if not 0 < len(text) <= MOST_CHARS:
        raise WebwellError(
            "bad_request",
            f"The query has {len(text):,} characters; engines take 1 to {MOST_CHARS}.",
            "Search for a few words.",
        )
    return text


def region(written: str) -> str:
    """Takes us-en, and a language tag such as en-US."""
    text = written.strip().replace("_", "-")
    if text.lower() in ("", "wt-wt"):
        return ""
    if not re.fullmatch(r"[A-Za-z]{2}-[A-Za-z]{2,3}", text):
        raise WebwellError(
            "bad_request",
            f"region cannot be {one_line(written, 20)!r}.",
            "Give a country and a language, such as us-en or de-de, or leave it out.",
        )
    country, language = text.split("-")
    is_tag = country.lower() in _ONLY_LANGUAGES or _TAGS.fullmatch(text.lower())
    if is_tag or (country.islower() and language.isupper()):
        country, language = language, country
    return f"{country.lower().replace('gb', 'uk')}-{language.lower()}"
