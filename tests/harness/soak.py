"""Many clients make mixed calls to misbehaving sites while the daemon is knocked about.

The calls and faults come from the seed; their interleaving is the scheduler's.
"""

import os
import random
import re
import socket
import struct
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field

import apsw
import psutil

from tests.harness.daemons import until
from tests.harness.engines import DuckDuckGo
from tests.harness.sites import FRESH, Site, article
from webwell import Client, WebwellError, sockets, wire

TIMEOUT = 10
STALL_TIMEOUT = 0.4
PAGES = 400
KINDS = {"fresh": 50, "changing": 20, "long": 6, "moved": 6, "missing": 3, "flaky": 5}
KINDS |= {"stall": 1, "reset": 3, "short": 3, "garbage": 3}
BROKEN = {
    "missing": {"http_status"},
    "stall": {"timeout"},
    "reset": {"network"},
    "short": {"network"},
    "garbage": {"network"},
    "flaky": {"http_status"},
}
# What a fault of the daemon's, or a queue behind stalled requests, may do to any call.
ANY_CALL = {"worker_crashed", "daemon_unavailable", "timeout"}


@dataclass
class Report:
    outcomes: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)
    wrong: list = field(default_factory=list)
    # The supervisor's bytes, descriptors and tasks, at rest after each round without restarts.
    levels: list = field(default_factory=list)


def mark(port, kind, number):
    return f"mark{port}x{kind}x{number}x"


def misbehave(exchange):
    _, kind, number = exchange.seen.path.split("/")
    words = mark(exchange.server.port, kind.replace("landed", "moved"), number)
    page = article(f"This page is {words}.", words, f'<a href="/{words}">Its own link</a>')
    if kind == "stall":
        exchange.stall(2 * STALL_TIMEOUT)
    elif kind == "reset":
        exchange.request.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        exchange.request.close()
    elif kind == "short":
        exchange.start(200, FRESH | {"Content-Length": str(2 * len(page))})
        exchange.wfile.write(page.encode())
    elif kind == "garbage":
        exchange.wfile.write(random.Random(number).randbytes(3000))
    elif kind == "moved":
        return exchange.reply("", 302, {"Location": f"/landed/{number}"})
    elif kind == "long":
        more = "".join(f"<p>Line {n} of {words} goes on a little.</p>" for n in range(500))
        return exchange.reply(article(f"This page is {words}.", words, more), 200, FRESH)
    else:
        failing = kind == "flaky" and len(exchange.server.requests) % 2
        status = 404 if kind == "missing" else 503 if failing else 200
        return exchange.reply(page, status, FRESH if kind in ("fresh", "landed") else {})
    exchange.close_connection = True


def one_call(client, sites, choose):
    """Returns the outcome, and what was wrong with it if anything was."""
    (kind,) = choose.choices(list(KINDS), KINDS.values())
    site, number = choose.choice(sites), choose.randrange(PAGES // len(sites))
    url, expected = f"{site.origin}/{kind}/{number}", mark(site.port, kind, number)
    options = {"timeout": STALL_TIMEOUT if kind == "stall" else TIMEOUT}
    reads = {
        lambda: client.research_url(url, **options): 40,
        lambda: client.research_url(url, fresh=True, **options): 8,
        lambda: client.research_url(url, expected, 300, **options): 10,
        lambda: client.browse_url(url, "mark", max_chars=900, **options): 10,
        lambda: client.fetch_url(url, **options): 10,
        lambda: client.fetch_url(url, "POST", body="x", **options): 3,
        lambda: client.extract_links(url, **options): 5,
    }
    others = {
        lambda: client.search_cached_content(expected): 4,
        lambda: client.search_cached_content(grep_pattern=expected): 4,
        lambda: client.get_cache_stats(0): 2,
        lambda: client.web_search(f"query {number % 20}", read=1, timeout=TIMEOUT): 1,
    }
    (call,) = choose.choices(list(reads | others), (reads | others).values())
    started = time.monotonic()
    try:
        result = call()
    except WebwellError as error:
        allowed = ANY_CALL | (BROKEN.get(kind, set()) if call in reads else set())
        # These two are how a hang and a bug would show.
        bad = error.message.startswith(("The daemon did not answer", "Webwell failed"))
        return error.code, f"{url}: {error}" if bad or error.code not in allowed else None
    if time.monotonic() - started > 60:
        return "late", url
    if hasattr(result, "results"):
        (first,) = result.results
        return "right", None if first.error or "xfreshx0x" in first.text else repr(result)
    marks = set(re.findall(r"mark\d+x[a-z]+x\d+x", repr(result)))
    must_have = call in reads and (kind != "long" or not hasattr(result, "links"))
    whole = call in others or kind not in BROKEN or kind in ("missing", "flaky")
    right = whole and (marks == {expected} if must_have else marks <= {expected})
    return "right", None if right else f"{url}: {result!r:.600}"


def knock_about(daemon, site, choose, restarts, report):
    faults = ["kill a worker"] * 3 + ["vanish"] * 3 + ["clear"] + ["kill", "stop"] * restarts
    fault = choose.choice(faults)
    with suppress(WebwellError, OSError):
        state = daemon.client.status()
        if fault == "kill a worker" and state.workers:
            os.kill(choose.choice(state.workers).pid, 9)
        elif fault == "vanish" and (sock := sockets.connect(daemon.paths.socket, 5)):
            call = wire.Call(1, "research_url", {"url": f"{site.origin}/stall/0"})
            data = wire.frame(wire.Hello(wire.PROTOCOL)) + wire.frame(call)
            with sock:
                sock.sendall(data[: choose.choice([9, len(data) - 5, len(data)])])
                time.sleep(0.05)
        elif fault == "clear":
            daemon.client.clear_cache(**choose.choice([{"all": True}, {"older_than": 2}]))
        elif fault in ("kill", "stop"):
            os.kill(state.pid, 9 if fault == "kill" else 15)
        report.faults[fault] += 1


def soak(make_daemon, clients, calls, seed=1, rounds=5, calls_per_fault=250):
    """The first two rounds restart the daemon. The others show whether it leaks."""
    sites = [Site() for _ in range(4)]
    for site in sites:
        site.fallback = misbehave
    engine = DuckDuckGo(sites[0])
    engine.finds(f"{sites[0].origin}/fresh/0")
    daemon = make_daemon(engine.config)
    report, lock, fault_due = Report(), threading.Lock(), threading.Semaphore(0)

    def run_client(name):
        choose = random.Random(name)
        with Client(home=daemon.home) as client:
            for _ in range(calls // clients // rounds):
                outcome, wrong = one_call(client, sites, choose)
                with lock:
                    report.outcomes[outcome] += 1
                    report.wrong += [wrong] if wrong else []
                    if report.outcomes.total() % calls_per_fault == 0:
                        fault_due.release()

    try:
        for round in range(rounds):
            choose = random.Random(f"{seed} {round}")
            with ThreadPoolExecutor(clients) as threads:
                runs = [threads.submit(run_client, f"{seed} {round} {n}") for n in range(clients)]
                while not all(run.done() for run in runs):
                    if fault_due.acquire(timeout=0.05):
                        knock_about(daemon, sites[0], choose, round < 2, report)
            for run in runs:
                run.result()
            if round >= 2:
                report.levels.append(level(daemon))
        daemon.stop()
        report.wrong += integrity_faults(daemon.paths.cache)
        logs = [file.read_text() for file in (daemon.log, daemon.paths.log) if file.exists()]
        report.wrong += [log for log in logs if "Traceback" in log or "damaged" in log]
    finally:
        daemon.stop()
        for site in sites:
            site.close()
    return report


def level(daemon):
    state = until(lambda: (s := daemon.client.status()).calls == s.clients == 1 and s)
    supervisor = psutil.Process(state.pid)
    # A worker takes two tasks and two descriptors, and their number varies.
    per_worker = 2 * len(state.workers)
    return supervisor.memory_info().rss, supervisor.num_fds() - per_worker, state.tasks - per_worker


def integrity_faults(path):
    with closing(apsw.Connection(str(path))) as db:
        checks = [db.pragma("integrity_check"), db.pragma("foreign_key_check") or "ok"]
        for index in ("words", "pieces"):
            db.execute(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
        for table in ("words", "pieces", "texts", "bodies"):
            rows, pages = (set(db.execute(f"SELECT rowid FROM {t}")) for t in (table, "pages"))
            checks.append("ok" if rows == pages else f"{table} and pages differ")
    return [check for check in checks if check != "ok"]


def leaks(report):
    (memory, descriptors, tasks), last = report.levels[0], report.levels[-1]
    limits = {"memory": memory + (20 << 20), "descriptors": descriptors + 8, "tasks": tasks + 4}
    return [name for (name, limit), now in zip(limits.items(), last, strict=True) if now > limit]
