import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.harness.daemons import fails
from tests.harness.sites import FRESH

TEXTS = {
    "otter": "Otters swim.\nThe otter is a river animal; an otter eats fish.\nfoo-bar and C++",
    "heron": "Herons stand in the river all day.\nOne met an otter there, among many other things.",
    "ja": "東京都の天気は晴れです。",
    "hi": "भारत की राजधानी दिल्ली है",
    "th": "กรุงเทพเป็นเมืองหลวง",
    "de": "Die Größe der STRASSE am Café",
}


def store(client, site, name, text, host="127.0.0.1"):
    site.page(f"/{name}", text, headers=FRESH | {"Content-Type": "text/plain; charset=utf-8"})
    return client.research_url(f"http://{host}:{site.port}/{name}", fresh=True).url


@pytest.fixture
def filled(client, site):
    for name, text in TEXTS.items():
        store(client, site, name, text)
    return client


def names(found):
    return [match.url.rpartition("/")[2] for match in found.matches]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("OTTERS", ["otter", "heron"]),
        ("herons standing", ["heron"]),
        ('"river animal"', ["otter"]),
        ("foo-bar C++", ["otter"]),
        ("what do herons do?", ["heron"]),
        ("天気", ["ja"]),
        ("東京の天気", ["ja"]),
        ("दिल्ली", ["hi"]),
        ("เมือง", ["th"]),
        ("cafe größe", ["de"]),
        ("NEAR(x) OR* ^col: -", []),
    ],
)
def test_ranked_search(filled, query, found):
    assert names(filled.search_cached_content(query)) == found


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.text(st.sampled_from("ao \"'*^:(){}+-,.\\\0天é") | st.characters(codec="utf-8"), min_size=1)
)
def test_no_words_raise_a_syntax_error(filled, words):
    assert "ja" in names(filled.search_cached_content(f"晴れ {words}")) or '"' in words


def test_an_excerpt_holds_the_match(client, site):
    store(client, site, "long", "Filler words go here.\n" * 500 + "The needle is here.\n" * 1)
    (match,) = client.search_cached_content("needle").matches
    assert "The needle is here." in match.text
    assert len(match.text) <= 400


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"grep_pattern": "tter"}, ["heron", "otter"]),
        ({"grep_pattern": "tter", "whole_words": True}, []),
        ({"grep_pattern": "herons"}, []),
        ({"grep_pattern": "herons", "ignore_case": True}, ["heron"]),
        ({"grep_pattern": r"Größe\|天気"}, ["de", "ja"]),
        ({"grep_pattern": "GRÖ.E der strasse", "ignore_case": True}, ["de"]),
        ({"grep_pattern": r"C\+\+$"}, ["otter"]),
        ({"grep_pattern": "[a-z]", "invert_match": True}, ["th", "hi", "ja"]),
    ],
)
def test_grep(filled, options, found):
    assert names(filled.search_cached_content(**options)) == found


def test_grep_prints_as_grep_and_says_what_it_cut(filled):
    found = filled.search_cached_content(
        grep_pattern="fish", context_lines=1, show_line_numbers=True
    )
    assert found.matches[0].text.splitlines()[::2] == ["1-Otters swim.", "3-foo-bar and C++"]
    few = filled.search_cached_content(grep_pattern=".", max_results=2, max_chars=200)
    assert len(few.matches) == 2
    assert "More than these 2" in few.hint
    cut = filled.search_cached_content(grep_pattern="otter", max_chars=20)
    assert sum(len(match.text) for match in cut.matches) <= 20
    assert "were cut" in cut.hint


def test_the_index_follows_updates_and_clears(client, site):
    def finds(word):
        ranked, grepped = ({"query": word}, {"grep_pattern": word})
        return [len(client.search_cached_content(**how).matches) for how in (ranked, grepped)]

    store(client, site, "other", "unrelated")
    url = store(client, site, "a", "walrus")
    assert finds("walrus") == [1, 1]
    store(client, site, "a", "penguin")
    assert (finds("walrus"), finds("penguin")) == ([0, 0], [1, 1])
    assert client.clear_cache(url=url).removed == 1
    assert finds("penguin") == [0, 0]
    assert not client.research_url(url).cached


def test_domains_take_in_subdomains_only(daemon, client, site):
    hosts = ["a.test", "www.a.test", "ba.test"]
    daemon.names({host: [["127.0.0.1"]] for host in hosts})
    for host in hosts:
        store(client, site, "p", "walrus", host)
    for how in ({"query": "walrus"}, {"grep_pattern": "walrus"}, {"grep_pattern": "w"}):
        assert len(client.search_cached_content(domain=" A.test ", **how).matches) == 2
    assert client.clear_cache(domain="https://a.test/").removed == 2
    assert client.get_cache_stats().urls == [f"http://ba.test:{site.port}/p"]


def test_stats_and_clearing_by_age(daemon, client, site):
    before = client.get_cache_stats()
    client.research_url(url := store(client, site, "a", "walrus"))
    stats = client.get_cache_stats()
    assert (stats.pages, stats.urls, stats.path) == (1, [url], str(daemon.paths.cache))
    assert (stats.hits - before.hits, stats.misses - before.misses) == (1, 1)
    assert [client.clear_cache(older_than=age).removed for age in (" 2 Hours", 60, 0)] == [0, 0, 1]


@pytest.mark.parametrize(
    "call",
    [
        {},
        {"url": ""},
        {"domain": " "},
        {"older_than": "1 month"},
        {"older_than": "6M"},
        {"domain": "127.0.0.1/blog"},
        {"all": True, "url": "a.b"},
    ],
)
def test_an_unclear_clear_removes_nothing(filled, call):
    with fails("bad_request"):
        filled.clear_cache(**call)
    assert filled.get_cache_stats().pages == len(TEXTS)


def test_cleared_text_leaves_the_disk(daemon, client, site):
    store(client, site, "secretname", "walrus")
    client.clear_cache(all=True)
    for file in daemon.home.glob("cache.db*"):
        assert b"secretname" not in file.read_bytes()
        assert b"walru" not in file.read_bytes()
