import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.harness.daemons import WEBWELL
from webwell.wiring.units import UNITS

ROOT = Path(__file__).parents[2]


@pytest.fixture
def units(home):
    return home / ".config/systemd/user"


def asked(home):
    return (home / "systemctl.log").read_text().replace("--user ", "").splitlines()


def test_units_are_written_started_and_removed(webwell, home, units):
    webwell("setup", "systemd", "--http", "--dry-run")
    assert [path.name for path in home.iterdir()] == ["bin"]

    webwell("setup", "systemd")
    assert f"\nExecStart={WEBWELL} serve\n" in (units / "webwell.service").read_text()
    assert not (units / "webwell-http.service").exists()
    assert asked(home)[-1] == "enable --now webwell.socket webwell.service"

    webwell("setup", "systemd", "--http")
    webwell("setup", "systemd", "--http", "--host", "172.17.0.1", "--tools", "small")
    gateway = (units / "webwell-http.service").read_text()
    assert f"\nExecStart={WEBWELL} http --host 172.17.0.1 --tools small\n" in gateway
    assert asked(home)[-1] == "restart webwell-http.service"

    webwell("setup", "systemd", "--remove")
    assert not list(units.iterdir())
    assert asked(home)[-2:] == [f"disable --now {' '.join(UNITS)}", "daemon-reload"]


def test_a_unit_that_the_user_changed_is_kept(webwell, units):
    webwell("setup", "systemd")
    changed = (units / "webwell.service").read_text().replace("3G", "1G")
    (units / "webwell.service").write_text(changed)
    for options in ((), ("--remove",)):
        assert "drop-in" in webwell("setup", "systemd", *options, status=1).stderr
    assert (units / "webwell.service").read_text() == changed
    assert (units / "webwell.socket").exists()


def test_when_systemd_fails(webwell, home):
    (home / "bin/systemctl").write_text("#!/bin/sh\necho No bus >&2; exit 1\n")
    said = webwell("setup", "systemd")
    assert "not started" in said.stderr and "No bus" in said.stderr
    assert "systemctl --user enable --now" in said.stdout
    (home / "bin/systemctl").write_text('#!/bin/sh\n[ "$2" = daemon-reload ]\n')
    assert "enable --now" in webwell("setup", "systemd", status=1).stderr


def test_paths_stay_text(webwell, home, units, monkeypatch):
    monkeypatch.setenv("WEBWELL_HOME", '/srv/a "b" 5%h')
    monkeypatch.setenv("WEBWELL_DB_PATH", "/srv/a\nExecStartPre=x\\")
    webwell("setup", "systemd", "--http", "--host", "$A b")
    assert 'ListenStream=/srv/a "b" 5%%h/webwell.sock\n' in (units / "webwell.socket").read_text()
    lines = (units / "webwell-http.service").read_text().splitlines()
    assert f'ExecStart={WEBWELL} http --host "$$A b"' in lines
    assert r'Environment="WEBWELL_HOME=/srv/a \x22b\x22 5%%h"' in lines
    assert r'Environment="WEBWELL_DB_PATH=/srv/a\x0aExecStartPre=x\x5c"' in lines
    monkeypatch.setenv("WEBWELL_HOME", "/srv/a\n[Service]")
    assert "WEBWELL_HOME" in webwell("setup", "systemd", status=1).stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_units(webwell, home, units, monkeypatch):
    program = home / "my 100% $tools/webwell"
    program.parent.mkdir()
    program.symlink_to(WEBWELL)
    monkeypatch.setattr(sys, "argv", [str(program)])
    monkeypatch.setenv("WEBWELL_HOME", '/srv/a "b" 5%z')
    webwell("setup", "systemd", "--http")
    assert "$tools" in (units / "webwell.service").read_text()
    verified = subprocess.run(
        ["systemd-analyze", "--user", "verify", *(units / name for name in UNITS)],
        env=os.environ | {"XDG_RUNTIME_DIR": str(home)},
        capture_output=True,
        text=True,
    )
    assert verified.returncode == 0 and "webwell" not in verified.stderr, verified.stderr


def test_setup_works_from_an_installed_wheel(home, units, tmp_path):
    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path)

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", venv := tmp_path / "venv")
    install = ("install", "--no-deps", "--no-index", "--no-compile", *tmp_path.glob("*.whl"))
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", *install)
    # The dependencies are borrowed. A folder named in a .pth file brings no editable install along.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )

    run(venv / "bin/webwell", "setup", "systemd", "--http")
    run(venv / "bin/webwell", "setup", "open-webui")

    assert f"ExecStart={venv}/bin/webwell http\n" in (units / "webwell-http.service").read_text()
    assert len(list(home.rglob("webwell-*.json"))) == 2
