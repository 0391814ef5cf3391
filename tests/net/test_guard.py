"""Verdicts only: nothing here connects to anything."""

from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.daemons import fails
from webwelld.net import urls
from webwelld.net.guard import Guard, Verdict, kind_of

PUBLIC, PRIVATE = ip_address("93.184.216.34"), ip_address("10.1.2.3")
REFUSED = """
    127.0.0.1 127.1 2130706433 0x7f.0.0.1 017700000001 １２７.０.０.１ 127.0.0.1. %31%32%37.0.0.1 0
    10.0.0.1 172.31.0.1 192.168.1.1 100.100.100.200 169.254.169.254 168.63.129.16 192.0.0.192
    224.0.0.1 255.255.255.255 198.18.0.1 [::1] [::] [::127.0.0.1] [::ffff:127.0.0.1]
    [::ffff:100.64.0.1] [::ffff:0:7f00:1] [64:ff9b::7f00:1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1]
    [fec0::1] [fd00:ec2::254] [fe80::1] [ff02::1] localhost LOCALHOST. a.localhost printer.local
    metadata.google.internal nas.lan a.home a.corp a.intranet. router.home.arpa
"""


@pytest.mark.parametrize("host", REFUSED.split())
def test_non_public_hosts_are_refused_in_every_spelling(host):
    with fails("blocked_address", "allow_private"):
        Guard([]).check(urls.parse(f"http://{host}/").hostname, (), False)


@pytest.mark.parametrize(
    "host", ["93.184.216.34", "172.32.0.1", "[2606:4700::1]", "[64:ff9b::808:808]", "local.dev"]
)
def test_public_hosts_pass(host):
    assert Guard([]).check(urls.parse(f"http://{host}/").hostname, (), False) == Verdict()


def test_one_bad_address_among_good_ones_refuses_the_name():
    with fails("blocked_address", "10.1.2.3"):
        Guard([]).check("example.com", [PUBLIC, PRIVATE], False)


def test_the_owner_opens_hosts_and_networks():
    guard = Guard([" NAS.lan. ", "10.1.0.0/16", "[::1]"])
    assert guard.check("nas.lan", [ip_address("192.168.0.2")], False) == Verdict(private=True)
    assert guard.check("example.com", [PRIVATE], False) == Verdict(private=True)
    assert guard.check("[::1]", (), False) == Verdict(private=True)
    with fails("blocked_address"):
        guard.check("10.2.0.1", (), False)


def test_an_opened_address_opens_the_local_names_that_lead_to_it():
    guard = Guard(["127.0.0.1"])
    assert guard.check("localhost", [ip_address("127.0.0.1")], False) == Verdict(private=True)
    for addresses in ([PRIVATE], [PUBLIC]):
        with fails("blocked_address"):
            guard.check("nas.lan", addresses, False)


def test_a_call_that_opens_the_guard_is_marked_only_where_it_was_needed():
    assert Guard([]).check("example.com", [PRIVATE], True) == Verdict(private=True, by_call=True)
    assert Guard([]).check("example.com", [PUBLIC], True) == Verdict()


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(address):
    for wrapped in (0xFFFF << 32 | int(address), 0x2002 << 112 | int(address) << 80):
        assert kind_of(IPv6Address(wrapped)) == kind_of(address)
    assert kind_of(address) or address.is_global
