import json
import os
import pickle
import subprocess
from pathlib import Path

import gymnasium
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from userbench import ConfigError, ServerError, TravelEnv, TravelGymConfig

PUBLISHED_ID = "flight:2-95|apartment:2-110"
SEARCH = "[search] a flight from Paris to Chicago on April 11th"


def options_in(feedback):
    return [json.loads(line)["id"] for line in feedback.splitlines() if line.startswith("{")]


def test_the_references_usage(report):
    env = TravelEnv(TravelGymConfig(max_steps=15, data_mode="single", data_source="travel22-1"))
    observation, _ = env.reset()
    assert "Chicago" in observation.pop("feedback")
    assert observation == {
        "step_count": 0,
        "episode_complete": False,
        "total_preferences": 4,
        "remaining_preferences": 4,
        "elicitation_ratio": 0,
        "active_elicited_preferences": 0,
        "passive_elicited_preferences": 0,
        "last_reward": 0,
    }

    observation, reward, terminated, truncated, _ = env.step(SEARCH)
    assert (reward, observation["last_reward"], terminated, truncated) == (0.2, 0.2, False, False)
    assert len(options_in(observation["feedback"])) == 18
    for _ in range(3):
        observation, *_ = env.step("[action] Hello")
    assert (observation["passive_elicited_preferences"], observation["elicitation_ratio"]) == (1, 0.25)
    assert json.loads(json.dumps(observation)) in env.observation_space

    env.step("[answer] F1")
    observation, _, terminated, _, info = env.step("[answer] R1")
    assert terminated
    assert observation["episode_complete"]
    with pytest.raises(ResetNeeded):
        env.step("[finish]")
    env.close()
    (group,) = report(next(Path("transcripts/runs").rglob(f"{env.transcript_id}.jsonl")))
    assert group["score"] == pytest.approx(info["score"])


@pytest.mark.parametrize("view", ["blind", "tracked", "open"])
def test_check_env(view):
    with gymnasium.make("UserBench-v0", view=view, record=False) as env:
        check_env(env.unwrapped)


def test_blind_view_has_no_counts(make):
    env = make(view="blind")
    observation, info = env.reset(options={"scenario": "travel22-1"})
    assert set(observation) == {"feedback", "step_count", "episode_complete"}
    assert "travel22" not in json.dumps(info)
    assert env.step(SEARCH)[1] == 0


def test_blind_view_pays_the_score_at_the_end(make):
    env = make(view="blind", one_choice_per_aspect=False)
    env.reset(options={"scenario": "travel22-1"})
    assert {env.step(f"[answer] F{number}")[1] for number in range(1, 19)} == {0}
    assert env.step("[finish]")[1] == 0.5


def test_only_the_open_view_has_the_preferences(make):
    assert len(make(view="open").reset(options={"scenario": "travel22-1"})[1]["preferences"]) == 4
    assert "preferences" not in make().reset()[1]


@pytest.mark.parametrize(
    "text", ["", "F1", "hello", "[fly] away", "[search", "\ud800\0", "[action] " + "é" * 20_001, "😀" * 10**6], ids=len
)
def test_text_that_is_no_step_uses_a_turn_and_picks_nothing(make, text):
    env = make(max_steps=2)
    env.reset(options={"scenario": "travel22-1"})
    observation, reward, terminated, truncated, info = env.step(text)
    assert (observation["step_count"], reward, terminated, truncated) == (1, 0, False, False)
    assert (info["outcome"], info["invalid_action"]) == ("malformed", True)
    assert "not a valid step" in observation["feedback"]
    _, _, _, truncated, info = env.step("[answer] F1")
    assert truncated
    assert info["outcome"] in ("best", "correct", "wrong")
    assert not info["invalid_action"]


def test_longest_step_is_played(make):
    env = make()
    env.reset()
    assert not env.step("[action] " + "😀" * 20_000)[4]["invalid_action"]


def test_misuse(make):
    env = make()
    with pytest.raises(ResetNeeded):
        env.step("[finish]")
    with pytest.raises(TypeError, match="give a string"):
        env.step(3)
    with pytest.raises(ConfigError, match="no reset option scenari;"):
        env.reset(options={"scenari": "travel22-1"})


def test_seeds_repeat_across_servers(make):
    def openings(env, seed):
        return [env.reset(seed=seed)[0]["feedback"]] + [env.reset()[0]["feedback"] for _ in range(4)]

    first = openings(make(), 7)
    assert len(set(first)) == 5
    assert openings(make(seed=7), None) == first
    assert openings(make(), 2**70) != first


def test_a_seed_means_what_it_does_to_play(make, binary):
    command = [binary, "play", "--json", "--scenario=travel22-1", "--seed=5"]
    played = subprocess.run(command, input=SEARCH, text=True, capture_output=True, check=True).stdout.splitlines()
    env = make()
    env.reset(seed=5, options={"scenario": "travel22-1"})
    assert env.step(SEARCH)[0]["feedback"] == json.loads(played[1])["feedback"]


def test_list_is_played_in_turn_and_a_seed_restarts_it(make):
    env = make(data_mode="list", data_source=["travel22-1", "travel33-2"])
    played = [env.reset(seed=seed)[1]["scenario"] for seed in (None, None, None, 1, None)]
    assert played == ["travel22-1", "travel33-2", "travel22-1", "travel22-1", "travel33-2"]


def test_selection(make, binary):
    command = [binary, "scenarios", "list", "--envs=travel2222", "--split=train"]
    listed = subprocess.run(command, text=True, capture_output=True, check=True).stdout.split()
    env = make(envs=["travel2222"], split="train")
    assert {env.reset(seed=seed)[1]["scenario"] for seed in range(10)} <= set(listed)


def test_recording(make, report, tmp_path):
    envs = (make(out=tmp_path / "a", player="mine"), make(out="b", player="mine"), make(record=False))
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
        env.step("[finish]")
        env.close()
    assert env.transcript_id is None
    (group,) = report(tmp_path)
    assert group["episodes"] == 2
    assert "mine" in group["player"]


def test_config_is_copied_and_the_copy_is_live(make):
    config = TravelGymConfig(max_steps=1)
    env = make(config)
    config.max_steps = 9
    env.reset()
    assert env.step("[action] Hello")[3]
    env.config.max_steps, env.config.out = 2, "elsewhere"
    env.reset()
    assert not env.step("[action] Hello")[3]
    assert [path.stem for path in Path("elsewhere").rglob("*.jsonl")] == [env.transcript_id]


def test_pickled_env_has_its_own_episode(make):
    env = make(seed=3)
    with pickle.loads(pickle.dumps(env)) as before:
        assert before.reset() == env.reset()
    with pickle.loads(pickle.dumps(env)) as after, pytest.raises(ResetNeeded):
        after.step("[finish]")
    assert env.step("[finish]")[2]


def test_verbose_and_render(make, capsys):
    env = make(verbose=True, render_mode="ansi")
    env.reset()
    feedback = env.step("[action] Hello\x1b[2J")[0]["feedback"]
    assert env.render() == feedback
    assert capsys.readouterr().err.endswith(f"> [action] Hello [2J\n{feedback}\n")


def test_published_id_without_data(make):
    with pytest.raises(ServerError, match=r"TravelGymConfig\(data="):
        make(data_mode="single", data_source=PUBLISHED_ID).reset()


def test_published_data(make):
    if not os.environ.get("USERBENCH_TESTDATA"):
        pytest.skip("USERBENCH_TESTDATA is not set")
    sample = next(Path(os.environ["USERBENCH_TESTDATA"], "userbench/sample").rglob("*.json"))
    scenario = next(iter(json.loads(sample.read_text(encoding="utf-8"))))
    env = make(data=sample, data_mode="single", data_source=scenario)
    observation, info = env.reset()
    assert info["scenario"] == scenario
    assert observation in env.observation_space
