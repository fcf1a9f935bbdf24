"""One kept-alive connection to a userbench server."""

import base64
import http.client
import ipaddress
import json
import multiprocessing
import socket
import ssl
import time
import urllib.request
import zlib
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from ._errors import ConfigError, ServerError

_CONNECT_SECONDS = 10
# The first retry is immediate, since the usual cause is a kept-alive connection that was closed while idle.
_RETRY_WAITS = (0, 0.1, 0.5)


def split_url(url: str) -> SplitResult:
    """Checks a server's address. Errors leave it out, in case it holds a secret."""
    try:
        parts = urlsplit(url.strip() if "://" in url else "http://" + url.strip())
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.query or parts.fragment or not parts.path.isascii() or " " in parts.geturl():
        raise ConfigError("url is not a server's address; use the first line that `userbench serve` prints")
    if parts.username is not None:
        raise ConfigError("url holds a user name or password; remove it, and set token")
    return parts


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _proxy_for(url: SplitResult) -> SplitResult | None:
    proxy = urllib.request.getproxies().get(url.scheme)
    if not proxy or _is_loopback(url.hostname or "") or urllib.request.proxy_bypass(url.netloc):
        return None
    return urlsplit(proxy if "://" in proxy else "http://" + proxy)


def _proxy_headers(proxy: SplitResult) -> dict[str, str]:
    if proxy.username is None:
        return {}
    login = unquote(f"{proxy.username}:{proxy.password or ''}")
    return {"Proxy-Authorization": "Basic " + base64.b64encode(login.encode()).decode()}


def _program() -> str:
    """Tells this program from others that share a server. A vector env's workers are part of their parent."""
    main = multiprocessing.parent_process() or multiprocessing.current_process()
    return f"userbench-python/{zlib.crc32(socket.gethostname().encode()):x}.{main.pid}"


class Client:
    """Makes one request at a time. `timeout` limits the wait for a reply; None waits as long as a model takes."""

    def __init__(self, url: str, token: str | None, timeout: float | None) -> None:
        parts = split_url(url)
        self._url = parts.geturl().rstrip("/")
        self._prefix = parts.path.rstrip("/")
        self._timeout = timeout
        self._headers = {"Content-Type": "application/json", "User-Agent": _program()}
        if token := (token or "").strip():
            if not (token.isascii() and token.isprintable()):
                raise ConfigError("token holds a line break or a character that no token has; copy it again")
            self._headers["Authorization"] = "Bearer " + token

        secure = parts.scheme == "https"
        host, port = parts.hostname or "", parts.port or (443 if secure else 80)
        proxy = _proxy_for(parts)
        peer = (proxy.hostname or "", proxy.port or 80) if proxy else (host, port)
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        self._connection = kind(*peer, timeout=_CONNECT_SECONDS)
        if proxy and secure:
            self._connection.set_tunnel(host, port, _proxy_headers(proxy))
        elif proxy:
            self._prefix = self._url
            self._headers |= _proxy_headers(proxy)

    def call(self, method: str, path: str, body: dict[str, Any] | None, key: str) -> dict[str, Any]:
        """Returns the server's JSON. Every attempt carries the same idempotency key, so it takes effect once."""
        payload = None if body is None else json.dumps(body).encode()
        headers = self._headers | {"Idempotency-Key": key}
        waits = iter(_RETRY_WAITS)
        while True:
            try:
                status, reply = self._exchange(method, self._prefix + path, payload, headers)
            except (OSError, http.client.HTTPException) as error:
                wait = next(waits, None)
                if wait is None or isinstance(error, TimeoutError | ssl.SSLCertVerificationError):
                    raise ServerError(
                        f"no reply from {self._url}: {error}; check that `userbench serve` is running there"
                        + (", or raise timeout" if isinstance(error, TimeoutError) and self._timeout else "")
                    ) from error
                time.sleep(wait)
            else:
                return self._decode(status, reply)

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> None:
        self._connection.connect()
        self._connection.sock.settimeout(self._timeout)
        self._connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)

    def _exchange(self, method: str, path: str, payload: bytes | None, headers: dict[str, str]) -> tuple[int, bytes]:
        connection = self._connection
        try:
            if connection.sock is None:
                self._connect()
            connection.request(method, path, payload, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except BaseException:
            # Even after Ctrl-C, a late reply must not be taken for the next request's.
            connection.close()
            raise

    def _decode(self, status: int, reply: bytes) -> dict[str, Any]:
        if status == http.client.NO_CONTENT:
            return {}
        try:
            value = json.loads(reply)
        except ValueError:
            value = None
        if isinstance(value, dict):
            if status < http.client.MULTIPLE_CHOICES and "observation" in value:
                return value
            if "error" in value and "code" in value:
                fix = "; set token or USERBENCH_TOKEN" if status == http.client.UNAUTHORIZED else ""
                raise ServerError(f"{value['error']}{fix}", status, value["code"])
        raise ServerError(f"{self._url} gave HTTP {status}, and no reply of userbench's; check url", status)
