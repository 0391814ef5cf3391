"""Loaded into every process of a test daemon, through PYTHONPATH.

Names resolve from names.json in WEBWELL_HOME, never from DNS. With FAULTS set, a body that holds
CRASH-PARSER, HANG-PARSER or FREEZE-PARSER does that to its worker, and a URL or host that holds
"fail-actor" makes the cache or the limiter raise.
"""

import json
import os
import socket
import sys
from pathlib import Path

real_getaddrinfo = socket.getaddrinfo


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    name = host.decode() if isinstance(host, bytes) else host
    file = Path(os.environ["WEBWELL_HOME"], "names.json")
    names = json.loads(file.read_text()) if file.exists() else {}
    addresses = ["127.0.0.1" if name == "localhost" else name]
    if name in names and not flags & socket.AI_NUMERICHOST:
        addresses = names[name][0]
        if len(names[name]) > 1:
            file.write_text(json.dumps(names | {name: names[name][1:]}))
    flags |= socket.AI_NUMERICHOST
    return [a for at in addresses for a in real_getaddrinfo(at, port, family, type, proto, flags)]


def break_parser():
    import ctypes
    import time

    from webwelld.extract import read

    real = read.read

    def faulty(source, *args):
        if b"CRASH-PARSER" in source.body:
            os.kill(os.getpid(), 9)
        if b"HANG-PARSER" in source.body:
            time.sleep(600)
        if b"FREEZE-PARSER" in source.body:
            # A call through PyDLL keeps the interpreter's lock.
            ctypes.PyDLL(None).sleep(600)
        return real(source, *args)

    read.read = faulty


def break_actors():
    from webwelld.actors import cache, limiter

    def faulty(real):
        def handle(self, message, *args):
            if f"fail-actor-{type(self).__name__.lower()}" in repr(message)[:200]:
                raise RuntimeError("a fault that a test asked for")
            return real(self, message, *args)

        return handle

    for actor in (cache.Cache, limiter.Limiter):
        actor._handle = faulty(actor._handle)


if "webwelld.worker" in sys.orig_argv:
    socket.getaddrinfo = getaddrinfo
    if os.environ.get("FAULTS"):
        break_parser()
elif "webwelld" in sys.orig_argv and os.environ.get("FAULTS"):
    break_actors()
