#!/bin/sh
# OpenPBS's qstat, for its full listing of named jobs on one line an attribute. It prints as display_statjob() and
# prt_attr() in src/cmds/qstat.c do, and knows no other form.
[ "$1 $2" = "-f -w" ] && [ $# -gt 2 ] || exit 2
shift 2
for job; do
    printf 'Job Id: %s.internal.cloudapp.net\n' "$job"
    printf '    %s\n' "Job_Name = run-${job%%[.[]*}" 'Job_Owner = modeller@login.internal.cloudapp.net' 'job_state = R' \
        'Variable_List = PBS_O_HOME=/home/modeller,NOTE=a\nJob Id: 12.server\n    Job_Name = forged'
    echo
done
