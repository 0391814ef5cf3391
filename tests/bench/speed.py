"""The whole product's speed and memory, as ratios from one run.

python -m tests.bench.speed DATA --reference PATH/TO/mcp-server-fetch [--chart docs/speed.svg]
"""

import argparse
import itertools
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import mean, median, quantiles

import psutil
import trafilatura

from tests.bench import corpus
from tests.bench.serving import in_background, mcp_host, scratch_daemon, served, timed
from tests.harness.daemons import WEBWELL, until
from webwell import Client, WebwellError

AT_ONCE = 8


def read(client, url):
    """Returns the page, or None for the few that are only a login wall or a challenge."""
    try:
        return client.research_url(url)
    except WebwellError as error:
        assert error.code == "unreadable", error


def report(name, ratio, target, detail):
    print(f"{name:62}{ratio:7.2f}   target {target:<6} {detail}", flush=True)
    return name, ratio


def faster(name, ours, theirs, target):
    means = f"{mean(ours) * 1e3:.2f} ms against {mean(theirs) * 1e3:.1f}"
    detail = f"{means}; by medians {median(theirs) / median(ours):.1f}"
    return report(name, mean(theirs) / mean(ours), f">= {target}", detail)


def one_at_a_time(sources, urls, reference):
    """Each page goes through every contestant in turn, so that noise falls on all alike."""

    def contest(source, url):
        contestants = {
            "bare": lambda: trafilatura.extract(
                source.body, output_format="markdown", with_metadata=True
            ),
            "uncached": lambda: (page := read(daemon.client, url)) and not page.cached,
            "mcp": lambda: ours("research_url", url=f"{url}&mcp"),
            "reference": lambda: other("fetch", url=url),
        }
        times = {}
        for name, contestant in contestants.items():
            started = time.perf_counter()
            if not contestant():
                return None
            times[name] = time.perf_counter() - started
        return times

    with scratch_daemon() as daemon:
        # With no Node on its PATH, the reference server uses its faster, pure-Python extractor.
        env = daemon.env | {"PATH": "/nonexistent"}
        theirs = [reference, "--ignore-robots-txt", "--allow-private-ips"]
        with mcp_host([WEBWELL, "mcp"], env) as ours, mcp_host(theirs, env) as other:
            for source, url in zip(sources[:30], urls, strict=False):
                contest(source, f"{url}?warm")
            rows = {f"{u}?1": contest(s, f"{u}?1") for s, u in zip(sources, urls, strict=True)}
        rows = {url: row for url, row in rows.items() if row}
        misses = daemon.client.status().misses
        for url, row in rows.items():
            row["cached"] = timed(daemon.client.research_url, url)
        assert daemon.client.status().misses == misses
        queries = [
            timed(daemon.client.research_url, url, page.title or "summary", 2000)
            for url in rows
            if 25_000 < (page := daemon.client.research_url(url)).total_chars < 40_000
        ]
    print(f"{len(rows)} of {len(urls)} pages were read by every contestant")
    times = {name: [row[name] for row in rows.values()] for name in next(iter(rows.values()))}
    ours, theirs = median(queries), median(times["bare"])
    detail = f"{ours * 1e3:.1f} ms against {theirs * 1e3:.1f}, by medians"
    report(
        "Query on a cached 30,000-character page, against trafilatura", theirs / ours, "> 1", detail
    )
    return [
        faster(
            "Uncached read over MCP, against mcp-server-fetch", times["mcp"], times["reference"], 10
        ),
        faster("Uncached read, against trafilatura alone", times["uncached"], times["bare"], 2),
        faster("Cached read, against trafilatura alone", times["cached"], times["bare"], 25),
    ]


def read_all(daemon, urls, tag):
    client = Client(autostart=False, home=daemon.home)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        list(threads.map(lambda url: read(client, f"{url}?{tag}"), urls))


def two_workers(urls):
    """Short rounds in turn, since a shared machine's speed drifts."""
    with scratch_daemon(workers={"count": 1}) as one, scratch_daemon(workers={"count": 2}) as two:
        rounds = [
            [timed(read_all, daemon, urls[start : start + 200], n) for daemon in (one, two)]
            for n in range(4)
            for start in range(0, len(urls), 200)
        ]
    counted = rounds[len(rounds) // 4 :]
    slow, fast = (3 * len(urls) / sum(times) for times in zip(*counted, strict=True))
    detail = f"{fast:.0f} pages a second against {slow:.0f}"
    return report("Two workers, against one", fast / slow, ">= 1.6", detail)


def pss(daemon):
    supervisor, total = psutil.Process(daemon.process.pid), 0
    for process in (supervisor, *supervisor.children()):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def under_load(urls):
    def keep_reading():
        for n in itertools.count():
            read_all(daemon, urls, f"load{n}")

    def keep_grepping():
        # With no literal and no match, it reads every page.
        client = Client(autostart=False, home=daemon.home)
        while not client.search_cached_content(grep_pattern=r"[qz]{4}\d{7}[qz]").matches:
            pass

    def p99():
        times = []
        for url in cached * (3000 // len(cached)):
            times.append(timed(client.research_url, url))
            time.sleep(0.002)
        return quantiles(times, n=100)[98]

    with scratch_daemon(workers={"idle_seconds": 20}) as daemon:
        client = daemon.client
        for n in range(2000 // len(urls)):
            read_all(daemon, urls, n)
        cached = [page.url for url in urls[:100] if (page := read(client, f"{url}?0"))]
        idle = p99()
        with in_background(keep_reading), in_background(keep_grepping):
            until(lambda: client.status().queued_jobs)
            busy = p99()
            memory = max(time.sleep(0.1) or pss(daemon) for _ in range(100))
        detail = f"{busy * 1e3:.2f} ms against {idle * 1e3:.2f}"
        report("p99 of cached reads under load, against idle", busy / idle, "<= 10", detail)

        commands = ([WEBWELL, "read", cached[0]], [sys.executable, "-c", "pass"])
        options = {"env": daemon.env, "stdout": subprocess.PIPE, "check": True}
        runs = [[timed(subprocess.run, c, **options) for c in commands] for _ in range(40)]
        ours, bare = map(median, zip(*runs, strict=True))
        detail = f"{ours * 1e3:.0f} ms against {bare * 1e3:.1f}"
        report("Cached `webwell read`, against `python -c pass`", ours / bare, "<= 8", detail)

        report("MB under load (PSS, the peak of all processes)", memory, "< 300", "")
        until(lambda: time.sleep(1) or not client.status().workers, 60)
        report("MB once idle workers have retired", pss(daemon), "< 100", "")


def chart(rows, path):
    bars = ""
    longest = max(ratio for _, ratio in rows)
    for place, (name, ratio) in enumerate(rows):
        y, width = 56 + 48 * place, 520 * ratio / longest
        bars += (
            f'<text x="16" y="{y}">{name}</text>\n'
            f'<rect x="16" y="{y + 7}" width="{width:.0f}" height="18" fill="#2a7ab0"/>\n'
            f'<text x="{width + 22:.0f}" y="{y + 21}" font-weight="bold">{ratio:.1f}×</text>\n'
        )
    with open(path, "w", encoding="utf-8") as file:
        file.write(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="610" height="{48 + 48 * len(rows)}" '
            'font-family="sans-serif" font-size="14">\n'
            '<rect width="100%" height="100%" fill="white"/>\n'
            f'<text x="16" y="26" font-weight="bold">How many times faster</text>\n{bars}</svg>\n'
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--reference", help="the mcp-server-fetch command, installed on its own")
    parser.add_argument("--pages", type=int, default=400)
    parser.add_argument("--chart", help="write an SVG chart here")
    parser.add_argument("--only", choices=["reads", "workers", "load"])
    given = parser.parse_args()
    if given.only in (None, "reads") and not given.reference:
        parser.error("--reference is needed")
    sources = [s.source() for s in random.Random(1).sample(corpus.load(given.data), given.pages)]
    rows = []
    with served(sources) as urls:
        if given.only in (None, "reads"):
            rows += one_at_a_time(sources, urls, given.reference)
        if given.only in (None, "workers"):
            rows.append(two_workers(urls))
        if given.only in (None, "load"):
            under_load(urls)
    if given.chart:
        chart(rows, given.chart)


if __name__ == "__main__":
    main()
