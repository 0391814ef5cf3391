from email.utils import formatdate

import pytest

from webwelld.net import freshness

NOW = 1_800_000_000.0


def date(offset):
    return formatdate(NOW + offset, usegmt=True)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, 300),
        ({"cache-control": "Private, MAX-AGE=60, s-maxage=999"}, 60),
        ({"cache-control": 'max-age="60"', "age": "45"}, 15),
        ({"cache-control": "max-age=60", "date": date(-50)}, 10),
        ({"cache-control": "max-age=60", "expires": date(999)}, 60),
        ({"cache-control": "max-age=60, no-cache"}, 0),
        ({"cache-control": "max-age=soon"}, 0),
        ({"cache-control": "max-age=-1"}, 0),
        ({"cache-control": "max-age=" + "9" * 5000}, 2**31),
        ({"cache-control": "max-age=60", "vary": "*"}, 0),
        ({"expires": date(1100), "date": date(1000)}, 100),
        ({"expires": "0"}, 0),
        ({"pragma": "no-cache"}, 0),
    ],
)
def test_lifetime(headers, seconds):
    assert freshness.lifetime(headers, NOW, private=False) == seconds


def test_a_silent_private_host_is_never_fresh():
    assert freshness.lifetime({}, NOW, private=True) == 0
    assert freshness.lifetime({"cache-control": "max-age=5"}, NOW, private=True) == 5


def test_a_silent_redirect_is_fresh_only_if_permanent():
    lifetimes = [freshness.lifetime({}, NOW, False, status) for status in (301, 302, 307, 308)]
    assert lifetimes == [300, 0, 0, 300]


def test_a_date_too_coarse_to_show_a_change_is_no_validator():
    assert freshness.validators({"last-modified": date(0), "date": date(0)}) == {}
    assert freshness.validators({"last-modified": date(-1), "date": date(0), "etag": '"a"'}) == {
        "if-modified-since": date(-1),
        "if-none-match": '"a"',
    }


@pytest.mark.parametrize(("value", "seconds"), [("7", 7), (date(90), 90), ("soon", 0), ("-1", 0)])
def test_retry_after(value, seconds):
    assert freshness.retry_after({"retry-after": value}, NOW) == seconds
