"""A `userbench serve` process of our own."""

import collections
import contextlib
import logging
import os
import secrets
import subprocess
import threading
from dataclasses import dataclass, field
from typing import IO

from ._config import OFFLINE, TravelGymConfig, env_names, scenario_ids, traveller
from ._errors import ConfigError, ServerError
from ._program import find

_START_SECONDS = 120
_STOP_SECONDS = 15
_KEPT_LINES = 20
PROVIDERS = (
    "openai",
    "azure",
    "anthropic",
    "gemini",
    "deepseek",
    "openrouter",
    "together",
    "vllm",
    "llama-server",
    "ollama",
)
# Not USERBENCH_…: the program would let a config file in the working folder send such a key anywhere.
_KEY_VARIABLE = "TRAVELGYM_API_KEY"

_log = logging.getLogger("userbench")


@dataclass
class Command:
    """How to start a server. Secrets go in `variables`, since other users can read a process's arguments."""

    binary: str | None
    flags: list[str]
    variables: dict[str, str] = field(repr=False)


def command(config: TravelGymConfig) -> Command:
    name = traveller(config)
    values = {"--user": name, "--user-base-url": config.base_url, "--view": config.view}
    # The server refuses to start on an empty selection, which the default one may be for this data.
    values["--envs"] = ",".join(env_names(config)) or None
    values["--split"] = "all" if scenario_ids(config) else config.split
    for flag, path in (("--data", config.data), ("--out", config.out)):
        values[flag] = None if path is None else os.fspath(path)
    # Path("./office") drops its dot, and would then name the shipped domain.
    values["--domain"] = os.path.abspath(config.domain) if isinstance(config.domain, os.PathLike) else config.domain
    flags = [f"{flag}={value}" for flag, value in values.items() if value is not None]

    settings: dict[str, object] = {"serve.record": None if config.record is None else str(config.record).lower()}
    variables = {"USERBENCH_TOKEN": config.token} if config.token else {}
    if name != OFFLINE:
        settings["user.temperature"] = config.temperature
        settings["user.max_tokens"] = config.max_tokens
        settings["llm.call_seconds"] = config.timeout
    if config.api_key:
        settings[f"providers.{_provider(name, config.base_url)}.key_env"] = _KEY_VARIABLE
        variables[_KEY_VARIABLE] = config.api_key
        if config.base_url:
            variables["USERBENCH_USER_API_KEY"] = config.api_key
        else:
            settings["user.base_url"] = ""
    flags += [f"--set={key}={value}" for key, value in settings.items() if value is not None]
    return Command(None if config.binary is None else os.fspath(config.binary), flags, variables)


def _provider(model: str, base_url: str | None) -> str:
    prefix, colon, _ = model.lower().partition(":")
    if colon and prefix in PROVIDERS:
        return prefix
    # OpenAI's fine-tuned models begin with "ft:". Any other prefix may be a provider from the user's config file.
    if colon and prefix != "ft" and not base_url:
        raise ConfigError(
            f"api_key has nowhere to go, since {prefix} is not a built-in provider; "
            "set base_url, or remove api_key and set that provider's own variable"
        )
    return "openai"


class Process:
    """A running server. It exits when its stdin closes, so it does not outlive even a Python that is killed."""

    def __init__(self, how: Command) -> None:
        binary = find(how.binary)
        # A token keeps the machine's other users from playing, and from spending the traveller's key.
        variables = {"USERBENCH_TOKEN": secrets.token_hex(16)} | how.variables
        self.token = variables["USERBENCH_TOKEN"]
        try:
            self._child = subprocess.Popen(
                [binary, "serve", "--listen=127.0.0.1:0", "--exit-with-stdin", *how.flags],
                env=os.environ | variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,  # a buffer's lock would stay held in a fork
                start_new_session=True,  # Ctrl-C in a notebook is for the cell
            )
        except OSError as error:
            raise ServerError(f"{binary} cannot be run: {error}; install the build for this machine") from error
        self._said: collections.deque[str] = collections.deque(maxlen=_KEPT_LINES)
        self._listener = threading.Thread(target=self._listen, args=[self._child.stderr], daemon=True)
        self._listener.start()
        try:
            self.url = self._first_line()
        except BaseException:
            self.stop()
            raise
        if not self.url.startswith("http://"):
            self.stop()
            cause = self.last_words() or "it printed no address; check that it is userbench, and up to date"
            raise ServerError(f"{binary} did not start: {cause}")

    def running(self) -> bool:
        return self._child.poll() is None

    def last_words(self) -> str:
        """Returns the end of what a stopped server wrote to stderr."""
        self._listener.join(1)
        return "\n".join(self._said)

    def stop(self) -> None:
        child = self._child
        for pipe in (child.stdin, child.stdout):
            if pipe:
                pipe.close()
        if os.name == "posix":
            # A fork of ours may hold stdin open. On Windows this would be a kill, and there are no forks.
            child.terminate()
        try:
            child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()

    def _first_line(self) -> str:
        assert self._child.stdout is not None
        watchdog = threading.Timer(_START_SECONDS, self._child.kill)
        watchdog.start()
        try:
            return self._child.stdout.readline(1000).decode(errors="replace").strip()
        finally:
            watchdog.cancel()

    def _listen(self, stderr: IO[bytes]) -> None:
        with contextlib.closing(stderr):
            for raw in stderr:
                line = raw.decode(errors="replace").rstrip()
                self._said.append(line)
                _log.log(logging.INFO if "userbench watch" in line else logging.WARNING, "%s", line)
