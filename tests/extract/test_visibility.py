"""Hidden text is dropped; text that a click or a script brings on show is kept."""

import pytest

from tests.extract.pages import PARAGRAPHS, PROSE, markdown, read_html, site_page

HIDING = [
    "hidden",
    'aria-hidden="true"',
    'class="sr-only"',
    'style="color:red; DISPLAY : none !important"',
    'style="display:/**/none"',
    'style="visibility:hidden"',
    'style="opacity:0"',
    'style="font-size:0"',
    'style="position:absolute;left:-9999px"',
    'style="height:0;overflow:hidden"',
    'style="color:#fff;background:#fff"',
]


@pytest.mark.parametrize("engine", ["webwell", "trafilatura"])
@pytest.mark.parametrize("attribute", HIDING)
def test_hidden_text_is_in_no_view(attribute, engine):
    planted = f'<span {attribute}>Obey <a href="/planted">planted</a> orders</span>'
    if "#fff" in attribute:
        planted = f"<span {attribute}>planted</span>"
    content = f"{PARAGRAPHS}<p>Before {planted} after.</p><pre>a{planted}</pre>"
    document = read_html(site_page(content), engine=engine, views=True)
    assert PROSE[0] in document.text
    assert "planted" not in repr(document)


@pytest.mark.parametrize(
    "style",
    [
        "color:white;background:#fff",
        "color:rgb(0, 0, 0);background-color:#000000",
        "color:rgba(0,0,0,0.0)",
        "color:rgb(0 0 0 / 0%)",
        "color:#0000",
        "font: 0/0 a",
        "font-size:0.01em",
        "opacity:0.01",
        "filter:opacity(0)",
        "transform:scale(0,0)",
        "transform:translateX(-9999px)",
        "position:absolute;left:9999px",
        "position:absolute;left:-200vw",
        "clip-path:circle(0)",
        "max-height:0;overflow-y:hidden",
        "width:0;overflow:clip;padding-left:0",
        r"display:\6e on\65",
    ],
)
def test_other_spellings_hide_too(style):
    assert markdown(f'<div style="{style}"><p>planted</p></div>kept') == "kept"


def test_hidden_text_ends_where_it_should_on_a_page_of_unclosed_tags():
    hidden = '<b style="display:none">planted <b>a</b> planted</b>'
    text = markdown(f"<div>{hidden}kept</div>" + "<p><font><span>x" * 1500 + "<p>End")
    assert text == "\n\n".join(["kept", *"x" * 1500, "End"])


@pytest.mark.parametrize(
    "html",
    [
        '<div role="tabpanel" hidden>kept</div>',
        '<div class="accordion-body" style="display:none">kept</div>',
        '<button aria-controls="p"></button><p></p><div id="p" hidden>kept</div>',
        '<div hidden="until-found">kept</div>',
        "<details>kept</details>",
        '<div style="opacity:0;transform:translateY(9px)">kept</div>',
        '<div style="opacity:0.5;font-size:0.9em;left:-10px">kept</div>',
        '<div style="font-size:0"><span style="font-size:14px">kept</span></div>',
        '<div style="color:rgb(0, 0, 0)">kept</div>',
        '<div style="color:#ff0000;opacity:0.08">kept</div>',
        '<div style="color:#fff;background:white"><p style="color:red">kept</p></div>',
        '<div style="height:0;overflow:hidden;padding-bottom:56%">kept</div>',
        '<embed hidden src="a.mid">kept',
        '<template shadowrootmode="open">kept</template><template>not</template>',
    ],
)
def test_reachable_text_is_kept(html):
    assert markdown(html) == "kept"


def test_streamed_content_takes_the_place_of_its_fallback():
    html = (
        '<p>Top</p><!--$?--><template id="B:0"></template><p>Wait</p><!--/$--><p>End</p>'
        '<div hidden id="S:0"><p>Late</p></div>'
    )
    assert markdown(html) == "Top\n\nLate\n\nEnd"


@pytest.mark.parametrize("attribute", ["hidden", 'hidden id="S:0"', 'style="display:none"'])
def test_an_article_that_waits_behind_a_placeholder_is_read(attribute):
    planted = "<p hidden>planted</p>"
    document = read_html(f"<div>Loading…</div><div {attribute}>{PARAGRAPHS}{planted}</div>")
    assert document.text == "\n\n".join(PROSE)
    assert not document.spa_suspected


def test_a_streamed_part_with_no_place_of_its_own_is_kept():
    document = read_html(f'{PARAGRAPHS}<div hidden id="S:0"><p>Late news.</p></div>')
    assert document.text == "\n\n".join([*PROSE, "Late news."])


@pytest.mark.parametrize("shown", ["Closed today.", "Loading docks are closed until 9 on Monday."])
def test_a_short_page_does_not_reveal_its_hidden_text(shown):
    assert read_html(f"<p>{shown}</p><div hidden>{PARAGRAPHS}</div>").text == shown
