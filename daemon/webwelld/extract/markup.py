"""What tags and common attributes mean to a reader."""

import re
from functools import lru_cache

from webwelld.extract import blocks as b
from webwelld.extract.blocks import Element, Run, Target

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li
    main menu nav noscript ol p pre search section summary table tbody td tfoot th thead tr
    ul xmp""".split()  # noqa: SIM905
)
# `head` is not here, because lxml leaves misplaced content inside it.
UNSEEN = frozenset(
    """applet area audio base canvas datalist dialog iframe link meta noembed noframes object
    option rp rt script style svg template title video""".split()  # noqa: SIM905
)
MARKS = {
    **dict.fromkeys(("b", "strong"), b.STRONG),
    **dict.fromkeys(("i", "em"), b.EMPHASIS),
    **dict.fromkeys(("s", "del", "strike"), b.STRIKE),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), b.CODE),
    "sup": b.SUPER,
    "sub": b.SUB,
}

_KINDS = "note|tip|important|warning|caution|danger"
_MEANINGS = {
    name: meaning
    for meaning, names in {
        # Text for screen readers, which a style sheet keeps off the screen.
        "spoken": "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only",
        # An element that shows one formula, often several times over.
        "formula": "katex katex-display mwe-math-element latex tex MathJax MathJax_Preview "
        "MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML",
        "editor": "cm-content CodeMirror-code",
        "box": "admonition admonitionblock theme-admonition markdown-alert callout alert notecard "
        + _KINDS.replace("|", " "),
    }.items()
    for name in names.split()
}
_MENU = re.compile("menu|Menu|nav|Nav|footer|Footer|sidebar|Sidebar")
_NOTE_KIND = re.compile(rf"(?<![a-z])(?:{_KINDS})(?![a-z])")
_FILE_NAME = re.compile(r"\S+\.(?:png|jpe?g|gif|webp|svg|avif)", re.IGNORECASE)
_MAX_ALT = 400


@lru_cache(maxsize=4096)
def class_meaning(classes: str) -> str:
    """One of "spoken", "formula", "editor" and "menu"; a kind of note, as "WARNING"; or ""."""
    names = classes.split()
    if _MEANINGS.keys().isdisjoint(names):
        return "menu" if _MENU.search(classes) else ""
    meaning = next(_MEANINGS[name] for name in names if name in _MEANINGS)
    if meaning != "box":
        return meaning
    if kind := _NOTE_KIND.search(classes):
        return kind[0].upper()
    return "NOTE" if "admonition" in classes or "info" in classes else ""


def is_shown_anyway(element: Element, tag: str) -> bool:
    """The exceptions among the `UNSEEN` tags."""
    if tag == "script":
        return element.get("type", "").startswith("math/tex")
    if tag == "template":
        return element.get("shadowrootmode") is not None
    return tag == "dialog" and element.get("open") is not None


def is_permalink(link: Element) -> bool:
    """True for the ¶ or # beside a heading."""
    if len(link) > 1:
        return False
    text = link.text or ""
    if len(link):
        text += (link[0].text or "") + (link[0].tail or "")
    return text.strip() in ("¶", "#", "§", "🔗", "\u200b", "\uf0c1")


def image_run(image: Element, link: Target | None) -> Run | None:
    """An image as its alt text. One that says nothing is left out, and an emoji is its text."""
    alt = " ".join(image.get("alt", "").split())
    if not alt or _FILE_NAME.fullmatch(alt[:_MAX_ALT]) or image.get("width") in ("0", "1"):
        return None
    if len(alt) < 8 and not alt.isascii() and not any(map(str.isalnum, alt)):
        return Run(alt, 0, link)
    sources = (image.get(name, "").strip() for name in ("data-src", "data-lazy-src", "src"))
    src = next((src for src in sources if src and src[:5].lower() != "data:"), "")
    return Run(alt if len(alt) <= _MAX_ALT else alt[:_MAX_ALT] + "…", b.IMAGE, link, src)
