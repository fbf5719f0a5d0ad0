#!/bin/sh
# Four shards of a workload, as a Slurm job array. Submit it from this folder, on a file system that the nodes share.
#   sbatch array.sh load.yaml base_url=http://shop:8080
#SBATCH --array=0-3
#SBATCH --no-requeue
exec sh shard.sh "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" "results/$SLURM_ARRAY_JOB_ID" "$@"
