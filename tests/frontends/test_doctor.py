import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.frontends.servers import Gateway
from tests.harness.daemons import WEBWELL
from webwell.frontends.gateway.token import load_token, token_file


def doctor(webwell, status):
    report = json.loads(webwell("doctor", "--json", status=status).stdout)
    assert report["ok"] == (status == 0)
    assert all(
        check["fix"] for check in report["checks"] if check["state"] in ("failed", "warning")
    )
    return {check["name"]: f"{check['state']}: {check['detail']}" for check in report["checks"]}


@pytest.fixture
def own(make_daemon, home, monkeypatch):
    """A daemon that the doctor must start."""
    daemon = make_daemon(start=False)
    monkeypatch.setenv("WEBWELL_HOME", str(daemon.home))
    return daemon


def test_a_healthy_installation(webwell, own):
    with Gateway(own) as gateway:
        own.configure({"http": {"port": gateway.port}, "network": {"allow_private": []}})
        webwell("setup", "codex", "--tools", "small")
        webwell("setup", "systemd")
        found = doctor(webwell, 0)
        for name in ("settings", "daemon", "cache", "read", "codex", "systemd", "gateway"):
            assert found[name].startswith("ok: "), found
        assert "3 tools" in found["codex"] and found["cursor"].startswith("skipped")
        assert found["bridge"].startswith("warning: No browser")
        assert own.client.get_cache_stats().pages == 0

        webwell("setup", "codex", "--remove")
        token_file(own.paths).unlink()
        load_token(own.paths)
        own.paths.config.touch()
        found = doctor(webwell, 1)
        assert "refuses the token" in found["gateway"]
        assert "before the settings last changed" in found["daemon"]


def test_bad_settings(webwell, own):
    own.configure({"limits": {"host_rte": 1}})
    found = doctor(webwell, 1)
    assert found["settings"].startswith("failed") and "host_rte" in found["settings"]
    assert found["daemon"].startswith("failed") and found["read"].startswith("skipped")


def test_broken_wiring_and_taken_ports(webwell, own, home, site, monkeypatch):
    own.configure({"bridge": {"port": site.port}, "http": {"port": site.port}})
    load_token(own.paths)
    moved = home / "bin/webwell"
    moved.symlink_to(WEBWELL)
    monkeypatch.setattr(sys, "argv", [str(moved)])
    webwell("setup", "lmstudio", "--tools", "small")
    webwell("setup", "systemd")
    moved.unlink()
    (home / ".claude.json").write_text("{")
    wrong = {"command": WEBWELL, "args": ["mcp", "--tools", "none"]}
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").write_text(json.dumps({"mcpServers": {"webwell": wrong}}))

    found = doctor(webwell, 1)

    for name, cause in {
        "lmstudio": "No such file",
        "systemd": "which is gone",
        "claude-code": "line 1",
        "cursor": "'none' is not one of",
        "bridge": "not listening",
        "gateway": "Another program",
    }.items():
        assert found[name].startswith("failed") and cause in found[name], found
    assert not any("Authorization" in seen.headers for seen in site.requests)
    shown = webwell("doctor", status=1).stdout
    assert "Fix: Run `webwell setup lmstudio --tools small`." in shown
    assert "Fix: Run `webwell setup cursor`." in shown
    assert "Fix: Free the port" in shown and "another program is using it" in shown


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_completion_for_the_users_shell(webwell, monkeypatch, shell):
    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    assert f"_WEBWELL_COMPLETE={shell}_complete" in webwell("completion").stdout
    monkeypatch.setenv("SHELL", "/bin/csh")
    assert "bash, zsh, fish" in webwell("completion", status=2).stderr


@pytest.mark.skipif(sys.platform == "darwin" or not shutil.which("bash"), reason="needs bash 4.4")
def test_bash_completes(webwell):
    script = webwell("completion", "bash").stdout
    script += (
        'COMP_WORDS=(webwell setup cl) COMP_CWORD=2; _webwell_completion "$0"; echo ${COMPREPLY[*]}'
    )
    said = subprocess.check_output(["bash", "-c", script, WEBWELL], env=os.environ, text=True)
    assert said == "claude-code claude-desktop\n"
