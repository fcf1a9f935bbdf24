"""Times reset() against json.load of the published data, which the reference code does for each episode.

python benchmark.py PATH/TO/UserBench
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from userbench import TravelEnv, TravelGymConfig

TARGET = 100
LOADS = 3
RESETS = 500


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = work()  # held, so that freeing it is not timed
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def load(files: list[Path]) -> list[object]:
    loaded = []
    for path in files:
        with path.open(encoding="utf-8") as file:
            loaded.append(json.load(file))
    return loaded


def time_resets(config: TravelGymConfig) -> tuple[float, list[float]]:
    with TravelEnv(config) as env:
        return seconds(env.reset), [seconds(env.reset) for _ in range(RESETS)]


def main() -> int:
    parser = argparse.ArgumentParser(description="Time reset() against json.load of the published data.")
    parser.add_argument("data", type=Path, help="a UserBench clone")
    data = parser.parse_args().data
    files = sorted(data.rglob("travelgym_data_*.json"))
    if not files:
        parser.error(f"{data} has no travelgym_data_*.json; give a UserBench clone")

    baseline = min(seconds(partial(load, files)) for _ in range(LOADS))
    size = sum(path.stat().st_size for path in files) / 1e6
    print(f"json.load of {len(files)} files, {size:.0f} MB: {baseline * 1e3:.0f} ms, the best of {LOADS}")
    print(f"{'scenarios':10} {'recorded':9} {'first ms':>9} {'mean ms':>8} {'p99 ms':>7} {'times faster':>13}")
    ratios = []
    for name, source in (("published", data), ("built-in", None)):
        for record in (True, False):
            with tempfile.TemporaryDirectory() as out:
                config = TravelGymConfig(data=source, split="all", seed=0, record=record, out=out if record else None)
                first, later = time_resets(config)
            mean, p99 = statistics.mean(later), statistics.quantiles(later, n=100)[-1]
            ratios.append(baseline / mean)
            print(f"{name:10} {record!s:9} {first * 1e3:9.0f} {mean * 1e3:8.2f} {p99 * 1e3:7.2f} {ratios[-1]:13.0f}")
    print(f"The target of {TARGET} times is {'met' if min(ratios) >= TARGET else 'missed'}.")
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
