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


@pytest.mark.parametrize("attribute", ["hidden", 'style="display:none"'])
def test_an_article_that_waits_behind_a_placeholder_is_read(attribute):
    planted = "<p hidden>planted</p>"
    document = read_html(f"<div>Loading…</div><div {attribute}>{PARAGRAPHS}{planted}</div>")
    assert document.text == "\n\n".join(PROSE)
    assert not document.spa_suspected


@pytest.mark.parametrize("shown", ["Closed today.", "Loading docks are closed until 9 on Monday."])
def test_a_short_page_does_not_reveal_its_hidden_text(shown):
    assert read_html(f"<p>{shown}</p><div hidden>{PARAGRAPHS}</div>").text == shown
