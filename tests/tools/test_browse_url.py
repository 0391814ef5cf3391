import json

import pytest

from tests.harness.daemons import fails
from tests.harness.sites import article
from webwell import Client

GUIDE = article(
    extra='<h2 id="s1">Feeding</h2><p>They eat <a href="/fish">fish</a> and crabs all day long.</p>'
    "<h2>Sleeping</h2><p>They sleep in kelp, where no current can carry them away.</p>"
    '<form action="/find"><input name="q"><button>Go</button></form>'
)


def edition(name):
    return article(extra="".join(f"<p>Line {n} of the {name} edition.</p>" for n in range(60)))


def test_grep_section_and_fragment(client, site):
    url = site.page("/", GUIDE)
    line = f"They eat [fish]({site.origin}/fish) and crabs all day long."
    number = client.browse_url(url).text.splitlines().index(line) + 1
    found = client.browse_url(url, "CRABS", ignore_case=True, show_line_numbers=True)
    assert found.text == f"{number}:{line}"
    for part in (client.browse_url(url, section="feeding"), client.browse_url(url + "#s1")):
        assert part.text.strip() == f"## Feeding\n\n{line}"
    assert len(site.requests) == 1


def test_grep_looks_beyond_the_main_content(client, site):
    page = client.browse_url(site.page("/"), "Imprint")
    assert "Imprint and legal notice" in page.text
    assert "main content" in page.hint


def test_a_pattern_that_cannot_be_run(client, site):
    with fails("bad_request"):
        client.browse_url(site.page("/"), "(unclosed")


@pytest.mark.parametrize("control", ["max-age=600", "no-cache", "no-store"])
def test_parts_join_though_the_page_changes_and_others_read_it(daemon, client, site, control):
    headers = {"Cache-Control": control}
    url = site.page("/", edition("first"), headers=headers)
    whole = client.browse_url(url, max_chars=0).text
    parts = [client.browse_url(url, max_chars=400)]

    site.page("/", edition("second"), headers=headers)
    other = Client(autostart=False, home=daemon.home)
    assert "second" in other.browse_url(url, fresh=True).text
    assert other.browse_url(url, fresh=True, max_chars=400).next_offset == parts[0].next_offset
    while offset := parts[-1].next_offset:
        assert str(offset) in parts[-1].hint
        parts.append(client.browse_url(url, offset=offset, max_chars=400))
    assert "".join(part.text for part in parts) == whole


def test_an_offset_with_no_earlier_part_says_how_old_the_copy_is(client, site):
    client.research_url(url := site.page("/", edition("first"), headers={}))
    site.page("/", edition("second"))
    assert " old." in client.browse_url(url, offset=90).hint
    assert "second" in client.browse_url(url, offset=90, fresh=True).text


def test_json_has_blocks_and_forms(client, site):
    page = json.loads(client.browse_url(site.page("/", GUIDE), format="json").text)
    headings = [block["text"] for block in page["blocks"] if block["type"] == "heading"]
    assert headings[-2:] == ["Feeding", "Sleeping"]
    assert page["forms"][0]["action"] == f"{site.origin}/find"


def test_links_are_absolute_once_each_and_filtered(client, site):
    url = site.page("/d/", article(extra='<a href="x">One</a> <a href="/d/x">Two</a>'))
    found = client.extract_links(url)
    assert [link.url.removeprefix(site.origin) for link in found.links] == [
        *("/", "/shop", "/d/x", "/legal")
    ]
    assert [link.text for link in client.extract_links(url, "GIFT|/legal").links] == [
        *("Gift shop", "Imprint and legal notice")
    ]
    few = client.extract_links(url, max_links=1)
    assert (len(few.links), few.total) == (1, 4)
    assert "1 of 4" in few.hint


def test_a_markdown_page_has_links_and_sections_too(client, site):
    text = "# A\n\nSee [the list](/list).\n\n# B\n\nNothing.\n"
    url = site.page("/", text, headers={"Content-Type": "text/markdown"})
    assert [link.url for link in client.extract_links(url).links] == [f"{site.origin}/list"]
    assert client.browse_url(url, section="B").text.strip() == "# B\n\nNothing."
    assert json.loads(client.browse_url(url, format="json").text)["blocks"][0]["text"] == "A"
