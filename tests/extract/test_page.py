"""Whole pages: the main content, the metadata and the views."""

import json
import subprocess
import sys

import pytest

from tests.extract.pages import PARAGRAPHS, PROSE, URL, read_html, site_page
from webwell.errors import WebwellError
from webwelld.extract.document import Source
from webwelld.extract.read import read
from webwelld.extract.urls import home_of

FURNITURE = ("cookies", "Section 3", "Other story", "rights")
RICH = (
    f'{PARAGRAPHS}<h2 id="costs">Costs</h2><p>See the <a href="../report">full report</a>.</p>'
    "<table><tr><th>Year<th>Spent<tr><td>2023<td>4.1<tr><td>2024<td>2.7</table>"
    '<ul><li>Steel<ul><li>Hinges</ul><li>Labour</ul><pre class="lang-sh">gate \\\n  --close</pre>'
    "<blockquote>It held.</blockquote><p>The council meets again in May to hear the crews.</p>"
)


@pytest.mark.parametrize("engine", ["webwell", "trafilatura"])
def test_the_article_is_kept_and_the_furniture_dropped(engine):
    text = read_html(site_page(PARAGRAPHS), engine=engine).text
    assert "\n\n".join(PROSE) in text
    assert not [word for word in FURNITURE if word in text]


def test_short_blocks_within_an_article_are_kept():
    text = read_html(site_page(RICH)).text
    for part in ("## Costs", "full report.", "| 2024 | 2.7 |", "  - Hinges", "  --close", "> It"):
        assert part in text


@pytest.mark.parametrize(
    "sentence",
    [
        "港湾局は月曜日、新しい水門が過去十年で最も高い潮位に耐えたと発表した。",
        "ประตูระบายน้ำแห่งใหม่สามารถกั้นน้ำทะเลที่สูงที่สุดในรอบสิบปีได้ โดยไม่มีความเสียหาย ",
        "قالت هيئة الميناء يوم الاثنين إن البوابة الجديدة صمدت أمام أعلى مد منذ عقد. ",
    ],
)
def test_other_scripts_are_read_alike(sentence):
    paragraphs = [(sentence[n:] + sentence[:n] + sentence).strip() for n in range(0, 20, 4)]
    text = read_html(site_page("".join(f"<p>{part}</p>" for part in paragraphs))).text
    assert all(" ".join(part.split()) in text for part in paragraphs)
    assert not [word for word in FURNITURE if word in text]


@pytest.mark.parametrize("wrap", [site_page, "<nav>Menu</nav>{}<footer>Legal</footer>".format])
@pytest.mark.parametrize("line", ["<p>Entry {} is filed.</p>", f"<p>{PROSE[0]}</p>"])
def test_repetitive_content_is_kept_whole(wrap, line):
    text = read_html(wrap("".join(line.format(n) for n in range(300)))).text
    assert text.count("is filed.") + text.count(PROSE[0]) == 300
    assert "Menu" not in text


def test_the_posts_of_a_thread_are_set_apart():
    posts = "".join(
        f'<div class="message"><p>{a}</p><p>{b}</p></div>' for a, b in (PROSE[:2], PROSE[2:])
    )
    assert read_html(posts).text == "\n\n".join([*PROSE[:2], "---", *PROSE[2:]])


def test_tab_panels_get_the_names_of_their_tabs():
    tabs = '<div><button role="tab">Linux</button><button role="tab">macOS</button></div>'
    panels = '<div role="tabpanel">apt it</div><div role="tabpanel" hidden>brew it</div>'
    text = read_html(PARAGRAPHS + tabs + panels).text
    assert text.endswith("begin.\n\n**Linux**\n\napt it\n\n**macOS**\n\nbrew it")


def test_questions_notes_and_attributions_are_not_furniture():
    html = (
        '<h3><button>Why?</button></h3><aside role="note">Mind it.</aside>'
        "<blockquote>It held.<footer>Ada</footer></blockquote><aside>Buy now</aside>"
    )
    assert read_html(html).text == "### Why?\n\n> [!NOTE]\n> Mind it.\n\n> It held.\n>\n> Ada"


def test_a_tiny_page_is_all_content():
    assert read_html("<h1>Hi</h1><p>ok</p>").text == "# Hi\n\nok"


@pytest.mark.parametrize(
    "top",
    [
        "<header><h1>Tide gate</h1><p>By Ada</p></header>",
        '<a href="/">Home</a> | <a href="/a">About</a><h1>Tide gate</h1>',
        '<ul><li><a href="/">Home</a><li><a href="/a">About</a></ul><h1>Tide gate</h1>',
    ],
)
def test_a_bare_page_starts_at_its_headline(top):
    text = read_html(f"<title>Tide gate</title>{top}{PARAGRAPHS}").text
    assert text == "\n\n".join(["# Tide gate", *PROSE])


def test_a_short_notice_is_not_padded_with_the_sidebar():
    assert read_html(site_page("<p>Closed today.</p>")).text == "# Tide gate holds\n\nClosed today."


def test_a_list_of_links_amid_the_text_is_kept():
    links = '<h2>Read</h2><ul><li><a href="/a">The report</a><li><a href="/b">The plan</a></ul>'
    text = read_html(site_page(f"{PARAGRAPHS}{links}<p>The council meets again in May.</p>")).text
    assert "## Read\n\n- The report\n- The plan\n\nThe council" in text


def test_a_plea_for_scripts_is_not_content():
    html = f"<noscript><p>Please enable JavaScript.</p></noscript>{PARAGRAPHS}"
    assert read_html(html).text == "\n\n".join(PROSE)


def test_a_menu_without_links_is_content():
    html = '<h1>Cafe</h1><p>Welcome.</p><div class="menu"><p>Soup 4</p><p>Pie 5</p></div>'
    assert read_html(html).text.endswith("Soup 4\n\nPie 5")


@pytest.mark.parametrize(
    ("url", "home"),
    [("", URL), ("http://127.0.0.1:8000/p", URL), ("https://a.test/p", "https://a.test/p")],
)
def test_a_copy_of_a_page_is_judged_as_its_own_site(url, home):
    assert home_of(url, URL, ["https://example.com/a", "https://a.test/b"]) == home


def test_a_numbered_heading_is_the_same_in_every_view():
    views = read_html("<ol><li><h3>Mix</h3><p>a</p><li><h3>Bake</h3><p>b</ol>", views=True).views
    blocks = json.loads(views.structure)["blocks"]
    assert [block["text"] for block in blocks if "level" in block] == ["1. Mix", "2. Bake"]
    assert "### 2. Bake" in views.linked


def test_views():
    document = read_html(site_page(RICH), views=True)
    views = document.views
    assert document.text == read_html(site_page(RICH)).text
    assert "](" not in document.text
    assert views.linked.startswith("# Tide gate holds")
    assert "[full report](https://example.com/report)" in views.linked
    assert all(word in views.whole and word not in views.linked for word in FURNITURE)
    assert views.linked[views.linked_anchors["costs"] :].startswith("## Costs")
    assert views.whole[views.whole_anchors["costs"] :].startswith("## Costs")
    assert len(views.links) == 1 + 12 + 1 + 5


def test_each_link_is_listed_once_under_its_best_text():
    html = (
        '<a href="/a"><img src="i" alt="Map"></a> <a href="/b" aria-label="Close"></a> '
        '<a href="/a">The whole map</a> <a href="mailto:a@example.com">Mail</a>'
    )
    links = read_html(html, views=True).views.links
    assert [(link.url, link.text) for link in links] == [
        ("https://example.com/a", "The whole map"),
        ("https://example.com/b", "Close"),
    ]


def test_a_link_around_a_card_is_written_once():
    html = '<a href="/a"><img alt="I"><h3><span>Tide</span><span>Gate</span></h3><p>Text</p></a>'
    whole = read_html(html, views=True).views.whole
    assert whole == "![I]()\n\n### [Tide Gate](https://example.com/a)\n\nText"


def test_structure():
    html = (
        '<h2>T</h2><ol><li><a href="/a">a</a><ul><li>b</ul></ol><blockquote>q</blockquote>'
        '<table><tr><th>A<th>B<tr><td>1<td>2</table><pre class="lang-c">x</pre>'
        '<form action="/go" method="post"><input type="hidden" name="token" value="secret">'
        '<label for="m">Mail</label><input id="m" name="m" type="email" required>'
        '<label>Size <select name="s"><option>S<option>L</select></label><button>Send</button>'
    )
    structure = json.loads(read_html(html, views=True).views.structure)
    inner = {"type": "list", "ordered": False, "items": [{"text": "b"}]}
    item = {"text": "a", "links": [{"url": "https://example.com/a", "text": "a"}]}
    assert structure["blocks"] == [
        {"type": "heading", "level": 2, "text": "T"},
        {"type": "list", "ordered": True, "items": [item | {"blocks": [inner]}]},
        {"type": "quote", "text": "q"},
        {"type": "table", "header": ["A", "B"], "rows": [["1", "2"]]},
        {"type": "code", "language": "c", "text": "x"},
        {"type": "paragraph", "text": "Mail Size Send"},
    ]
    fields = [
        {"name": "m", "type": "email", "label": "Mail", "required": True},
        {"name": "s", "type": "select", "label": "Size", "required": False, "options": ["S", "L"]},
    ]
    assert structure["forms"] == [
        {"action": "https://example.com/go", "method": "POST", "fields": fields}
    ]
    assert structure["buttons"] == ["Send"]


@pytest.mark.parametrize(
    ("url", "head", "target"),
    [
        (URL, '<base href="/docs/">', "https://example.com/docs/a"),
        ("", '<link rel="canonical" href="https://example.org/x/y">', "https://example.org/x/a"),
        ("", "", "a"),
    ],
)
def test_the_base_of_links(url, head, target):
    html = f'{head}<p>Go <a href="a">on</a></p>'
    assert read_html(html, url, views=True).views.linked == f"Go [on]({target})"


@pytest.mark.parametrize(
    ("head", "byline"),
    [
        (
            '<meta name="author" content="Ada\nMarsh">'
            '<meta property="article:published_time" content="2024-03-05T10:00:00Z">',
            "",
        ),
        (
            '<script type="application/ld+json">{"@graph": ['
            '{"@id": "#a", "name": "Ada \\u001bMarsh"},'
            '{"@type": "NewsArticle", "author": {"@id": "#a"}, "datePublished": "2024-03-05"}]}'
            "</script>",
            "",
        ),
        ("", '<p class="byline">By Ada Marsh</p><time datetime="2024-03-05">Tuesday</time>'),
        ("", '<p>By <a rel="author" href="/ada">Ada Marsh</a>, 5 March 2024</p>'),
    ],
    ids=["meta", "json-ld", "classes", "trafilatura"],
)
def test_metadata(head, byline):
    document = read_html(site_page(byline + PARAGRAPHS, head))
    assert document.title == "Tide gate holds"
    assert (document.author, document.published) == ("Ada Marsh", "2024-03-05")


def test_no_author_or_date_is_made_up():
    document = read_html(site_page(PARAGRAPHS))
    assert (document.author, document.published) == (None, None)


@pytest.mark.parametrize(
    ("meta", "target"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='/new'\">", "https://example.com/new"),
        ('<meta http-equiv="refresh" content="3,next">', "https://example.com/guide/next"),
        ('<meta http-equiv="refresh" content="600; url=/logout">', None),
        ('<meta http-equiv="refresh" content="5">', None),
        (f'<meta http-equiv="refresh" content="5; url={URL}">', None),
        ('<meta http-equiv="refresh" content="0; url=javascript:go()">', None),
        ('<noscript><meta http-equiv="refresh" content="0; url=/nojs"></noscript>', None),
    ],
)
def test_meta_refresh(meta, target):
    assert read_html(f"<head>{meta}</head><p>Moved</p>").refresh_url == target


@pytest.mark.parametrize(
    "body",
    [
        '<meta charset="Shift_JIS"><p>日本語のページ</p>'.encode("shift_jis"),
        "<html>\r\n<p>日本語のページ</p>".encode("utf-16"),
        "<p>日本語のページ</p>".encode("utf-8-sig"),
        '<?xml version="1.0" encoding="EUC-JP"?><html><p>日本語のページ</p>'.encode("euc_jp"),
    ],
)
def test_encodings(body):
    assert read(Source(body, "")).text == "日本語のページ"


@pytest.mark.parametrize(
    "html",
    [
        "<p><font>x" * 400 + "<p>The end",
        "<p><font size=2>x" * 5000 + "<p>The end",
        "<div>" * 1500 + "The end",
        "<html><body><p>x</p></body></html><p>The end</p>",
        "<title>T</title><main>The end</main>",
    ],
    ids=["400 pairs", "5000 pairs", "deep", "after html", "main in head"],
)
def test_the_end_of_a_page_is_never_lost(html):
    assert read_html(html).text.endswith("The end")


@pytest.mark.parametrize(
    ("html", "limit"), [("<div>" * 3000, "2,048 levels"), ("<br>" * 500_001, "500,000 elements")]
)
def test_limits_are_stated(html, limit):
    with pytest.raises(WebwellError, match=limit) as raised:
        read_html(html + "The end")
    assert raised.value.code == "too_large"


def test_a_page_with_its_metadata_loads_no_heavy_library():
    head = '<meta name="author" content="A. M."><meta name="date" content="2024-03-05">'
    script = (
        "import sys; from webwelld.extract.read import read, Source;"
        "read(Source(sys.stdin.buffer.read(), ''));"
        "print({'trafilatura', 'pypdfium2', 'lightgbm', 'scipy', 'dateparser'} & set(sys.modules))"
    )
    page = site_page(PARAGRAPHS, head).encode()
    done = subprocess.run([sys.executable, "-c", script], input=page, capture_output=True)
    assert done.stdout.strip() == b"set()"
