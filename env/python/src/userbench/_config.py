import dataclasses
import difflib
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._errors import ConfigError
from ._http import split_url

OFFLINE = "offline"
_REFERENCE_MODEL = "gpt-4o"

_COUNT, _REWARD, _AMOUNT = (int, 0, 1000), (float, -1e6, 1e6), (float, 0, 1e6)
_RULE_RANGES: dict[str, tuple[type, float, float]] = {
    "max_steps": (int, 1, 1000),
    "max_questions": _COUNT,
    "max_subjects": _COUNT,
    "search_failure_interval": _COUNT,
    "elicitation_interval": _COUNT,
    "wrong_choice_number": _COUNT,
    "noise_choice_number": _COUNT,
    "search_correct_reward": _REWARD,
    "preference_correct_reward": _REWARD,
    "choice_best_reward": _REWARD,
    "choice_correct_reward": _REWARD,
    "wrong_choice_penalty": _AMOUNT,
    "reward_scale": _AMOUNT,
    "step_penalty": _AMOUNT,
}
_OPTIONAL_RANGES: dict[str, tuple[type, float, float]] = {
    "temperature": (float, 0, 2),
    "max_tokens": (int, 1, 1_000_000),
    "timeout": (float, 0.001, 86400),
    "seed": (int, 0, 2**63 - 1),
    "attempts": (int, 1, 100),
}
_RULE_SWITCHES = ("one_choice_per_aspect", "normalize_rewards", "conversation")
_WORDS = {
    "data_mode": ("random", "single", "list"),
    "view": ("blind", "tracked", "open"),
    "split": (None, "test", "train", "all"),
}
_SECRETS = ("api_key", "token")
_TEXTS = (*_SECRETS, "model_name", "base_url", "url", "player")
_PATHS = ("binary", "data", "domain", "out")
# What whoever starts the server must do, in place of each field that a client cannot send.
_SERVER_SIDE = {
    "api_key": "the key in its environment",
    "model_name": "--user MODEL",
    "base_url": "--user-base-url URL",
    "temperature": "--set user.temperature=T",
    "max_tokens": "--set user.max_tokens=N",
    "binary": "that binary",
    "data": "--data PATH",
    "domain": "--domain NAME|DIR",
    "out": "--out DIR",
    "record": "or without --no-record",
}


@dataclass
class TravelGymConfig:
    """Everything that sets up a TravelEnv. A field that cannot be honoured raises ConfigError.

    The rules, such as `max_steps`, have the names and defaults of [rules] in config.toml. They are sent with each
    episode, so they replace the server's own.

    The episodes:
        `data_mode`: "random" draws a scenario by the seed, "single" repeats one, and "list" cycles through several.
        `data_source`: an id for "single", or a list of ids for "list".
        `envs`, `split`: what "random" draws from; every env and "test" by default.
        `seed`: seeds the first reset, if that is given no seed.
        `view`: "blind", "tracked" or "open". With `url`, it must be the server's.
        `player`: the name in transcripts and reports. Envs with one name are one agent.
        `attempts`: how many tries at a scenario count, for pass@k; 1 by default.
        `verbose`: prints each action and its feedback to stderr.

    A server that is already running:
        `url`: its address. Proxy variables apply, unless it is on loopback.
        `token`: its token; USERBENCH_TOKEN by default.
        `timeout`: seconds to wait for each reply. Without `url`, seconds for each call to the traveller's model.

    The env's own server, so each is an error beside `url`:
        `binary`: the program; by default USERBENCH_BINARY, then this package's own, then userbench on the PATH.
        `data`: published data, in place of the built-in suite.
        `domain`: what the built-in suite is about: "travel" by default, "office", or a folder of your own.
        `record`, `out`: whether transcripts are written, and where; by default they are, in transcripts/runs.
        `model_name`: the traveller, as MODEL or PROVIDER:MODEL. It is "offline" by default, or "gpt-4o" if `api_key`
            or `base_url` is set. A key in the environment does not choose a model.
        `base_url`, `api_key`: where that model is, and its key. A `base_url` gets `api_key` or
            USERBENCH_USER_API_KEY; OPENAI_API_KEY goes only to OpenAI, or to OPENAI_BASE_URL.
        `temperature`, `max_tokens`: for that model.

    That server reads your config files for whatever is unset, except the rules, the view and the traveller's name.
    It inherits your environment, so USERBENCH_SUITE_SECRET makes its suite private.

    `api_key` and `token` reach it in its environment, and are left out of repr and to_dict. A pickle holds them, since
    workers need them. gymnasium.make shows its keywords in env.spec, so pass secrets inside `config`.
    """

    # The traveller.
    api_key: str | None = field(default=None, repr=False)
    model_name: str | None = None
    base_url: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    timeout: float | None = None

    # The rules.
    max_steps: int = 20
    max_questions: int = 0
    one_choice_per_aspect: bool = True
    search_failure_interval: int = 5
    elicitation_interval: int = 3
    wrong_choice_number: int = 10
    noise_choice_number: int = 5
    search_correct_reward: float = 0.2
    preference_correct_reward: float = 0.2
    choice_best_reward: float = 1.0
    choice_correct_reward: float = 0.8
    wrong_choice_penalty: float = 0.0
    reward_scale: float = 1.0
    step_penalty: float = 0.0
    normalize_rewards: bool = False

    # The episodes.
    data_mode: str = "random"
    data_source: str | Sequence[str] | None = None
    envs: str | Sequence[str] | None = None
    split: str | None = None
    seed: int | None = None
    view: str = "tracked"
    player: str | None = None
    verbose: bool = False

    # The server.
    binary: str | os.PathLike[str] | None = None
    data: str | os.PathLike[str] | None = None
    out: str | os.PathLike[str] | None = None
    record: bool | None = None
    url: str | None = None
    token: str | None = field(default=None, repr=False)

    # For pass@k, the number of tries at each scenario that count.
    attempts: int | None = None

    # A shipped domain's name, or a folder.
    domain: str | os.PathLike[str] | None = None

    # The rules that the paper lacks. Its setting is 0 and False.
    max_subjects: int = 1
    conversation: bool = True

    def __new__(cls, *values: Any, **fields: Any) -> "TravelGymConfig":
        # The generated __init__ would name an unknown field, but not the fix.
        cls._check_names(fields)
        return super().__new__(cls)

    def __setattr__(self, name: str, value: Any) -> None:
        self._check_names([name])
        super().__setattr__(name, value)

    @classmethod
    def _check_names(cls, names: Iterable[str]) -> None:
        for name in names:
            if name not in cls.__dataclass_fields__:
                close = difflib.get_close_matches(name, cls.__dataclass_fields__, n=1)
                fix = f"did you mean {close[0]}?" if close else "remove it; help(TravelGymConfig) lists the fields"
                raise ConfigError(f"there is no config field {name}; {fix}")

    @classmethod
    def from_dict(cls, config_dict: Mapping[str, Any]) -> "TravelGymConfig":
        """Builds a config from what to_dict returned, or from any part of it."""
        return cls(**config_dict)

    def to_dict(self) -> dict[str, Any]:
        """Returns every field but api_key and token, so that the result can be logged."""
        values = {name: value for name, value in dataclasses.asdict(self).items() if name not in _SECRETS}
        return {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in values.items()}

    def validate(self) -> bool:
        """Returns True, or raises a ConfigError that names the first bad field and its fix."""
        _check_values(self)
        _check_scenarios(self)
        _check_server(self)
        _check_rewards(self)
        return True


def get_default_config() -> TravelGymConfig:
    """Returns the default rules, with the built-in scenarios and the offline traveller."""
    return TravelGymConfig()


def rules(config: TravelGymConfig) -> dict[str, Any]:
    """Returns the game's settings as JSON values, whatever kind of number each was given as."""
    amounts = {name: kind(getattr(config, name)) for name, (kind, _, _) in _RULE_RANGES.items()}
    return amounts | {name: getattr(config, name) for name in _RULE_SWITCHES}


def traveller(config: TravelGymConfig) -> str:
    """Names the simulated traveller. A key or an address with no model asks for the reference's default."""
    return config.model_name or (_REFERENCE_MODEL if config.api_key or config.base_url else OFFLINE)


def env_names(config: TravelGymConfig) -> list[str]:
    envs = config.envs or []
    return [name.strip() for name in (envs.split(",") if isinstance(envs, str) else envs)]


def scenario_ids(config: TravelGymConfig) -> list[str]:
    """Returns the ids to play in turn, or none if the server is to draw them."""
    source = config.data_source
    if config.data_mode == "random" or source is None:
        return []
    return [source] if isinstance(source, str) else list(source)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _is_texts(value: object) -> bool:
    return _is_text(value) or (isinstance(value, list | tuple) and bool(value) and all(map(_is_text, value)))


def _check_values(config: TravelGymConfig) -> None:
    def require(name: str, usable: bool, fix: str) -> None:
        if not usable:
            shown = "not usable" if name in _SECRETS else f"{getattr(config, name)!r:.80}"
            raise ConfigError(f"{name} is {shown}; {fix}")

    for name, (kind, low, high) in (_RULE_RANGES | _OPTIONAL_RANGES).items():
        value = getattr(config, name)
        if value is not None or name in _RULE_RANGES:
            is_number = not isinstance(value, bool) and isinstance(
                value, numbers.Integral if kind is int else numbers.Real
            )
            noun = "whole number" if kind is int else "number"
            require(name, is_number and low <= value <= high, f"use a {noun} from {low} to {high}")
    for name in (*_RULE_SWITCHES, "verbose"):
        require(name, isinstance(getattr(config, name), bool), "use True or False")
    require("record", isinstance(config.record, bool | None), "use True or False")
    for name, words in _WORDS.items():
        require(name, getattr(config, name) in words, "use one of " + ", ".join(filter(None, words)))
    for name in (*_TEXTS, *_PATHS):
        value = getattr(config, name)
        usable = value is None or _is_text(value) or (name in _PATHS and isinstance(value, os.PathLike))
        require(name, usable, "give it a string that is not blank, or leave it out")
    for name in ("envs", "data_source"):
        value = getattr(config, name)
        require(name, value is None or _is_texts(value), "give a string or a list of strings, or leave it out")


def _check_scenarios(config: TravelGymConfig) -> None:
    source = config.data_source
    if config.data_mode == "random":
        # "random" is the reference's placeholder for no source.
        if source not in (None, "random"):
            raise ConfigError('data_source is not used when data_mode is "random"; set data_mode to "single" or "list"')
        return
    if source in (None, "random"):
        raise ConfigError(f'data_mode is "{config.data_mode}"; give data_source a scenario id, such as "travel33-17"')
    if config.data_mode == "single" and len(scenario_ids(config)) > 1:
        raise ConfigError('data_source has several ids, but data_mode is "single"; set data_mode to "list"')
    for name in ("envs", "split"):
        if getattr(config, name) is not None:
            raise ConfigError(f'{name} cannot narrow the ids in data_source; remove it, or set data_mode to "random"')


def _check_rewards(config: TravelGymConfig) -> None:
    if config.view == "blind":
        for name, usual in rules(TravelGymConfig()).items():
            if ("reward" in name or "penalty" in name) and getattr(config, name) != usual:
                raise ConfigError(f'{name} is not used in the blind view, which hides rewards; set view to "tracked"')


def _check_server(config: TravelGymConfig) -> None:
    if config.url is not None:
        split_url(config.url)
        for name, fix in _SERVER_SIDE.items():
            if getattr(config, name) is not None:
                raise ConfigError(f"{name} cannot be set on the server at url; remove it, and start that with {fix}")
    if config.domain is not None and config.data is not None:
        raise ConfigError("domain is not used with data, which brings its own; remove one of them")
    if config.record is False and config.out is not None:
        raise ConfigError("out is not used when record is False; remove one of them")
    if traveller(config) == OFFLINE:
        # The offline traveller keeps within any cap on tokens or time, and is as steady as temperature 0.
        for name in ("api_key", "base_url", "temperature"):
            if getattr(config, name):
                raise ConfigError(f"{name} is not used by the offline traveller; remove it, or set model_name")
