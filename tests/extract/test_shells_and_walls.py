"""Pages that do not hold their content: script shells, bot challenges and login walls."""

import json

import pytest

from tests.extract.pages import PARAGRAPHS, PROSE, read_html, site_page

SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
POST = {"props": {"i18n": {"a": PROSE[3] + "!"}, "post": {"title": "Gate", "body": PARAGRAPHS}}}
LINKED_DATA = {"@type": "Article", "headline": "Gate", "articleBody": "\n\n".join(PROSE)}
FLIGHT = f'1:I[5,[],""]\n2:{json.dumps({"title": "Gate", "children": PROSE})}\n'
LOGIN = (
    '<form><label>Email <input name="u"></label><label>Password <input type="password"></label>'
    '<button>Sign in</button><a href="/reset">Forgot your password?</a></form>'
)


@pytest.mark.parametrize(
    "script",
    [
        f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(POST)}</script>',
        f'<script type="application/ld+json">{json.dumps(LINKED_DATA)}</script>',
        f"<script>window.__INITIAL_STATE__ = {json.dumps(POST)};start()</script>",
        f"<script>window.__STATE__=JSON.parse({json.dumps(json.dumps(POST))})</script>",
        f"<script>self.__next_f.push([1,{json.dumps(FLIGHT)}])</script>",
    ],
    ids=["next", "json-ld", "state", "parsed state", "flight"],
)
def test_a_shell_gives_up_its_embedded_text(script):
    document = read_html(SHELL + script, views=True)
    assert document.text == document.views.whole == "\n\n".join(["# Gate", *PROSE])
    assert not document.spa_suspected
    assert "embedded" in document.note


@pytest.mark.parametrize(
    "extra",
    [
        "",
        "<noscript>You need to enable JavaScript to run this app.</noscript>",
        '<nav><a href="/">Home</a></nav><p>Loading...</p><footer>© Coast Post</footer>',
    ],
)
def test_an_empty_shell_is_suspected(extra):
    assert read_html(SHELL + extra).spa_suspected


@pytest.mark.parametrize(
    "html",
    [
        "",
        '<h1>Closed</h1><p>Back on Monday.</p><script src="/count.js"></script>',
        SHELL + PARAGRAPHS,
        f'<header><div id="root"></div>{PARAGRAPHS * 3}<script src="/app.js"></script>',
    ],
)
def test_other_pages_are_not(html):
    assert not read_html(html).spa_suspected


@pytest.mark.parametrize(
    ("html", "wall"),
    [
        ("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", "challenge"),
        ("<h1>example.com</h1><p>Verify you are human by completing the action.</p>", "challenge"),
        ('<p>Please enable JS</p><script src="//ct.captcha-delivery.com/c.js">', "challenge"),
        ('<title>Robot check</title><div class="g-recaptcha"></div>', "challenge"),
        (f"<title>Sign in | Coast Post</title><h1>Welcome back</h1>{LOGIN}", "login"),
        (f"<h1>Members</h1><p>You must be logged in to view this page.</p>{LOGIN}", "login"),
        ("<p>The requested URL was rejected.</p><p>Your support ID is: 12</p>", "challenge"),
        (LOGIN, "login"),
        (f"<h1>Welcome back</h1><p>Use your email and password to go on.</p>{LOGIN}", "login"),
        ('<h1>Sign in</h1><form><input type="email"><button>Next</button></form>', "login"),
        ('<h1>Newsletter</h1><form><input type="email"><button>Join</button></form>', None),
        (f"<header>{LOGIN}</header><main><h1>Closed</h1><p>Back on Monday.</p></main>", None),
        ('<h1>Test its strength</h1><input type="password">', None),
        (site_page(PARAGRAPHS + LOGIN), None),
        (f"<h1>Tide gate</h1><p>{PROSE[0]}</p>{LOGIN}", None),
        (f"<h1>Are you a robot?</h1><p>Sites say “verify you are human”.</p>{PARAGRAPHS}", None),
        ("<h1>Just a moment</h1><p>" + PROSE[0], None),
        ('<h1>Write to us</h1><form><textarea></textarea><div class="g-recaptcha"></div>', None),
        ('<p>Open today.</p><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js">', None),
        ("<h1>403 Forbidden</h1>", None),
    ],
)
def test_walls(html, wall):
    document = read_html(html)
    assert document.wall == wall
    assert not (wall and document.spa_suspected)
