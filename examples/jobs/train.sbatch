#!/bin/bash
#SBATCH --job-name=train
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append

# With exec, Python takes the shell's place, and so gets the warning.
exec python3 -u train.py "checkpoint.$SLURM_JOB_ID"
