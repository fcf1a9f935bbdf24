import multiprocessing

import gymnasium
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from userbench import TravelEnv
from userbench._spaces import AnyText

# Python 3.12 warns about any fork while a thread is alive.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

TURNS = [
    ("[search] a flight from Paris to Chicago on April 11th", "[東京] ☃"),
    ("[finish]", "[action] Hello"),
    ("ignored by the reset", "[action] Hello"),
    ("[action] Hello", "[answer] F2"),
]


def build():
    return TravelEnv(data_mode="single", data_source="travel22-1", record=False)


def run(envs):
    try:
        results = [envs.reset(seed=1), *map(envs.step, TURNS)]
        assert all(result[0] in envs.observation_space for result in results)
        envs.step(envs.action_space.sample())
        return results
    finally:
        envs.close()


def test_sync_gives_each_envs_own_text():
    texts = [result[0]["feedback"] for result in run(SyncVectorEnv([build, build]))]
    assert texts[1][0].count('{"id"') == 18
    assert "東京" in texts[1][1]
    assert texts[3][0] == texts[0][0]


@pytest.mark.parametrize(
    "how",
    [*({"context": method} for method in multiprocessing.get_all_start_methods()), {"shared_memory": False}],
    ids=str,
)
def test_async_matches_sync(how):
    results = run(AsyncVectorEnv([build, build], **how))
    assert data_equivalence(results, run(SyncVectorEnv([build, build])), exact=True)


def test_async_without_copies():
    envs = gymnasium.make_vec("UserBench-v0", 2, "async", {"copy": False}, record=False)
    try:
        texts = envs.reset(seed=1)[0]["feedback"]
        assert len(set(texts)) == 2
        assert texts[-1:] == (texts[1],)
    finally:
        envs.close()


def test_shared_memory_keeps_any_text_or_says_why_not():
    space = AnyText()
    memory = create_shared_memory(space, n=2)
    texts = read_from_shared_memory(space, memory, n=2)
    for text in ("😀" * 200_000, "", "Zürich\0\ud800\n"):
        write_to_shared_memory(space, 0, text, memory)
        assert list(texts) == [text, ""]
    with pytest.raises(ValueError, match="shared_memory=False"):
        write_to_shared_memory(space, 0, "x" * (1 << 20), memory)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_forks_leave_their_parents_episode_alone(make):
    env = make()
    env.reset()

    def play():
        env.reset()
        env.step("[finish]")
        env.close()

    child = multiprocessing.get_context("fork").Process(target=play)
    child.start()
    child.join()
    assert child.exitcode == 0
    assert env.step("[action] Hello")[0]["step_count"] == 1


def test_scores_of_zero_and_a_half_are_floats_and_one_agents_envs_merge(tmp_path, report):
    def seat(scenario):
        return lambda: TravelEnv(data_mode="single", data_source=scenario, out=tmp_path, player="mine")

    with TravelEnv(data_mode="single", data_source="travel22-1", record=False, one_choice_per_aspect=False) as probe:
        probe.reset(seed=0)
        best = next(pick for pick in (f"[answer] F{n}" for n in range(1, 19)) if probe.step(pick)[1] == 1)
    envs = SyncVectorEnv([seat("travel33-17"), seat("travel22-1")])
    try:
        envs.reset(seed=[0, 0])
        envs.step(("[action] Hello", best))
        infos = envs.step(("[finish]", "[finish]"))[-1]
    finally:
        envs.close()
    assert infos["score"].tolist() == [0.0, 0.5]
    (group,) = report(tmp_path)
    assert (group["episodes"], group["score"]) == (2, 0.25)


@pytest.mark.parametrize(("attempts", "counted"), [(None, 1), (3, 3)])
def test_rollouts_count_only_if_declared(attempts, counted, tmp_path, report):
    envs = gymnasium.make_vec("UserBench-v0", 3, "sync", out=tmp_path, player="mine", attempts=attempts)
    try:
        envs.reset(seed=0, options={"scenario": "travel22-1"})
        envs.step(("[finish]",) * 3)
    finally:
        envs.close()
    (group,) = report(tmp_path)
    assert (group["episodes"], group["k"], group["repeats"]) == (counted, counted, 3 - counted)
