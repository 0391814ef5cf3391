"""One daemon, engine, host and gateway serve all these tests, since each is slow to start."""

import pytest
from click.testing import CliRunner

from tests.frontends.servers import Gateway, Host
from tests.harness.daemons import Daemon
from tests.harness.engines import DuckDuckGo
from tests.harness.extension import Extension
from tests.harness.sites import Site
from webwell.cli import main


@pytest.fixture(scope="session")
def engine():
    site = Site()
    yield DuckDuckGo(site)
    site.close()


@pytest.fixture(scope="session")
def daemon(tmp_path_factory, engine):
    daemon = Daemon(tmp_path_factory.mktemp("d"), engine.config).start()
    yield daemon
    daemon.stop()
    assert "Traceback" not in daemon.log.read_text()


@pytest.fixture(scope="session")
def host(daemon):
    with Host(daemon) as host:
        yield host


@pytest.fixture(scope="session")
def gateway(daemon):
    with Gateway(daemon) as gateway:
        yield gateway


@pytest.fixture
def browser(daemon):
    with Extension.of(daemon) as extension:
        yield extension


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    """An empty home folder, and a `systemctl` that only notes its arguments."""
    home = tmp_path_factory.mktemp("h")
    (home / "bin").mkdir()
    systemctl = home / "bin/systemctl"
    systemctl.write_text('#!/bin/sh\necho "$@" >> "$HOME/systemctl.log"\n')
    systemctl.chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=":")
    for name in ("WEBWELL_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def webwell(home):
    """Runs a command in this process, and checks its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
