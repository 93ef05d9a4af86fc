#!/bin/bash
# Ends what runs in the control group that slurm.sh made, and removes it: it would outlive the sandbox.
group=$DIR/hierarchy/$(basename "$DIR")
umount -n "$DIR"/cgroup/*/freezer "$DIR"/cgroup/* || true
for _ in $(seq 300); do
    [ -d "$group" ] || exit 0
    # shellcheck disable=SC2038 # These are pids, not names.
    find "$group" -name cgroup.procs -exec cat {} + | xargs -r kill -KILL || true
    find "$group" -depth -type d -delete || sleep 0.1
done
exit 1
