"""Plays and scores an episode with an installed userbench, through the command and through TravelEnv.

.ci/install runs this in an empty folder, with the Python of an environment that is not activated.
"""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import userbench

SCENARIO = "travel22-1"
PROGRAM = Path(sysconfig.get_path("scripts"), "userbench")


def run(*arguments: str, stdin: str = "") -> str:
    return subprocess.run([PROGRAM, *arguments], input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def check_contents() -> None:
    assert not shutil.which("go"), "Go is on PATH"
    assert Path(userbench.__file__).is_relative_to(sys.prefix), userbench.__file__
    assert not PROGRAM.read_bytes().startswith(b"#!"), "the command is a launcher"
    named = run("--version").strip()
    assert named.partition("+")[0] == f"userbench {importlib.metadata.version('userbench')}", named


def best_steps() -> list[str]:
    run("eval", "--agent=oracle", f"--scenario={SCENARIO}", "--out=oracle")
    (transcript,) = Path("oracle").glob("*/*.jsonl")
    records = [json.loads(line) for line in transcript.read_bytes().splitlines()]
    return [f"[{record['choice']}] {record['content']}" for record in records if record["type"] == "turn"]


def play_by_command(steps: list[str], out: str) -> None:
    run("play", "--json", f"--scenario={SCENARIO}", f"--out={out}", stdin="\n".join(steps) + "\n")


def play_by_env(steps: list[str], out: str) -> None:
    with userbench.TravelEnv(out=out) as env:
        env.reset(seed=0, options={"scenario": SCENARIO})
        for step in steps:
            env.step(step)


def check_full_score(out: str) -> None:
    run("verify", out)
    (group,) = json.loads(run("report", out, "--format=json"))["groups"]
    assert (group["episodes"], group["score"]) == (1, 1), group
    print(f"{out}: 1 episode, verified, with a score of {group['score']}")


def put_another_on_path() -> None:
    other = Path("other", "userbench").resolve()
    other.parent.mkdir()
    other.write_text("#!/bin/sh\necho 'the userbench on PATH was run' >&2\nexit 1\n")
    other.chmod(0o755)
    os.environ["PATH"] = str(other.parent)


def main() -> None:
    check_contents()
    steps = best_steps()
    play_by_command(steps, "command")
    check_full_score("command")
    put_another_on_path()
    play_by_env(steps, "env")
    check_full_score("env")


if __name__ == "__main__":
    main()
