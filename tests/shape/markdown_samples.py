"""Texts for the shaping tests, and a plain reading of Markdown to check the results with."""

import random
import re

from hypothesis import settings
from hypothesis import strategies as st

GAP = re.compile(r"\[…(?: [\d,]+ more characters)?\]|…\Z")
SECTIONS = re.compile(r"\n\n\[Sections: .*\]\Z")


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def prose(seed, sentences):
    """Sentences of made-up words, no two alike and none like an English word."""
    chance = random.Random(seed)

    def word():
        return "".join(chance.choice("bdgkmz") + chance.choice("aiou") for _ in range(3))

    return " ".join(
        " ".join(word() for _ in range(chance.randint(6, 14))).capitalize() + "."
        for _ in range(sentences)
    )


def article(seed, paragraphs=30):
    return "\n\n".join(prose(f"{seed} {index}", 4) for index in range(paragraphs))


def _block(chance, number):
    text = prose(chance.random(), chance.randint(1, 6))
    lines = range(chance.randint(1, 12))
    ticks = chance.choice(["```", "````", "~~~"])
    code = [f"{'  ' * (i % 3)}# step{number}x{i}()" for i in lines]
    return chance.choice(
        [
            text,
            text,
            f"{'#' * chance.randint(1, 4)} Title{number} {text[:12].strip()}",
            "\n".join([f"{ticks}python", *code, ticks]),
            "\n".join(["- Run:", f"  {ticks}", *(f"  {line}" for line in code), f"  {ticks}"]),
            "\n".join(
                [f"| Head{number} | Cost |", "| --- | ---: |"]
                + [f"| row{number}x{i} | {i}. Each. |" for i in lines]
            ),
            "\n".join(f"- Item {number}.{i} [a link. Here](https://a.test/{i})" for i in lines),
            re.sub(r"(.{50,}?) ", "\\1\n", text),
            "北京是中国的首都。人口超过两千万！" * chance.randint(1, 9),
            "กรุงเทพเป็นเมืองหลวง " * chance.randint(1, 40) + "จบ",
            f"[Page {number}]",
        ]
    )


def document(seed):
    chance = random.Random(seed)
    return "\n\n".join(_block(chance, number) for number in range(chance.randint(1, 30)))


documents = st.integers(0, 10**9).map(document)
_PIECES = ["\n", "\n\n", " ", "  ", "\t", "\r\n", "```", "````", "~~~", "`", "# ", "> ", "- ", "|"]
_PIECES += [
    "\n|a|\n|-|\n",
    "\n```\n",
    "A word. ",
    "word",
    "x" * 30,
    "。",
    "字",
    "é",
    "e\u0301",
    "ﬁ",
]
_PIECES += ["-\n", "[a](b)", "\n[Page 1]\n", "İ", "\U0001f600", "1. ", "\ud800", "\xa0", " " * 210]
scraps = st.lists(st.sampled_from(_PIECES), min_size=5, max_size=80).map("".join)
budgets = st.one_of(st.integers(1, 60), st.integers(60, 2500))
queries = st.sampled_from([None, "step3x2", "row4x1 cost", "首都", "word", "Title2", "?", "qqq"])


def assert_verbatim_in_order(shown, source):
    """Between markers, `shown` has only stretches of `source`, in the source's order."""
    position = 0
    for piece in GAP.split(SECTIONS.sub("", shown)):
        # A fence that the cut or the source left open is closed by a line of Webwell's.
        piece = re.sub(r"(\A|\n)[ \t>]*(`{3,}|~{3,})\s*\Z", "", piece).strip()
        found = source.find(piece, position)
        assert found >= 0, piece
        position = found + len(piece)
