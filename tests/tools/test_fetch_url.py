import json

import pytest

from tests.harness.daemons import fails
from tests.harness.engines import png
from tests.harness.sites import FRESH
from webwell import WebwellError

JSON = {"Content-Type": "application/json"}


def test_json_keeps_its_numbers_and_order(client, site):
    body = '{"z":1.10,"a":[123456789012345678901234567890,1e400]}'
    page = client.fetch_url(site.page("/", body, headers=JSON))
    assert "".join(page.text.split()) == body
    assert page.text.startswith('{\n  "z": 1.10,')


def test_default_budgets_go_by_type(client, site):
    items = json.dumps([{"number": n, "name": f"item {n}"} for n in range(3000)])
    page = client.fetch_url(site.page("/json", items, headers=JSON))
    assert 8_000 < len(page.text) <= 16_000
    assert json.loads(page.text)[0] == {"number": 0, "name": "item 0"}
    text = site.page("/text", "A line of text.\n" * 3000, headers={"Content-Type": "text/plain"})
    assert len(client.fetch_url(text).text) <= 8_000


def test_html_is_the_whole_page_with_links(client, site):
    client.research_url(url := site.page("/"))
    page = client.fetch_url(url)
    assert (page.title, page.cached) == ("Otters", True)
    assert f"[Gift shop]({site.origin}/shop)" in page.text


def test_text_is_verbatim(client, site):
    text = "def f():\n\treturn  <b>*1*</b>\n"
    assert (
        client.fetch_url(site.page("/", text, headers={"Content-Type": "text/plain"})).text == text
    )


def test_a_binary_is_described(client, site):
    page = client.fetch_url(site.page("/dot.png", png(0), headers={"Content-Type": "image/png"}))
    assert all(part in page.text for part in ("image/png", "dot.png", str(len(png(0)))))
    assert "IHDR" not in page.text


def test_an_error_status_comes_with_its_body(client, site):
    page = client.fetch_url(site.page("/", '{"error":"no"}', 422, JSON))
    assert (page.status, json.loads(page.text)) == (422, {"error": "no"})


def test_a_cut_answer_to_a_post_does_not_send_the_model_to_other_tools(client, site):
    hint = client.fetch_url(site.page("/"), "POST", max_chars=200).hint
    assert ("max_chars" in hint, "browse_url" in hint) == (True, False)


@pytest.mark.parametrize("trouble", [lambda e: e.stall(), lambda e: e.request.close()])
def test_a_post_with_no_answer_is_not_to_be_repeated_blindly(client, site, trouble):
    client.fetch_url(site.page("/warm"), "POST")
    with pytest.raises(WebwellError, match="may have taken effect"):
        client.fetch_url(site.route("/", trouble), "POST", timeout=1)


def test_headers_that_a_request_implies(client, site):
    client.fetch_url(site.page("/"), "POST", "Range: bytes=5-9", "a=1&b=2")
    sent = site.requests[0].headers
    assert (sent["Range"], sent["Accept-Encoding"]) == ("bytes=5-9", "identity")
    assert sent["Content-Type"] == "application/x-www-form-urlencoded"


def test_head_shows_the_headers(client, site):
    page = client.fetch_url(site.page("/", headers={"X-Mark": "7"}), "head")
    assert "x-mark: 7" in page.text.splitlines()


@pytest.mark.parametrize(
    "call", [{"method": " put "}, {"headers": {"X-Key": "1"}}, {"body": "x"}, {"method": "POST"}]
)
def test_calls_of_their_own_bypass_the_cache(client, site, call):
    url = site.page("/")
    assert [client.fetch_url(url, **call).cached for _ in range(2)] == [False, False]
    assert (len(site.requests), client.get_cache_stats().pages) == (2, 0)


def test_a_change_made_through_fetch_expires_the_copy(client, site):
    client.fetch_url(url := site.page("/"))
    client.fetch_url(url, "PUT", body='{"a": 1}')
    assert site.requests[-1].headers["Content-Type"] == "application/json"
    assert not client.fetch_url(url).cached


def test_credentials_in_a_url_are_sent_and_not_kept(client, site):
    page = client.fetch_url(site.page("/").replace("//", "//me:secret@"))
    assert site.requests[0].headers["Authorization"] == "Basic bWU6c2VjcmV0"
    assert "secret" not in repr(page)
    assert client.get_cache_stats().pages == 0


def test_headers_stop_at_another_origin(client, site, make_site):
    other = make_site()
    site.redirect("/b", other.page("/c"))
    client.fetch_url(site.redirect("/a", "/b"), headers={"Authorization": "k", "X-Key": "k"})
    assert [seen.headers["X-Key"] for seen in site.requests] == ["k", "k"]
    assert not {"Authorization", "X-Key"} & set(map(str.title, other.requests[0].headers))


@pytest.mark.parametrize(
    ("status", "sent"), [(302, ("GET", b"")), (303, ("GET", b"")), (307, ("POST", b"x"))]
)
def test_redirects_change_the_method_as_browsers_do(client, site, status, sent):
    client.fetch_url(site.redirect("/", site.page("/end"), status), "POST", body="x")
    assert (site.requests[-1].method, site.requests[-1].body) == sent


def test_a_cookie_lasts_for_its_call_and_its_host(daemon, client, site):
    daemon.names({"other.test": [["127.0.0.1"]]})
    site.page("/c", headers=FRESH | {"Set-Cookie": "late=1"})
    site.redirect("/b", f"http://other.test:{site.port}/c")
    client.fetch_url(site.redirect("/a", "/b", headers={"Set-Cookie": "id=7"}))
    client.fetch_url(site.page("/d"))
    assert [seen.headers["Cookie"] for seen in site.requests] == [None, "id=7", None, None]


@pytest.mark.parametrize(
    "call",
    [
        {"headers": {"X": "a\r\nY: b"}},
        {"headers": {"X y": "a"}},
        {"headers": {"Host": "inside.test"}},
        {"method": "GET / HTTP/1.1\r\n"},
        {"method": "CONNECT"},
        {"timeout": 121},
        {"max_chars": -1},
    ],
)
def test_what_cannot_be_sent_is_refused(client, site, call):
    with fails("bad_request"):
        client.fetch_url(site.page("/"), **call)
    assert not site.requests
