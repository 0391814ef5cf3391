"""The Markdown that each kind of markup becomes."""

import pytest

from tests.extract.pages import URL, markdown


def cases(table):
    return pytest.mark.parametrize(("html", "expected"), table.values(), ids=table)


TEXT = {
    "blocks": ("<h2>A <b>b</b></h2><p>one\n  two</p>three", "## A b\n\none two\n\nthree"),
    "breaks": ("<p>a<br>b<br> <br>c</p>", "a\nb\n\nc"),
    "emphasis": ("<p>do<em> not </em>mix <b>a <i>b</i></b></p>", "do *not* mix **a *b***"),
    "drop cap": ("<p><b>T</b>he end</p>", "The end"),
    "struck": (
        '<p><del>$9</del> <span style="text-decoration:line-through">$8</span> $7</p>',
        "~~$9~~ ~~$8~~ $7",
    ),
    "scripts": (
        "<p>10<sup>6</sup> H<sub>2</sub>O 2<sup>n+1</sup> 4<sup>th</sup></p>",
        "10^6 H_2O 2^{n+1} 4th",
    ),
    "footnote": ('<p>in 1990<sup><a href="#n">2</a></sup></p>', "in 1990[2]"),
    "inline code": ("<p>a <code>x_*y*</code> <kbd>`</kbd></p>", "a `x_*y*` `` ` ``"),
    "hash in a heading": ("<h2>Order #</h2><h2>C#</h2>", "## Order \\#\n\n## C#"),
    "permalink": ('<h2>Use<a href="#use">¶</a></h2>', "## Use"),
    "boxed heading": ("<h2><div>A</div><p>B</p></h2>", "## A\n\nB"),
    "unclosed heading": ("<h1><span>Title<p>Text</p>", "# Title\n\nText"),
    "aria heading": ('<div role="heading" aria-level="3">T</div>x', "### T\n\nx"),
    "touching": ('<a href="/a">Home</a><a href="/b">about</a>', "Home about"),
    "marked in a word": ("<p><mark>Java</mark>Script <u>i</u>Phone</p>", "JavaScript iPhone"),
    "ruby": ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字", "漢字"),
    "kept lines": ('<div style="white-space: pre-wrap">a\nb\n\nc</div>', "a\nb\n\nc"),
    "rules": ("<hr><p>a</p><hr><hr><p>b</p><hr>", "a\n\n---\n\nb"),
    "left alone": (
        "<p>snake_case, 2 * 3 * 4, a*, [1], a < b, C# &amp; C:\\dir</p>",
        "snake_case, 2 * 3 * 4, a*, [1], a < b, C# & C:\\dir",
    ),
    "escaped": (
        "<p># no</p><p>*a* __init__ &lt;div&gt; [a](b)</p><p>1986. A year</p><p>```</p>",
        "\\# no\n\n\\*a* \\_\\_init__ \\<div> [a]\\(b)\n\n1986\\. A year\n\n\\```",
    ),
    "tex in text": (r"<p>\(a*b*c\) and $_x y_$</p>", r"\(a*b*c\) and $_x y_$"),
    "controls": ("<p>a&#27;[31m&#xE0041;b\u202e</p><pre>c&#27;d</pre>", "a[31mb\n\n```\ncd\n```"),
}
LISTS = {
    "nested": (
        "<ul><li>a<ul><li>b<ol><li>c</li></ol></li></ul></li><li>d</li></ul>",
        "- a\n  - b\n    1. c\n- d",
    ),
    "numbered": ('<ol start="9"><li>a<li>b<li value="20">c</ol>', "9. a\n10. b\n20. c"),
    "reversed": ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    "paragraphs": ("<ol><li><p>a</p><p>b</p></li><li>c</li></ol>", "1. a\n\n   b\n2. c"),
    "list in list": ("<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>", "- a\n  - b\n- c"),
    "unclosed mark": ("<ol><li><span>a<li>b</ol>", "1. a\n2. b"),
    "cards": ("<ul><li><h3>T</h3><p>a</p></li></ul>", "### T\n\na"),
    "steps": ("<ol><li><h3>T</h3><p>a</p></li></ol>", "### 1. T\n\na"),
    "tasks": ('<ul><li><input type="checkbox" disabled checked>a</li></ul>', "- [x] a"),
    "code in item": (
        "<ol><li>a<pre>if x:\n  y</pre>b</li><li>c</li></ol>",
        "1. a\n\n```\nif x:\n  y\n```\n\nb\n\n2. c",
    ),
    "code in inner item": (
        '<ol start="3"><li>a<ul><li>b<pre>x</pre></li></ul>c</li><li>d</li></ol>',
        "3. a\n   - b\n\n```\nx\n```\n\nc\n\n4. d",
    ),
    "only code in item": (
        "<ol><li><pre>x</pre></li><li>c</li></ol>",
        "1.\n\n```\nx\n```\n\n2. c",
    ),
    "quotes": (
        "<blockquote><p>a</p><blockquote>b</blockquote><ul><li>c</li></ul></blockquote>",
        "> a\n>\n> > b\n>\n> - c",
    ),
    "warning": ('<div class="callout warning"><p>Hot.</p></div>', "> [!WARNING]\n> Hot."),
    "titled note": ('<div class="admonition note"><p>Note</p><p>a</p></div>', "> Note\n>\n> a"),
    "terms": ("<dl><dt>a</dt><dd>b</dd></dl>", "**a**\n\nb"),
}
BODY = "def f():\n    return 1"
CODE = {
    "indented": (f'<pre><code class="language-py">\n{BODY}\n</code></pre>', f"```py\n{BODY}\n```"),
    "first line": ("<pre>  a\n\n\tb</pre>", "```\n  a\n\n\tb\n```"),
    "fence inside": ("<pre>```\na</pre>", "````\n```\na\n````"),
    "breaks": ("<pre>def f():<br>&nbsp; &nbsp; return 1</pre>", f"```\n{BODY}\n```"),
    "line boxes": (
        "<pre><div>def f():</div><div>    return 1</div><button>Copy</button></pre>",
        f"```\n{BODY}\n```",
    ),
    "line spans": (
        '<pre><span class="line">a</span><span class="line"></span><span class="line"> b</span>',
        "```\na\n\n b\n```",
    ),
    "inline gutter": (
        '<div class="highlight-python"><pre><span class="linenos">1</span>def f():\n'
        '<span class="linenos">2</span>    return 1</pre></div>',
        f"```python\n{BODY}\n```",
    ),
    "unnamed gutter": (
        "<pre><div><span>1</span><span>def f():</span></div>"
        "<div><span>2</span><span>    return 1</span></div></pre>",
        f"```\n{BODY}\n```",
    ),
    "gutter cell": (
        f"<table><tr><td><pre>1\n2</pre></td>\n <td>\n <pre>{BODY}</pre></td></tr></table>",
        f"```\n{BODY}\n```",
    ),
    "language beside a gutter": (
        '<table class="highlighttable"><tr><td class="linenos"><pre>1\n2</pre></td>'
        f'<td><div class="highlight-python"><pre>{BODY}</pre></div></td></tr></table>',
        f"```python\n{BODY}\n```",
    ),
    "styled box": (f'<div style="white-space: pre">{BODY}</div>', f"```\n{BODY}\n```"),
    "pasted from an editor": (
        '<div style="font-family:monospace;white-space:pre"><div>def f():</div>'
        "<div><span>    return</span> 1</div></div>",
        f"```\n{BODY}\n```",
    ),
    "row per line": (
        '<table><tr><td class="blob-num"></td> <td>def f():</td></tr>\n'
        '<tr><td class="blob-num"></td> <td>    return 1</td></tr></table>',
        f"```\n{BODY}\n```",
    ),
    "numbers are code": (
        '<pre class="line-numbers"><code><span>1</span>\n<span>2</span></code></pre>',
        "```\n1\n2\n```",
    ),
    "bare code": (f"<div><code>{BODY}</code></div>", f"```\n{BODY}\n```"),
}
TEX = (
    "<math><semantics><mi>x</mi>"
    '<annotation encoding="application/x-tex">x^2</annotation></semantics></math>'
)
FORMULAS = {
    "katex": (
        f'<p>a <span class="katex"><span>{TEX}</span><span aria-hidden="true">x2</span></span></p>',
        "a $x^2$",
    ),
    "mediawiki": (
        '<span class="mwe-math-element"><span style="display:none">'
        '<math alttext="{\\displaystyle a_1}"></math></span><img alt="a_1" src="a"></span>',
        "$a_1$",
    ),
    "mathjax": (
        '<p>a<span class="MathJax">x</span><script type="math/tex; mode=display">x</script></p>',
        "a\n\n$$x$$",
    ),
    "touching formulas": ("<math><mi>a</mi></math><math><mi>b</mi></math>", "$a b$"),
    "hidden part": ("<math><mi>a</mi><mtext hidden>planted</mtext></math>", "$a$"),
    "mathml": (
        "<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><msqrt><mi>y</mi></msqrt></mfrac></math>",
        r"$\frac{x^{2}}{\sqrt{y}}$",
    ),
}
HEAD = "<table><tr><th>A</th><th>B</th></tr>"
RULED = "| A | B |\n| --- | --- |\n"
TABLES = {
    "formula": (f"{HEAD}<tr><td>a|b</td><td>{TEX}</td></tr>", RULED + "| a\\|b | $x^2$ |"),
    "rowspan": (
        f'{HEAD}<tr><td rowspan="2">a</td><td>1</td></tr><tr><td>2</td></tr>',
        RULED + "| a | 1 |\n| a | 2 |",
    ),
    "rowspan at the end": (
        f'{HEAD}<tr><td>1</td><td rowspan="0">a</td></tr><tr><td>2</td></tr>',
        RULED + "| 1 | a |\n| 2 | a |",
    ),
    "colspan": (
        '<table><tr><th>A<th>B<th>C<tr><td colspan="2">a<td>c',
        "| A | B | C |\n| --- | --- | --- |\n| a |  | c |",
    ),
    "two header rows": (
        '<table><tr><th rowspan="2">N<th colspan="2">Size<tr><th>w<th>h<tr><td>a<td>1<td>2',
        "| N | Size w | Size h |\n| --- | --- | --- |\n| a | 1 | 2 |",
    ),
    "empty and hidden cells": (
        "<table><tr><th>A<th hidden>x<th>B<tr><td></td><td hidden>x<td>b",
        RULED + "|  | b |",
    ),
    "icons": (
        f'{HEAD}<tr><td><svg aria-label="Yes"></svg><td><i aria-label="No"></i>'
        '<tr><td><i aria-label="Info"></i>a<td><i hidden aria-label="planted"></i>',
        RULED + "| Yes | No |\n| a |  |",
    ),
    "no header": (
        "<table><caption>T</caption><tr><td>a<td>1<tr><td>b<td>2</table>",
        "T\n\n|  |  |\n| --- | --- |\n| a | 1 |\n| b | 2 |",
    ),
    "blocks in a cell": (
        f"{HEAD}<tr><td><p>a</p><p>b<br>c</p><td><ul><li>d<li>e</ul>",
        RULED + "| a b c | d; e |",
    ),
    "layout": (
        f"<table><tr><td>Menu</td><td><h1>T</h1>{HEAD}<tr><td>a<td>b</table></td></tr></table>",
        f"Menu\n\n# T\n\n{RULED}| a | b |",
    ),
}
LINKED = {
    "relative": ('<a href="../a b">x</a>', "[x](https://example.com/a%20b)"),
    "first cell": (
        f'{HEAD}<tr><td><a href="/a">a</a></td><td>b</td></tr>',
        RULED + "| [a](https://example.com/a) | b |",
    ),
    "script": ('<a href="javascript:go()">x</a> <a href="data:text/html,a">y</a>', "x y"),
    "brackets": ('<a href="/a)">x]</a>', "[x\\]](https://example.com/a%29)"),
    "image": ('<img alt="A map" src="m.png">', "![A map](https://example.com/guide/m.png)"),
    "lazy image": (
        '<img alt="A" src="data:image/gif;base64,AA" data-src="/m">',
        "![A](https://example.com/m)",
    ),
    "data image": (f'<img alt="A" src="data:image/png;base64,{"A" * 400_000}">', "![A]()"),
    "frame": ('<frameset><frame src="/a"></frameset>', "[/a](https://example.com/a)"),
    "silent image": ('<p>a<img src="m.png"></p>', "a"),
}


@cases(TEXT | LISTS)
def test_prose(html, expected):
    assert markdown(html) == expected


@cases(CODE)
def test_code(html, expected):
    assert markdown(html) == expected


@cases(FORMULAS)
def test_formulas(html, expected):
    assert markdown(html) == expected


@cases(TABLES)
def test_tables(html, expected):
    assert markdown(html) == expected


@cases(LINKED)
def test_links_and_images(html, expected):
    assert markdown(html, URL) == expected


def test_targets_are_left_out_without_a_base():
    assert markdown('<a href="/a">x</a> <img alt="A" src="m.png">') == "x ![A]()"
