"""A source reaches only the hosts that the project names, and a private address only if it names that too.

A host includes its "www." twin. A port other than 80 and 443 is part of the host's name, since on one machine
it is another service.
"""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urljoin

import httpx

from pipeline.web.errors import FetchError

MAX_URL_CHARS = 2_000
LOOPBACK = (ip_address("127.0.0.1"), ip_address("::1"))
# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, translated (NAT64) and compatible.
CARRIERS = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"), ip_network("::/96"))


def is_web_address(text: str) -> bool:
    """Whether a text begins with http:// or https://."""
    return text.lower().startswith(("http://", "https://"))


def parse_url(text: str, base: str = "") -> httpx.URL:
    """Parse an address into its one spelling, so that a page is stored and visited once."""
    try:
        url = httpx.URL(urljoin(base, text.strip().partition("#")[0]))
        url = url.copy_with(raw_path=url.raw_path) if url.path == "/" else url
        if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 65536:
            raise FetchError("it is not an http or https address")
    except (ValueError, httpx.InvalidURL):
        raise FetchError("it is not a valid address") from None
    if url.userinfo:
        raise FetchError("it holds a user name or password, which would be published with the questions")
    if len(str(url)) > MAX_URL_CHARS:
        raise FetchError(f"its address is longer than {MAX_URL_CHARS:,} characters")
    return url


def name_host(url: httpx.URL) -> str:
    """A host as the `hosts` setting would name it."""
    host = f"[{url.host}]" if ":" in url.host else url.host.rstrip(".").removeprefix("www.")
    return host if url.port in (None, 80, 443) else f"{host}:{url.port}"


def parse_host(name: str) -> httpx.URL:
    """An entry of `hosts`, or an address, as a URL."""
    return parse_url(name if "://" in name else f"http://{name}")


class Scope:
    """The hosts and private addresses that one source may reach."""

    def __init__(self, named: Iterable[str]) -> None:
        urls = [parse_host(name) for name in named]
        self._hosts = {name_host(url) for url in urls}
        self._addresses: set[IPv4Address | IPv6Address] = set()
        for url in urls:
            with suppress(ValueError):
                self._addresses.add(ip_address(url.host))

    def __contains__(self, url: httpx.URL) -> bool:
        return name_host(url) in self._hosts

    def check(self, url: httpx.URL) -> None:
        """Raise FetchError for an address on another host."""
        if url not in self:
            raise FetchError(f'it leads off the source\'s hosts; to follow it, add "{name_host(url)}" to hosts')

    def resolve(self, url: httpx.URL) -> list[str]:
        """The addresses to connect to. The caller uses these, since a second answer from the resolver may differ."""
        self.check(url)
        try:
            answers = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
        except OSError:
            raise FetchError(f"{url.host} was not found", passing=True) from None
        addresses = list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))
        named = self._addresses.union(LOOPBACK if url.host == "localhost" else ())
        for address in addresses:
            if address not in named and not _is_public(address):
                name = name_host(httpx.URL(host=str(address)))
                raise FetchError(f'{url.host} has a private address; if you mean it, add "{name}" to hosts')
        return [str(address) for address in addresses]


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in carrier for carrier in CARRIERS):
            return _is_public(IPv4Address(address.packed[-4:]))
        if address.sixtofour or address.is_site_local:
            return False
    return address.is_global and not address.is_multicast
