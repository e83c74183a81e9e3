# Prometheus rules. Series without a namespace label work too: they count as one shop.
groups:
  - name: levee
    rules:
      - alert: LeveeAbsent
        expr: absent(levee_members)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Levee pod is being scraped.
          runbook: docs/runbook.md#leveeabsent

      - alert: LeveeFailingRequests
        expr: |
          sum by (namespace) (rate(levee_responses_total{status="5xx"}[5m]))
            / sum by (namespace) (rate(levee_responses_total[5m])) > 0.01
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of requests fail.
          runbook: docs/runbook.md#leveefailingrequests

      - alert: LeveeFailingReservations
        expr: |
          sum by (namespace) (rate(levee_reservations_total{outcome="failed"}[5m]))
            / sum by (namespace) (rate(levee_reservations_total[5m])) > 0.05
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: More than 5% of reservations get neither a grant nor a refusal.
          runbook: docs/runbook.md#leveefailingreservations

      - alert: LeveeLeaseLost
        expr: avg_over_time(levee_lease_held[2m]) < 0.75
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A pod is without its lease, and cannot answer from memory.
          runbook: docs/runbook.md#leveeleaselost

      - alert: LeveeAuditMismatch
        expr: increase(levee_audit_mismatches_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: A cached entry differed from MySQL.
          runbook: docs/runbook.md#leveeauditmismatch

      - alert: LeveeServingStale
        expr: sum by (namespace) (rate(levee_answers_total{tier="stale"}[2m])) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: Stale copies are being served because MySQL fails.
          runbook: docs/runbook.md#leveeservingstale

      - alert: LeveeBreakerOpen
        expr: |
          levee_breaker_open == 1
            and on (namespace, instance) rate(levee_shed_total[2m]) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A circuit breaker is refusing reads.
          runbook: docs/runbook.md#leveebreakeropen

      - alert: LeveeTokensRefused
        expr: sum by (namespace, cause) (rate(levee_tokens_refused_total{cause!~"expired|malformed"}[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Tokens keep being refused.
          runbook: docs/runbook.md#leveetokensrefused

      - alert: LeveeJwksFailing
        expr: levee_jwks_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A pod cannot fetch the keys that sign tokens.
          runbook: docs/runbook.md#leveejwksfailing

      - alert: LeveeRedisDown
        expr: levee_redis_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A pod cannot reach Redis.
          runbook: docs/runbook.md#leveeredisdown

      - alert: LeveeRedisErrors
        expr: rate(levee_redis_errors_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis keeps refusing a pod's commands.
          runbook: docs/runbook.md#leveerediserrors

      - alert: LeveeSlowWrites
        expr: |
          sum by (namespace) (rate(levee_barrier_seconds_count{outcome="timed-out"}[5m]))
            / sum by (namespace) (rate(levee_barrier_seconds_count[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 10% of writes wait out a whole lease.
          runbook: docs/runbook.md#leveeslowwrites

      - alert: LeveeLogLag
        expr: levee_log_lag > 1000
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A pod is behind the change log.
          runbook: docs/runbook.md#leveeloglag

      - alert: LeveeFilterNotReady
        expr: levee_filter_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An id filter is not built, so made-up ids reach MySQL.
          runbook: docs/runbook.md#leveefilternotready

      - alert: LeveeHoldsOverdue
        expr: max by (namespace) (levee_holds_overdue) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Expired holds are not being released.
          runbook: docs/runbook.md#leveeholdsoverdue
