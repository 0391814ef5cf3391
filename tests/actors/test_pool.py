import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.daemons import alive, fails, until
from tests.harness.sites import article

FAULTS = {"FAULTS": "1"}


@pytest.fixture
def threads():
    with ThreadPoolExecutor(8) as threads:
        yield threads


def held(site, path):
    """A page that sends half of itself, and the rest when the event is set."""
    release = threading.Event()

    def answer(exchange):
        body = article().encode()
        exchange.start(200, {"Content-Length": str(len(body))})
        exchange.wfile.write(body[:200])
        release.wait(60)
        exchange.wfile.write(body[200:])

    return site.route(path, answer), release


def kill_busy_worker(client):
    (pid,) = [worker.pid for worker in client.status().workers if worker.jobs]
    os.kill(pid, 9)


def test_a_killed_worker_loses_no_get_and_replays_no_post(make_daemon, site, threads):
    client = make_daemon().client
    url, release = held(site, "/")
    read = threads.submit(client.research_url, url)
    until(lambda: site.requests)
    kill_busy_worker(client)
    until(lambda: len(site.requests) == 2)
    release.set()
    assert "hold hands" in read.result().text

    url, release = held(site, "/post")
    post = threads.submit(client.fetch_url, url, "POST", body="once")
    until(lambda: site.hits("/post"))
    kill_busy_worker(client)
    with fails("worker_crashed", "not sent again"):
        post.result()
    release.set()
    assert len(site.hits("/post")) == 1


def test_a_page_that_crashes_the_parser_costs_only_its_call(make_daemon, site, threads):
    client = make_daemon({"workers": {"count": 1}}, FAULTS).client
    url, release = held(site, "/")
    others = [threads.submit(client.fetch_url, url, method) for method in ("GET", "POST")]
    until(lambda: len(site.requests) == 2)
    for path in ("/crash", "/again"):
        with fails("worker_crashed"):
            client.research_url(site.page(path, article("CRASH-PARSER")))
    release.set()
    assert all("hold hands" in other.result().text for other in others)


@pytest.mark.parametrize("fault", ["HANG-PARSER", "FREEZE-PARSER"])
def test_a_page_that_hangs_the_parser_costs_only_its_call(make_daemon, site, threads, fault):
    client = make_daemon({"workers": {"count": 1}}, FAULTS).client
    url, release = held(site, "/")
    other = threads.submit(client.research_url, url)
    until(lambda: site.requests)
    (worker,) = client.status().workers
    hung = threads.submit(client.research_url, site.page("/hang", article(fault)), timeout=5)
    until(lambda: (1, 2) in [(w.done, w.jobs) for w in client.status().workers])
    release.set()
    assert "hold hands" in other.result().text
    with fails("timeout"):
        hung.result()
    until(lambda: not alive(worker.pid))


def test_hung_pages_cannot_take_every_worker(make_daemon, site, threads):
    daemon = make_daemon({"workers": {"count": 1}}, FAULTS)
    for n in range(5):
        url = site.page(f"/{n}", article("HANG-PARSER"))
        threads.submit(daemon.client.research_url, url, timeout=100)
    until(lambda: [w.jobs for w in daemon.client.status().workers] == [1] * 5, 60)
    assert daemon.client.research_url(site.page("/"), timeout=20).status == 200
    daemon.process.kill()
    daemon.process.wait()


def test_a_frozen_worker_does_not_outlive_its_supervisor(make_daemon, site, threads):
    daemon = make_daemon(env=FAULTS)
    threads.submit(daemon.client.research_url, site.page("/", article("FREEZE-PARSER")))
    (pid,) = until(lambda: [w.pid for w in daemon.client.status().workers if w.done and w.jobs])
    daemon.process.kill()
    until(lambda: not alive(pid))


def test_idle_workers_retire_and_come_back(make_daemon, site):
    client = make_daemon({"workers": {"idle_seconds": 0.3}}).client
    client.research_url(site.page("/a"))
    until(lambda: not client.status().workers)
    assert client.research_url(site.page("/a")).cached
    assert not client.status().workers
    assert not client.research_url(site.page("/b")).cached
    assert client.status().restarts["workers"] == 0


def test_workers_that_cannot_start_fail_the_call(make_daemon, site, tmp_path):
    (tmp_path / "httpx.py").write_text("raise SystemExit(1)")
    client = make_daemon(env={"PYTHONPATH": str(tmp_path)}).client
    with fails("worker_crashed", "fail to start"):
        client.research_url(site.page("/"))


def test_failed_actors_restart(make_daemon, site):
    daemon = make_daemon(env=FAULTS)
    with fails("busy"):
        daemon.client.research_url("http://fail-actor-limiter.test/")
    assert daemon.client.research_url(site.page("/fail-actor-cache")).status == 200
    url = site.page("/")
    assert [daemon.client.research_url(url).cached for _ in range(2)] == [False, True]
    restarts = daemon.client.status().restarts
    assert restarts["rate limiter"] == 1
    assert restarts["cache"] >= 1
    assert restarts["worker pool"] == 0
