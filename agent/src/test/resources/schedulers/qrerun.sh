#!/bin/sh
# OpenPBS's qrerun, for the jobs that pbsnodes.sh lists. It refuses what src/cmds/qrerun.c refuses, and like
# that exits with the low byte of the server's error (src/include/pbs_error.h).
echo "qrerun $*" >>"$DIR/pbs/changes"

usage() {
    echo "usage: qrerun [-W force] job_identifier..." >&2
    exit 2
}

force=false status=0
while getopts W: flag; do
    [ "$flag:${OPTARG:-}" = W:force ] || usage
    force=true
done
shift $((OPTIND - 1))
[ $# -gt 0 ] || usage

refuse() {
    echo "qrerun: $2" >&2
    status=$(($1 % 256))
}

# pbs_mom sends the job's session SIGTERM (req_signaljob() in src/resmom/requests.c), and the server answers only
# once the job has ended (req_rerunjob2() in src/server/req_rerun.c).
end() {
    read -r session 2>/dev/null <"$DIR/pbs/session.$1" || return 0
    kill -s TERM -- "-$session"
    while kill -0 "$session" 2>/dev/null; do sleep 0.5; done
}

for job; do
    case ${job%.server} in
        12 | '13[4]' | '13[]' | 1??) end "${job%.server}" ;;
        14) $force || refuse 15038 "job is not rerunnable $job" ;;
        */* | [!0-9]* | '') refuse 1 "illegally formed job identifier: $job" ;;
        *) refuse 15001 "Unknown Job Id $job" ;;
    esac
done
exit $status
