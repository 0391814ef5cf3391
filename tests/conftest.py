import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.harness.daemons import Daemon
from tests.harness.sites import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_user_state(tmp_path_factory):
    """No test sees the user's daemon, settings, keys or proxy."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("WEBWELL_", "WEBBRAIN_", "XDG_")) or name.lower().endswith(
                "_proxy"
            ):
                patch.delenv(name)
        patch.setenv("WEBWELL_HOME", str(tmp_path_factory.mktemp("unused")))
        yield


@pytest.fixture
def make_site():
    with ExitStack() as stack:

        def make(*args, **kwargs):
            site = Site(*args, **kwargs)
            stack.callback(site.close)
            return site

        yield make


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def make_daemon(tmp_path_factory):
    """For a test that needs its own settings, an empty cache or a daemon to break."""
    with ExitStack() as stack:

        def make(config=None, env=None, start=True):
            daemon = Daemon(tmp_path_factory.mktemp("d"), config, env)
            stack.callback(daemon.stop)
            return daemon.start() if start else daemon

        yield make


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """Shared by a module's tests, since a start takes a second."""
    daemon = Daemon(tmp_path_factory.mktemp("d")).start()
    yield daemon
    daemon.stop()
    assert "Traceback" not in daemon.log.read_text()


@pytest.fixture
def client(daemon):
    """A client of the shared daemon, whose cache starts empty."""
    daemon.client.clear_cache(all=True)
    return daemon.client
