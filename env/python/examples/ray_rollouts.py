"""Plays episodes on Ray workers, each with a userbench server of its own.

python ray_rollouts.py --out runs/ray && userbench report runs/ray

It needs `pip install ray`. The seeds draw some scenarios twice, and the report counts those as repeats, so its score
can differ from the workers' mean. For a cluster, install the program and the package on every node, add --address,
and put --out on shared storage or copy the folders together afterwards. It has been run only on one machine.
"""

import argparse
import json
import os
import random
import re
import statistics
from pathlib import Path

# Ray reads these when it is imported. The second keeps a local Ray on loopback.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")

import ray

from userbench import TravelEnv, TravelGymConfig


def play(env: TravelEnv, seed: int) -> float:
    """Searches with each phrase of the opening that starts with "a", and picks at random. Put your own policy here."""
    observation, info = env.reset(seed=seed)
    choose = random.Random(seed).choice
    requests = re.split(r"(?=\ban? )", observation["feedback"])
    for request in requests[1:]:
        observation, _, terminated, truncated, info = env.step(f"[search] {request.split('. ')[0]}")
        options = [json.loads(line) for line in observation["feedback"].splitlines() if line.startswith("{")]
        if options and not (terminated or truncated):
            _, _, terminated, truncated, info = env.step(f"[answer] {choose(options)['id']}")
        if terminated or truncated:
            break
    else:
        *_, info = env.step("[finish]")
    return float(info["score"])


@ray.remote
def rollouts(out: Path, seeds: range) -> list[float]:
    with TravelEnv(TravelGymConfig(out=out, player="ray-example")) as env:
        return [play(env, seed) for seed in seeds]


def main() -> None:
    parser = argparse.ArgumentParser(description="Play UserBench episodes on Ray workers.")
    parser.add_argument("--out", type=Path, required=True, help="folder for transcripts, on each worker's machine")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--address", help="a running cluster's address (default: start Ray on this machine)")
    args = parser.parse_args()
    if not 1 <= args.workers <= args.episodes:
        parser.error("--workers must be from 1 to the number of episodes")

    if args.address:
        ray.init(address=args.address)
    else:
        ray.init(
            address="local",
            num_cpus=args.workers,
            object_store_memory=100 << 20,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
        )
    try:
        shares = [
            rollouts.remote(args.out.resolve() / f"worker-{worker}", range(worker, args.episodes, args.workers))
            for worker in range(args.workers)
        ]
        scores = [score for share in ray.get(shares) for score in share]
    finally:
        ray.shutdown()
    print(f"{len(scores)} episodes, mean score {statistics.mean(scores):.3f}")


if __name__ == "__main__":
    main()
