import asyncio
import copy
import dataclasses
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

import gymnasium
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from ._config import TravelGymConfig, env_names, rules, scenario_ids
from ._errors import ConfigError, ServerError
from ._session import Session, target
from ._spaces import AnyText, Number

Observation = dict[str, Any]
Step = tuple[Observation, float, bool, bool, dict[str, Any]]

# The server takes 20,000 characters of content. Text far past that is not worth sending.
_LONGEST_SENT = 21_000
_LONGEST_QUOTED = 19_000
_NO_STEP = "not a valid step"
_COUNTS = (
    "total_preferences",
    "remaining_preferences",
    "active_elicited_preferences",
    "passive_elicited_preferences",
)


def _observation_space(view: str) -> spaces.Dict:
    # The bounds hold under any rules, so that envs with different ones can share a vector.
    keys: dict[str, spaces.Space[Any]] = {
        "feedback": AnyText(),
        "step_count": spaces.Discrete(1001),
        "episode_complete": spaces.Discrete(2),
    }
    if view != "blind":
        keys |= {name: spaces.Discrete(1 << 20) for name in _COUNTS}
        keys |= {"elicitation_ratio": Number(0, 1), "last_reward": Number(-2e12, 2e12)}
    return spaces.Dict(keys)


class TravelEnv(gymnasium.Env[Observation, str]):
    """UserBench as a Gymnasium environment. Its server is started, or connected to, by the first reset.

    Keyword arguments replace fields of the config. The env keeps a copy in `config`, and reads that at each reset.
    `transcript_id` is the name of the latest episode's file, without ".jsonl", or None if it is not recorded.

    An observation has `feedback`, `step_count` and `episode_complete`. Unless the view is blind, it also has
    `total_preferences`, `remaining_preferences`, `active_elicited_preferences`, `passive_elicited_preferences`,
    `elicitation_ratio` and `last_reward`. In the blind view every reward is 0 but the last, which is the score.
    The action and feedback spaces hold every string, so they cannot be flattened.

    On reset, info has `instructions` (a model's system prompt), `max_steps`, `view` and `scenario`. On a step it has
    `invalid_action` and `outcome`, and on the last `score`. The blind view omits `scenario` and `outcome`, and the open
    view adds `preferences`.

    reset(seed=N) plays the seed N, restarts a "list" and fixes the seeds of later resets. A reset or a close deletes
    the open episode; if it had a turn, it is scored as it stands.

    A dropped connection is tried three more times before ServerError, and repeating the action never uses a second
    turn. A failed traveller raises it with the code "traveller_failed", uses no turn and logs the cause to the
    "userbench" logger. If the server dies or the episode expires, a reset recovers.

    The env's own server listens on loopback with a random token, and exits if Python dies. Each env of a vector starts
    one; set `url` to share one. A pickled or forked env has no episode until it is reset. AsyncVectorEnv's shared
    memory holds 1 MiB of feedback for each env; pass shared_memory=False for more.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 - Gymnasium declares it so

    def __init__(self, config: TravelGymConfig | None = None, render_mode: str | None = None, **fields: Any) -> None:
        if not isinstance(config, TravelGymConfig | None):
            raise ConfigError(f"config is a {type(config).__name__}; give a TravelGymConfig, or use its from_dict()")
        if render_mode not in (None, "ansi"):
            raise ConfigError(f'render_mode is {render_mode!r}; use "ansi", or follow with `userbench watch`')
        self.config = copy.deepcopy(dataclasses.replace(config or TravelGymConfig(), **fields))
        self.config.validate()
        target(self.config)
        self.render_mode = render_mode
        self._view = self.config.view
        self.action_space = AnyText()
        self.observation_space: spaces.Dict = _observation_space(self.config.view)
        self._episodes_since_seed = 0
        self._detach()

    def _detach(self) -> None:
        self.transcript_id: str | None = None
        self._feedback = ""
        self._playing = False
        self._session: Session | None = None
        self._close_session: Any = None
        self._worker: ThreadPoolExecutor | None = None
        self._lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the config and the random state, but no server or episode."""
        held = ("_session", "_close_session", "_worker", "_lock")
        return {name: value for name, value in vars(self).items() if name not in held}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._detach()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Ends the current episode and starts another. `options={"scenario": ID}` names its scenario."""
        self._leave_parents_session()
        with self._lock:
            self.config.validate()
            if self.config.view != self._view:
                raise ConfigError("view cannot be changed, since it fixes the observation space; make another env")
            if unknown := set(options or ()) - {"scenario"}:
                raise ConfigError(f"there is no reset option {unknown.pop()}; the only one is scenario")
            scenario = (options or {}).get("scenario")
            if scenario is not None and not (isinstance(scenario, str) and scenario.strip()):
                raise ConfigError(f'the scenario option is {scenario!r}; give an id, such as "travel33-17"')
            body = self._next_episode(seed, scenario)
            self._playing = False
            try:
                reply = self._connect().start(body)
            except ServerError as error:
                if error.code == "no_scenario" and ":" in body.get("scenario", "") and self.config.data is None:
                    how = "start the server with --data PATH" if self.config.url else "set TravelGymConfig(data=PATH)"
                    message = (
                        f"the server has no scenario {body['scenario']!r:.200}; a published id needs the published "
                        f"data, so clone github.com/SalesforceAIResearch/UserBench and {how}"
                    )
                    raise ServerError(message, error.status, error.code) from None
                raise
            # The spaces were fixed before the server could be asked.
            if (view := reply["info"]["view"]) != self._view:
                raise ConfigError(f'view is "{self._view}", but the server\'s differs; make an env with view="{view}"')
            # The id differs from run to run, and a seeded episode's info must not.
            self.transcript_id = reply["info"].pop("transcript_id", None)
            observation, info = self._observe(reply)
            self._episodes_since_seed += 1
            self._playing = True
            return observation, info

    def step(self, action: str) -> Step:
        """Takes "[search] …", "[action] …", "[answer] …" or "[finish]", with up to 20,000 characters of content.

        Other text uses a turn and does nothing. It is recorded as the malformed answer "(not a step) …", and the
        feedback opens with a line, not in the transcript, that says what was wrong.
        """
        if not isinstance(action, str):
            raise TypeError(f'the action is a {type(action).__name__}; give a string such as "[search] …"')
        self._leave_parents_session()
        with self._lock:
            if not self._playing or self._session is None:
                raise ResetNeeded("no episode is under way; call reset()")
            reply, fault = _play(self._session, action)
            if fault:
                reply["observation"]["feedback"] = f"{fault}\n{reply['observation']['feedback']}"
            self._playing = not (reply["terminated"] or reply["truncated"])
            if self.config.verbose:
                print(">", _printable(action), file=sys.stderr)
            observation, info = self._observe(reply)
            info["invalid_action"] = fault is not None
            # The blind view hides each step's reward, so the score stands in for them all.
            reward = info.get("score", 0) if reply["reward"] is None else reply["reward"]
            return observation, float(reward), reply["terminated"], reply["truncated"], info

    async def step_async(self, action: str) -> Step:
        """Is step, without blocking the event loop. A step that has been sent is played even if it is cancelled."""
        self._leave_parents_session()
        # The loop's own pool has only a few threads, which would cap how many envs can wait on a model at once.
        self._worker = self._worker or ThreadPoolExecutor(1, "userbench")
        return await asyncio.get_running_loop().run_in_executor(self._worker, self.step, action)

    def render(self) -> Any:
        """Returns the latest feedback."""
        return self._feedback

    def close(self) -> None:
        """Ends the episode, and stops the server if this env started it. A later reset starts afresh."""
        self._leave_parents_session()
        with self._lock:
            self._disconnect()
            if self._worker:
                self._worker.shutdown(wait=False)
                self._worker = None

    def _next_episode(self, seed: int | None, scenario: str | None) -> dict[str, Any]:
        config = self.config
        if seed is None and self._np_random is None and config.seed is not None:
            seed = int(config.seed)
        super().reset(seed=seed)
        if seed is not None:
            self._episodes_since_seed = 0
        if seed is None or seed >= 1 << 63:
            seed = int(self.np_random.integers(1 << 53))  # exact in any JSON reader

        body: dict[str, Any] = {"seed": seed, "settings": rules(config), "player": config.player}
        if config.attempts is not None:
            body["attempts"] = int(config.attempts)
        if scenario is not None:
            body["scenario"] = scenario
        elif ids := scenario_ids(config):
            body["scenario"] = ids[self._episodes_since_seed % len(ids)]
        else:
            body |= {"envs": env_names(config) or None, "split": config.split}
        return {name: value for name, value in body.items() if value is not None}

    def _observe(self, reply: dict[str, Any]) -> tuple[Observation, dict[str, Any]]:
        seen, info = reply["observation"], reply["info"]
        if "score" in info:
            # A vector env takes the type of its array from the first score.
            info["score"] = float(info["score"])
        if "preferences" in seen:
            info["preferences"] = seen["preferences"]
        self._feedback = seen["feedback"]
        if self.config.verbose:
            print(_printable(self._feedback), file=sys.stderr)
        observation = {
            name: float(seen[name]) if isinstance(space, Number) else seen[name]
            for name, space in self.observation_space.spaces.items()
        }
        return observation, info

    def _connect(self) -> Session:
        server = target(self.config)
        if self._session is None or not self._session.serves(server):
            self._disconnect()
            self._session = Session(server)
            # This also runs when an env that was never closed is collected, and at exit.
            self._close_session = weakref.finalize(self, self._session.close)
        return self._session

    def _disconnect(self) -> None:
        self._playing = False
        if self._session:
            self._session = None
            self._close_session()

    def _leave_parents_session(self) -> None:
        if self._session and self._session.inherited():
            self._disconnect()
            self._detach()


def _play(session: Session, action: str) -> tuple[dict[str, Any], str | None]:
    """Returns the server's reply, and what was wrong with text that is no step."""
    fault = f"{_NO_STEP}: it has {len(action)} characters; shorten it to 20000"
    if len(action) <= _LONGEST_SENT:
        try:
            return session.step(action), None
        except ServerError as error:
            if error.status != HTTPStatus.BAD_REQUEST or _NO_STEP not in str(error):
                raise
            fault = str(error)
    # The server charges no turn for a refusal, so a policy that never writes a step would play for ever. A malformed
    # answer uses a turn and changes nothing else. The label keeps a bare "F3" from counting as a pick.
    return session.step(f"[answer] (not a step) {action[:_LONGEST_QUOTED]}"), fault


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
