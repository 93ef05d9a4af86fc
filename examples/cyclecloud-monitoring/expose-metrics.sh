#!/bin/bash
# Gets the agent's metrics through cyclecloud-monitoring, whose node_exporter reads no text files and
# whose Prometheus drops every metric that it does not list. Run it as root after that project's
# scripts, before or after lustre-guard's. Running it again changes nothing.
set -euo pipefail
umask 022

options=/etc/sysconfig/node_exporter
prometheus=/opt/prometheus/prometheus.yml

if [[ ! -e $options || ! -e $prometheus ]]; then
    echo "cyclecloud-monitoring is not set up on this node, so nothing was changed."
    exit 0
fi

directory=$(sed -En 's/.*--collector\.textfile\.directory[= ]([^ "\\]+).*/\1/p' $options)
if [[ -z $directory ]]; then
    directory=/var/lib/node_exporter/textfile
    sed -i "s|^OPTIONS=\"|&--collector.textfile --collector.textfile.directory=$directory |" $options
    if ! grep -q "$directory" $options; then
        echo "$options has no line that begins OPTIONS=\". Add the textfile collector by hand." >&2
        exit 1
    fi
fi
mkdir -p "$directory" /etc/lustre-guard.conf.d

# The list is one regular expression, in node_exporter's job.
grep -q 'lustre_guard_\.\*' $prometheus || sed -i 's/|node_uname_info|/&lustre_guard_.*|/' $prometheus

echo "metrics-file = $directory/lustre-guard.prom" >/etc/lustre-guard.conf.d/40-metrics.conf

systemctl restart node_exporter prometheus
[[ ! -e /etc/systemd/system/lustre-guard.service ]] || systemctl restart lustre-guard
