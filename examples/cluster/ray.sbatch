#!/bin/bash
# Starts a Ray cluster on the job's nodes, and runs `orchestrate` on it with this script's arguments:
#
#     sbatch --nodes 4 --cpus-per-task 16 ray.sbatch --bots mine,expert --out results/big
#
# Submit it from your project's folder, with the arena's environment active.
#SBATCH --job-name=arena
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
set -euo pipefail

# The token keeps out the cluster's other users. It reaches the nodes in the job's environment.
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex())')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=nowhere

# Other jobs may share these nodes, so the folder and the ports are this job's own.
RAY_TMPDIR=$(mktemp -d /tmp/ray-XXXXXX)
export RAY_TMPDIR
port=$((20000 + SLURM_JOB_ID % 10000))
common=(--num-gpus=0 --object-store-memory=500000000 --min-worker-port=0 --max-worker-port=0
    --dashboard-agent-listen-port=0)

# The head plays no games. Without this file in its home, it asks cloud metadata addresses where it
# is. Slurm ends its processes with the job.
echo '{}' >"$RAY_TMPDIR/ray_bootstrap_config.yaml"
HOME=$RAY_TMPDIR ray start --head --port=$port --num-cpus=0 --include-dashboard=false \
    "${common[@]}" >/dev/null
RAY_ADDRESS=$(hostname):$port
export RAY_ADDRESS

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    ray start --block --address="$RAY_ADDRESS" --num-cpus="$SLURM_CPUS_PER_TASK" "${common[@]}" \
    >/dev/null &
orchestrate "$@" &

# The job ends with the driver, or when it has no nodes left.
trap 'kill $(jobs -p) 2>/dev/null || true; wait; srun rm -rf "$RAY_TMPDIR"' EXIT
wait -n
