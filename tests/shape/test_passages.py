import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.shape.markdown_samples import (
    article,
    assert_verbatim_in_order,
    budgets,
    documents,
    prose,
    queries,
    scraps,
    seeded,
)
from webwelld.shape.excerpt import excerpt
from webwelld.shape.passages import best_passages

WIRE = "The bridge reopened on Tuesday after nine months of repairs."


@seeded(150)
@given(st.lists(documents | scraps | st.just(""), max_size=4), budgets, queries)
def test_pages_share_one_budget(texts, budget, query):
    texts += texts[:1]
    shown = best_passages(texts, query or "", budget)
    assert sum(map(len, shown)) <= budget
    for part, text in zip(shown, texts, strict=True):
        assert_verbatim_in_order(part, text)
        assert part or not text.strip() or budget < len(texts)


def test_shares_are_fair_and_a_short_page_leaves_its_rest():
    first, empty, short, last = best_passages([article(1), "", "Brief.", article(2)], "x", 3000)
    assert (empty, short) == ("", "Brief.")
    assert 1350 < len(first) < 1650
    assert 1350 < len(last) < 1650


@pytest.mark.parametrize("budget", [0, 900, 100_000])
def test_a_repeated_passage_is_shown_once(budget):
    own = [f"Bridge tolls rise to {n} euros in the spring." for n in range(3)]
    texts = [f"{article(n)}\n\n{WIRE} {own[n]}\n\n{article(n + 9)}" for n in range(3)]
    shown = best_passages(texts, "when was the bridge reopened", budget)
    assert [WIRE in part for part in shown] == [True, False, False]
    assert all(fact in part for fact, part in zip(own, shown, strict=True))


def test_a_mirror_of_a_page_shown_whole_is_one_marker():
    text = f"{WIRE} Yes.\n\n{prose(1, 3)}"
    assert best_passages([text, text], "bridge", 5000) == [text, "[…]"]


def test_different_code_keeps_its_common_lines():
    texts = [f"```\nfrom collections import OrderedDict, Counter\nrun({n})\n```" for n in range(2)]
    assert best_passages(texts, "run", 5000) == texts


@seeded(200)
@given(documents | scraps, budgets, queries)
def test_an_excerpt_is_one_stretch_within_budget(text, budget, query):
    shown = excerpt(text, query or "", budget)
    assert len(shown) <= budget
    assert shown.strip("…") in text


@pytest.mark.parametrize(
    ("needle", "query"),
    [
        ("The red fox sleeps.", "fox, RED?"),
        ("Le café ferme.", "cafe"),
        ("She connected it.", "connecting"),
        ("Вакцину одобрили.", "вакцина"),
        ("疫苗于三月获得批准。", "疫苗批准"),
        ("मंज़ूरी मिली।", "मंज़ूरी"),
        ("Use => here.", "=>"),
    ],
)
def test_an_excerpt_shows_the_best_match(needle, query):
    text = f"İİİİ A red hat. {prose(1, 40)} A fox. {prose(2, 40)} {needle} {prose(3, 40)}"
    shown = excerpt(text, query, 80)
    assert shown.startswith("…" + needle)
    assert shown.endswith("…")


def test_without_a_match_the_excerpt_is_the_start():
    assert excerpt("One two three four five.", "zzz", 16) == "One two three…"
