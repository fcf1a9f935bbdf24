import contextlib
import http.client
import json
import threading
from urllib.parse import urlsplit

import pytest

from userbench import ConfigError, ServerError


def send(url, method, path, body=None, headers=()):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request(method, path, body, {"Content-Type": "application/json", **dict(headers)})
        response = connection.getresponse()
        return response.status, response.read()


class Relay:
    """Passes requests to a real server, noting them. It loses the next `losses` replies."""

    def __init__(self, url):
        self.url, self.losses, self.requests, self.episodes = url, 0, [], []

    def __call__(self, request, body):
        key = request.headers["Idempotency-Key"]
        self.requests.append((request.client_address, key, request.path))
        status, reply = send(self.url, request.command, urlsplit(request.path).path, body, {"Idempotency-Key": key})
        if request.path.endswith("/episodes"):
            self.episodes.append(json.loads(reply)["id"])
        if self.losses:
            self.losses -= 1
            return None
        return status, reply

    def is_open(self, episode):
        return send(self.url, "POST", f"/v1/episodes/{episode}/step", '{"action":"[action] Hello"}')[0] == 200


@pytest.fixture
def relay(serve):
    return Relay(serve("--no-record"))


def test_one_connection_and_no_episode_left_open(make, mock, relay):
    env = make(url=mock(relay))
    env.reset()
    env.step("[action] Hello")
    env.reset()
    assert list(map(relay.is_open, relay.episodes)) == [False, True]
    env.close()
    assert not any(map(relay.is_open, relay.episodes))
    peers, keys, _ = zip(*relay.requests, strict=True)
    assert (len(set(peers)), len(set(keys))) == (1, 5)


def test_lost_replies_cost_no_turn(make, mock, relay):
    with make(url=mock(relay)) as env:
        relay.losses = 1
        env.reset()
        relay.losses = 2
        assert env.step("[action] Hello")[0]["step_count"] == 1
        relay.losses = 1
        observation, _, terminated, _, info = env.step("[finish]")
        assert (observation["step_count"], terminated, info["score"]) == (2, True, 0)
        relay.losses = 1
        assert env.reset()[0]["step_count"] == 0


def test_step_repeated_after_an_outage_is_played_once(make, mock, relay):
    with make(url=mock(relay)) as env:
        env.reset()
        relay.losses = 4
        with pytest.raises(ServerError, match="no reply"):
            env.step("[action] Hello")
        assert [env.step("[action] Hello")[0]["step_count"] for _ in range(2)] == [1, 2]


def test_expired_episode(make, mock, relay):
    with make(url=mock(relay)) as env:
        env.reset()
        send(relay.url, "DELETE", f"/v1/episodes/{relay.episodes[0]}")
        with pytest.raises(ServerError) as caught:
            env.step("[finish]")
        assert caught.value.status == 404
        assert env.reset()[0]["step_count"] == 0


def test_proxy_is_used_except_on_loopback(make, mock, relay, monkeypatch):
    monkeypatch.setenv("http_proxy", mock(relay))
    for env in (make(), make(url=relay.url), make(url=relay.url.replace("http://127.0.0.1", "localhost"))):
        with env:
            env.reset()
    assert relay.requests == []
    with make(url="http://gym.invalid:8000") as env:
        env.reset()
    assert relay.requests[0][2] == "http://gym.invalid:8000/v1/episodes"


def test_token(make, serve, monkeypatch):
    token = "0123456789abcdef0123"
    url = serve(USERBENCH_TOKEN=token)
    with pytest.raises(ServerError, match="set token or USERBENCH_TOKEN"):
        make(url=url).reset()
    with make(url=url + "/", token=token) as env:
        assert env.reset()
    monkeypatch.setenv("USERBENCH_TOKEN", token + "\n")
    with make(url=url) as env:
        assert env.reset()


@pytest.mark.parametrize(("served", "wanted"), [("blind", "tracked"), ("tracked", "blind"), ("open", "tracked")])
def test_view_must_be_the_servers(make, serve, served, wanted):
    with make(url=serve(f"--view={served}"), view=wanted) as env, pytest.raises(ConfigError, match=f'view="{served}"'):
        env.reset()


@pytest.mark.parametrize("reply", [(200, b"<html>"), (404, b"[]"), (200, b"{}")])
def test_some_other_server(make, mock, reply):
    with pytest.raises(ServerError, match="check url"):
        make(url=mock(lambda *_: reply)).reset()


def test_timeout(make, mock):
    over = threading.Event()
    env = make(url=mock(lambda *_: over.wait(20) and None), timeout=0.05)
    with pytest.raises(ServerError, match="raise timeout"):
        env.reset()
    over.set()
