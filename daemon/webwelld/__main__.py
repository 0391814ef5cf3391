"""`python -m webwelld [--detach]`, which `webwell serve` and the clients run."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

import trio

from webwell import settings
from webwell.paths import Paths, make_private
from webwelld import listening, logs, supervisor
from webwelld.actors.cache import Cache
from webwelld.store.file import Refused
from webwelld.systemd import Systemd
from webwelld.work import extractor_name

_MOST_LOG_BYTES = 1 << 20
_DESCRIPTORS = 8192


def main() -> None:
    detach = "--detach" in sys.argv
    if detach:
        # The parent's exit leaves the daemon nobody's child, so nobody must reap it.
        if os.fork():
            os._exit(0)
        os.setsid()
    try:
        _serve(detach)
    except (settings.SettingsError, listening.AlreadyRunning, Refused, OSError) as error:
        sys.exit(str(error))


def _serve(detach: bool) -> None:
    os.umask(0o077)
    logs.configure()
    paths, systemd = Paths(), Systemd()
    chosen = settings.load(paths)
    os.chdir("/")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))
    # A search in a thread should not keep the event loop waiting for the interpreter.
    sys.setswitchinterval(0.0005)

    listening.lock(paths, activated=systemd.socket is not None)
    with suppress(OSError):
        make_private(paths.data)
    cache = Cache(chosen.cache, paths.images, extractor_name(chosen.extract.engine))
    cache.check()
    ready = (lambda: _log_to(paths.log)) if detach else (lambda: None)
    trio.run(supervisor.run, paths, chosen, cache, systemd, ready)


def _log_to(path: Path) -> None:
    """Let go of the starter's stdio, which tells it that the daemon is ready."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)
    with suppress(OSError):
        if path.exists() and path.stat().st_size > _MOST_LOG_BYTES:
            path.replace(path.with_suffix(".log.1"))
        with path.open("ab") as file:
            os.dup2(file.fileno(), 2)


if __name__ == "__main__":
    main()
