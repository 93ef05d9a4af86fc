#!/bin/bash
# Takes cyclecloud-amlfs's commands out of jetpack's hooks: they kill jobs for a pause of a few seconds,
# and before the scheduler can requeue them. Other projects' commands stay.
files=$(PATH=/usr/bin:/bin readlink -f "$0") && files=${files%/*}/../files
# shellcheck source=../files/lib/common.sh
. "$files/lib/common.sh"
# shellcheck source=../files/lib/jetpack.sh
. "$files/lib/jetpack.sh"

# Where the agent cannot take over, the old hooks are better than none.
refuse_unsupported_system

# Version 1.0.0 of the agent moved what it found in the hooks into the .d directories.
for hook in "$jetpack_home"/scripts/on{Preempt,Terminate,Reboot,Redeploy,Freeze}.sh{,.d/*.sh}; do
    if [[ ! -f $hook ]] || ! grep -IqE 'unmount_lustre\.log|Lustre filesystem unmounted from' "$hook"; then
        continue
    fi
    rest=$(awk -f "$files/without-amlfs-hook.awk" "$hook")
    if [[ $rest != "$(<"$hook")" ]]; then
        put "$hook.cyclecloud-amlfs" 600 <"$hook"
        if printf '%s\n' "$rest" | grep -vE '^[[:space:]]*(#|$)' >/dev/null; then
            printf '%s\n' "$rest" | put "$hook" "$(stat -c %a "$hook")"
        else
            rm "$hook"
        fi
        say "disabled cyclecloud-amlfs's commands in $hook; the old file is $hook.cyclecloud-amlfs"
    fi
    if [[ $rest == *fuser*-k* ]]; then
        warn "$hook still kills processes with fuser, in lines that were edited on this site. Remove them."
    fi
done
