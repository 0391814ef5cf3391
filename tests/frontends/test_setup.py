import json
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.daemons import WEBWELL
from webwell.wiring import json_edit
from webwell.wiring.files import TextFile, WiringError

DESKTOP = "Library/Application Support" if sys.platform == "darwin" else ".config"
FILES = {
    "lmstudio": ".lmstudio/mcp.json",
    "claude-code": ".claude.json",
    "claude-desktop": f"{DESKTOP}/Claude/claude_desktop_config.json",
    "cursor": ".cursor/mcp.json",
    "codex": ".codex/config.toml",
}


def write(home, target, content):
    file = home / FILES[target]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def entry(file):
    text = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".toml":
        return tomllib.loads(text)["mcp_servers"].get("webwell")
    return json_edit.load(text)["mcpServers"].get("webwell")


@pytest.mark.parametrize("target", FILES)
def test_from_nothing_and_back(webwell, home, target):
    file = home / FILES[target]
    assert "Would create" in webwell("setup", target, "--dry-run").stderr
    assert "Unchanged" in webwell("setup", target, "--remove").stderr
    assert [path.name for path in home.iterdir()] == ["bin"]

    webwell("setup", target)
    assert (entry(file)["command"], entry(file)["args"]) == (WEBWELL, ["mcp"])
    assert "env" not in entry(file)
    again = json.loads(webwell("setup", target, "--json").stdout)
    assert again["changes"] == [{"path": str(file), "action": "unchanged"}]

    webwell("setup", target, "--remove", "--dry-run")
    assert entry(file)
    webwell("setup", target, "--remove")
    assert "webwell" not in file.read_text()


@pytest.mark.parametrize(
    ("target", "original"),
    [
        ("cursor", '{"z":1.50,"mcpServers":{"b":{"command":"\\u00e9 é"},"a":{}},"a":1e400}'),
        ("cursor", '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"b": {"args": ["//", ",}"]}\r\n\t}\r\n}'),
        ("cursor", '// mine\n{\n "mcpServers": {\n  "b": {} // why\n  /* "c": {} */\n }\n}\n'),
        ("cursor", '{\n    "mcpServers": {\n        "b": {},\n    },\n}\n'),
        ("cursor", '{\n  "mcpServers": {\n    // none yet\n  }\n}\n'),
        ("claude-code", '{\n  "p": {"mcpServers": {"webwell": {}}},\n  "mcpServers": {}\n}'),
        ("codex", '# mine\nmodel = "x"  # why\n\n[mcp_servers.b]\ncommand = "b"\n\n# z\n[z]\n'),
        ("codex", "\ufeffa = nan\r\nb = '''\r\n[x]\r\n'''\r\n\r\n"),
        ("codex", "[mcp_servers.b]\nk = 1\n[other]\n[mcp_servers.a]\nk = 2\n# end\n"),
        ("codex", 'mcp_servers.b.command = "b"\nmodel = "x"\n'),
    ],
)
def test_a_users_file_gains_only_the_entry(webwell, home, target, original):
    file = write(home, target, original)
    webwell("setup", target)
    webwell("setup", target, "--tools", "small")
    text = file.read_bytes().decode()
    assert entry(file)["args"] == ["mcp", "--tools", "small"]
    rest = iter(text)
    assert all(letter in rest for letter in original)
    assert text.count("\r\n") == (text.count("\n") if "\r\n" in original else 0)
    webwell("setup", target, "--remove")
    assert file.read_bytes().decode() == original


def test_mixed_line_ends_stay_mixed(webwell, home):
    original = b'{\r\n "mcpServers": {\r\n  "b": {}\n }\n}'
    file = write(home, "cursor", original)
    webwell("setup", "cursor")
    webwell("setup", "cursor", "--remove")
    assert file.read_bytes() == original


def test_the_entry_takes_the_files_indentation(webwell, home):
    file = write(home, "cursor", json.dumps({"theme": {"dark": True}}, indent=4) + "\n")
    webwell("setup", "cursor")
    assert file.read_text() == json.dumps(json.loads(file.read_text()), indent=4) + "\n"


@pytest.mark.parametrize(
    ("target", "original"),
    [
        ("cursor", ""),
        ("cursor", "// nothing"),
        ("cursor", '{"mcpServers": null}'),
        ("cursor", '{"mcpServers": {"a": {}}, "mcpServers": {"webwell": {}, "webwell": {}}}'),
        ("codex", "model = 'x'"),
        ("codex", 'mcp_servers = { b = { command = "b" } }\n'),
        ("codex", '[mcp_servers]\nwebwell = { command = "old" }\nb = { command = "b" }\n'),
        ("codex", '[mcp_servers]\nwebwell.command = "old"\nb.command = "b"\n'),
        ("codex", '[mcp_servers."webwell"]\nargs = [\n  "a",\n]\n[z]\n[mcp_servers.webwell.env]\n'),
    ],
)
def test_other_layouts(webwell, home, monkeypatch, target, original):
    monkeypatch.setenv("WEBWELL_HOME", str(home))
    file = write(home, target, original)
    webwell("setup", target)
    assert (entry(file)["command"], entry(file)["env"]) == (WEBWELL, {"WEBWELL_HOME": str(home)})
    webwell("setup", target, "--remove")
    assert WEBWELL not in file.read_text()
    assert ('"b"' in file.read_text()) == ('"b"' in original)


def test_the_users_own_keys_in_the_entry_stay(webwell, home):
    old = {"timeout": 9, "command": "old", "env": {"KEY": "secret", "WEBWELL_HOME": "/old"}}
    file = write(home, "cursor", json.dumps({"mcpServers": {"webwell": old, "z": {}}}))
    assert "secret" not in webwell("setup", "cursor").output
    assert list(entry(file).items()) == [
        ("timeout", 9),
        ("command", WEBWELL),
        ("env", {"KEY": "secret"}),
        ("args", ["mcp"]),
    ]


def test_a_comment_on_the_next_table_outlives_the_entry(webwell, home):
    rest = "# About z\n[z]\nk = 1\n"
    file = write(home, "codex", f'[mcp_servers.webwell]\ncommand = "old" # mine\n\n{rest}')
    webwell("setup", "codex", "--timeout", "300")
    assert "# mine" in file.read_text() and entry(file)["tool_timeout_sec"] > 300
    assert file.read_text().endswith(rest)
    webwell("setup", "codex", "--remove")
    assert file.read_text().lstrip() == rest


@pytest.mark.parametrize(
    ("target", "content", "cause"),
    [
        ("cursor", '/* a\nb */ {\n"a": 1 "b": 2}', "line 3"),
        ("cursor", "[]", "no JSON object"),
        ("cursor", '{"mcpServers": []}', "mcpServers is not an object"),
        ("cursor", '{"mcpServers": {"webwell": {"url": "http://a"}}}', "is a URL"),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", "a = 1\nb = \n", "line 2"),
        ("codex", "mcp_servers = 1", "not a table"),
    ],
)
def test_a_file_that_cannot_be_changed_is_left_alone(webwell, home, target, content, cause):
    file = write(home, target, content)
    before = file.read_bytes()
    said = webwell("setup", target, status=1).stderr
    assert cause in said and str(file) in said and WEBWELL in said
    assert file.read_bytes() == before and list(file.parent.iterdir()) == [file]


def test_links_and_permissions_stay(webwell, home):
    real, link = home / "dotfiles.json", home / ".claude.json"
    real.write_text("{}")
    link.symlink_to(real.name)
    real.chmod(0o440)
    assert "read-only" in webwell("setup", "claude-code", status=1).stderr
    real.chmod(0o640)
    webwell("setup", "claude-code")
    assert link.is_symlink() and entry(real)["type"] == "stdio"
    assert real.stat().st_mode & 0o777 == 0o640


def test_another_programs_write_is_not_lost(tmp_path):
    path = tmp_path / "file"
    path.write_text("first")
    file = TextFile(path)
    path.write_text("theirs")
    with pytest.raises(WiringError, match="Try again"):
        file.save("ours", dry_run=False)
    assert path.read_text() == "theirs" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("target", ["cursor", "codex"])
def test_what_a_host_would_strip_is_carried(webwell, home, monkeypatch, target):
    monkeypatch.chdir(home)
    monkeypatch.setenv("WEBWELL_HOME", 'a "b" \\ é\n[x]')
    monkeypatch.setenv("HTTPS_PROXY", "http://me:secret@proxy.example")
    assert "network.proxy" in webwell("setup", target).stderr
    assert entry(home / FILES[target])["env"] == {"WEBWELL_HOME": f'{home}/a "b" \\ é\n[x]'}


def test_the_pairing_keys_file_is_carried_but_never_the_key(webwell, home, monkeypatch):
    monkeypatch.setenv("WEBBRAIN_BRIDGE_KEY_FILE", "~/key")
    monkeypatch.setenv("WEBBRAIN_BRIDGE_KEY", "sixteen-secret-letters")
    assert "WEBBRAIN_BRIDGE_KEY is not passed on" in webwell("setup", "cursor").stderr
    assert entry(home / FILES["cursor"])["env"] == {"WEBBRAIN_BRIDGE_KEY_FILE": f"{home}/key"}


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no XDG folders")
def test_only_unusual_xdg_folders_are_carried(webwell, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", f"{home}/.config/")
    monkeypatch.setenv("XDG_DATA_HOME", f"{home}/big")
    webwell("setup", "cursor")
    assert entry(home / FILES["cursor"])["env"] == {"XDG_DATA_HOME": f"{home}/big"}


def test_hosts_that_live_elsewhere(webwell, home, monkeypatch):
    (home / ".cache/lm-studio").mkdir(parents=True)
    webwell("setup", "LM Studio")
    assert entry(home / ".cache/lm-studio/mcp.json")
    (home / ".lmstudio-home-pointer").write_text(f"{home}/bin\n")
    monkeypatch.setenv("CODEX_HOME", f"{home}/bin")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", f"{home}/bin")
    for target in ("lmstudio", "codex", "claude-code"):
        webwell("setup", target)
    assert all(entry(home / "bin" / name) for name in ("mcp.json", "config.toml", ".claude.json"))


@pytest.mark.parametrize(
    "arguments",
    ["vim", "cursor --http", "cursor --url x", "systemd --tools small", "open-webui --url a'b"],
)
def test_options_that_would_do_nothing_are_refused(webwell, home, arguments):
    webwell("setup", *arguments.split(), status=2)
    assert [path.name for path in home.iterdir()] == ["bin"]


KEYS = st.sampled_from(["a", "b", '"', "}", "//", "é", ""])
VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | KEYS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES), KEYS, VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_json_edits_agree_with_the_json_module(document, key, value, indent):
    text = json.dumps(document, indent=indent, ensure_ascii=False)
    edited = json_edit.put(text, [key], value)
    assert list(json.loads(edited).items()) == list((document | {key: value}).items())
    document.pop(key, None)
    assert json.loads(json_edit.delete(edited, [key])) == document
