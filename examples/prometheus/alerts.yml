groups:
  - name: lustre-guard
    rules:
      # The file stays behind when the agent dies, so this covers a dead agent too.
      # The wait allows for Azure's first answer, which can take two minutes.
      - alert: LustreGuardNotPolling
        expr: time() - lustre_guard_last_poll_success_timestamp_seconds > 60
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} would not hear of its eviction. Run lustre-guard check there."

      # Lustre never came up, or the node was released and its VM stayed.
      - alert: LustreGuardNothingMounted
        expr: lustre_guard_guarded_mounts == 0
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has no Lustre mounted. Run lustre-guard check there."

      - alert: LustreGuardDryRun
        expr: lustre_guard_dry_run == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is in a dry run, and would release nothing."

      # It fires only if the node lives to be scraped. The records miss none.
      - alert: LustreGuardReleaseTrouble
        expr: increase(lustre_guard_trouble_total[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "A release on {{ $labels.instance }} had trouble: {{ $labels.kind }}."

      # Make the figure what one of your nodes can write in 10 s.
      - alert: LustreGuardMuchUnwritten
        expr: lustre_guard_unwritten_bytes > 4 * 2^30
        for: 10m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} keeps more unwritten data than a short notice could save."
