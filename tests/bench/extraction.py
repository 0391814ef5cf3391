"""Accuracy and CPU time beside trafilatura: python -m tests.bench.extraction DATA_FOLDER

Each page is read by the whole pipeline, with a model that was trained without the page's site.
"""

import argparse
import re
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import trafilatura
from w3lib.encoding import html_to_unicode

from tests.bench.corpus import FOLDS, load
from tests.bench.extraction_metrics import score_page, summarise, wanted_structure
from webwelld.extract.content.model import Model
from webwelld.extract.read import read

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def held_out_models(samples, folder):
    if folder is None:
        from tests.bench.train import Trainer

        trainer = Trainer(samples)
        return [trainer.model(fold) for fold in range(FOLDS)]
    models = []
    for fold in range(FOLDS):
        with open(folder / f"without-{fold}.npz", "rb") as file:
            models.append(Model.load(file))
    return models


def by_webwell(source):
    return read(source).text


def by_trafilatura(source):
    html = html_to_unicode(source.content_type, source.body)[1]
    text = trafilatura.extract(html, output_format="markdown", with_metadata=True)
    return _FRONT_MATTER.sub("", text or "")


def main():
    parser = argparse.ArgumentParser(description="Score extraction on sites left out of training.")
    parser.add_argument("data", help="the folder that holds pages/")
    parser.add_argument("--models", type=Path, help="from `train --held-out`; else trained now")
    parser.add_argument("--worst", type=int, default=0, help="list this many of the worst pages")
    arguments = parser.parse_args()
    samples = load(arguments.data)
    models = held_out_models(samples, arguments.models)
    readers = {"webwell": by_webwell, "trafilatura": by_trafilatura}
    scores = {name: [] for name in readers}
    seconds = {name: [] for name in readers}
    for reader in readers.values():
        reader(samples[0].source())
    for sample in samples:
        source, structure = sample.source(), wanted_structure(sample)
        with patch("webwelld.extract.page.shipped_model", return_value=models[sample.fold]):
            for name, reader in readers.items():
                start = time.process_time()
                markdown = reader(source)
                seconds[name].append(time.process_time() - start)
                scores[name].append(score_page(sample, markdown, structure))

    ours, theirs = (summarise(scores[name]) for name in readers)
    print(f"{'':24}{'webwell':>12}{'trafilatura':>12}")
    for measure in ours:
        print(f"{measure:24}{ours[measure]:12.4f}{theirs[measure]:12.4f}")
    for label, middle in (("mean", lambda times: sum(times) / len(times)), ("median", median)):
        mine, other = (1000 * middle(seconds[name]) for name in readers)
        print(f"{f'CPU ms a page, {label}':24}{mine:12.1f}{other:12.1f}   ratio {mine / other:.3f}")
    for measure in ("code", "tables"):
        print(f"pages with {measure}: {sum(measure in page for page in scores['webwell'])}")
    ranked = zip(scores["webwell"], samples, strict=True)
    worst = sorted(
        (page["wcxb"], sample.id, sample.url) for page, sample in ranked if "wcxb" in page
    )
    for score, name, url in worst[: arguments.worst]:
        print(f"{score:.2f} {name} {url}")


if __name__ == "__main__":
    main()
