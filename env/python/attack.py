"""Trains a player that asks nothing, and compares its test score with the suite's ceiling.

    pip install scikit-learn
    python env/python/attack.py [FLAG...]

The flags go to `userbench scenarios export`, as in --domain office. The player is gradient boosting over what a
listing shows. It is also given the number of preferences, and has the noise removed for it.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction import DictVectorizer

Offer = dict[str, Any]
Features = dict[str, float]
MOST_COLUMNS = 30


@dataclass
class Listing:
    scenario: str
    features: list[Features]
    scores: list[float]
    ceiling: float


def attributes(key: str, value: Any) -> Iterator[str]:
    """Gives a value's yes-or-no facts, such as an amenity, a fee on offer or a word of its name."""
    if isinstance(value, dict):
        for name, item in value.items():
            if item is not None:
                yield from attributes(f"{key}.{name}", item if name == "type" else "")
    elif isinstance(value, list):
        yield f"{key} has {len(value)}"
        for item in value:
            yield from attributes(key, item)
    elif isinstance(value, str):
        yield from (f"{key}={word}" for word in (value.split() if key == "name" else [value]))
    elif key != "cost":
        yield f"{key}={value}"


@cache
def combinations(columns: int, size: int) -> NDArray[np.intp]:
    return np.array(list(itertools.combinations(range(columns), size)), dtype=np.intp).reshape(-1, size)


def explanations(has: NDArray[np.bool_], cost: NDArray[np.float64]) -> Iterator[tuple[str, NDArray[np.float64]]]:
    """Counts, for each offer, the sets of attributes that leave it among few others, and as their cheapest."""
    bits = 1 << np.arange(len(cost))
    masks = bits @ has
    for size in (1, 2, 3, 4):
        left, counts = np.unique(np.bitwise_and.reduce(masks[combinations(len(masks), size)], 1), return_counts=True)
        members = (left[:, None] & bits) > 0
        cheapest = np.eye(len(cost))[np.where(members, cost, np.inf).argmin(1)]
        for suitable in (1, 2, 3):
            weights = counts * (members.sum(1) == suitable)
            total = max(weights.sum(), 1)
            yield f"member {size} {suitable}", weights @ members / total
            yield f"cheapest {size} {suitable}", weights @ cheapest / total
            yield f"strongest {size} {suitable}", (weights[:, None] * members).max(0, initial=0) / total


def describe(part: str, preferences: int, offers: list[Offer]) -> list[Features]:
    facts = [
        {fact for key, value in offer.items() if key != "id" for fact in attributes(key, value)} for offer in offers
    ]
    names = sorted(set().union(*facts))
    has = np.array([[name in own for name in names] for own in facts])
    balance = np.abs(has.mean(0) - 0.5)
    has = has[:, [i for i in np.argsort(balance, kind="stable")[:MOST_COLUMNS] if 1 < has[:, i].sum() < len(offers)]]
    cost = np.array([float(np.min(offer["cost"])) for offer in offers])
    alike = np.sort((has[:, None] == has[None]).mean(2), 1)
    columns = dict(explanations(has, cost))
    columns |= {"rank": cost.argsort().argsort(), "cost": cost / cost.mean(), "attributes": has.mean(1)}
    columns |= {"nearest": alike[:, -2], "second": alike[:, -3], "typical": alike.mean(1), "farthest": alike[:, 0]}
    common = {fact for fact in names if sum(fact in own for own in facts) >= 3}
    return [
        {name: float(column[i]) for name, column in columns.items()}
        | {f"part {part}": 1, "preferences": preferences, "id": int(offer["id"][1:])}
        | {f"{part} {fact}": 1 for fact in facts[i] & common if not fact.startswith("name=")}
        for i, offer in enumerate(offers)
    ]


def listings(split: str, flags: list[str]) -> Iterator[Listing]:
    with tempfile.TemporaryDirectory() as folder:
        # An export marks its scenarios as seen, so it gets a config folder of its own.
        environment = os.environ | dict.fromkeys(["XDG_CONFIG_HOME", "HOME", "AppData"], folder)
        program = os.environ.get("USERBENCH_BINARY", "userbench")
        command = [program, "scenarios", "export", folder, "--split", split, *flags]
        subprocess.run(command, check=True, env=environment, stdout=subprocess.DEVNULL)
        for path in sorted(Path(folder).glob("*.json")):
            for name, scenario in json.loads(path.read_text(encoding="utf-8")).items():
                for part in scenario["dimensions"]:
                    yield listing(name, part, scenario[part])


def listing(scenario: str, part: str, block: dict[str, Any]) -> Listing:
    labelled = sorted(block["options"]["correct"] + block["options"]["wrong"], key=lambda offer: offer["id"])
    offers = [{key: value for key, value in offer.items() if key not in ("type", "reason")} for offer in labelled]
    scores = [1 if o["id"] == block["best_id"] else 0.8 if o["id"] in block["correct_ids"] else 0 for o in offers]
    return Listing(scenario, describe(part, len(block["preferences"]), offers), scores, block.get("ceiling", np.nan))


def main(flags: list[str]) -> None:
    train, test = list(listings("train", flags)), list(listings("test", flags))
    vectors = DictVectorizer(sparse=False, dtype=np.float32)
    model = HistGradientBoostingRegressor(max_iter=300, random_state=0)
    model.fit(
        vectors.fit_transform([row for one in train for row in one.features]),
        [score for one in train for score in one.scores],
    )
    predicted = iter(model.predict(vectors.transform([row for one in test for row in one.features])))
    by_scenario: dict[str, list[tuple[float, float]]] = {}
    for one in test:
        pick = int(np.argmax([next(predicted) for _ in one.scores]))
        by_scenario.setdefault(one.scenario, []).append((one.scores[pick], one.ceiling))
    scores, ceilings = np.array([np.mean(parts, 0) for parts in by_scenario.values()]).T
    score, margin = scores.mean(), 1.96 * scores.std(ddof=1) / np.sqrt(len(scores))
    print(f"score {score:.3f} [{score - margin:.3f}, {score + margin:.3f}], ceiling {ceilings.mean():.3f}")
    if score - margin > ceilings.mean():
        sys.exit("the trained player beats the ceiling")


if __name__ == "__main__":
    main(sys.argv[1:])
