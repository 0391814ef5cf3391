"""Responses that are not HTML."""

import json

import pytest

from tests.extract.pages import URL, pdf
from webwell.errors import WebwellError
from webwelld.extract.document import Source
from webwelld.extract.read import read, structure_of_text

RSS = b"""<?xml version="1.0"?><rss version="2.0"><channel><title>Port &amp; sea</title>
<item><title>Gate&nbsp;holds & <![CDATA[opens]]></title><link>/gate</link>
<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>
<description>&lt;p&gt;It held.&lt;/p&gt;&lt;p hidden&gt;planted&lt;/p&gt;</description></item>
<item><title>Second</title></item></channel></rss>"""
ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Port</title><entry>
<title>Vec&lt;T&gt; a</title><link rel="edit" href="/edit"/><link href="/gate"/>
<author><name>Ada</name></author><updated>2024-03-05T10:00:00Z</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>a</p><p>b</p></div></content>
</entry></feed>"""


@pytest.mark.parametrize("content_type", ["", "text/html", "application/octet-stream"])
def test_a_pdf_is_known_by_its_bytes(content_type):
    document = read(Source(pdf("High water", "", "[Page 9]"), URL, content_type), views=True)
    assert document.text == "[Page 1]\n\nHigh water\n\n[Page 2]\n\n[Page 3]\n\n\\[Page 9]"
    assert (document.kind, document.title, document.author) == ("pdf", "Tide tables", "Ada Marsh")
    assert (document.published, document.views) == ("2024-03-05", None)
    assert "1 of 3 pages" in document.note


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >> "


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        (Source(pdf("", ""), URL), "unreadable", "scanned"),
        (Source(pdf("a", trailer=LOCK), URL), "unreadable", "encrypted"),
        (Source(b"%PDF-1.7\nnothing", URL), "unreadable", "damaged"),
        (Source(pdf("a"), URL, truncated=True), "too_large", "size limit"),
    ],
)
def test_a_pdf_that_cannot_be_read_says_why(source, code, words):
    with pytest.raises(WebwellError, match=words) as raised:
        read(source)
    assert raised.value.code == code


@pytest.mark.parametrize("content_type", ["", "text/html", "text/xml", "application/rss+xml"])
def test_rss(content_type):
    document = read(Source(RSS, URL, content_type), views=True)
    assert document.text == (
        "# Port & sea\n\n"
        "- [Gate holds & opens](https://example.com/gate) (2024-03-05): It held.\n- Second"
    )
    assert [link.url for link in document.views.links] == ["https://example.com/gate"]


def test_atom():
    assert read(Source(ATOM, URL)).text == (
        "# Port\n\n- [Vec\\<T> a](https://example.com/gate) (2024-03-05, Ada): a b"
    )


def test_a_cut_feed_lists_what_arrived_and_a_broken_one_stays_verbatim():
    cut = RSS[: RSS.index(b"Second")]
    assert "It held." in read(Source(cut, URL, truncated=True)).text
    assert read(Source(cut, URL)).text == cut.decode()


def test_a_feed_expands_no_entities():
    body = b'<!DOCTYPE rss [<!ENTITY a "planted">]><rss><channel><title>&a;</title></channel></rss>'
    document = read(Source(body, URL))
    assert (document.kind, document.title) == ("feed", "&a;")


def test_json_keeps_its_numbers_and_keys():
    body = b'{"b":1.10,"a":[1e400,%s],"b":"\\u00e9\\\\u00e9\\u001b\\udb40\\udc41"}' % (b"9" * 30)
    assert read(Source(body, URL, "text/plain")).text == (
        f'{{\n  "b": 1.10,\n  "a": [\n    1e400,\n    {"9" * 30}\n  ],\n'
        '  "b": "é\\\\u00e9\\u001b\\udb40\\udc41"\n}'
    )


@pytest.mark.parametrize(
    ("text", "content_type"),
    [
        ('{"a": [1, 2', "application/json"),
        ("[" * 50_000 + "]" * 50_000, "application/json"),
        ("# Title\n\n<div>a</div>\n\n    *code*  \n", "text/markdown"),
        ('<p align="center">Logo</p>\n\n# Title\n', ""),
        ("<!doctype html><p>source</p>", "text/plain"),
        ("[a](b) is a link", ""),
        ("def f():\n\treturn 1\n", "application/octet-stream"),
        ("A file starts with %PDF-1.4", "text/plain"),
        ("<urlset><url>a</url></urlset>", "application/xml"),
        ("a,b\n1,2\n", "application/pdf"),
        ("", ""),
    ],
    ids=lambda value: value[:20],
)
def test_text_is_verbatim(text, content_type):
    document = read(Source(text.replace("\n", "\r\n").encode(), URL, content_type), views=True)
    assert (document.kind, document.text, document.views) == ("text", text, None)


def test_text_loses_its_terminal_escapes():
    assert read(Source("a\x1b[2Jb\U000e0041".encode(), URL, "text/plain")).text == "a[2Jb"


def test_html_under_another_type_is_read_as_html():
    assert read(Source(b"<!DOCTYPE html><p>Gone</p>", URL, "application/pdf")).text == "Gone"


@pytest.mark.parametrize(
    ("source", "facts"),
    [
        (
            Source(b"\x89PNG\r\n\x1a\n", URL + "/a%20b.png", "text/html"),
            "image/png, 8 bytes, a b.png",
        ),
        (
            Source(b"\0\1" * 600, URL, "font/woff", "attachment; filename*=UTF-8''%C3%A9%0A.woff"),
            "font/woff, 1,200 bytes, é .woff",
        ),
        (Source(b"\0\1", "", truncated=True), "unknown type, more than 2 bytes"),
    ],
)
def test_binary_is_described(source, facts):
    document = read(source)
    assert (document.kind, document.text) == (
        "binary",
        f"Binary file ({facts}), not shown as text.",
    )


def test_structure_of_text():
    assert json.loads(structure_of_text("## T\n\na\nb\n\n```sh\n# c\n\n```\n"))["blocks"] == [
        {"type": "heading", "level": 2, "text": "T"},
        {"type": "paragraph", "text": "a\nb"},
        {"type": "code", "language": "sh", "text": "# c\n"},
    ]


def test_angle_brackets_in_a_plain_summary_are_text():
    item = "<item><title>A</title><description>Use Vec&lt;T&gt; here</description></item>"
    feed = Source(f"<rss><channel>{item}</channel></rss>".encode(), "")
    assert read(feed).text == "- A: Use Vec\\<T> here"
