import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.daemons import fails
from webwell import WebwellError
from webwelld.net import urls
from webwelld.net.links import links_in


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("example.com", "https://example.com/"),
        ("  HTTP://Example.COM:80/A \r\n", "http://example.com/A"),
        ("\ufeff<https://example.com/a>", "https://example.com/a"),
        ('"example.com/a?b=c:d"', "https://example.com/a?b=c:d"),
        ("“ `example.com` ”", "https://example.com/"),
        ("[docs](https://example.com/a_(b))", "https://example.com/a_(b)"),
        ("<https://example.com/a>.", "https://example.com/a"),
        ("**[https://example.com/a]**,", "https://example.com/a"),
        ('[t](https://example.com/a "Title")', "https://example.com/a"),
        ("https://example.com/a_(b).", "https://example.com/a_(b)."),
        ("[::1]", "http://[::1]/"),
        ("//example.com/a b", "https://example.com/a%20b"),
        ("Bücher.example/ä", "https://xn--bcher-kva.example/%C3%A4"),
        ("localhost:3000/a", "http://localhost:3000/a"),
        ("127.0.0.1/a", "http://127.0.0.1/a"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("example.com:8080", "http://example.com:8080/"),
        ("example.com:80/a", "http://example.com/a"),
        ("example.com:443/a", "https://example.com/a"),
        ("http://a.test\\@b.test/", "http://a.test/@b.test/"),
    ],
)
def test_urls_are_taken_as_written(written, url):
    assert urls.parse(written).url == url


@pytest.mark.parametrize(
    "written",
    [
        *(
            "",
            "  ",
            "python",
            "how to cook",
            "me@example.com",
            "http://",
            "/etc/passwd",
            "./a.html",
        ),
        *("file:///etc/passwd", "FTP://example.com", "javascript:alert(1)", "data:text/html,a"),
    ],
)
def test_what_is_no_web_address_is_refused(written):
    with fails("bad_request"):
        urls.parse(written)


def test_the_key_ignores_fragment_default_port_and_tracking():
    target = urls.parse("https://example.com:443/a?utm_source=x&b=2&fbclid=y&a=1#part")
    assert target.key == "https://example.com/a?b=2&a=1"
    assert target.fragment == "part"
    assert urls.parse("example.com/a?gclid=1").key == "https://example.com/a"


def test_the_key_ignores_nothing_else():
    ends = ["a", "A", "a/", "a?", "a?x=1&y=2", "a?y=2&x=1", "a?ref=1", "a?x", "a?x=", "a?source=1"]
    written = [f"https://example.com/{end}" for end in ends]
    written += ["http://example.com/a", "https://www.example.com/a", "https://example.com:8443/a"]
    assert len({urls.parse(url).key for url in written}) == len(written)


def test_credentials_stay_out_of_the_url():
    target = urls.parse("https://me:p%40ss@example.com/")
    assert (target.url, target.credentials) == ("https://example.com/", "me:p@ss")


@pytest.mark.parametrize("written", [" Example.COM ", "*.example.com", "https://example.com./"])
def test_domains(written):
    assert urls.domain(written) == "example.com"


@given(st.sampled_from(["", "http://", "https://a.b/", "a.b"]), st.text(max_size=30))
def test_parsing_ends_in_a_stable_url_or_a_clear_error(start, rest):
    try:
        url = urls.parse(start + rest).url
    except WebwellError as error:
        assert error.code == "bad_request"
    else:
        assert urls.parse(url).url == url


def test_links_in_markdown():
    text = (
        "[One](/a_(b)) ![pic](p.png) [![badge](b.svg)](https://ci.example/x) and "
        "https://bare.example/y. [One again](/a_(b)) [mail](mailto:a@b.c)\n[ref]: <docs/r.md>"
    )
    assert [(link.url, link.text) for link in links_in(text, "https://e.com/d/")] == [
        ("https://e.com/a_(b)", "One"),
        ("https://ci.example/x", ""),
        ("https://bare.example/y", ""),
        ("https://e.com/d/docs/r.md", "ref"),
    ]
