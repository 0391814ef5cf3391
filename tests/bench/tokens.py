"""Tokens saved against raw HTML, by kind of page: `python -m tests.bench.tokens DATA [TOKENIZER]`.

The tokenizer is a Hugging Face model's, by name, and is downloaded on first use.
"""

import sys
from collections import defaultdict
from statistics import median

from tokenizers import Tokenizer

from tests.bench import corpus
from webwelld.extract.read import read


def main():
    name = sys.argv[2] if len(sys.argv) > 2 else "HuggingFaceTB/SmolLM2-135M-Instruct"
    tokenizer = Tokenizer.from_pretrained(name)
    counts = defaultdict(list)
    for sample in corpus.load(sys.argv[1]):
        if sample.dataset == "wcxb":
            source = sample.source()
            texts = [source.body.decode(errors="replace"), read(source).text]
            pair = [len(encoding) for encoding in tokenizer.encode_batch_fast(texts)]
            counts[sample.kind].append(pair)
            counts["all"].append(pair)
    print("| Kind | Pages | Median tokens, HTML | Median tokens, Webwell | Saved in total |")
    print("|---|---|---|---|---|")
    for kind, pairs in sorted(counts.items(), key=lambda item: (item[0] == "all", item[0])):
        raw, ours = zip(*pairs, strict=True)
        saved = 1 - sum(ours) / sum(raw)
        print(
            f"| {kind} | {len(pairs):,} | {median(raw):,.0f} | {median(ours):,.0f} | {saved:.1%} |"
        )


if __name__ == "__main__":
    main()
