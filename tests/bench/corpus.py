"""The labelled pages that extraction is trained and measured on."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from webwelld.extract.document import Source

SETS = ("wcxb", "articles", "multilingual")
FOLDS = 5


@dataclass(frozen=True)
class Sample:
    """One page. `text` is its main text; the multilingual set has only snippets."""

    dataset: str
    id: str
    url: str
    kind: str
    text: str | None
    wanted: tuple[str, ...]
    unwanted: tuple[str, ...]
    path: Path

    def source(self):
        # The first two sets were saved as UTF-8, whatever their pages declare.
        charset = "" if self.dataset == "multilingual" else "; charset=utf-8"
        return Source(gzip.decompress(self.path.read_bytes()), self.url, "text/html" + charset)

    @property
    def site(self):
        """The host without its subdomains, so that one publisher never straddles two folds."""
        url = self.url
        if "web.archive.org/web/" in url and "/http" in url:
            url = url[url.index("/http") + 1 :]
        labels = (urlsplit(url).hostname or self.id).split(".")
        public = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
        return ".".join(labels[-3 if public else -2 :])

    @property
    def fold(self):
        return zlib.crc32(self.site.encode()) % FOLDS


def load(folder):
    """Every page under `folder`/pages."""
    samples = []
    for dataset in SETS:
        home = Path(folder) / "pages" / dataset
        with gzip.open(home / "labels.jsonl.gz") as lines:
            samples += [
                Sample(
                    dataset,
                    row["id"],
                    row["url"] or "",
                    row["kind"],
                    row.get("text"),
                    tuple(row.get("with") or ()),
                    tuple(row.get("without") or ()),
                    home / "html" / f"{row['id']}.html.gz",
                )
                for row in map(json.loads, lines)
            ]
    return samples
