"""The parsers, on any input. The seed is fixed in the suite's hypothesis profile."""

import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webwell import WebwellError
from webwell.printable import printable
from webwelld.bridge import frames, handshake, snapshots
from webwelld.bridge.fitting import FitAnswer

KINDS = ["clarify", "permission", "workflowHealing", "novel"]
# Halves of surrogate pairs and backslashes are what JSON readers trip over.
texts = st.text(st.sampled_from('ab \n\x1b"\\u\ud83d\ude00\u202e\U000e0041é'), max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)


def like(**likely):
    """Objects whose fields are each right, missing or anything at all."""
    either = {
        name: st.booleans().flatmap(lambda odd, s=s: values if odd else s)
        for name, s in likely.items()
    }
    return st.fixed_dictionaries(likely) | st.fixed_dictionaries({}, optional=either)


pending = like(
    clarifyId=st.just("q1") | texts,
    question=texts,
    options=st.lists(texts, max_size=3),
    promptKind=st.sampled_from(KINDS),
    workflowHealing=like(candidates=st.lists(like(id=texts), max_size=2)),
)
runs = like(
    runId=texts,
    status=st.sampled_from(["needs_user_input", "completed"]),
    pendingInput=pending,
    result=values,
    error=texts,
    finalUrl=texts,
    task=texts,
)
messages = like(id=st.integers(0, 3), ok=st.booleans(), result=runs, error=texts) | like(
    type=st.sampled_from(["hello", "auth", "pairing_proof"]),
    client=st.just("webbrain-extension"),
    scheme=st.just("hmac-sha256-v1"),
    proof=texts,
)


@st.composite
def damaged(draw):
    text = json.dumps(draw(messages))
    at = draw(st.integers(0, len(text)))
    return text[:at] + draw(texts) + text[at + draw(st.integers(0, 3)) :]


@settings(max_examples=200)
@given(messages.map(json.dumps) | damaged() | st.text() | st.binary())
def test_no_message_raises_or_pairs(message):
    frame = frames.parse(message)
    shake = handshake.Handshake("k" * 16)
    shake.take(frame, needs_proof=True)
    assert not shake.proven
    if isinstance(frame, frames.Accepted):
        assert snapshots.read_list(frame.result) is None
        run = snapshots.read(frame.result, "ours")
        assert run is None or run.run_id


@settings(max_examples=200)
@given(runs, texts)
def test_whatever_a_snapshot_holds_is_safe_to_show(result, answer):
    frame = frames.parse(json.dumps({"id": 1, "ok": True, "result": result}))
    if isinstance(frame, frames.Garbage) or not (run := snapshots.read(frame.result, "ours")):
        assert frame.id == 1
        return
    words = [run.run_id, run.status]
    lines = [run.task, run.error, run.final_url]
    blocks = [FitAnswer(run.answer, 0).run().text]
    if prompt := run.prompt:
        words += [prompt.clarify_id, prompt.kind]
        lines += prompt.options
        blocks += [prompt.question, FitAnswer(prompt.details, 0).run().text]
        try:
            sent = prompt.checked(printable(answer))
        except WebwellError as error:
            lines += [error.message, error.hint]
        else:
            assert prompt.kind == "clarify" or sent in prompt.options.values()
    assert all(len(word.split()) == 1 for word in filter(None, words))
    assert not any("\n" in line for line in filter(None, lines))
    assert all(printable(text) == text for text in filter(None, words + lines + blocks))


@given(texts)
def test_half_an_emoji_costs_one_character(text):
    frame = frames.parse(json.dumps({"id": 1, "ok": True, "result": text}))
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert msgspec.json.decode(frame.result) == expected


@pytest.mark.parametrize("opener", ["[", '{"a":'])
def test_deep_nesting_is_garbage_that_names_its_command(opener):
    nested = opener * 200_000 + "1" + ("]" if opener == "[" else "}") * 200_000
    assert frames.parse(f'{{"id":7,"ok":true,"result":{nested}}}') == frames.Garbage(7)


@pytest.mark.parametrize("id", ["true", '"1"', "1.5", "null", "9" * 5000], ids=range(5))
def test_only_an_integer_is_an_id(id):
    assert frames.parse(f'{{"id":{id},"ok":true,"result":{{}}}}') == frames.Garbage()


def test_the_pairing_test_vector():
    assert (
        handshake.proof("webbrain-pairing-test-vector-key", "fixed-nonce-for-cross-checks")
        == "5d2a446bcc1734f26d8b94e20d3329a07fb2513aa6d036f47f687065d33c55da"
    )


def test_every_reason_fits_a_close_frame():
    refusals = [one for one in vars(handshake).values() if isinstance(one, handshake.Refusal)]
    assert max(len(refusal.reason.encode()) for refusal in refusals) <= 123
