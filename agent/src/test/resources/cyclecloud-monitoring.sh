#!/bin/bash
# Leaves a sandbox as Azure/cyclecloud-monitoring 1.0.7 leaves a node, as far as the recipe can tell:
# node_exporter's default collectors are off, and Prometheus keeps a list of names.
# Its sysconfig.node_exporter and node_exporter.yml are the source.
set -eu
for top in etc opt var; do
    mkdir -p "$DIR/upper/$top" "$DIR/work/$top"
    mount -n -t overlay overlay -o "lowerdir=/$top,upperdir=$DIR/upper/$top,workdir=$DIR/work/$top" "/$top"
done
ip link set lo up
mkdir -p /etc/sysconfig /opt/prometheus "$DIR/bin"
cat >/etc/sysconfig/node_exporter <<'END'
OPTIONS="--collector.disable-defaults \
--collector.uname \
--collector.time"
END
# There the cluster's label is an external one, which only the remote store shows.
cat >/opt/prometheus/prometheus.yml <<'END'
global:
  scrape_interval: 1s
scrape_configs:
  - job_name: node_exporter
    static_configs:
      - targets: ["127.0.0.1:9100"]
        labels: {cluster: test}
    metric_relabel_configs:
      - source_labels: [__name__]
        regex: 'node_boot_time_seconds|node_uname_info|node_time_seconds'
        action: keep
END
cat >"$DIR/bin/systemctl" <<'END'
#!/bin/sh
echo "$*" >>"$DIR/systemctl.calls"
END
chmod +x "$DIR/bin/systemctl"
