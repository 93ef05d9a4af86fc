#!/bin/bash
# Starts OpenPBS with the nodes n1 and n2, as cyclecloud-pbspro sets it up. Unless it is in /opt/pbs, the stand-in is put there.
set -eu
if [ ! -e /opt/pbs/sbin/pbs_server.bin ]; then
    mkdir -p /opt/pbs/{bin,sbin}
    for command in pbsnodes pbsdsh qalter qmsg qrerun qselect qsig qstat qsub; do
        ln -s "$DIR/openpbs.py" /opt/pbs/bin/$command
    done
    # The agent knows a daemon by its program. n2's has another name, since it is not this node's.
    cp /usr/bin/python3 /opt/pbs/sbin/pbs_mom
    cp /usr/bin/python3 /opt/pbs/sbin/other_mom
    setsid python3 -IS "$DIR/openpbs.py" server &
    setsid /opt/pbs/sbin/pbs_mom -IS "$DIR/openpbs.py" mom n1 &
    setsid /opt/pbs/sbin/other_mom -IS "$DIR/openpbs.py" mom n2 &
    exit
fi

export PATH=/usr/lib/postgresql/15/bin:$PATH:/opt/pbs/bin
ln -sf /usr/lib/postgresql/15/bin/psql /usr/bin/psql
grep -q ^postgres: /etc/passwd || useradd --system --create-home --home-dir /var/lib/postgresql --shell /bin/bash postgres
install -d -o postgres /run/postgresql
chmod 4755 /opt/pbs/sbin/pbs_{iff,rcp}
/opt/pbs/libexec/pbs_postinstall
sed -i 's/^PBS_START_MOM=.*/PBS_START_MOM=1/' /etc/pbs.conf
# shellcheck disable=SC2016
printf '%s\n' '$usecp *:/ /' >>/var/spool/pbs/mom_priv/config
mkdir /var/spool/pbs2
cp -a /var/spool/pbs/{aux,checkpoint,mom_logs,mom_priv,pbs_environment,spool,undelivered} /var/spool/pbs2
/opt/pbs/libexec/pbs_init.d start

sed 's,^PBS_HOME=.*,&2,' /etc/pbs.conf >/etc/pbs2.conf
printf '%s\n' PBS_MOM_SERVICE_PORT=15012 PBS_MANAGER_SERVICE_PORT=15013 >>/etc/pbs2.conf
cp /opt/pbs/sbin/{pbs,other}_mom
PBS_CONF_FILE=/etc/pbs2.conf unshare --uts sh -c 'hostname n2; exec /opt/pbs/sbin/other_mom'
until qmgr -c 'set server managers = root@*'; do sleep 0.5; done
qmgr -c 'set server flatuid = true, acl_roots = root, scheduler_iteration = 2'
qmgr -c 'list node n1' || qmgr -c 'create node n1'
qmgr -c 'create node n2 Port=15012'
qmgr -c 'set node n1,n2 resources_available.ncpus = 64'
