"""How many answers compaction keeps, and how fast: python -m tests.bench.compaction DATA

DATA holds questions.jsonl.gz and, for the timing, pages/wcxb/html. --fit prints the weights for
`webwelld.shape.relevance` instead.
"""

import argparse
import gzip
import json
import math
import re
import statistics
import time
from collections import Counter
from pathlib import Path

import numpy as np

from webwelld.shape.fit import fit
from webwelld.shape.query import Query
from webwelld.shape.relevance import WEIGHTS, signals
from webwelld.shape.units import Units

BUDGET = 2000
CHUNK = 400
# Thai, kana and Han.
UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"
PAGE_CHARS = 30_000
TUNING_LANGUAGES = ("xquad-en", "xquad-zh", "xquad-ar")


def split(documents):
    """Every third paper and half the languages had no part in choosing signals or weights."""
    papers = [d for d in documents if d["id"].startswith("paper-")]
    held_out = papers[2::3]
    groups = {
        "papers, all": papers,
        "papers, tuning": [d for d in papers if d not in held_out],
        "papers, held out": held_out,
    }
    for document in documents:
        if document not in papers:
            held = "" if document["id"] in TUNING_LANGUAGES else ", held out"
            groups[document["id"] + held] = [document]
    return groups


def head_cut(text):
    return lambda question: text[:BUDGET]


def chunks_of(text):
    """Whole sentences up to 400 characters a chunk, since a fixed stride cuts answers in two."""
    chunks = [""]
    for sentence in re.split(r"(?<=[.!?؟]\s)|(?<=[。！？\n])", text):
        for piece in re.findall(rf"(?s).{{1,{CHUNK}}}(?:(?<=\s)|\Z)|.{{{CHUNK}}}", sentence):
            if len(chunks[-1] + piece) > CHUNK:
                chunks.append("")
            chunks[-1] += piece
    return chunks


def terms_of(text):
    """Words and, in the scripts that write no spaces, pairs of letters."""
    pairs = re.findall(rf"(?=({UNSPACED}{{2}}))", text)
    return re.findall(r"\w+", re.sub(UNSPACED, " ", text.lower())) + pairs


def plain_bm25(text):
    """The best chunks by BM25 that fit, in page order, with no markers."""
    chunks = chunks_of(text)
    bags = [Counter(terms_of(chunk)) for chunk in chunks]
    frequency = Counter(word for bag in bags for word in bag)
    mean = statistics.mean(bag.total() for bag in bags)

    def score(bag, words):
        damping = 1.2 * (0.25 + 0.75 * bag.total() / mean)
        return sum(
            math.log1p((len(bags) - frequency[word] + 0.5) / (frequency[word] + 0.5))
            * bag[word]
            / (bag[word] + damping)
            for word in words
            if word in bag
        )

    def shorten(question):
        words, kept, room = set(terms_of(question)), [], BUDGET
        for index in sorted(range(len(bags)), key=lambda index: -score(bags[index], words)):
            if len(chunks[index]) <= room:
                kept.append(index)
                room -= len(chunks[index])
        return "".join(chunks[index] for index in sorted(kept))

    return shorten


def webwell(text):
    return lambda question: fit(text, BUDGET, query=question).text


def answers_kept(documents, method):
    kept = []
    for document in documents:
        shorten = method(document["text"])
        for case in document["questions"]:
            shown = shorten(case["question"])
            assert len(shown) <= BUDGET
            kept.append(case["answer"] in shown)
    return statistics.mean(kept)


def report_accuracy(groups):
    print(f"{'Answers kept':22}{'questions':>10}{'head cut':>10}{'BM25':>10}{'Webwell':>10}")
    for name, documents in groups.items():
        count = sum(len(document["questions"]) for document in documents)
        shares = [answers_kept(documents, method) for method in (head_cut, plain_bm25, webwell)]
        print(f"{name:22}{count:>10}" + "".join(f"{share:>10.3f}" for share in shares))


def milliseconds(function, *arguments, **options):
    start = time.process_time()
    function(*arguments, **options)
    return (time.process_time() - start) * 1000


def report_speed(papers, folder):
    import trafilatura

    cases = [
        (paper["text"][:PAGE_CHARS], case["question"])
        for paper in papers
        if len(paper["text"]) >= PAGE_CHARS
        for case in paper["questions"]
    ]
    pages = [gzip.decompress(path.read_bytes()) for path in sorted(folder.glob("*.gz"))[::15]]
    timings = {
        "trafilatura, one page": [
            milliseconds(trafilatura.extract, page, output_format="markdown") for page in pages
        ]
    }
    for budget in (BUDGET, 16_000):
        timings[f"query, {budget:,}"] = [milliseconds(fit, t, budget, query=q) for t, q in cases]
        timings[f"overview, {budget:,}"] = [milliseconds(fit, t, budget) for t, _ in cases]
    reference = statistics.median(timings["trafilatura, one page"])
    print(f"\nMedian CPU time: {len(pages)} pages, {len(cases)} texts of {PAGE_CHARS:,} characters")
    for name, values in timings.items():
        median = statistics.median(values)
        print(f"{name:22}{median:>8.2f} ms{median / reference:>8.2f}")


def example(units, case):
    """The signals of each unit, and which units overlap the answer."""
    query = Query(case["question"])
    evidence = signals(units, query, query.find(units.text))
    holds = np.zeros(len(units), bool)
    for answer in re.finditer(re.escape(case["answer"]), units.text):
        holds |= (units.starts < answer.end()) & (units.ends > answer.start())
    return np.stack([evidence[name] for name in WEIGHTS], axis=1), holds


def fit_weights(groups):
    """Maximise the chance that a softmax over a text's units gives to those with the answer."""
    examples = []
    for name in ("papers, tuning", *TUNING_LANGUAGES):
        for document in groups[name]:
            units = Units(document["text"], BUDGET)
            # A sample of the easier questions, so that the papers carry most of the weight.
            cases = document["questions"][:: 12 if name in TUNING_LANGUAGES else 1]
            examples += [example(units, case) for case in cases]
    weights = np.zeros(len(WEIGHTS))
    for _ in range(1000):
        slope = -0.01 * weights
        for evidence, holds in examples:
            odds = np.exp(evidence @ weights)
            slope += (
                (odds * holds / odds[holds].sum() - odds / odds.sum()) @ evidence / len(examples)
            )
        weights += slope
    print(dict(zip(WEIGHTS, weights.round(1).tolist(), strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    with gzip.open(arguments.data / "questions.jsonl.gz", "rt", encoding="utf-8") as lines:
        groups = split([json.loads(line) for line in lines])
    if arguments.fit:
        fit_weights(groups)
    else:
        report_accuracy(groups)
        report_speed(groups["papers, all"], arguments.data / "pages/wcxb/html")


if __name__ == "__main__":
    main()
