"""What an element's tag, classes and id suggest. The page's text plays no part."""

import re
import zlib
from functools import lru_cache

BUCKETS = 1 << 14

# Each hint is a bit. A word in angle brackets is a tag; one that ends in * is a prefix.
HINTS = {
    "main": "<main> main maincontent primary",
    "article": "<article> hentry",
    "nav": "<nav> nav navi navbar navigation menu* submenu subnav megamenu dropdown",
    "header": "<header> header masthead topbar banner",
    "footer": "<footer> footer* contentinfo colophon copyright foot",
    "aside": "<aside> aside sidebar* side rail complementary secondary",
    "form": "<form> <fieldset> form search* login signin register",
    "control": "<button> <label> <summary> button btn cta",
    "figure": "<figure> <figcaption> caption credit* gallery photo* figure",
    "list": "<li>",
    "cell": "<td> <th>",
    "quote": "<blockquote> quote* tweet",
    "terms": "<dl>",
    "link": "<a>",
    "noscript": "<noscript>",
    "body": "articlebody entry story prose markdown rich richtext rte wysiwyg blogpost",
    "content": "content* text body copy",
    "post": "post article news blog",
    "comment": "comment* disqus respond kommentar* replies discussion",
    "thread": "message* thread* topic* forum* answer* question reply cooked bbwrapper postbody",
    "signature": "signature sig userinfo postprofile profile user* avatar member* rank",
    "related": "related* recommend* similar popular trending more teaser* recent latest upsell* "
    "outbrain taboola crosssell",
    "share": "share* sharing social* follow facebook twitter addtoany print like*",
    "promo": "promo* ad ads advert* sponsor* newsletter* subscri* signup optin donat* paywall",
    "consent": "cookie* consent gdpr privacy onetrust ot cky cmplz cybot",
    "overlay": "modal* popup* dialog overlay drawer tooltip lightbox offcanvas flyout popover",
    "hidden": "hidden hide none invisible collapse",
    "mobile": "mobile mob phone",
    "crumbs": "breadcrumb* crumb* pagination pager prev previous next skip",
    "meta": "meta* byline date* time <time> published posted dateline",
    "author": "author* bio vcard",
    "tags": "tag tags categor* cat label* badge* keywords",
    "toc": "toc contents toctree",
    "widget": "widget*",
    "product": "product* pdp sku",
    "price": "price* pricing amount money",
    "detail": "description desc detail* spec specs specification* feature* overview ingredient* "
    "instruction* recipe*",
    "review": "review* rating* testimonial* star*",
    "card": "card* tile* item* result* listing*",
    "panel": "accordion* faq* tab tabs tabpanel <details>",
    "slider": "carousel slider slide slides swiper slick",
    "filter": "filter* facet* sort* refine* toolbar cart* checkout",
    "lead": "hero intro* lead summary excerpt standfirst subtitle dek abstract",
    "title": "title headline heading",
    "notes": "footnote* reference* reflist citation* source* disclaimer disclosure legal",
    "docs": "doc docs documentation admonition highlight code",
}
BITS = {name: 1 << index for index, name in enumerate(HINTS)}

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_EXACT = {word: 0 for words in HINTS.values() for word in words.split()}
for _name, _words in HINTS.items():
    for _word in _words.split():
        _EXACT[_word] |= BITS[_name]
_PREFIXES = tuple(word[:-1] for word in _EXACT if word.endswith("*"))
# The ids of these are made from their text.
_SLUGGED = frozenset({"html", "body", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "a"})
# Publishing systems copy a post's tags and state into its classes, where they mislead.
_NOISE = ("tag-", "category-", "has-", "no-", "with-", "product_tag-", "product_cat-")


def describe(tag: str, classes: str, name: str) -> tuple[int, list[int], int]:
    """An element's hints as bits, the buckets of its words, and a hash of its tag and class."""
    tokens = classes.split()[:6] if tag not in ("html", "body") else []
    first = tokens[0].rstrip("0123456789") if tokens else ""
    if name and tag not in _SLUGGED and first != "section":
        tokens.append(name)
    if "-" in tag:
        tokens.append(tag)
    hints, bucket = _word_facts(f"<{tag}>")
    buckets = [bucket]
    for bits, own in map(_token_facts, tokens):
        hints |= bits
        buckets += own
    return hints, buckets, zlib.crc32(first.encode(), bucket)


@lru_cache(maxsize=8192)
def _token_facts(token: str) -> tuple[int, tuple[int, ...]]:
    hints, buckets = 0, []
    if not token.startswith(_NOISE) and ":" not in token and "[" not in token:
        for word in _WORD.findall(token)[:6]:
            bits, bucket = _word_facts(word.lower())
            hints |= bits
            buckets.append(bucket)
    return hints, tuple(buckets)


@lru_cache(maxsize=8192)
def _word_facts(word: str) -> tuple[int, int]:
    bits = _EXACT.get(word, 0)
    if word.startswith(_PREFIXES):
        for end in range(3, min(len(word), 16) + 1):
            bits |= _EXACT.get(word[:end] + "*", 0)
    return bits, zlib.crc32(word.encode()) % BUCKETS
