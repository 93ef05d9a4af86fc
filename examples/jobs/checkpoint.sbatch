#!/bin/bash
#SBATCH --job-name=resumable
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -u

# A requeued job keeps its id, so the next run finds this file. Submit from a shared directory.
checkpoint=checkpoint.$SLURM_JOB_ID

# Put your program here. This one counts, and saves its state when it gets USR1 or TERM.
solver() {
    local step=0 stop=false
    trap 'stop=true' USR1 TERM
    [ ! -e "$checkpoint" ] || step=$(<"$checkpoint")
    echo "starting at step $step"
    while ((step < ${STEPS:-600})); do
        if $stop; then
            # The last checkpoint stays whole if the VM goes in the middle of this.
            echo "$step" >"$checkpoint.new" && sync "$checkpoint.new" && mv "$checkpoint.new" "$checkpoint"
            echo "saved at step $step"
            return 1
        fi
        sleep 0.1 && echo "did step $((++step))"
    done
    rm -f "$checkpoint"
    echo finished
}

# In the background, because bash runs no trap while it waits for a foreground command.
solver &
pid=$!
trap 'kill -USR1 $pid' USR1

# A trap cuts "wait" short, and the job must not end before the program has saved.
until wait $pid; do
    status=$?
    kill -0 $pid 2>/dev/null || exit $status
done
