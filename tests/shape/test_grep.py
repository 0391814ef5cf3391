import itertools
import os
import random
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.shape.markdown_samples import seeded
from webwell.errors import WebwellError
from webwelld.shape import matcher
from webwelld.shape.grep import Grep

FLAGS = {"ignore_case": "-i", "whole_words": "-w", "invert_match": "-v", "show_line_numbers": "-n"}
ATOMS = [*"aabbAéЖж字 _1-.", r"\.", r"\w", r"\W", r"\s", r"\S", "[ab]", "[^a]", "[a-c]", "[]é-]"]
ATOMS += ["[[:alpha:]]", "[[:upper:]]", "[^[:space:]]", "[[:digit:]_]"]
PLACES = ["^", "$", r"\b", r"\B", r"\<", r"\>"]


def random_pattern(chance, depth=0):
    def piece():
        if depth == 0 and chance.random() < 0.25:
            return chance.choice(PLACES)
        group = depth < 2 and chance.random() < 0.15
        atom = f"({random_pattern(chance, depth + 1)})" if group else chance.choice(ATOMS)
        return atom + chance.choice([""] * 8 + ["*", "+", "?", "{2}", "{1,2}", "{,2}", "{2,}"])

    branches = range(chance.choice([1, 1, 1, 2]))
    return "|".join("".join(piece() for _ in range(chance.randint(1, 4))) for _ in branches)


def random_text(chance):
    lines = (
        "".join(chance.choices("aabbAéÉЖж字  _1-.", k=chance.randint(0, 8))) for _ in range(40)
    )
    return "\n".join(lines) + chance.choice(["", "\n"])


def gnu_grep(pattern, text, context_lines=0, **options):
    flags = [FLAGS[name] for name, on in options.items() if on]
    flags += [f"-C{context_lines}"] * bool(context_lines)
    done = subprocess.run(
        ["grep", "-E", *flags, "-e", pattern],
        input=text.encode(),
        capture_output=True,
        env={"LC_ALL": "C.UTF-8", "PATH": os.environ["PATH"]},
    )
    assert done.returncode < 2, done.stderr
    return done.stdout.decode()[:-1] if done.returncode == 0 else None


def has_gnu_grep():
    if not shutil.which("grep"):
        return False
    version = subprocess.run(["grep", "--version"], capture_output=True, text=True).stdout
    return "(GNU grep)" in version and gnu_grep("^.$", "é") == "é"


def random_case(seed):
    chance = random.Random(seed)
    options = {name: chance.random() < 0.3 for name in FLAGS}
    options["context_lines"] = chance.choice([0, 0, 1, 2, 50])
    return random_pattern(chance), random_text(chance), options


@pytest.mark.skipif(not has_gnu_grep(), reason="needs GNU grep and a UTF-8 locale")
class TestAgainstGnuGrep:
    def test_random_patterns(self):
        for seed in range(300):
            pattern, text, options = random_case(seed)
            # GNU grep's -w misses some empty matches.
            options["whole_words"] &= not Grep(pattern).matches("\n")
            expected = gnu_grep(pattern, text, **options)
            assert Grep(pattern, **options).run(text) == expected, (pattern, options)

    @pytest.mark.parametrize(
        "pattern",
        [
            "",
            "c++",
            "a{",
            "a{x}",
            "a)",
            "()",
            "a|",
            "a\nc",
            r"[\]",
            "[a-]",
            r"^\|",
            r"a \| b",
            r"\$",
        ],
    )
    def test_odd_patterns(self, pattern):
        text = "a{x}\n\nc++\na)\n| a | b |\nback\\slash\n$5\n-\n"
        assert Grep(pattern).run(text) == gnu_grep(pattern, text)

    def test_ends_of_the_text(self):
        texts = ["", "\n", "\n\n", "a", "\na", "a\n\n", "b\na\nb\n", "a\r\nb\r\n"]
        for text, pattern, invert in itertools.product(texts, ["a$", "^$"], [False, True]):
            options = {"invert_match": invert, "context_lines": 1, "show_line_numbers": True}
            assert Grep(pattern, **options).run(text) == gnu_grep(pattern, text, **options)


def test_context_is_printed_as_grep_prints_it():
    grep = Grep("x", context_lines=1, show_line_numbers=True)
    text = "a\nx\nb\nc\nd\nxé\nx"
    assert grep.run(text) == grep.run(text.encode()) == "1-a\n2:x\n3-b\n--\n5-d\n6:xé\n7:x"


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        (r"cat\|dog", "a dog", "a | bird"),
        (r"\(cat\|dog\)s", "dogs", "dog"),
        (r"open\(\)\|close\(\)", "close()", "close"),
        (r"\|\s*Price\s*\|", "| Price |", "Price"),
        (r"\d{4}", "in ٢٠٢٤", "in 24"),
        (r"^[\w.-]+@", "zoë.b-c@", "a b@"),
        (r"a[\s\S]b", "a b", "ab"),
        (r"a[^\n]b", "anb", "a\nb"),
        (r"^[^\W_]+$", "é1", "a_"),
        (r"a\sb", "a\u00a0b", "a\nb"),
        (r"(?i)école", "ÉCOLE", "ecole"),
        (r"(?:ab)+?c", "ababc", "c"),
        (r"\p{Han}\u00e9\x41", "字éA", "aéA"),
        (r"\Qa.b\E", "a.b", "axb"),
        (r"\bкот\b", "мой кот спит", "который"),
        (r"\bкот\b.*\bпёс\b", "кот и пёс", "кот и пёсик"),
        (r"\<caf\>", "caf é", "café"),
        (r"\bcafe\b", "cafe", "cafe\u0301"),
        (r"^\w+$", "हिन्दी", "हिन्दी भाषा"),
        (r"(\bकम\b ?)+", "कम है", "कमी"),
        (r"\b北京\b", "去 北京。", "北京市"),
    ],
)
def test_what_models_write(pattern, yes, no):
    assert Grep(pattern).matches(yes)
    assert not Grep(pattern).matches(no)


def test_whole_words_respects_marks_and_symbols():
    assert Grep("कम", whole_words=True).run("कमी\nकम है") == "कम है"
    assert Grep(r"c\+\+", whole_words=True).run("abc++\nin c++.") == "in c++."


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("(a", "never closed"),
        ("[a", "never closed"),
        ("a\\", "backslash"),
        (r"(a)\1", "backreferences"),
        ("a(?=b)", "lookahead"),
        ("(?<!a)b", "lookbehind"),
        ("a{3,2}", "wrong way"),
        ("a{5000}", "above 1000"),
        ("x(a{900}){900}y", "too large"),
        ("[z-a]", "range"),
        ("[[:nope:]]", "no class"),
        ("[:alpha:]", "two pairs"),
        (r"\p{Nope}", "Nope"),
        (r"a\nb", "one by one"),
        ("(" * 900 + ")" * 900, "nested"),
        ("\ud800", "surrogate"),
    ],
)
def test_a_pattern_that_cannot_run_is_refused_with_the_reason(pattern, reason):
    with pytest.raises(WebwellError, match=reason) as refusal:
        Grep(pattern)
    assert refusal.value.code == "bad_request"


@seeded(500)
@given(st.text("ab\\()[]{}|*+?^$.-,:<>=!1wWpPxQEi\né", max_size=14), st.booleans())
def test_any_pattern_runs_or_is_refused(pattern, whole_words):
    text = "ab (a) [1]\n\né|\\ {,}"
    try:
        selected = Grep(pattern, whole_words=whole_words).run(text)
    except WebwellError as error:
        assert error.code == "bad_request"
    else:
        assert selected is None or set(selected.split("\n")) <= set(text.split("\n"))


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)*c", r"(\b.*)*c", ".{0,900}c.{0,900}"])
def test_patterns_that_defeat_backtracking_finish(pattern):
    assert Grep(pattern).run("a" * 1_000_000 + "b") is None


def test_a_large_pattern_on_a_huge_line_is_refused():
    with pytest.raises(WebwellError, match="too long"):
        Grep("a.{900}c").run("ab" * 1_000_000)


def test_a_search_that_runs_out_of_time_is_refused(monkeypatch):
    monkeypatch.setattr(matcher, "_SECONDS", -1)
    with pytest.raises(WebwellError, match="too long"):
        Grep("a.{900}c").run("ab\n" * 100_000)


def test_lines_are_not_lost_between_strides(monkeypatch):
    cases = [random_case(seed) for seed in range(30)]
    expected = [Grep(pattern, **options).run(text) for pattern, text, options in cases]
    monkeypatch.setattr(matcher, "_STEPS_A_CALL", 20)
    assert [Grep(pattern, **options).run(text) for pattern, text, options in cases] == expected


@pytest.mark.parametrize(
    ("pattern", "literals"),
    [
        ("foo.*bar|baz", [["foo", "bar"], ["baz"]]),
        (r"\bcolou?r\b", [["colo", "r"]]),
        (r"(cat|dog) food", [["cat", " food"], ["dog", " food"]]),
        (r"cat\|dog", [["cat"], ["dog"]]),
        (r"ab+c\.d", [["ab", "bc.d"]]),
        ("foo|.", []),
        ("(foo)?", []),
    ],
)
def test_literals(pattern, literals):
    assert Grep(pattern).literals == literals
    assert Grep(pattern, invert_match=True).literals == []


def test_literals_never_rule_out_a_match():
    checked = 0
    for seed in range(600):
        pattern, text, options = random_case(seed)
        grep = Grep(pattern, ignore_case=options["ignore_case"])
        for line in (grep.run(text) or "").casefold().splitlines() if grep.literals else []:
            assert any(all(s.casefold() in line for s in needed) for needed in grep.literals), (
                pattern
            )
            checked += 1
    assert checked > 500


def test_what_the_supervisor_imports_needs_no_numpy():
    code = (
        "import sys, webwelld.shape.browse, webwelld.shape.excerpt; print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
