"""127.0.0.1 is open to these daemons. A site on 127.0.0.2 plays a refused one."""

import pytest

from tests.harness.daemons import fails


@pytest.fixture
def refused(make_site, site):
    refused = make_site("127.0.0.2", site.port)
    refused.page("/")
    return refused


@pytest.mark.parametrize(
    "host", ["127.0.0.2", "127.2", "2130706434", "0x7f.0.0.2", "[::ffff:127.0.0.2]", "evil.test"]
)
def test_a_refused_address_gets_no_connection(daemon, client, site, refused, host):
    daemon.names({"evil.test": [["127.0.0.1", "127.0.0.2"]]})
    url = f"http://{host}:{refused.port}/"
    refresh = site.page("/meta", f'<meta http-equiv="refresh" content="0; url={url}">')
    for way in (url, site.redirect("/r", url), refresh):
        with fails("blocked_address"):
            client.research_url(way)
    assert refused.connections == 0


def test_a_name_whose_answer_changes_is_used_as_it_was_checked(daemon, client, site, refused):
    daemon.names({"rebind.test": [["127.0.0.1"], ["127.0.0.2"]]})
    site.page("/", headers={"Connection": "close"})
    url = f"http://rebind.test:{site.port}/"
    assert "hold hands" in client.research_url(url).text
    with fails("blocked_address"):
        client.research_url(url)
    assert refused.connections == 0


def test_what_one_call_opened_serves_no_other(daemon, client, refused):
    daemon.names({"inside.test": [["127.0.0.2"]]})
    url = f"http://inside.test:{refused.port}/"
    assert client.browse_url(url, allow_private=True, max_chars=50).next_offset
    for again in ({}, {"offset": 10}):
        with fails("blocked_address"):
            client.browse_url(url, **again)
    assert len(refused.requests) == 1
    assert client.get_cache_stats().pages == 0


def test_a_redirect_out_of_the_web_is_refused(client, site):
    with fails("blocked_address", "not an http"):
        client.research_url(site.redirect("/", "file:///etc/passwd"))


def test_a_dead_first_address_is_passed_over(daemon, client, site):
    daemon.names({"two.test": [["127.0.0.3", "127.0.0.1"]]})
    site.page("/")
    assert client.research_url(f"two.test:{site.port}", allow_private=True).status == 200


def test_an_unknown_name_is_a_network_error(client):
    with fails("network", "could not be looked up"):
        client.research_url("nowhere.test")
