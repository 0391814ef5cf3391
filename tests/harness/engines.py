"""Stand-ins for search engines, written from descriptions of their markup."""

import json
import struct
import zlib
from html import escape
from urllib.parse import quote

TOKEN = "4-1234567890"
CHALLENGE = (
    '<html><body><form id="challenge-form" action="//duckduckgo.com/anomaly.js" method="POST">'
    '<div class="anomaly-modal__title">Are you a person?</div></form></body></html>'
)
CHANGED = (
    '<html><body><ol><li><a data-x="1" href="https://a.example/">A</a></li></ol></body></html>'
)
EMPTY = (
    '<html><body><div id="links" class="results"><div class="result result--no-result">'
    '<div class="links_main result__body"><span class="no-results">Nothing.</span></div>'
    "</div></div></body></html>"
)


def result(url, title="A title", snippet="A snippet", classes="web-result", wrap=True):
    link = escape(f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=0a1b" if wrap else url)
    return (
        f'<div class="result results_links {classes}"><div class="links_main result__body">'
        f'<h2 class="result__title"><a class="result__a" href="{link}">{escape(title)}</a></h2>'
        f'<a class="result__snippet" href="{link}">{escape(snippet)}</a></div></div>'
    )


def results_page(*results):
    return f'<html><body><div id="links" class="results">{"".join(results)}</div></body></html>'


def png(shade):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes([0, shade])))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


class DuckDuckGo:
    """Plays DuckDuckGo on a `Site`. Give `config` to the daemon."""

    def __init__(self, site):
        self.site = site
        self.config = {"search": {"duckduckgo_url": f"{site.origin}/html/"}}
        self.answer(EMPTY)

    @property
    def searches(self):
        return self.site.hits("/html/")

    def answer(self, page, status=200, headers=None):
        self.site.page("/html/", page, status, headers)

    def finds(self, *urls):
        self.answer(results_page(*(result(url, f"Result {n}") for n, url in enumerate(urls, 1))))

    def finds_images(self, *urls):
        items = [
            {"title": f"Image {n}", "image": url, "url": f"https://gallery.example/{n}"}
            for n, url in enumerate(urls, 1)
        ]

        def listing(exchange):
            if exchange.seen.params.get("vqd") != TOKEN:
                return exchange.reply("", 403)
            exchange.reply(
                json.dumps({"results": items}), 200, {"Content-Type": "application/json"}
            )

        self.site.page("/", f'<script>vqd="{TOKEN}";</script>', headers={"Set-Cookie": "s=1"})
        self.site.route("/i.js", listing)
