#!/usr/bin/env bash
# Scores the project in this folder on a Slurm array, then joins the parts in RESULTS/whole.
# The project, RESULTS and `mutate` must be at the same paths on every node.
#
#   slurm.sh RESULTS SHARDS MIN_SCORE [FLAG...]   the flags are for `mutate`
#
# Choose a partition or time limit with sbatch's own variables, such as SBATCH_PARTITION.
set -euo pipefail
if (($# < 3)); then
    sed -n 's/^#   //p' "$0" >&2
    exit 1
fi
mkdir -p "$1/logs"
# Logs inside the project would make each task's sources differ, unless they are marked as output.
echo "Signature: 8a477f597d28d172789f06886806bc55" >"$1/logs/CACHEDIR.TAG"
RESULTS=$(realpath "$1")
export RESULTS
shards=$2 least=$3
shift 3

# Runs in one target directory take turns, so each task builds in its own. If a task fails, the join
# says which part is missing, and its log says why.
rm -f "$RESULTS"/shard-*/mutants.mergelens
sbatch --wait --job-name=mutate --array="0-$((shards - 1))" --output="$RESULTS/logs/%a.log" \
    /dev/stdin "$@" <<'TASK' || true
#!/usr/bin/env bash
CARGO_TARGET_DIR=$(mktemp -d)
export CARGO_TARGET_DIR
trap 'rm -rf "$CARGO_TARGET_DIR"' EXIT
mutate --shard auto --min-score 0 --out "$RESULTS/shard-$SLURM_ARRAY_TASK_ID" "$@"
TASK

mapfile -t parts < <(seq -f "shard-%g" 0 $((shards - 1)))
cd "$RESULTS"
mutate combine "${parts[@]}" --out whole --min-score "$least"
