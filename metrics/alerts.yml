# Prometheus alert rules for pdrun. Name this file under rule_files, and set the limits to suit your service.
groups:
  - name: pdrun
    rules:
      - alert: PdrunOpErrors
        # Missed ops never ran, so they are no share of those that did. PdrunFallingBehind fires before any are missed.
        expr: |
          sum by (workload, phase, op) (rate(pdrun_op_errors_total{error!="Missed"}[1m]))
            / sum by (workload, phase, op) (rate(pdrun_ops_total[1m])) > 0.05
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of op {{ $labels.op }} fail, in phase {{ $labels.phase }} of {{ $labels.workload }}"
      - alert: PdrunSlowOps
        expr: histogram_quantile(0.99, sum by (le, workload, phase, op) (rate(pdrun_op_response_seconds_bucket[1m]))) > 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Op {{ $labels.op }} has a p99 of {{ $value | humanizeDuration }}, in phase {{ $labels.phase }} of {{ $labels.workload }}"
      - alert: PdrunFallingBehind
        # The backlog counts the ops in flight, of which each fiber may have one without the phase being late.
        expr: (pdrun_phase_backlog - pdrun_phase_concurrency) / (pdrun_phase_target_rate > 0) > 1
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: "Phase {{ $labels.phase }} of {{ $labels.workload }} is {{ $value | humanizeDuration }} behind its rate"
      - alert: PdrunFiberRestarts
        expr: sum by (scope) (increase(pdrun_fiber_restarts_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Fibers of {{ $labels.scope }} have been restarted after a panic"
