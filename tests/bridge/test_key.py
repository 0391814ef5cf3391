import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from webwell import pairing
from webwell.paths import Paths

KEY = "correct-horse-battery-staple"


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".webbrain").mkdir()
    return Paths(tmp_path / "webwell")


def test_webbrains_places_come_in_its_order(paths, tmp_path, monkeypatch):
    own = pairing.find(paths)
    assert own.source == str(paths.state / "bridge-key")
    (tmp_path / ".webbrain/bridge-key").write_text(KEY + "-home")
    assert pairing.find(paths).secret == KEY + "-home"
    (tmp_path / "named").write_text(KEY + "-named")
    monkeypatch.setenv("WEBBRAIN_BRIDGE_KEY_FILE", " ~/named ")
    monkeypatch.setenv("WEBBRAIN_BRIDGE_KEY", "  ")
    assert pairing.find(paths).secret == KEY + "-named"
    monkeypatch.setenv("WEBBRAIN_BRIDGE_KEY", f" {KEY}\r\n")
    assert pairing.find(paths) == pairing.Key(KEY, "WEBBRAIN_BRIDGE_KEY")


def test_one_private_key_is_made_however_many_ask_at_once(paths):
    with ThreadPoolExecutor(8) as threads:
        (key,) = set(threads.map(pairing.find, [paths] * 16))
    assert len(key.secret) >= 32 and key.secret not in repr(key)
    assert os.listdir(paths.state) == ["bridge-key"]
    assert os.stat(key.source).st_mode & 0o777 == 0o600
    assert paths.state.stat().st_mode & 0o777 == 0o700


def test_the_key_does_not_move_with_the_xdg_variables(paths, tmp_path, monkeypatch):
    monkeypatch.delenv("WEBWELL_HOME")
    key = pairing.find(Paths())
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    assert pairing.find(Paths()) == key


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_may_come_from_any_editor(paths, tmp_path, encoding):
    (tmp_path / ".webbrain/bridge-key").write_bytes(f"  {KEY} \r\n\r\n".encode(encoding))
    assert pairing.find(paths).secret == KEY


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "shorter than 16"),
        (b"staple", "shorter than 16"),
        (f"# my key\n{KEY}".encode(), "one line"),
        (KEY.encode() + b"\xe9", "not UTF-8"),
        (KEY.encode() * 500, "too long"),
    ],
    ids=range(5),
)
def test_a_bad_key_is_named_and_not_replaced(paths, tmp_path, content, cause):
    (file := tmp_path / ".webbrain/bridge-key").write_bytes(content)
    with pytest.raises(pairing.BadKey, match=cause) as caught:
        pairing.find(paths)
    assert str(file) in str(caught.value) and "staple" not in str(caught.value)
    assert not paths.state.exists()


@pytest.mark.parametrize("make", [lambda path: None, os.mkdir, os.mkfifo])
def test_a_named_file_must_be_a_file(paths, tmp_path, monkeypatch, make):
    make(tmp_path / "key")
    monkeypatch.setenv("WEBBRAIN_BRIDGE_KEY_FILE", str(tmp_path / "key"))
    with pytest.raises(pairing.BadKey, match="missing, or is not a file"):
        pairing.find(paths)
