"""Searching and reading a large cache: `python -m tests.bench.cache DATA`.

The caches are filled with the data set's real bodies and extracted texts, over and over, so a
word is in the same share of the pages at either size.
"""

import random
import re
import sys
import time
from contextlib import closing
from itertools import cycle
from statistics import mean, median

import apsw

from tests.bench import corpus
from tests.bench.serving import scratch_daemon, timed
from webwelld import packing
from webwelld.extract.read import read
from webwelld.store import pages, terms
from webwelld.store.backlog import Backlog
from webwelld.store.copies import Copy
from webwelld.store.file import CacheFile
from webwelld.work import extractor_name


def url(number):
    return f"http://127.0.0.1:9/{number}"


def filler(documents, count):
    def fill(path):
        backlog = Backlog()
        with closing(CacheFile(path)) as file, file.writing() as db:
            for number, (document, packed, indexed) in zip(range(count), cycle(documents)):
                copy = Copy(
                    url=url(number),
                    final_url=url(number),
                    status=200,
                    headers={},
                    truncated=False,
                    size=0,
                    extractor=extractor_name("webwell"),
                    document=document,
                    fetched_at=time.time(),
                    fresh_until=time.time() + 9999,
                    packed=packed,
                )
                with db:
                    pages.save(db, copy, indexed, time.time())
                backlog.add(document.title, indexed)
                if backlog.is_full() or number == count - 1:
                    backlog.catch_up(db)

    return fill


def scan(path, word):
    """The plainest full scan: every stored text, unpacked, against a literal."""
    with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as db:
        return sum(word in packing.unpack(text) for (text,) in db.execute("SELECT zstd FROM texts"))


def main():
    documents = []
    for sample in corpus.load(sys.argv[1]):
        document = read(source := sample.source())
        indexed = terms.prepare(document.title, document.text)
        documents.append((document, packing.pack(source.body), indexed))
    choose = random.Random(1)
    # Drawn from the running text, so common words come up as often as they occur.
    texts = [re.findall(r"\b[a-z]{4,}\b", d.text) for d, _, _ in choose.sample(documents, 120)]
    words = [choose.choice(text) for text in texts if text][:100]

    with (
        scratch_daemon(filler(documents, 2_000)) as small,
        scratch_daemon(filler(documents, 20_000)) as large,
    ):
        search = large.client.search_cached_content
        assert all(search(word).matches and search(grep_pattern=word).matches for word in words)
        scanning = median(timed(scan, large.paths.cache, word.encode()) for word in words[:7])
        print(f"Scanning 20,000 pages: {scanning * 1e3:.0f} ms")
        for name in ("query", "grep_pattern"):
            times = [timed(search, **{name: word}) for word in words]
            print(
                f"{name}: {scanning / mean(times):.0f} times faster ({mean(times) * 1e3:.1f} ms); "
                f"the slowest of {len(words)} words {scanning / max(times):.0f} times"
            )

        # Each page once, so that none comes from memory; the same documents in both caches.
        reads = [
            [
                timed(daemon.client.research_url, url(number + offset), max_chars=0)
                for daemon, offset in ((small, 0), (large, len(documents) * choose.randrange(10)))
            ]
            for number in choose.sample(range(len(documents)), 1000)
            if not documents[number][0].wall
        ]
        few, many = map(median, zip(*reads, strict=True))
        print(f"Reading a page: {many / few:.2f} times as long as with 2,000 ({many * 1e3:.2f} ms)")

        size = large.client.get_cache_stats().size_bytes / 20_000
        body = mean(len(packed) for _, packed, _ in documents)
        text = mean(len(indexed.packed_text) for _, _, indexed in documents)
        print(f"Disk: {size / 1e3:.0f} KB a page: body {body / 1e3:.0f}, text {text / 1e3:.0f}")


if __name__ == "__main__":
    main()
