"""The resolver is a stand-in throughout, and nothing here opens a connection except to the test's own site."""

import socket
import ssl
import subprocess

import pytest

from pipeline.web.errors import FetchError
from pipeline.web.scope import Scope, parse_url
from tests.sites import list_ids, make_listing, make_source, run_collect


def answer_with(monkeypatch, *addresses):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (address, 0)) for address in addresses])


HOSTS = {
    "http://quiz.example/a": True,
    "https://WWW.quiz.example./a": True,
    "https://quiz.example:443/": True,
    "https://quiz.example:8443/": False,
    "https://cdn.quiz.example/": False,
    "https://quiz.example.other.example/": False,
    "https://otherquiz.example/": False,
    "https://files.example/a.pdf": True,
}


@pytest.mark.parametrize(("url", "inside"), HOSTS.items())
def test_only_named_hosts_are_in_scope(url, inside):
    assert (parse_url(url) in Scope(["https://quiz.example/start", "files.example"])) == inside


@pytest.mark.parametrize(
    "url",
    [
        "ftp://quiz.example",
        "//",
        "http://quiz.example@other.example",
        "http://a.example:0x",
        "http://a.example/" + "a" * 3000,
    ],
)
def test_odd_addresses_are_refused(url):
    with pytest.raises(FetchError):
        parse_url(url)


PRIVATE = ["127.0.0.1", "10.1.2.3", "192.168.0.1", "172.16.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"]
PRIVATE += ["::1", "fe80::1", "fd00::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::"]


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_with_a_private_address_is_refused_until_that_address_is_named(monkeypatch, address):
    url = parse_url("https://quiz.example/")
    answer_with(monkeypatch, "1.2.3.4", address)

    with pytest.raises(FetchError, match="private address") as refusal:
        Scope(["quiz.example"]).resolve(url)
    advised = str(refusal.value).split('"')[1]
    assert len(Scope(["quiz.example", advised]).resolve(url)) == 2


def test_localhost_names_the_loopback_address(monkeypatch):
    answer_with(monkeypatch, "::1", "127.0.0.1")

    assert Scope(["localhost:8000"]).resolve(parse_url("http://localhost:8000/")) == ["::1", "127.0.0.1"]


@pytest.fixture
def names_are_loopback(serve, monkeypatch):
    look_up = socket.getaddrinfo

    def resolve_once(host, port, *arguments, **options):
        # A connection by name would come here with a port, and fail the guard in `serve`.
        return look_up("127.0.0.1" if port is None else host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_once)


@pytest.mark.parametrize("named", [False, True])
def test_the_checked_address_is_the_one_connected_to(serve, names_are_loopback, tmp_path, named):
    site = serve({"/": make_listing(1)})
    host = f"quiz.example:{site.server_port}"

    result = run_collect(tmp_path, make_source(f"http://{host}/", hosts=[site.host] * named, min_items=0))

    assert list_ids(result) == ["q1"] * named
    assert [hit.headers["host"] for hit in site.hits] == [host, host] * named


@pytest.mark.system
@pytest.mark.parametrize(("name", "ids"), [("quiz.example", ["q1"]), ("other.example", [])])
def test_a_certificate_is_checked_against_the_name(serve, names_are_loopback, monkeypatch, tmp_path, name, ids):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=quiz.example"
    subprocess.run([*command.split(), "-addext", "subjectAltName=DNS:quiz.example"], cwd=tmp_path, check=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    site = serve({"/": make_listing(1)}, tls)

    result = run_collect(tmp_path, make_source(f"https://{name}:{site.server_port}", hosts=[site.host], min_items=0))

    assert list_ids(result) == ids
    assert ["CERTIFICATE" in detail for detail in result.verdicts["detail"]] == ([] if ids else [True])
