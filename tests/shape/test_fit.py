import re

import pytest
from hypothesis import given

from tests.shape.markdown_samples import (
    SECTIONS,
    article,
    assert_verbatim_in_order,
    budgets,
    document,
    documents,
    prose,
    queries,
    scraps,
    seeded,
)
from webwelld.shape.fit import fit
from webwelld.shape.outline import outline
from webwelld.shape.passages import best_passages


def hidden(needle):
    return f"{article(1)}\n\n{needle}\n\n{article(2)}"


@pytest.mark.parametrize("compact", [True, False])
@seeded(300)
@given(documents | scraps, budgets, queries)
def test_output_is_within_budget_verbatim_and_announced(compact, text, budget, query):
    shaped = fit(text, budget, query=query, compact=compact)
    assert len(shaped.text) <= budget
    assert shaped.total_chars == len(text)
    if len(text) <= budget:
        assert (shaped.text, shaped.note, shaped.compaction) == (text, None, None)
        return
    assert_verbatim_in_order(shaped.text, text)
    assert f"{len(text):,} characters" in shaped.note
    assert "browse_url" in shaped.note
    assert all(fence.tail < fence.end for fence in outline(shaped.text).fences)
    if report := shaped.compaction:
        assert compact
        assert 0 < report.kept_chars <= len(shaped.text)
        assert 0 < report.passages_kept <= report.passages_total
        assert report.passages_kept == report.passages_total or "[…]" in shaped.text


@seeded(200)
@given(documents, budgets, queries)
def test_rows_keep_their_header_and_code_stays_fenced(text, budget, query):
    shown = fit(text, budget, query=query).text
    for row in re.finditer(r"^\| row(\d+)x", shown, re.MULTILINE):
        assert f"| Head{row[1]} | Cost |\n| --- | ---: |" in shown[: row.start()]
    fenced = False
    for line in shown.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        assert fenced or "# step" not in line
    assert not fenced


def test_every_small_budget_holds():
    text = document(7)
    for budget in range(1, 260):
        for options in ({}, {"query": "cost"}, {"compact": False}):
            assert 0 < len(fit(text, budget, **options).text) <= budget


def test_a_sea_of_white_space_is_a_gap():
    assert fit("First." + "\n" * 5000 + "Last.", 100).text == "First.\n\n[…]\n\nLast."


def test_zero_means_everything():
    assert fit(article(1), 0, query="x").text == article(1)


def test_overview_has_beginning_middle_and_ending():
    text = article(1, 80)
    shaped = fit(text, 2000)
    assert shaped.text.startswith(text[:400])
    assert shaped.text.endswith(text[-40:])
    places = [text.find(piece.strip()) / len(text) for piece in shaped.text.split("[…]")]
    assert len({int(place * 3) for place in places if 0.02 < place < 0.98}) == 3
    assert len(shaped.text) > 1850
    assert (shaped.compaction.method, shaped.compaction.matched) == ("overview", True)


def test_overview_prefers_facts_to_filler():
    filler = "We value your visit and hope that you enjoy this page.\n\n" * 150
    fact = "Turbine output rose to 41 megawatts after the Kestrel blades were refitted."
    assert fact in fit(f"{filler}{fact}\n\n{filler}", 1000).text


@pytest.mark.parametrize(
    ("needle", "query"),
    [
        ("The vaccine was approved in March.", "When were vaccines approved?"),
        ("Die Impfstoffzulassung kam im März.", "Zulassung"),
        ("Le café ferme à minuit.", "CAFE"),
        ("Le cafe\u0301 ferme a\u0300 minuit.", "café"),
        ("Die Straße ist gesperrt.", "strasse"),
        ("Вакцину одобрили в марте.", "вакцина"),
        ("Ο ΔΡΟΜΟΣ είναι κλειστός.", "δρόμος"),
        ("İSTANBUL çok kalabalık.", "istanbul"),
        ("टीके को मार्च में मंज़ूरी मिली।", "मंज़ूरी कब मिली"),
        ("تمت الموافقة على اللَّقَاح في مارس.", "اللقاح"),
        ("疫苗于三月获得批准。", "疫苗何时批准？"),
        ("他在NFL打球。", "nfl"),
        ("我的猫很可爱。", "猫"),
        ("ワクチンは三月に承認された。", "ワクチンの承認"),
        ("백신은 삼월에 승인되었다.", "백신 승인"),
        ("วัคซีนได้รับการอนุมัติในเดือนมีนาคม", "อนุมัติวัคซีนเมื่อใด"),
        ("The inﬂuenza wave came late.", "influenza"),
        ("It was a case of mor-\ntality alone.", "mortality"),
        ("Use the => operator here.", "=>"),
    ],
)
def test_a_query_finds_its_sentence_in_any_script(needle, query):
    shaped = fit(hidden(needle), 300, query=query)
    assert needle in shaped.text
    assert (shaped.compaction.method, shaped.compaction.matched) == ("query", True)


def test_symbols_tell_names_apart():
    others = "\n\n".join(f"The C compiler is number {n}. {prose(n, 2)}" for n in range(60))
    needle = "The C++ compiler is elsewhere."
    assert needle in fit(f"{others}\n\n{needle}\n\n{others}", 200, query="C++ compiler").text


@pytest.mark.parametrize("query", ["xylophone", "What is the xylophone?", "木琴", "%%"])
def test_no_match_is_said_and_gives_the_overview(query):
    text = hidden("This is what the fuss is about.")
    shaped = fit(text, 1000, query=query)
    assert shaped.text == fit(text, 1000).text
    assert not shaped.compaction.matched
    assert shaped.note.startswith("Nothing on the page matches")


def test_a_passage_stands_under_its_headings():
    text = (
        f"# Manual\n\n{article(1)}\n\n## Power\n\n{article(2)}\n\n### Battery\n\n{article(3)}\n\n"
        f"It lasts nineteen hours.\n\n{article(4)}\n\n## Care\n\n{article(5)}"
    )
    shown = fit(text, 600, query="how many hours").text
    assert re.findall(r"^#.*|It lasts", shown, re.MULTILINE) == [
        "# Manual",
        "## Power",
        "### Battery",
        "It lasts",
    ]
    assert shown.endswith("\n\n[Sections: Power | Battery | Care]")
    assert not SECTIONS.search(fit(text, 200, query="how many hours").text)


def test_a_matching_heading_brings_its_text():
    body = prose("body", 3)
    text = f"{article(1)}\n\n## Refunds\n\n{body}\n\n## Other\n\n{article(2)}"
    assert f"## Refunds\n\n{body}" in fit(text, 500, query="refund").text


def test_a_passage_of_a_pdf_keeps_its_page_number():
    pages = [f"[Page {n}]\n\n{article(n, 8)}" for n in range(1, 9)]
    pages[4] += "\n\nThe warranty is void."
    shown = fit("\n\n".join(pages), 200, query="warranty").text
    assert re.findall(r"\[Page \d\]", shown[: shown.index("warranty")])[-1] == "[Page 5]"


def test_a_deep_row_comes_with_its_header():
    rows = "\n".join(f"| Part {n} | {n * 7} |" for n in range(2000))
    shown = fit(f"| Name | Price |\n|---|---|\n{rows}", 300, query="price of part 1234").text
    assert shown.startswith("| Name | Price |\n|---|---|\n")
    assert "\n| Part 1234 | 8638 |\n" in shown


def test_code_keeps_its_indentation_and_an_open_fence_is_closed():
    code = "\n".join(f"def f{n}():\n    return compute_{n}()" for n in range(500))
    shown = fit(f"```python\n{code}", 200, query="compute_321").text
    assert shown.startswith("```python\n")
    assert "def f321():\n    return compute_321()\n" in shown
    assert shown.endswith("\n```")


@pytest.mark.parametrize(
    "needle",
    [
        "Dr. Lee and J. Smith et al. (2004) measured quasars, e.g. Fig. 2 of the atlas.",
        "The astronomers who measured the brightest quasars in\nEurope have since moved on to, \n"
        "or so they say, quite other things.",
        "See [the quasars. All of them](https://a.test/x.y) for the brightest ones.",
    ],
)
def test_a_sentence_is_kept_whole(needle):
    text = f"{prose(1, 50)}\n{needle}\n{prose(2, 50)}"
    assert needle in fit(text, 200, query="quasars").text


@pytest.mark.parametrize(
    "line", ["```one two. Three four five. Six``` is inline.", " " * 99 + "```"]
)
def test_no_cut_turns_text_into_a_fence(line):
    text = f"{line}\n\n{prose(1, 3)}"
    for budget in range(1, 90):
        for compact in (True, False):
            assert not outline(fit(text, budget, compact=compact).text).fences


def test_the_row_under_an_empty_header_stands_in_for_it():
    rows = "\n".join(f"| Part {n} | {n * 7} |" for n in range(200))
    shown = fit(f"|  |  |\n|---|---|\n| Name | Price |\n{rows}", 200, query="part 123").text
    assert "| Name | Price |" in shown
    assert "| Part 123 | 861 |" in shown


def test_a_lead_in_comes_with_what_it_leads_to():
    text = hidden("To reset the router, run:\n\n```\nrtr --wipe\n```")
    assert "run:\n\n```\nrtr --wipe\n```" in fit(text, 120, query="reset router").text


def test_repeats_do_not_crowd_out_other_matches():
    advert = "Buy a kettle, the best kettle, from the kettle shop today."
    parts = [f"{advert}\n\n{article(n, 3)}" for n in range(20)]
    fact = "A kettle draws three kilowatts."
    shown = fit("\n\n".join([*parts, fact, article(99)]), 1000, query="kettle").text
    assert fact in shown
    assert shown.count(advert) < 4


def test_a_needle_is_found_in_one_huge_line():
    text = "lorem ipsum " * 60_000 + "the password is swordfish " + "dolor sit " * 60_000
    assert "swordfish" in fit(text, 500, query="swordfish").text


def test_a_needle_is_found_among_countless_short_lines():
    text = "a\n" * 200_000 + "swordfish\n" + "b\n" * 200_000
    assert "swordfish" in fit(text, 500, query="swordfish").text


def test_without_compaction_the_end_is_cut_and_counted():
    text = article(1)
    shaped = fit(text, 500, query="anything", compact=False)
    kept, left = re.fullmatch(r"(.*)\n\[… ([\d,]+) more characters\]", shaped.text, re.S).groups()
    assert text.startswith(kept)
    assert len(kept) + int(left.replace(",", "")) == len(text)
    assert shaped.compaction is None


@pytest.mark.parametrize("part", ["```\na\n```\n", "```a`b\n"])
def test_countless_fences_are_cut_and_that_is_said(part):
    shaped = fit(part * 150_000, 500, query="a")
    assert shaped.compaction is None and "too many code blocks" in shaped.note
    assert "query" not in shaped.note
    assert all(fence.tail < fence.end for fence in outline(shaped.text).fences)
    assert best_passages([part * 150_000], "a", 500) == [shaped.text]


@pytest.mark.parametrize("part", ["|a|\n|-|\n|b|\n\n", "[Page 1]\n", "# a\n"])
def test_countless_tables_and_titles_give_a_bounded_number_of_passages(part):
    shaped = fit(f"{part * 250_000}\nswordfish\n", 500, query="swordfish")
    assert "swordfish" in shaped.text
    assert shaped.compaction.passages_total < 150_000
