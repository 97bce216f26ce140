"""TLS, HTTP/2, gzip and proxies, through real nginx and tinyproxy. Nothing here needs POSIX of the shim."""

from types import SimpleNamespace

import pytest
from support.certificates import Authority
from support.deepsql import TOKEN
from support.faults import QUERY_PATH, QUICK, SLOW, is_cancel, is_slow
from support.gateways import nginx, tinyproxy
from support.programs import free_port, wait_for


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("pki"))
    stranger = Authority(tmp_path_factory.mktemp("stranger"), "stranger")
    return SimpleNamespace(
        ca=authority.cert,
        server=authority.issue("server"),
        client=authority.issue("client"),
        other_ca=stranger.cert,
        other_client=stranger.issue("client"),
    )


@pytest.fixture
def front(pki, deepsql, tmp_path):
    """nginx before the stand-in, three ways. `seen(n)` waits for n requests: protocol, connection and gzip ratio."""
    ports = {name: free_port() for name in ("h2", "h1", "mutual")}
    extras = {"h2": " http2", "h1": "", "mutual": f"; ssl_verify_client on; ssl_client_certificate {pki.ca}"}
    sites = f"""ssl_certificate {pki.server.cert}; ssl_certificate_key {pki.server.key}; ssl_protocols TLSv1.2 TLSv1.3;
                gzip on; gzip_types application/json; log_format seen '$server_protocol $connection $gzip_ratio';"""
    for name, port in ports.items():
        sites += f"""server {{ listen 127.0.0.1:{port} ssl{extras[name]}; access_log seen.log seen;
                               location / {{ proxy_pass {deepsql.origin}; }} }}"""

    def seen(count):
        log = tmp_path / "seen.log"
        wait_for(lambda: log.read_text().count("\n") >= count, "nginx's log")
        return [line.split() for line in log.read_text().splitlines()]

    with nginx(tmp_path, ports["mutual"], sites):
        yield SimpleNamespace(seen=seen, **{name: f"https://localhost:{port}" for name, port in ports.items()})


def test_field_case_16_a_private_authority(shim, front, pki, deepsql):
    def connect(url, *args):
        return shim("--url", url, *args, env={"DEEPSQL_AUTH_TOKEN": TOKEN})

    for args in [], ["--ca-file", pki.other_ca]:
        text = connect(front.h2, *args).error("list_connections")
        assert "not trusted" in text and "--ca-file" in text
    wrong_name = connect(front.h2.replace("localhost", "127.0.0.1"), "--ca-file", pki.ca)
    assert "not trusted" in wrong_name.error("list_connections")
    assert "--ca-file must name" in connect(front.h2, "--ca-file", pki.server.key).error("list_connections")
    assert not deepsql.requests
    assert connect(front.h2, "--ca-file", pki.ca).text("list_connections")
    assert deepsql.requests[0].headers["Authorization"] == f"Bearer {TOKEN}"


def test_client_certificates(shim, front, pki):
    def connect(cert=None, key=None):
        return shim(
            "--url", front.mutual, "--ca-file", pki.ca, *(["--client-cert", cert, "--client-key", key] * bool(cert))
        )

    for pair in (), (pki.other_client.cert, pki.other_client.key), (pki.client.cert, pki.server.key):
        assert "--client-cert" in connect(*pair).error("list_connections")
    assert connect(pki.client.cert, pki.client.key).text("list_connections")


def test_https_to_a_plain_port(shim, deepsql):
    assert "TLS" in shim("--url", deepsql.url.replace("http:", "https:")).error("list_connections")


@pytest.mark.parametrize("site, protocol", [("h2", "HTTP/2.0"), ("h1", "HTTP/1.1")])
def test_one_connection_is_kept_and_replies_are_compressed(shim, front, pki, deepsql, site, protocol):
    deepsql.reply("POST", QUERY_PATH, {"success": True, "result": {"columns": ["a"], "rows": [["squeezed"]] * 90}})
    client = shim("--url", getattr(front, site), "--ca-file", pki.ca)
    for _ in range(5):
        assert client.text("execute_sql", **QUICK).count("squeezed") == 90
    seen = front.seen(len(deepsql.requests))
    assert {tuple(line[:2]) for line in seen} == {(protocol, seen[0][1])} and float(seen[-1][2]) > 2


@pytest.mark.parametrize("site", ["h2", "h1"])
def test_calls_overlap_and_cancel_over_tls(shim, front, pki, deepsql, held, site):
    client = shim("--url", getattr(front, site), "--ca-file", pki.ca)
    client.text("execute_sql", **QUICK)
    slow, cancelled = (client.start_call("execute_sql", **SLOW) for _ in range(2))
    for call in [client.start_call("execute_sql", **QUICK) for _ in range(40)]:
        assert not client.receive(call)["result"].get("isError")
    wait_for(lambda: sum(map(is_slow, deepsql.requests)) == 2, "both slow queries")
    client.cancel(cancelled)
    deepsql.wait_for(is_cancel)
    held.set()
    [reply] = client.rest()
    assert reply["id"] == slow and not reply["result"].get("isError")
    assert (len({line[1] for line in front.seen(44)}) == 1) == (site == "h2")


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "https_proxy"])
def test_field_case_15_a_company_proxy(shim, front, pki, tmp_path, variable):
    log = tmp_path / "proxy.log"
    with tinyproxy(log) as proxy:
        args = "--url", front.h2, "--ca-file", pki.ca
        assert shim(*args, env={variable: proxy, "NO_PROXY": "example.test, localhost"}).text("list_connections")
        assert "CONNECT localhost" not in log.read_text()
        assert shim(*args, env={variable: f"http://{proxy}"}).text("list_connections")
        assert "CONNECT localhost" in log.read_text()


def test_field_case_15_the_error_says_when_it_was_the_proxy(shim, front, pki, tmp_path):
    def connect(proxy, url=front.h2, **more):
        return shim("--url", url, "--ca-file", pki.ca, env={"HTTPS_PROXY": proxy, **more})

    with (
        tinyproxy(tmp_path / "login.log", "BasicAuth zoe right") as guarded,
        tinyproxy(tmp_path / "narrow.log", "ConnectPort 443") as narrow,
    ):
        assert connect(f"http://zoe:right@{guarded}").text("list_connections")
        closed = f"127.0.0.1:{free_port()}"
        for proxy in guarded, f"http://zoe:hunter2@{guarded}", narrow, closed, f"htp://zoe:hunter2@{closed}":
            text = connect(proxy).error("list_connections")
            assert "the proxy" in text and "HTTPS_PROXY" in text and "hunter2" not in text
        direct = connect(narrow, f"https://{closed}", NO_PROXY="127.0.0.1").error("list_connections")
        assert "cannot connect" in direct and "proxy" not in direct
