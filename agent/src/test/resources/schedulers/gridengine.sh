#!/bin/bash
# Starts Grid Engine with two queues of $SLOTS slots.
set -eu
export SGE_ROOT=/var/lib/gridengine SGE_CELL=default
share=/usr/share/gridengine
common=$SGE_ROOT/default/common
mkdir -p $common /var/spool/gridengine/{qmaster,execd,spooldb}
sed 's/^admin_user.*/admin_user none/' $share/default-bootstrap >$common/bootstrap
echo n1 >$common/act_qmaster
echo 'n1 localhost' >$common/host_aliases
sed -i -E 's/^(min_[ug]id).*/\1 0/; s/^(load_report_time).*/\1 00:00:05/; s/^(mailer).*/\1 \/bin\/true/; s/flush_time=[0-9:]*/flush_time=00:00:01/' \
    $share/default-configuration
$share/scripts/init_cluster $SGE_ROOT default /var/spool/gridengine/spooldb root
sge_qmaster
until qconf -as n1; do sleep 0.2; done
qconf -ssconf | sed -E 's/^(schedule_interval).*/\1 0:0:1/' >"$DIR/scheduler.conf"
qconf -Msconf "$DIR/scheduler.conf"
sge_execd
for queue in all.q other.q; do
    qconf -sq | sed -E "s/^(qname).*/\1 $queue/; s/^(hostlist).*/\1 n1/; s/^(slots).*/\1 ${SLOTS:-3}/; s/^(shell) .*/\1 \/bin\/sh/
        s/^(load_thresholds|pe_list).*/\1 NONE/" >"$DIR/queue.conf"
    qconf -Aq "$DIR/queue.conf"
done
