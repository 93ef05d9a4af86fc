#!/bin/bash
# Starts Slurm with CycleCloud's ReturnToService. The nodes n1 to n$NODES have $CPUS job slots each, and use $PROCTRACK.
set -eu
: "${NODES:=1}" "${CPUS:=2}" "${PROCTRACK:=linuxproc}"
# The packages' own scripts would make these links.
for program in /usr/sbin/slurm*-wlm; do
    ln -sf "$program" "${program%-wlm}"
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
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
MailProg=/bin/true
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=3600
SuspendTimeout=600
StateSaveLocation=$DIR/slurm
SlurmdSpoolDir=$DIR/slurm/%n
SlurmctldLogFile=$DIR/slurm/slurmctld.log
SlurmdLogFile=$DIR/slurm/%n.log
$(for ((i = 1; i <= NODES; i++)); do echo "NodeName=n$i NodeHostname=n1 Port=$((6820 + i)) CPUs=$CPUS"; done)
PartitionName=hpc Nodes=ALL Default=YES
END
slurmctld

launch=(env)
if [ "$PROCTRACK" = cgroup ]; then
    # Slurm sees a group of its own as the hierarchy's root. cgroup-cleanup.sh removes it.
    group=$DIR/freezer/$(basename "$DIR")
    mkdir -p "$group" "$DIR/cgroup/freezer"
    mount -n --bind "$group" "$DIR/cgroup/freezer"
    printf 'CgroupPlugin=cgroup/v1\nCgroupMountpoint=%s\n' "$DIR/cgroup" >/etc/slurm/cgroup.conf
    echo $$ >"$group/cgroup.procs"
    launch=(unshare --cgroup)
fi
for ((i = 1; i <= NODES; i++)); do
    mkdir "$DIR/slurm/n$i"
    "${launch[@]}" slurmd -N "n$i"
done
