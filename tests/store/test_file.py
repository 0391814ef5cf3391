import os
import random
import resource
import shutil
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from tests.harness.daemons import fails
from tests.harness.sites import FRESH, article
from webwelld.store import images
from webwelld.store.file import FORMAT

TEXT = FRESH | {"Content-Type": "text/plain"}


def noise(seed, size=20_000):
    letters = random.Random(seed)
    return " ".join(letters.randbytes(3).hex() for _ in range(size // 7))


def database(path):
    return closing(apsw.Connection(str(path)))


def test_pages_and_counts_outlive_the_daemon(make_daemon, site):
    daemon = make_daemon()
    url = site.redirect("/old", site.page("/"), 301)
    first = daemon.client.research_url(url)
    daemon.stop()
    again = daemon.start().client.research_url(url)
    assert (again.cached, again.text, again.title) == (True, first.text, "Otters")
    assert "Gift shop" in daemon.client.fetch_url(url).text
    stats = daemon.client.get_cache_stats()
    assert (stats.hits, stats.misses, len(site.requests)) == (2, 1, 2)
    with database(daemon.paths.cache) as db:
        assert (db.pragma("journal_mode"), db.pragma("user_version")) == ("wal", FORMAT)


def test_a_cache_of_format_1_opens_whole(make_daemon):
    daemon = make_daemon(start=False)
    shutil.copy(Path(__file__).with_name("format-1.db"), daemon.paths.cache)
    client = daemon.start().client
    # Nothing listens at port 9, so these can only come from the file.
    page = client.research_url("http://127.0.0.1:9/moved")
    assert (page.final_url, page.title) == ("http://127.0.0.1:9/otters", "Otters")
    assert "Otters hold hands while they sleep." in page.text
    assert "Gift shop" in client.fetch_url(page.url).text
    assert client.research_url("http://127.0.0.1:9/notes").text == "東京都の天気"
    assert [match.title for match in client.search_cached_content("sleeping").matches] == ["Otters"]
    assert len(client.search_cached_content(grep_pattern="京都の").matches) == 1


def test_another_extractor_redoes_a_page_without_the_network(make_daemon, site):
    daemon = make_daemon()
    url = site.page("/")
    first = daemon.client.research_url(url)
    daemon.stop()
    daemon.configure({"extract": {"engine": "trafilatura"}})
    again = daemon.start().client.research_url(url)
    assert (again.cached, again.fetched_at, len(site.requests)) == (True, first.fetched_at, 1)
    assert "hold hands" in again.text
    with database(daemon.paths.cache) as db:
        assert db.execute("SELECT facts ->> 'extractor' FROM pages").get.startswith("trafilatura")


def test_the_least_recently_used_pages_go(make_daemon, site):
    client = make_daemon({"cache": {"max_size": 600_000}}).client
    favourite = site.page("/favourite", article("A walrus."))
    for n in range(30):
        assert client.research_url(favourite).cached == (n > 0)
        client.research_url(site.page(f"/{n}", f"marker{n}x {noise(n)}", headers=TEXT), max_chars=0)
    stats = client.get_cache_stats(max_urls=100)
    assert 3 < stats.pages < 25
    assert stats.size_bytes < 750_000
    assert f"{site.origin}/29" in stats.urls
    for how in ({"query": "marker0x"}, {"grep_pattern": "marker0x"}):
        assert not client.search_cached_content(**how).matches
    assert not client.research_url(f"{site.origin}/0").cached


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_file_is_set_aside(make_daemon, site, start):
    daemon = make_daemon()
    daemon.client.research_url(url := site.page("/"))
    daemon.stop()
    whole = daemon.paths.cache.read_bytes()
    damaged = whole[:start] + b"\xaa" * (len(whole) - start)
    daemon.paths.cache.write_bytes(damaged)
    client = daemon.start().client
    assert "hold hands" in client.research_url(url).text
    assert client.get_cache_stats().pages == 1
    assert damaged in [file.read_bytes() for file in daemon.home.glob("cache.db.damaged-*")]


def test_a_deleted_file_is_made_anew(make_daemon, site):
    daemon = make_daemon()
    daemon.client.research_url(site.page("/a"))
    daemon.paths.cache.unlink()
    daemon.client.research_url(url := site.page("/b"))
    assert daemon.client.get_cache_stats().urls == [url]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 99", "newer Webwell"),
        ("PRAGMA application_id = 0", "another program"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_untouched(make_daemon, change, message):
    daemon = make_daemon()
    daemon.stop()
    with database(daemon.paths.cache) as db:
        db.execute(change)
    before = daemon.paths.cache.read_bytes()
    done = daemon.cli("cache", "stats")
    assert (done.returncode, message in done.stderr) == (1, True)
    assert daemon.paths.cache.read_bytes() == before


def test_a_users_file_given_as_the_cache_stays_where_it_is(make_daemon, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Buy tea. " * 100)
    assert "is no cache" in make_daemon(start=False).cli("serve", "--db-path", notes).stderr
    assert notes.read_text() == "Buy tea. " * 100


@pytest.mark.parametrize("room", [0, 400_000])
def test_a_full_disk_stops_no_read(make_daemon, site, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    client = make_daemon(start=False).start(preexec_fn=limit).client
    for n in range(12):
        url = site.page(f"/{n}", noise(n), headers=TEXT)
        assert client.research_url(url, max_chars=0).text == noise(n)
    assert client.status().cache_problem
    assert client.status().restarts["cache"] == 0
    if not room:
        with fails("busy", "Pages can still be read"):
            client.get_cache_stats()


def test_a_locked_file_stops_no_read(make_daemon, site):
    daemon = make_daemon()
    with database(daemon.paths.cache) as db:
        db.execute("BEGIN IMMEDIATE")
        assert daemon.client.research_url(site.page("/")).status == 200


def test_the_image_folder_keeps_its_limit_and_the_users_files(tmp_path):
    (tmp_path / "mine.png").write_bytes(bytes(999))
    paths = []
    for n in range(4):
        paths.append(images.save(tmp_path, bytes([n]) * 100, "png", max_size=250))
        os.utime(paths[-1], (n, n))
    assert [path.exists() for path in paths] == [False, False, True, True]
    assert images.clear(tmp_path, before=None) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["mine.png"]
