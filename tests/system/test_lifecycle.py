import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import apsw
import psutil
import pytest

import webwelld
from tests.harness.daemons import Daemon, alive, fails, until
from tests.harness.sites import article
from webwell import sockets


def status_in_new_process(daemon, autostart=True):
    code = f"from webwell import Client; print(Client(autostart={autostart}).status().pid)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code], env=daemon.env, text=True, **pipes)


def test_ten_racing_clients_get_one_detached_daemon(make_daemon):
    daemon = make_daemon(start=False)
    racers = [status_in_new_process(daemon) for _ in range(10)]
    # The pipes close, so the daemon does not hold them.
    ((pid, errors),) = {racer.communicate(timeout=90) for racer in racers}
    assert (errors, os.getsid(int(pid))) == ("", int(pid))
    assert daemon.paths.log.read_text().count(f"listens at {daemon.paths.socket}") == 1
    assert daemon.cli("stop").stdout == "Stopped.\n"
    until(lambda: not alive(int(pid)), 5)
    assert daemon.cli("stop").stdout == "No daemon is running.\n"
    assert daemon.cli("status").returncode == 1


def test_files_are_private_and_the_log_holds_no_secrets(make_daemon, site):
    daemon = make_daemon(start=False)
    site.page("/")
    daemon.cli("fetch", f"{site.origin}/?key=hunter2", "-H", "X-Key: hunter2")
    daemon.cli("read", "http://127.0.0.1:9/?key=hunter2")
    daemon.cli("read", site.origin)
    assert daemon.home.stat().st_mode & 0o777 == 0o700
    made = [file for file in daemon.home.iterdir() if file != daemon.paths.config]
    assert {file.stat().st_mode & 0o777 for file in made} == {0o600}
    assert "hunter2" not in daemon.paths.log.read_text()


def test_the_peer_uid_is_read_rightly():
    one, other = socket.socketpair()
    with one, other:
        assert sockets.peer_uid(one) == os.geteuid()


def test_a_bad_setting_stops_the_start_and_reaches_the_user(make_daemon):
    daemon = make_daemon({"cache": {"max_sise": 1}}, start=False)
    for command in (["serve"], ["cache", "stats"]):
        done = daemon.cli(*command)
        assert (done.returncode, "max_sise" in done.stderr) == (1, True)
        assert "Traceback" not in done.stderr


def test_a_second_daemon_is_refused(make_daemon, tmp_path):
    daemon = make_daemon(start=False).start("--db-path", "a.db", cwd=tmp_path)
    assert "already runs" in daemon.cli("serve").stderr
    assert daemon.client.get_cache_stats().path == str(tmp_path / "a.db")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_home_too_deep_for_a_socket_address(tmp_path):
    daemon = Daemon(tmp_path / ("deep" * 30)).start()
    assert daemon.client.status().pid == daemon.process.pid
    daemon.stop()


def test_a_killed_supervisor_leaves_nothing_in_the_way(make_daemon, site):
    daemon = make_daemon()
    site.fallback = lambda exchange: exchange.reply(article(exchange.path))
    with ThreadPoolExecutor(4) as threads:
        for n in range(300):
            threads.submit(daemon.client.research_url, f"{site.origin}/{n}")
        until(lambda: len(site.requests) > 20)
        children = psutil.Process(daemon.process.pid).children()
        daemon.process.kill()
    until(lambda: not any(alive(child.pid) for child in children))
    assert children
    assert daemon.paths.socket.exists()
    assert "hold hands" in daemon.cli("read", site.page("/next")).stdout
    stored = daemon.client.get_cache_stats().pages
    for how in ({"query": "otters"}, {"grep_pattern": "Otters"}):
        found = daemon.client.search_cached_content(max_results=0, max_chars=0, **how)
        assert len(found.matches) == stored > 10
    with closing(apsw.Connection(str(daemon.paths.cache))) as db:
        assert db.pragma("integrity_check") == "ok"


def test_a_post_that_was_lost_with_the_daemon_is_not_sent_again(make_daemon, site):
    daemon = make_daemon()
    url = site.route("/", lambda exchange: daemon.process.kill())
    with fails("daemon_unavailable", "not sent again"):
        daemon.client.fetch_url(url, "POST")


def test_sigterm_lets_open_calls_finish(make_daemon, site):
    daemon, release = make_daemon(), threading.Event()
    url = site.route("/", lambda exchange: release.wait(30) and exchange.reply(article()))
    with ThreadPoolExecutor() as threads:
        read = threads.submit(daemon.client.fetch_url, url, "POST")
        until(lambda: site.requests)
        daemon.process.send_signal(signal.SIGTERM)
        until(lambda: not daemon.paths.socket.exists())
        release.set()
        assert "hold hands" in read.result().text
    assert daemon.process.wait(20) == 0


def test_a_daemon_that_no_client_can_find_exits(make_daemon):
    daemon = make_daemon()
    daemon.paths.socket.unlink()
    assert daemon.process.wait(20) == 0


def test_an_upgrade_replaces_the_daemon_or_warns(make_daemon, tmp_path):
    shutil.copytree(Path(webwelld.__file__).parent, tmp_path / "webwelld")
    daemon = make_daemon(env={"PYTHONPATH": str(tmp_path)})
    (tmp_path / "webwelld/__init__.py").write_text("# a new release")

    pid, warning = status_in_new_process(daemon, autostart=False).communicate(timeout=90)
    assert (int(pid), "webwell stop" in warning) == (daemon.process.pid, True)
    pid, warning = status_in_new_process(daemon).communicate(timeout=90)
    assert (int(pid) != daemon.process.pid, warning) == (True, "")
    assert daemon.process.wait(20) == 0
