import asyncio
import gc
import json
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from userbench import ServerError, TravelEnv

COMPLETION = json.dumps(
    {"choices": [{"message": {"role": "assistant", "content": '{"verdict":"vague"}'}, "finish_reason": "stop"}]}
).encode()


def test_close_stops_the_server_and_can_be_repeated(children):
    env = TravelEnv()
    env.close()
    assert children == []
    for _ in range(2):
        env.reset()
        env.reset()
        env.close()
        env.close()
    assert [child.returncode for child in children] == [0, 0]


def test_forgotten_env_stops_its_server(children):
    TravelEnv().reset()
    gc.collect()
    assert children[0].returncode == 0


def test_server_does_not_outlive_a_python_that_dies():
    script = "import os, userbench; e = userbench.TravelEnv(); e.reset(); print(e._session._process.url); os._exit(0)"
    url = urlsplit(subprocess.check_output([sys.executable, "-uc", script], text=True).strip())
    for _ in range(1000):
        try:
            socket.create_connection((url.hostname, url.port)).close()
        except ConnectionError:
            return
        time.sleep(0.01)
    pytest.fail("the server is still listening")


def test_reset_replaces_a_server_that_died(make, children):
    env = make()
    env.reset()
    children[0].kill()
    with pytest.raises(ServerError, match=r"has stopped; call reset\(\)"):
        env.step("[finish]")
    env.reset()
    assert env.step("[finish]")[2]


def test_finding_the_binary(make, binary, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("userbench._program._SITE", tmp_path)
    monkeypatch.setenv("USERBENCH_BINARY", "missing")
    assert make(binary=Path(binary)).reset()
    with pytest.raises(ServerError, match="USERBENCH_BINARY is missing, which is not a program"):
        make().reset()
    monkeypatch.delenv("USERBENCH_BINARY")
    with pytest.raises(ServerError, match="not on PATH; run `go install"):
        make().reset()
    (tmp_path / "userbench").symlink_to(binary)
    assert make().reset()


def test_start_up_error_is_passed_on(make, children):
    with pytest.raises(ServerError, match=r"did not start: .*no-such-clone"):
        make(data="no-such-clone").reset()
    assert children[0].returncode is not None


@pytest.mark.parametrize(
    ("fields", "by_variable", "model"),
    [
        ({"model_name": "llama3:8b"}, False, "llama3:8b"),
        ({"model_name": "openai:mine"}, True, "mine"),
        ({}, True, "gpt-4o"),
    ],
)
def test_model_traveller(make, mock, children, monkeypatch, fields, by_variable, model):
    calls = []

    def answer(request, body):
        calls.append((request.headers["Authorization"], json.loads(body)))
        return 200, COMPLETION

    url = mock(answer)
    monkeypatch.setenv("OPENAI_API_KEY", "another-key")
    monkeypatch.setenv("OPENAI_BASE_URL", url if by_variable else mock(lambda *_: None))
    env = make(api_key="sk-secret", base_url=None if by_variable else url, temperature=0.5, max_tokens=99, **fields)
    env.reset()
    assert env.step("[action] Tell me all")[4]["outcome"] == "vague"
    ((key, body),) = calls
    assert (key, body["model"], body["temperature"]) == ("Bearer sk-secret", model, 0.5)
    assert 99 in (body.get("max_tokens"), body.get("max_completion_tokens"))
    (transcript,) = Path().rglob("*.jsonl")
    assert "sk-secret" not in f"{children[0].args} {transcript.read_text(encoding='utf-8')}"


def test_failed_traveller_raises_and_uses_no_turn(make, mock):
    replies = iter([(400, b'{"error":{"message":"no"}}'), (200, COMPLETION)])
    env = make(model_name="m", base_url=mock(lambda *_: next(replies)))
    env.reset()
    with pytest.raises(ServerError):
        env.step("[action] Tell me all")
    assert env.step("[action] Tell me all")[0]["step_count"] == 1


def test_async_steps_wait_together(make, mock, serve):
    # More than asyncio's own pool ever holds. The model answers only once every env has asked.
    count = 33
    everyone = threading.Barrier(count, timeout=20)

    def answer(request, body):
        everyone.wait()
        return 200, COMPLETION

    url = serve("--user=m", f"--user-base-url={mock(answer)}", "--no-record")
    envs = [make(url=url) for _ in range(count)]
    for env in envs:
        env.reset()

    async def play():
        return await asyncio.gather(*(env.step_async("[action] Tell me all") for env in envs))

    assert [step[4]["outcome"] for step in asyncio.run(play())] == ["vague"] * count
    for env in envs:
        env.close()
