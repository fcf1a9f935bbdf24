"""Loads userbench's training data with datasets, and runs a few steps of TRL's SFT and DPO trainers on it.

pip install trl
python check_training.py PATH/TO/userbench

It plays its own short episodes, needs no key or GPU, and downloads the model from Hugging Face.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers
import trl
from trl.chat_template_utils import qwen2_5_training_chat_template

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# One search, with a short listing, and two answers keep an episode within reach of a CPU.
GAME = ["--split", "train", "--envs", "travel22", "--limit", "24"]
RULES = ["max_steps=3", "wrong_choice_number=1", "noise_choice_number=0", "search_failure_interval=0"]
IGNORED = -100

Message = dict[str, Any]


def export(program: Path, folder: Path) -> None:
    env = {**os.environ, "XDG_CONFIG_HOME": str(folder), "HOME": str(folder), "APPDATA": str(folder)}
    rules = [word for rule in RULES for word in ("--set", rule)]
    for agent in ("cheapest", "random"):
        command = [str(program), "eval", "--agent", agent, "--out", "runs", *GAME, *rules]
        subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
    for kind in ("sft", "dpo"):
        with (folder / f"{kind}.jsonl").open("wb") as file:
            command = [str(program), "export", "runs", "--as", kind, "--min-score", "0.4"]
            subprocess.run(command, cwd=folder, env=env, check=True, stdout=file)


def load(path: Path) -> Any:
    """Loads a file whole and in small pieces, as a large one is read. Both must give what was written."""
    written = [json.loads(line) for line in path.read_bytes().splitlines()]
    cache = str(path.parent / "cache")
    whole = datasets.load_dataset("json", data_files=str(path), split="train", cache_dir=cache)
    pieces = datasets.load_dataset("json", data_files=str(path), split="train", cache_dir=cache, chunksize=1 << 15)
    assert whole.features == pieces.features, f"{path.name}: a column's type depends on the rows"
    assert list(whole) == list(pieces) == written, f"{path.name}: loading changed the rows"
    return whole


def calls(messages: list[Message]) -> list[str]:
    made = [call["function"] for message in messages for call in message.get("tool_calls", [])]
    return [json.dumps(function, ensure_ascii=False) for function in made]


def check_calls(trained: str, messages: list[Message]) -> None:
    assert calls(messages), "there is no call to train on"
    for call in calls(messages):
        assert call in trained, f"{call} is not among the trained tokens"


def settings(folder: Path, steps: int) -> dict[str, Any]:
    return {
        "output_dir": str(folder / "model"),
        "max_steps": steps,
        "max_length": None,  # TRL's default cuts an episode off before its answers
        "per_device_train_batch_size": 1,
        "logging_steps": 1,
        "save_strategy": "no",
        "report_to": "none",
        "disable_tqdm": True,
        "use_cpu": True,
        "bf16": False,
        "activation_checkpointing": False,
    }


def sft_trainer(data: Any, tokenizer: Any, common: dict[str, Any]) -> Any:
    config = trl.SFTConfig(assistant_only_loss=True, **common)
    trainer = trl.SFTTrainer(model=MODEL, args=config, train_dataset=data, processing_class=tokenizer)
    for row, tokens in zip(data, trainer.train_dataset, strict=True):
        labels = trainer.data_collator([tokens])["labels"][0]
        trained = tokenizer.decode(labels[labels != IGNORED])
        check_calls(trained, row["messages"])
        assert "<tool_response>" not in trained, "the replies are trained on"
        assert row["tools"][0]["function"]["description"] in tokenizer.decode(tokens["input_ids"])
    print(f"The last episode has {len(labels)} tokens, and trains on:\n{trained}")
    return trainer


def dpo_trainer(data: Any, tokenizer: Any, common: dict[str, Any]) -> Any:
    trainer = trl.DPOTrainer(model=MODEL, args=trl.DPOConfig(**common), train_dataset=data, processing_class=tokenizer)
    for row, tokens in zip(data, trainer.train_dataset, strict=True):
        batch = trainer.data_collator([tokens])
        sides = zip(batch["input_ids"], batch["completion_mask"], strict=True)
        chosen, rejected = (tokenizer.decode(ids[mask == 1]) for ids, mask in sides)
        check_calls(chosen, row["chosen"])
        check_calls(rejected, row["rejected"])
        assert calls(row["chosen"]) != calls(row["rejected"]), "the two sides make the same calls"
    print(f"The last pair begins with:\n{chosen[:160]!r}\n{rejected[:160]!r}")
    return trainer


def train(name: str, trainer: Any, steps: int) -> None:
    # Training only the last layers spares most of the backward pass.
    trainer.model.requires_grad_(False)
    trainer.model.model.layers[-2:].requires_grad_(True)
    trainer.train()
    logged = [entry for entry in trainer.state.log_history if "loss" in entry]
    assert len(logged) == steps, logged
    assert all(math.isfinite(entry["loss"]) and entry["grad_norm"] > 0 for entry in logged), logged
    print(f"{name} losses:", ", ".join(f"{entry['loss']:.3f}" for entry in logged))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="the userbench binary")
    parser.add_argument("--steps", type=int, default=3, help="of each trainer")
    args = parser.parse_args()
    torch.set_num_threads(1)
    print(", ".join(f"{name} {version(name)}" for name in ("trl", "transformers", "datasets", "torch")))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        export(args.program.resolve(), folder)
        sft, dpo = load(folder / "sft.jsonl"), load(folder / "dpo.jsonl")
        tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        own = tokenizer.apply_chat_template(sft[0]["messages"], tools=sft[0]["tools"], tokenize=False)
        print("The model's own template renders tool calls:", "interact_with_env" in own)
        # This one has the same special tokens, renders calls and tools, and marks the assistant's turns.
        tokenizer.chat_template = qwen2_5_training_chat_template
        common = settings(folder, args.steps)
        train("SFT", sft_trainer(sft, tokenizer, common), args.steps)
        train("DPO", dpo_trainer(dpo, tokenizer, common), args.steps)


if __name__ == "__main__":
    main()
