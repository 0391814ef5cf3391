import pytest

from tests.harness.daemons import until
from tests.harness.extension import Extension


@pytest.fixture
def vacant(daemon):
    """The shared daemon, once the last test's browser has gone."""
    until(lambda: not daemon.client.browser_status().connected)
    return daemon


@pytest.fixture
def browser(vacant):
    with Extension.of(vacant) as extension:
        yield extension
