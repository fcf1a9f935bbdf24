import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

from userbench import ConfigError, TravelEnv, TravelGymConfig, get_default_config
from userbench._config import rules
from userbench._process import PROVIDERS

URL = "http://127.0.0.1:1"


def test_defaults_are_the_programs():
    tomllib = pytest.importorskip("tomllib")
    defaults = tomllib.loads((ROOT / "config.toml").read_text(encoding="utf-8"))
    assert rules(get_default_config()) == defaults["rules"]
    assert set(PROVIDERS) == set(defaults["providers"])


def test_docs_name_every_field():
    # The docstring leaves the rules to config.toml, which test_defaults_are_the_programs compares.
    fields = TravelGymConfig.__dataclass_fields__.keys() - rules(get_default_config()).keys()
    assert [name for name in fields if f"`{name}`" not in str(TravelGymConfig.__doc__)] == []


@pytest.mark.parametrize(
    "build",
    [
        lambda: TravelGymConfig(max_step=3),
        lambda: TravelGymConfig.from_dict({"max_step": 3}),
        lambda: setattr(get_default_config(), "max_step", 3),
        lambda: TravelEnv(max_step=3),
    ],
)
def test_unknown_field(build):
    with pytest.raises(ConfigError, match=r"max_step; did you mean max_steps\?"):
        build()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"max_steps": 0}, "max_steps is 0; use a whole number from 1 to 1000"),
        ({"max_steps": 2.5}, "max_steps is 2.5"),
        ({"max_steps": True}, "max_steps is True"),
        ({"max_steps": None}, "max_steps is None"),
        ({"step_penalty": float("nan")}, "step_penalty is nan"),
        ({"seed": -1}, "seed is -1"),
        ({"normalize_rewards": "false"}, "normalize_rewards is 'false'; use True or False"),
        ({"data_mode": "all"}, "use one of random, single, list"),
        ({"data": ""}, "data is ''"),
        ({"api_key": b"sk-secret"}, "api_key is not usable"),
        ({"data_mode": "single"}, "give data_source a scenario id"),
        ({"data_mode": "list", "data_source": []}, "data_source is []"),
        ({"data_mode": "single", "data_source": ["a", "b"]}, 'set data_mode to "list"'),
        ({"data_source": "travel22-1"}, 'set data_mode to "single"'),
        ({"data_mode": "single", "data_source": "a", "split": "train"}, "split cannot narrow"),
        ({"temperature": 0.7}, "temperature is not used by the offline traveller"),
        ({"model_name": "lab:big", "api_key": "k"}, "lab is not a built-in provider"),
        ({"view": "blind", "step_penalty": 0.1}, "step_penalty is not used in the blind view"),
        ({"record": False, "out": "runs"}, "out is not used"),
        ({"url": "ftp://127.0.0.1"}, "url is not a server's address"),
        ({"url": "127.0.0.1:port"}, "url is not a server's address"),
        ({"url": "http://me:secret@127.0.0.1"}, "remove it, and set token"),
        ({"url": URL, "model_name": "m"}, "model_name cannot be set on the server at url"),
        ({"url": URL, "data": "clone"}, "start that with --data"),
        ({"url": URL, "record": False}, "--no-record"),
    ],
)
def test_field_that_cannot_be_honoured(fields, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as caught:
        TravelEnv(TravelGymConfig(**fields))
    assert "secret" not in str(caught.value)


def test_round_trip():
    config = TravelGymConfig(data_mode="list", data_source=["a", "b"], max_steps=7, out="runs")
    assert config.validate()
    assert TravelGymConfig.from_dict(json.loads(json.dumps(config.to_dict()))) == config
    assert TravelGymConfig(out=Path("runs")).to_dict()["out"] == "runs"


def test_secrets_reach_workers_but_not_logs():
    config = TravelGymConfig(api_key="sk-secret", token="secret-token")
    assert "secret" not in f"{config} {config!r} {config.to_dict()}"
    assert pickle.loads(pickle.dumps(config)) == config


def test_numpy_numbers(make):
    env = make(max_steps=np.int64(1), step_penalty=np.float32(0.5), seed=np.int64(3))
    env.reset()
    assert env.step("[action] Hello")[1:4] == (-0.5, False, True)
