"""UserBench as a Gymnasium environment. The rules run in the userbench program; this package holds and drives it."""

import gymnasium

from ._config import TravelGymConfig, get_default_config
from ._env import TravelEnv
from ._errors import ConfigError, ServerError

__all__ = ["ConfigError", "ServerError", "TravelEnv", "TravelGymConfig", "get_default_config"]

gymnasium.register("UserBench-v0", entry_point="userbench:TravelEnv")
