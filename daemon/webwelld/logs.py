"""Logging to stderr, with no query strings."""

import logging
import re

_QUERY = re.compile(r"(?<=[\w/])\?[^\s'\"]+")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # An exception's message may quote a URL.
        return _QUERY.sub("?…", super().format(record))


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s [%(process)d] %(levelname)s %(message)s"))
    own = logging.getLogger("webwelld")
    own.addHandler(handler)
    own.setLevel(logging.INFO)
    # Libraries log whole URLs, headers and frames.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.captureWarnings(True)
    # A full disk must not turn each line into a traceback.
    logging.raiseExceptions = False
