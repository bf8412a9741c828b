# Gauges from the record are the same on every replica, so rules take their max. Counters are each replica's own, and are summed.
groups:
  - name: callyard
    rules:
      - alert: CallyardDown
        expr: absent(callyard_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No orchestrator is ready. If one runs, its /readyz names the part that does not answer.

      - alert: CallyardReplicaNotReady
        expr: callyard_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database, NATS or Temporal."

      - alert: CallyardNearlyFull
        expr: max(callyard_active_tasks) / min(callyard_active_tasks_limit) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of limits.active_tasks is in use. At the limit, new work gets 429."

      - alert: CallyardTasksFailing
        expr: |
          sum by (agent) (rate(callyard_tasks_ended_total{status="failed", agent!=""}[15m]))
            / sum by (agent) (rate(callyard_tasks_ended_total[15m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the tasks of {{ $labels.agent }} fail."

      # No workers and no calls is a pool that has scaled to zero.
      - alert: CallyardToolHasNoWorkers
        expr: max by (tool) (callyard_tool_queued_calls) > 0 and max by (tool) (callyard_tool_workers) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} calls wait for {{ $labels.tool }}, and no worker serves it."

      - alert: CallyardToolIsBehind
        expr: max by (tool) (callyard_tool_oldest_queued_call_age_seconds) > 120 and max by (tool) (callyard_tool_workers) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A call has waited {{ $value | humanizeDuration }} for {{ $labels.tool }}. Add workers, or raise the tool's limits."

      # The outcome failed is a tool's definite answer, such as "no such order", and no fault.
      - alert: CallyardToolIsFailing
        expr: |
          sum by (tool) (rate(callyard_tool_attempts_total{outcome=~"no_effect|unknown"}[5m]))
            / sum by (tool) (rate(callyard_tool_attempts_total[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the attempts at {{ $labels.tool }} get no answer from it."

      - alert: CallyardModelIsFailing
        expr: |
          sum by (model) (rate(callyard_model_requests_total{outcome!~"succeeded|cancelled"}[5m]))
            / sum by (model) (rate(callyard_model_requests_total[5m])) > 0.25
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests to the model {{ $labels.model }} fail."

      - alert: CallyardOutcomeUnknown
        expr: max(callyard_open_requests{kind="outcome"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} calls may or may not have taken effect. Find out, and tell Callyard with `callyard settle`."

      - alert: CallyardRequestIsWaiting
        expr: max by (kind) (callyard_oldest_open_request_age_seconds{kind=~"approval|handoff"}) > 4 * 3600
        labels: {severity: warning}
        annotations:
          summary: "The oldest {{ $labels.kind }} has waited {{ $value | humanizeDuration }}."

      - alert: CallyardIsPaused
        expr: max(callyard_pauses) > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "Calls have been paused for four hours. `callyard pauses` says which, and why."
