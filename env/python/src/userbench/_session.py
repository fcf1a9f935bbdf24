"""What an env holds open: a connection, perhaps a server, and at most one episode."""

import contextlib
import os
import uuid
from dataclasses import dataclass, field
from typing import Any

from ._config import TravelGymConfig
from ._errors import ServerError
from ._http import Client
from ._process import Command, Process, command


@dataclass
class Remote:
    url: str
    timeout: float | None
    token: str | None = field(repr=False)


def target(config: TravelGymConfig) -> Command | Remote:
    """Says which server a config asks for."""
    if config.url is None:
        return command(config)
    timeout = None if config.timeout is None else float(config.timeout)
    return Remote(config.url, timeout, config.token or os.environ.get("USERBENCH_TOKEN"))


class Session:
    def __init__(self, server: Command | Remote) -> None:
        self._server = server
        self._owner = os.getpid()
        self._episode: str | None = None
        self._keys: dict[str, str] = {}
        self._process: Process | None = None
        if isinstance(server, Remote):
            self._client = Client(server.url, server.token, server.timeout)
        else:
            self._process = Process(server)
            self._client = Client(self._process.url, self._process.token, None)

    def inherited(self) -> bool:
        """Reports whether this is a fork's copy, whose server, connection and episode are still the parent's."""
        return self._owner != os.getpid()

    def serves(self, server: Command | Remote) -> bool:
        return not self.inherited() and server == self._server and (self._process is None or self._process.running())

    def start(self, body: dict[str, Any]) -> dict[str, Any]:
        self._end_episode()
        self._keys.clear()
        reply = self._call("POST", "/v1/episodes", body)
        self._episode = f"/v1/episodes/{reply['id']}"
        return reply

    def step(self, action: str) -> dict[str, Any]:
        # The key is kept until a step succeeds, so that one repeated by the caller after an error is played once too.
        key = self._keys.setdefault(action, uuid.uuid4().hex)
        reply = self._call("POST", f"{self._episode}/step", {"action": action}, key)
        self._keys.clear()
        return reply

    def close(self) -> None:
        try:
            if not self.inherited():
                # A server that cannot be reached lets the episode expire by itself.
                with contextlib.suppress(ServerError):
                    self._end_episode()
        finally:
            self._client.close()
            if self._process and not self.inherited():
                self._process.stop()

    def _end_episode(self) -> None:
        if self._episode is not None:
            try:
                self._call("DELETE", self._episode)
            except ServerError as error:
                if error.code != "no_episode":
                    raise
            self._episode = None

    def _call(
        self, method: str, path: str, body: dict[str, Any] | None = None, key: str | None = None
    ) -> dict[str, Any]:
        try:
            return self._client.call(method, path, body, key or uuid.uuid4().hex)
        except ServerError as error:
            if error.status is None and self._process and not self._process.running():
                message = f"the server has stopped; call reset() to start another\n{self._process.last_words()}"
                raise ServerError(message.strip()) from error
            raise
