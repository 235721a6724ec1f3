"""The address rules, as pure functions. Nothing here opens a connection."""

import pytest

from sidecar.fetch.address import page_url
from sidecar.fetch.sandbox import dialable_addresses
from sidecar.protocol.errors import SidecarError

GLOBAL = ["93.184.216.34", "2606:4700::1111", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
LOCAL = [
    *("127.0.0.1", "10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1"),
    *("::1", "fd12::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::7f00:1", "2002:a00:1::"),
]
NEVER = [
    *("169.254.169.254", "100.100.100.200", "168.63.129.16", "0.0.0.0", "224.0.0.1", "255.255.255.255"),
    *("fe80::1", "fd00:ec2::254", "::", "ff02::1", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe"),
]


async def may_dial(addresses, sandbox):
    async def resolve(host):
        return addresses

    try:
        return await dialable_addresses("name.test", sandbox=sandbox, resolve=resolve) == addresses
    except SidecarError as error:
        assert error.reason == "not_permitted"
        return False


@pytest.mark.parametrize("address", GLOBAL + LOCAL + NEVER)
async def test_the_sandbox_decides_on_local_addresses_alone(address):
    assert await may_dial([address], sandbox=True) == (address in GLOBAL)
    assert await may_dial([address], sandbox=False) == (address not in NEVER)


async def test_one_bad_address_spoils_a_name():
    assert not await may_dial([GLOBAL[0], LOCAL[0]], sandbox=True)


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        (" HTTPS://Example.ORG.:443 ", "https://example.org/"),
        ("http://bücher.test/a b?q=é#part", "http://xn--bcher-kva.test/a%20b?q=%C3%A9"),
        ("http://[0:0::1]:8080/a%20b", "http://[::1]:8080/a%20b"),
    ],
)
def test_an_address_has_one_spelling(written, sent):
    assert page_url(written) == sent


@pytest.mark.parametrize(
    "written",
    ["", "a.test", "file:///etc/passwd", "https://good.test@evil.test/", "https://a.test\\b/", "http://a:b/"],
)
def test_anything_but_a_plain_web_address_is_refused(written):
    with pytest.raises(SidecarError):
        page_url(written)
