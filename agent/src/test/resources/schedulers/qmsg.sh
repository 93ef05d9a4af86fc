#!/bin/sh
# OpenPBS's qmsg. It refuses what src/cmds/qmsg.c and req_messagejob() in src/server/req_message.c refuse.
while getopts EO flag; do
    [ "$flag" != '?' ] || exit 2
done
shift $((OPTIND - 1))
[ $# -gt 1 ] || exit 2
message=$1 status=0
shift
for job; do
    case $job in
        *\[*) echo "qmsg: not supported for Array Jobs $job" >&2; status=$((15029 % 256)) ;;
        *) printf '%.256s\n' "$message" >>"$DIR/pbs/stderr.$job" ;;
    esac
done
exit $status
