"""Formulas as TeX, from MathML and from what KaTeX, MathJax and MediaWiki leave in a page."""

import re
from itertools import islice

from webwelld.extract.blocks import Element, text_of
from webwelld.extract.visibility import Visibility

_STYLED = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
_FORMS = {
    "mfrac": r"\frac{%s}{%s}",
    "msup": "%s^{%s}",
    "msub": "%s_{%s}",
    "msubsup": "%s_{%s}^{%s}",
    "munder": "%s_{%s}",
    "mover": "%s^{%s}",
    "munderover": "%s_{%s}^{%s}",
}
_MAX_DEPTH = 40


def formula(element: Element, visibility: Visibility) -> tuple[str, bool] | None:
    """The TeX of a formula and whether it stands on its own line; None if there is none.

    The TeX is empty for a picture of a formula whose source follows in a script.
    """
    if element.tag == "script":
        return _tidy(element.text or ""), "mode=display" in element.get("type", "")
    if element.tag == "img":
        return (_tidy(element.get("alt", "")).strip("$"), False) if element.get("alt") else None
    classes = element.get("class", "")
    if "MathJax" in classes and any(
        later.get("type", "").startswith("math/tex") for later in islice(element.itersiblings(), 2)
    ):
        return "", False
    near = islice(element.iter(), 5000 if element.tag == "mjx-container" else 12)
    math = next((inner for inner in near if inner.tag == "math"), None)
    if math is None:
        return None
    display = math.get("display") == "block" or "katex-display" in classes
    for note in math.iter("annotation"):
        if "tex" in note.get("encoding", "").lower().replace("text", "") and note.text:
            return _tidy(note.text), display
    return _tidy(math.get("alttext") or _from_mathml(math, 0, visibility)), display


def _tidy(tex: str) -> str:
    tex = " ".join(tex.split())
    styled = _STYLED.fullmatch(tex)
    return styled[1].strip() if styled else tex


def _from_mathml(element: Element, depth: int, visibility: Visibility) -> str:
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom", "script", "style"):
        return ""
    if depth and visibility.hides(element):
        return ""
    if not len(element) or depth > _MAX_DEPTH:
        text = re.sub("[\u2061-\u2064]", "", text_of(element).strip())
        text = re.sub(r"[{}%#$]", r"\\\g<0>", text)
        if tag == "mi" and len(text) > 1:
            return rf"\mathrm{{{text}}}"
        return rf"\text{{{text}}}" if tag == "mtext" and text else text
    parts = [_from_mathml(child, depth + 1, visibility) for child in element]
    if tag in _FORMS and len(parts) == _FORMS[tag].count("%s"):
        if tag != "mfrac" and len(parts[0]) > 1:
            parts[0] = f"{{{parts[0]}}}"
        return _FORMS[tag] % tuple(parts)
    if tag == "mroot" and len(parts) == 2:
        return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if tag == "mtr" else "").join(parts)
