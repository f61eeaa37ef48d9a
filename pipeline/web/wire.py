"""One HTTP exchange with a checked address, bounded in time and in size."""

import socket
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import httpx

from pipeline.web.errors import FetchError

CONNECT_SECONDS = 15


@dataclass(frozen=True)
class HttpReply:
    """A server's reply, with its body unpacked."""

    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def redirect(self) -> str | None:
        """Where the reply redirects to, if it does."""
        return self.headers.get("location") if self.status in (301, 302, 303, 307, 308) else None


class TooLargeError(FetchError):
    """A reply or a file is larger than the source's `max_megabytes`."""

    def __init__(self, most: int) -> None:
        super().__init__(f"it is larger than {most / 1e6:g} MB; to take it, raise max_megabytes")


class Wire:
    """Opens connections. It is safe to share among threads."""

    def __init__(self) -> None:
        self._open: set[socket.socket] = set()

    @cached_property
    def _transport(self) -> httpx.HTTPTransport:
        """Made on first use: loading certificates is slow, and local files and stored pages need none."""
        # A connection is to an address, which hosts may share, so none is kept for a second request.
        return httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))

    def exchange(self, request: httpx.Request, addresses: Sequence[str], seconds: float, most: int) -> HttpReply:
        """Send the request to the first address that answers, and read at most `most` bytes."""
        with self._deadline(seconds) as trace:
            timeout = httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)).as_dict()
            extensions = {"timeout": timeout, "trace": trace, "sni_hostname": request.url.raw_host.decode()}
            try:
                response = self._connect(request, addresses, extensions)
                try:
                    return HttpReply(response.status_code, response.headers, _read_body(response, most))
                finally:
                    response.close()
            except httpx.TimeoutException:
                raise _time_out(seconds) from None
            except (httpx.HTTPError, zlib.error) as error:
                raise FetchError(f"the connection failed ({error})", passing=True) from None

    def hang_up(self) -> None:
        """Cut every open connection."""
        _cut(list(self._open))

    def _connect(self, request: httpx.Request, addresses: Sequence[str], extensions: dict[str, Any]) -> httpx.Response:
        def send(address: str) -> httpx.Response:
            url = request.url.copy_with(host=address)
            return self._transport.handle_request(
                httpx.Request(
                    request.method, url, headers=request.headers, content=request.content, extensions=extensions
                )
            )

        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return send(address)
        return send(addresses[-1])

    @contextmanager
    def _deadline(self, seconds: float) -> Iterator[object]:
        """Limit the whole exchange. httpx limits each read, which never stops a server that sends a byte a second."""
        sockets: list[socket.socket] = []
        expired = threading.Event()

        def trace(event: str, facts: Mapping[str, Any]) -> None:
            if event == "connection.connect_tcp.complete":
                # A copy, because TLS takes over the original.
                sockets.append(facts["return_value"].get_extra_info("socket").dup())
                self._open.add(sockets[-1])
                if expired.is_set():
                    _cut(sockets)

        def expire() -> None:
            expired.set()
            _cut(sockets)

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            yield trace
        except FetchError:
            if not expired.is_set():
                raise
        finally:
            timer.cancel()
            for copy in sockets:
                self._open.discard(copy)
                copy.close()
        # A body with no stated length seems to end well when it is cut.
        if expired.is_set():
            raise _time_out(seconds)


def _time_out(seconds: float) -> FetchError:
    return FetchError(f"the reply took longer than the timeout of {seconds:g} s", passing=True)


def _cut(sockets: list[socket.socket]) -> None:
    for open_socket in sockets:
        with suppress(OSError):
            open_socket.shutdown(socket.SHUT_RDWR)


def _read_body(response: httpx.Response, most: int) -> bytes:
    if response.has_redirect_location:
        return b""
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > most:
        raise TooLargeError(most)
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > most:
            raise TooLargeError(most)
    if not body or response.headers.get("content-encoding", "").lower() not in ("gzip", "x-gzip", "deflate"):
        return bytes(body)
    # Not httpx's decoder, which unpacks without a bound.
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    unpacked = unpacker.decompress(body, most + 1)
    if len(unpacked) > most:
        raise TooLargeError(most)
    if not unpacker.eof:
        raise zlib.error("the compressed reply is cut short")
    return unpacked
