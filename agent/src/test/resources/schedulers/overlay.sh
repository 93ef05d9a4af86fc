#!/bin/bash
# Lays the trees in $LAYERS, the first uppermost, over the sandbox's own view of the system, and names it n1.
set -eu
for top in usr etc var opt; do
    lower=''
    for layer in ${LAYERS//:/ }; do
        [ ! -d "$layer/$top" ] || lower+=$layer/$top:
    done
    mkdir -p "$DIR/upper/$top" "$DIR/work/$top"
    mount -n -t overlay overlay -o "lowerdir=$lower/$top,upperdir=$DIR/upper/$top,workdir=$DIR/work/$top" "/$top"
done
mount -n -t tmpfs -o mode=755 run /run
ip link set lo up
# The schedulers and Open MPI want an interface that is not loopback. This pair leads nowhere else.
ip link add eth0 up type veth peer name eth1
ip link set eth1 up
ip address add 10.99.0.1/32 dev eth0
ip address add 10.99.0.2/32 dev eth0
hostname n1
printf '127.0.0.1 localhost\n10.99.0.1 n1\n10.99.0.2 n2\n' >/etc/hosts
# The packages' own scripts would make these.
ln -sf orterun /usr/bin/mpirun
echo modeller:x:20001:20001::/run/modeller:/bin/bash >>/etc/passwd
echo modeller:x:20001: >>/etc/group
install -d -o 20001 /run/modeller
mkdir -m 777 "$DIR/out"
