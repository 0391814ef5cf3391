"""How extracted Markdown is scored against a page's labels."""

import re
from collections import Counter, defaultdict
from statistics import mean

from lxml import etree
from w3lib.encoding import html_to_unicode

from webwell.printable import printable

_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)")
_TARGET = re.compile(r"\]\([^)\s]*\)")
_FENCE = re.compile(r"^\s*`{3,}.*$", re.MULTILINE)
_ESCAPE = re.compile(r"\\([^\w\s]|_)")


def bare(markdown):
    """Markdown without images, link targets, fence lines and backslash escapes."""
    return _ESCAPE.sub(r"\1", _FENCE.sub("", _TARGET.sub("]", _IMAGE.sub("", markdown))))


def words(text):
    return re.findall(r"\w+", text.lower())


def phrase(text):
    """A text's words, in a form where `in` finds a run of words."""
    return " ".join(words(text))


def grams(tokens, size):
    return list(zip(*(tokens[start:] for start in range(size)), strict=False))


def overlap(found, wanted):
    """Precision and recall of two bags."""
    found, wanted = Counter(found), Counter(wanted)
    if not found and not wanted:
        return 1.0, 1.0
    common = (found & wanted).total()
    return common / max(1, found.total()), common / max(1, wanted.total())


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def wanted_structure(sample):
    """The multi-line `<pre>` blocks and the data rows whose words are in the page's main text."""
    if sample.dataset != "wcxb":
        return [], []
    source = sample.source()
    html = html_to_unicode(source.content_type, source.body)[1].encode()
    root = etree.fromstring(html, etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if root is None:
        return [], []
    etree.strip_elements(root, "script", "style", etree.Comment, with_tail=False)
    for br in root.iter("br"):
        br.text = "\n"
    truth = f" {phrase(sample.text or '')} "
    listings, rows = [], []
    for pre in root.iter("pre"):
        text = "".join(pre.itertext())
        lines = _code_lines(text)
        if len(lines) > 1 and re.search(r"[^\W\d]", text) and f" {phrase(text)} " in truth:
            listings.append(lines)
    for table in root.iter("table"):
        if table.find(".//table") is not None or len(table.findall(".//tr")) < 2:
            continue
        for row in table.iter("tr"):
            cells = [phrase("".join(cell.itertext())) for cell in row if cell.tag in ("td", "th")]
            cells = [cell for cell in cells if cell]
            if len(cells) > 1 and row.find("td") is not None and f" {' '.join(cells)} " in truth:
                rows.append(cells)
    return listings, rows


def _code_lines(text):
    return [line.rstrip() for line in text.replace("\xa0", " ").split("\n") if line.strip()]


def _has_lines(whole, lines):
    return "\n" + "\n".join(lines) + "\n" in whole


def _cleaned(lines):
    """A listing without the control codes and the line numbers that a reader should drop."""
    if all(line.startswith(str(number)) for number, line in enumerate(lines, 1)):
        lines = [line.removeprefix(str(number)) for number, line in enumerate(lines, 1)]
    return _code_lines(printable("\n".join(lines)))


def _holds(line, cells):
    """True when the cells appear in the line in order, however they are spaced."""
    position = 0
    for cell in cells:
        position = line.find(re.sub(r"[ _]", "", cell), position)
        if position < 0:
            return False
    return True


def score_page(sample, markdown, structure=((), ())):
    """One page's measurements, by name."""
    text = bare(markdown)
    scores = {}
    if sample.dataset == "wcxb":
        scores["wcxb"] = f1(*overlap(words(text), words(sample.text or "")))
        scores[f"wcxb {sample.kind}"] = scores["wcxb"]
    elif sample.dataset == "articles":
        shingles = (grams(re.findall(r"\w+", side), 4) for side in (text, sample.text))
        scores["precision"], scores["recall"] = overlap(*shingles)
    else:
        found = phrase(text)
        scores["hits"] = sum(phrase(snippet) in found for snippet in sample.wanted)
        scores["misses"] = len(sample.wanted) - scores["hits"]
        scores["false"] = sum(phrase(snippet) in found for snippet in sample.unwanted)
    listings, rows = structure
    if listings:
        whole = "\n" + "\n".join(_code_lines(markdown)) + "\n"
        scores["code"] = mean(_has_lines(whole, lines) for lines in listings)
        scores["code, cleaned"] = mean(
            _has_lines(whole, lines) or _has_lines(whole, _cleaned(lines)) for lines in listings
        )
    if rows:
        piped = [re.sub(r"[ _]", "", phrase(line)) for line in text.split("\n") if "|" in line]
        scores["tables"] = mean(any(_holds(line, row) for line in piped) for row in rows)
    return scores


def summarise(pages):
    """The benchmark's figures from the measurements of every page."""
    values = defaultdict(list)
    for scores in pages:
        for name, value in scores.items():
            values[name].append(value)
    figures = {name: mean(values[name]) for name in sorted(values) if name.startswith("wcxb")}
    if values["precision"]:
        figures["articles"] = f1(mean(values["precision"]), mean(values["recall"]))
    if hits := sum(values["hits"]):
        figures["multilingual"] = 2 * hits / (2 * hits + sum(values["misses"] + values["false"]))
    kept = ("code", "code, cleaned", "tables")
    return figures | {name: mean(values[name]) for name in kept if values[name]}
