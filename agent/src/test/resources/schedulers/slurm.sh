#!/bin/bash
# Starts Slurm with CycleCloud's ReturnToService. The nodes n1 to n$NODES have $CPUS job slots each, and use $PROCTRACK.
# With cgroup, $CGROUP is v1 or v2. $SETTINGS has more lines for slurm.conf, and $PREFIX takes the place of "n".
set -eu
: "${NODES:=1}" "${CPUS:=2}" "${PROCTRACK:=linuxproc}" "${CGROUP:=v1}" "${SETTINGS:=}" "${PREFIX:=n}"
# The packages' own scripts would make these links.
for program in /usr/sbin/slurm*-wlm; do
    [ ! -e "$program" ] || ln -sf "$program" "${program%-wlm}"
done
mkdir -p /run/munge /etc/slurm "$DIR/slurm"
mungekey --force
munged --force
cat >/etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=n1
SlurmUser=root
AuthInfo=cred_expire=5
ProctrackType=proctrack/$PROCTRACK
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
ReturnToService=2
MailProg=/bin/true
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=3600
SuspendTimeout=600
StateSaveLocation=$DIR/slurm
SlurmdSpoolDir=$DIR/slurm/%n
SlurmctldLogFile=$DIR/slurm/slurmctld.log
SlurmdPidFile=$DIR/slurm/%n.pid
SlurmdLogFile=$DIR/slurm/%n.log
$(for ((i = 1; i <= NODES; i++)); do echo "NodeName=$PREFIX$i NodeHostname=n1 Port=$((6820 + i)) CPUs=$CPUS"; done)
PartitionName=hpc Nodes=ALL Default=YES
$SETTINGS
END
# Later versions use control groups unless they are told not to.
[[ $(slurmd -V) == *' 22.'* ]] || echo CgroupPlugin=disabled >/etc/slurm/cgroup.conf
slurmctld

for ((i = 1; i <= NODES; i++)); do
    own=$DIR/slurm/n$i
    mkdir "$own"
    if [ "$PROCTRACK" = cgroup ]; then
        # Each node sees a group of its own as the hierarchy's root. cgroup-cleanup.sh removes them.
        group=$DIR/hierarchy/$(basename "$DIR")/n$i
        top=$DIR/cgroup/n$i
        cp /etc/slurm/slurm.conf "$own"
        printf 'CgroupPlugin=cgroup/%s\nCgroupMountpoint=%s\n' "$CGROUP" "$top" >"$own/cgroup.conf"
        if [ "$CGROUP" = v1 ]; then
            mkdir -p "$group" "$top/freezer"
            mount -n --bind "$group" "$top/freezer"
        else
            mkdir -p "$group/system.slice" "$top"
            mount -n --bind "$group" "$top"
            echo IgnoreSystemd=yes >>"$own/cgroup.conf"
            export LD_PRELOAD=$DIR/only-v2.so
        fi
        # Only slurmd may be in the group: under v2 it refuses to start while anything else is.
        (
            echo $BASHPID >"$group/cgroup.procs"
            SLURM_CONF=$own/slurm.conf exec unshare --cgroup slurmd -D -N "$PREFIX$i" >/dev/null 2>&1 </dev/null
        ) &
    else
        slurmd -N "$PREFIX$i"
    fi
done
