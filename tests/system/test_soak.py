import pytest

from tests.harness.soak import leaks, soak


@pytest.mark.timeout(300)
def test_a_short_soak(make_daemon):
    report = soak(make_daemon, clients=20, calls=1500, calls_per_fault=75)
    assert report.wrong == []
    assert leaks(report) == []
    assert report.outcomes["right"] > 1000
    assert report.faults["kill a worker"]
    assert report.faults["kill"] + report.faults["stop"]
