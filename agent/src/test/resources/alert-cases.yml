rule_files:
  - alerts.yml
tests:
  - interval: 1m
    input_series:
      - series: lustre_guard_last_poll_success_timestamp_seconds{instance="healthy"}
        values: 0+60x20
      - series: lustre_guard_last_poll_success_timestamp_seconds{instance="stopped"}
        values: 0+60x5 300+0x15
    alert_rule_test:
      - eval_time: 5m
        alertname: LustreGuardNotPolling
      - eval_time: 12m
        alertname: LustreGuardNotPolling
        exp_alerts:
          - exp_labels:
              instance: stopped
              severity: warning
            exp_annotations:
              summary: stopped would not hear of its eviction. Run lustre-guard check there.
  - interval: 1m
    input_series:
      - series: lustre_guard_guarded_mounts{instance="released"}
        values: 1+0x5 0+0x70
      - series: lustre_guard_guarded_mounts{instance="booting"}
        values: 0+0x10 1+0x65
      - series: lustre_guard_dry_run{instance="watching"}
        values: 1+0x75
      - series: lustre_guard_dry_run{instance="booting"}
        values: 0+0x75
      - series: lustre_guard_trouble_total{instance="released",kind="late"}
        values: 0x40
      - series: lustre_guard_trouble_total{instance="stuck",kind="late"}
        values: 0+0x5 1+0x70
      - series: lustre_guard_unwritten_bytes{instance="streaming"}
        values: 5e9+0x75
      - series: lustre_guard_unwritten_bytes{instance="bursting"}
        values: 0+0x25 5e9+0x5 0+0x45
    alert_rule_test:
      - eval_time: 30m
        alertname: LustreGuardNothingMounted
        exp_alerts:
          - exp_labels: {instance: released, severity: warning}
            exp_annotations: {summary: released has no Lustre mounted. Run lustre-guard check there.}
      - eval_time: 70m
        alertname: LustreGuardDryRun
        exp_alerts:
          - exp_labels: {instance: watching, severity: warning}
            exp_annotations: {summary: "watching is in a dry run, and would release nothing."}
      - eval_time: 7m
        alertname: LustreGuardReleaseTrouble
        exp_alerts:
          - exp_labels: {instance: stuck, kind: late, severity: critical}
            exp_annotations: {summary: "A release on stuck had trouble: late."}
      - eval_time: 30m
        alertname: LustreGuardReleaseTrouble
      - eval_time: 30m
        alertname: LustreGuardMuchUnwritten
        exp_alerts:
          - exp_labels: {instance: streaming, severity: info}
            exp_annotations: {summary: streaming keeps more unwritten data than a short notice could save.}
