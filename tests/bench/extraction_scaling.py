"""How time and memory grow with a page ten times as long: python -m tests.bench.extraction_scaling

Each size is read in a process of its own, with all views, and the fastest of three runs counts.
Memory is the growth of the process's peak.
"""

import multiprocessing
import resource
import time

from tests.extract.pages import PARAGRAPHS, PROSE, read_html, site_page

# The start of a page, the part that is repeated, and how often in the smaller size.
SHAPES = {
    "article": ("", f"<h2>Part</h2>{PARAGRAPHS}<ul><li>One<li>Two</ul>", 250),
    "thread": ("", f'<div class="post"><a href="/u">Ada</a><p>{PROSE[0]}</p></div>', 900),
    "tiny siblings": ("", "<p>a</p>", 15_000),
    "one paragraph": ("<p>", '<b>a</b> *b _c <a href="/d">[e</a> ', 5000),
    "table": ("<table>", "<tr><td>a<td>1<td><a href='/b'>b</a>", 4000),
    "huge spans": ("<table>", '<tr><td colspan="9999" rowspan="9999">a<td>b', 3000),
    "deep lists": ("", "<ul><li>a" * 400 + "</li></ul>" * 400, 15),
    "deep quotes": ("", "<blockquote>a" * 800 + "</blockquote>" * 800, 10),
    "nested tables": ("", "<table><tr><td>a<td>" * 200 + "</table>" * 200, 15),
    "unclosed tags": ("", "<p><font>a", 5000),
    "code": ("<pre>", '<span class="line"><span class="k">if</span> a:</span>\n', 6000),
    "hidden": ("", '<div id="a" hidden><a href="#b">c</a></div>', 6000),
    "images": ("", '<p><img alt="a" src="b"></p>', 6000),
}


def measure(shape, factor):
    start, part, count = SHAPES[shape]
    read_html(site_page(PARAGRAPHS), views=True)
    html = site_page(start + part * count * factor)
    before, clock = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    read_html(html, views=True)
    seconds = time.process_time() - clock
    return len(html), seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


def main():
    print(f"{'':16}{'MB':>6}{'seconds':>9}{'time x':>8}{'memory x':>10}")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for shape in SHAPES:
            # The sizes take turns, so that both meet the same load on the machine.
            runs = [pool.apply(measure, (shape, factor)) for factor in (1, 10) * 3]
            small, large = min(runs[::2]), min(runs[1::2])
            size, seconds, memory = large
            slower, larger = seconds / small[1], memory / max(1, small[2])
            print(f"{shape:16}{size / 1e6:6.1f}{seconds:9.2f}{slower:8.1f}{larger:10.1f}")


if __name__ == "__main__":
    main()
