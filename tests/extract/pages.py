"""Builds the small documents that the extraction tests read."""

from webwelld.extract.document import Source
from webwelld.extract.parse import parse
from webwelld.extract.read import read
from webwelld.extract.render import render
from webwelld.extract.walk import walk

URL = "https://example.com/guide/page"
PROSE = [
    "The harbour authority said on Monday that the new tide gate, which took four years to "
    "build, had held back the highest water in a decade without any damage to the old town.",
    "Engineers had feared that silt would jam the hinges, so divers now inspect them every "
    "month, and a small dredger is kept on call through the winter storms.",
    "Fishing crews are less pleased. The gate closes for up to six hours at a time, and boats "
    "that miss it must wait outside the wall until the water falls again.",
    "A second gate is planned for the northern channel, although the council has not yet said "
    "where the money will come from, or when the work could begin.",
]
PARAGRAPHS = "".join(f"<p>{text}</p>" for text in PROSE)


def markdown(html, base=None):
    """All of a fragment as Markdown, with no choice of main content."""
    return render(walk(parse(html)).blocks, base)[0]


def read_html(html, url=URL, **options):
    return read(Source(html.encode(), url, "text/html; charset=utf-8"), **options)


def site_page(content, head=""):
    """A page with the furniture of a real site around `content`."""
    menu = "".join(
        f'<li class="menu-item"><a class="menu-link" href="/s/{n}">Section {n}</a></li>'
        for n in range(12)
    )
    teasers = "".join(
        f'<div class="card"><h3 class="card-title"><a href="/t/{n}">Other story {n}</a></h3>'
        f'<span class="card-date">{n} days ago</span></div>'
        for n in range(5)
    )
    return f"""<!doctype html><html><head><title>Tide gate holds | Coast Post</title>{head}</head>
    <body class="single"><div class="cookie-banner"><p class="cookie-text">We use cookies to
    improve your visit.</p><button class="btn">Accept all</button></div>
    <header class="site-header"><a class="logo" href="/">Coast Post</a>
    <nav class="primary-nav"><ul class="menu">{menu}</ul></nav></header>
    <div class="wrap"><main class="site-main"><article class="post">
    <h1 class="entry-title">Tide gate holds</h1><div class="entry-content">{content}</div>
    </article></main><aside class="sidebar"><h2 class="widget-title">Most read</h2>{teasers}
    </aside></div><footer class="site-footer"><p class="legal">© Coast Post. All rights
    reserved.</p></footer></body></html>"""


def pdf(*pages, trailer=""):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        "<< /Title (Tide tables) /Author (Ada Marsh) /CreationDate (D:20240305120000Z) >>",
    ]
    for index, text in enumerate(pages):
        stream = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET" if text else ""
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {6 + 2 * index} 0 R "
            "/Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R /Info 4 0 R {trailer}>>"
        f"\nstartxref\n{len(body)}\n%%EOF\n"
    ).encode()
