"""The text of a PDF, page by page."""

import re
from contextlib import closing
from typing import Any

from webwell.errors import WebwellError
from webwell.printable import one_line, printable
from webwelld.extract.dates import iso_date
from webwelld.extract.document import Document, Source

# A small file can draw one long text on every page, so the output has a limit of its own.
MAX_CHARS = 12_000_000
_HYPHEN = re.compile("[\x02\ufffe]\n?")
_MARKER = re.compile(r"^(?=\[Page \d+\]$)", re.MULTILINE)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_ELSEWHERE = "Look for an HTML version or another copy."


def read_pdf(source: Source) -> Document:
    """Raises `unreadable` for a scanned, encrypted or broken file."""
    import pypdfium2

    if source.truncated:
        raise WebwellError("too_large", "The PDF is larger than the size limit.", _ELSEWHERE)
    try:
        with closing(pypdfium2.PdfDocument(source.body)) as pdf:
            pages = _page_texts(pdf)
            facts = {key: _fact(pdf, key) for key in ("Title", "Author", "CreationDate")}
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower() or "security" in str(error).lower()
        problem = "is encrypted and needs a password" if locked else "is damaged"
        raise WebwellError("unreadable", f"The PDF {problem}.", _ELSEWHERE) from error
    blank = sum(not text for text in pages)
    if blank == len(pages):
        raise WebwellError(
            "unreadable",
            "The PDF has no text layer: its pages are scanned images or blank.",
            f"Webwell does no OCR. {_ELSEWHERE}",
        )
    marked = (f"[Page {number}]\n\n{text}".strip() for number, text in enumerate(pages, 1))
    return Document(
        kind="pdf",
        text="\n\n".join(marked),
        title=facts["Title"],
        author=facts["Author"] or None,
        published=iso_date(facts["CreationDate"].removeprefix("D:")[:8]),
        note=f"No text on {blank} of {len(pages)} pages, which may be scans." if blank else None,
    )


def _page_texts(pdf: Any) -> list[str]:
    import pypdfium2

    texts = []
    size = 0
    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
                texts.append(_tidy(layer.get_text_range()))
        except pypdfium2.PdfiumError:
            texts.append("")
        size += len(texts[-1])
        if size > MAX_CHARS:
            message = f"The PDF holds more than {MAX_CHARS:,} characters of text."
            raise WebwellError("too_large", message, _ELSEWHERE)
    return texts


def _fact(pdf: Any, key: str) -> str:
    try:
        return one_line(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""


def _tidy(text: str) -> str:
    text = _HYPHEN.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    lines = printable(text.translate(_LIGATURES)).split("\n")
    # A page's own text must not pass for a page marker.
    return _MARKER.sub(r"\\", "\n".join(line.rstrip() for line in lines).strip())
