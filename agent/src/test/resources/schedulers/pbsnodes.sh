#!/bin/sh
# OpenPBS's pbsnodes, for one node with a plain job on two cores, a subjob, and a job that may not be rerun.
# It refuses what main() in OpenPBS's src/cmds/pbsnodes.c refuses, and prints as prt_node() there does.
cd "$DIR/pbs" || exit

usage() {
    echo "usage: pbsnodes [-{o|r}][-C comment][-s server] host host ..." >&2
    exit 1
}

call="pbsnodes $*" state=''
unset comment
while getopts orC: flag; do
    case $flag:$state in
        o:) state=offline,job-busy ;;
        r:) state=free ;;
        C:*) comment=$OPTARG ;;
        *) usage ;;
    esac
done
shift $((OPTIND - 1))
[ $# -gt 0 ] || usage
for host; do
    [ "$host" = n1 ] && continue
    echo "Node: $host,  Error: Unknown node " >&2
    exit 1
done

if [ -n "$state${comment+given}" ]; then
    [ -z "$state" ] || echo "$state" >state
    # marknode() has room for 79 characters.
    [ -z "${comment+given}" ] || printf %.79s "$comment" >comment
    echo "$call" >>changes
    exit
fi
printf '%s\n' n1
printf '     %s\n' 'Mom = n1.internal.cloudapp.net' 'Port = 15002' 'ntype = PBS' "state = $(cat state)" 'pcpus = 4' \
    "jobs = 12.server/0, 12.server/1, 13[4].server/2, 14.server/3, 13[].server$(cat more-jobs 2>/dev/null)" \
    'resources_available.ncpus = 4'
[ ! -s comment ] || printf '     comment = %s\n' "$(cat comment)"
printf '     resv_enable = True\n\n'
