#!/usr/bin/env bash
# Puts a small real model in every seat, and prints how it did. The transcripts stay in FOLDER.
#
#   scripts/real-model/run.sh FOLDER [STEP...]
#
# It needs userbench and llama.cpp on PATH, and to convert the model, Python with torch, gguf, safetensors and
# huggingface_hub. The games are cut down so that two cores finish in under an hour. Running it again resumes.
set -euo pipefail
repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
model=${MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
port=${PORT:-8089}
mkdir -p "${1:?name a folder}" && cd "$1" && shift
name=${model##*/} url=http://127.0.0.1:$port/v1

if [[ ! -f $name.gguf ]]; then
	python3 "$repository/scripts/real-model/to_gguf.py" "$model" full.gguf
	llama-quantize full.gguf "$name.gguf" Q4_0
	rm full.gguf
fi
# The model's own chat template leaves out tools and their calls.
llama-server --model "$name.gguf" --alias "$name" --host 127.0.0.1 --port "$port" --ctx-size 8192 --parallel 1 --poll 0 \
	--jinja --chat-template-file "$repository/internal/setup/testdata/tools.jinja" >server.log 2>&1 &
trap 'kill $!' EXIT
curl --silent --fail --retry 120 --retry-delay 1 --retry-all-errors --output /dev/null "http://127.0.0.1:$port/health"

# Your own settings play no part, and no scenario is marked as seen for you.
export XDG_CONFIG_HOME=$PWD/config HOME=$PWD/config
cat >small.toml <<TOML
rules = { wrong_choice_number = 2, noise_choice_number = 0 }
agent = { base_url = "$url", max_tokens = 256, reprompts = 1 }
user = { base_url = "$url", max_tokens = 256, reasks = 1 }
judge = { base_url = "$url", max_tokens = 256, reasks = 1 }
eval = { concurrency = 1, retries = 0 }
TOML

evaluate() { userbench eval --config small.toml --envs travel22 --limit 2 --plain --out runs "$@"; }

step_agent() { evaluate --agent "$name" --spec --set max_steps=4; }
# Without the penalty, the model repeats itself until the cap.
step_spec() { evaluate --agent "$name" --spec --set max_steps=1 --set agent.extra.repeat_penalty=1.15; }
step_traveller() { evaluate --agent asker --user "$name" --persona random --experience --set max_steps=6; }
step_reader() { evaluate --agent "$name" --scaffold buddy --set max_steps=8; }

step_judge() {
	evaluate --sweep agent.name=asker,random --set max_steps=8 --out pairs >/dev/null
	userbench compare pairs --config small.toml --judge "$name" --concurrency 1
}

step_audit() {
	gzip -dc "$repository/env/offline/testdata/unseen/set10.jsonl.gz" | awk 'NR % 50 == 0' >rows.jsonl
	userbench audit rows.jsonl --config small.toml --user "$name" --concurrency 1
}

steps=("$@")
[[ $# -gt 0 ]] || steps=(agent spec traveller reader judge audit)
for step in "${steps[@]}"; do
	echo "== $step"
	"step_$step" || echo "$step exited with $?"
done
