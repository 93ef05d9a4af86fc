#!/bin/bash
#SBATCH --job-name=solver
#SBATCH --ntasks=2
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append

# Open MPI passes USR1 on to the ranks on every node. On SIGTERM it would kill them.
# It runs in the background, because bash runs no trap while it waits for a foreground command.
mpirun python3 solver.py "checkpoint.$SLURM_JOB_ID" &
launcher=$!
trap 'kill -USR1 $launcher' USR1

# A trap cuts "wait" short, and the job must not end before the ranks have saved.
until wait $launcher; do
    status=$?
    kill -0 $launcher 2>/dev/null || exit $status
done
