#!/bin/bash
# Append your own commands, or overwrite this file: they move to onPreempt.sh.d/, and still run. # lustre-guard
[ -n "${LUSTRE_GUARD_IN_HOOK:-}" ] || JAVA_HOME='/mnt/node/opt/runtime' LUSTRE_GUARD_SETTINGS='{"mount":["/mnt/node/lustre"],"endpoint":["http://127.0.0.1:8169"],"state-dir":["/mnt/node/state"],"jetpack-home":["/mnt/node/jetpack"],"hooks-dir":["/mnt/node/hooks"],"report-dir":["/mnt/node/reports"]}' exec '/mnt/node/opt/bin/lustre-guard' hook Preempt # lustre-guard
