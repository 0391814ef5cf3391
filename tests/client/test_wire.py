import time
from contextlib import closing

import msgspec
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.daemons import until
from tests.harness.sites import FRESH
from webwell import WebwellError, sockets, wire
from webwell.arguments import parameters, parse
from webwell.calls import REQUESTS
from webwell.connection import Connection, Lost

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats()
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


def reader():
    return wire.FrameReader(wire.FromClient, 1000)


def connect(daemon, protocol=wire.PROTOCOL):
    return closing(Connection(sockets.connect(daemon.paths.socket, 30), wire.Hello(protocol)))


def receive(link):
    return link.receive(time.monotonic() + 30)


@given(st.lists(st.integers(0, 2**40)), st.integers(1, 9))
def test_frames_survive_any_cutting(ids, step):
    stream = b"".join(wire.frame(wire.Cancel(id)) for id in ids)
    frames, got = reader(), []
    for start in range(0, len(stream), step):
        frames.feed(stream[start : start + step])
        got += iter(frames.next, None)
    assert got == [wire.Cancel(id) for id in ids]


@given(st.binary(min_size=1, max_size=20), st.integers(0, 50))
def test_a_mangled_frame_is_a_message_or_a_frame_error(noise, at):
    good = msgspec.msgpack.encode(wire.Call(1, "research_url", {"url": "a.example", "n": [1.5]}))
    payload = good[:at] + noise + good[at + len(noise) :]
    frames = reader()
    frames.feed(len(payload).to_bytes(4) + payload)
    try:
        assert isinstance(frames.next(), wire.FromClient)
    except wire.FrameError as error:
        assert "could not be decoded" in str(error)


@given(st.sampled_from(sorted(REQUESTS)), st.data())
def test_any_arguments_are_a_request_or_a_bad_request(name, data):
    names = st.sampled_from([*parameters(REQUESTS[name]), "other"])
    try:
        assert parse(REQUESTS[name], data.draw(st.dictionaries(names, VALUES))).name == name
    except WebwellError as error:
        assert error.code == "bad_request"


def test_arguments_are_taken_as_models_write_them():
    given = {
        " URL": "a.b",
        "max_chars": " 50 ",
        "fresh": "True",
        "compact": None,
        "timeout": "null",
    }
    request = parse(REQUESTS["fetch_url"], given | {"headers": '{"A": 1}', "body": {"b": 2}})
    assert request == REQUESTS["fetch_url"]("a.b", "GET", {"A": "1"}, '{"b":2}', 50, True, True)


@pytest.mark.parametrize("greeted", [False, True])
@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\xff\xff\xff\xff", "over the limit"),
        (b"GET / HTTP/1.1\r\n\r\n", "over the limit"),
        (b"\0\0\0\3\xc1\xc1\xc1", "could not be decoded"),
        (b"\0\0\x0f\0" + b"\x81\xa1a" + b"\x91" * 3837, "could not be decoded"),
    ],
    ids=["oversized", "http", "garbage", "nested"],
)
def test_garbage_gets_a_clear_error(daemon, greeted, data, reason):
    with sockets.connect(daemon.paths.socket, 30) as sock:
        sock.sendall((wire.frame(wire.Hello(wire.PROTOCOL)) if greeted else b"") + data)
        frames = wire.FrameReader(wire.FromDaemon, 10_000)
        while chunk := sock.recv(10_000):
            frames.feed(chunk)
    failure = list(iter(frames.next, None))[-1]
    assert (failure.code, reason in failure.message) == ("bad_request", True)
    assert daemon.client.status().pid == daemon.process.pid


def test_another_protocol_is_told_what_to_do(daemon):
    with connect(daemon, protocol=99) as link:
        assert "webwell stop" in receive(link).hint
        with pytest.raises(Lost):
            receive(link)


def test_one_connection_carries_calls_out_of_order_and_cancels(daemon, site):
    slow = site.route("/slow", lambda exchange: exchange.stall())
    calls = [("research_url", {"url": slow}), ("nonsense", {}), ("get_cache_stats", {})]
    with connect(daemon) as link:
        link.sock.sendall(b"".join(wire.frame(wire.Call(n, *c)) for n, c in enumerate(calls, 1)))
        answers = {answer.id: type(answer) for answer in (receive(link), receive(link))}
        assert answers == {2: wire.Failure, 3: wire.Result}
        until(lambda: site.requests)
        link.sock.sendall(wire.frame(wire.Cancel(1)))
        until(lambda: not any(worker.jobs for worker in daemon.client.status().workers), 10)


def test_a_client_that_stops_reading_is_dropped_in_bounded_memory(daemon, site):
    url = site.page("/", "word\n" * 400_000, headers=FRESH | {"Content-Type": "text/plain"})
    daemon.client.research_url(url, max_chars=0)
    supervisor = psutil.Process(daemon.process.pid)
    before = supervisor.memory_info().rss
    arguments = {"url": url, "max_chars": 0}
    with connect(daemon) as link:
        calls = [wire.Call(n, "research_url", arguments) for n in range(1, 301)]
        link.sock.sendall(b"".join(map(wire.frame, calls)))
        until(lambda: daemon.client.status().calls > 300)
        assert daemon.client.research_url(site.page("/other")).status == 200
        assert supervisor.memory_info().rss - before < 100 << 20
        until(lambda: daemon.client.status().calls == 1)
