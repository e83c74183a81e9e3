# For "promtool test rules": each alert stays quiet until its cause has lasted, and then fires.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: levee_members{namespace="shop",instance="a"}
        values: 1x9 stale
    alert_rule_test:
      - {alertname: LeveeAbsent, eval_time: 11m}
      - alertname: LeveeAbsent
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Levee pod is being scraped.
              runbook: docs/runbook.md#leveeabsent

  - interval: 1m
    input_series:
      - series: levee_responses_total{namespace="shop",instance="a",status="2xx"}
        values: 0+1000x20
      - series: levee_responses_total{namespace="shop",instance="a",status="5xx"}
        values: 0+5x9 100+200x10
    alert_rule_test:
      - {alertname: LeveeFailingRequests, eval_time: 9m}
      - alertname: LeveeFailingRequests
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop}
            exp_annotations:
              summary: More than 1% of requests fail.
              runbook: docs/runbook.md#leveefailingrequests

  - interval: 1m
    input_series:
      - series: levee_reservations_total{namespace="shop",instance="a",outcome="refused"}
        values: 0+100x20
      - series: levee_reservations_total{namespace="shop",instance="a",outcome="failed"}
        values: 0+1x9 50+50x10
    alert_rule_test:
      - {alertname: LeveeFailingReservations, eval_time: 9m}
      - alertname: LeveeFailingReservations
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop}
            exp_annotations:
              summary: More than 5% of reservations get neither a grant nor a refusal.
              runbook: docs/runbook.md#leveefailingreservations

  - interval: 1m
    input_series:
      - series: levee_lease_held{namespace="shop",instance="a"}
        values: 1x9 0x10
    alert_rule_test:
      - {alertname: LeveeLeaseLost, eval_time: 9m}
      - alertname: LeveeLeaseLost
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, instance: a}
            exp_annotations:
              summary: A pod is without its lease, and cannot answer from memory.
              runbook: docs/runbook.md#leveeleaselost

  - interval: 1m
    input_series:
      - series: levee_audit_mismatches_total{namespace="shop",instance="a"}
        values: 0x9 1x10
    alert_rule_test:
      - {alertname: LeveeAuditMismatch, eval_time: 9m}
      - alertname: LeveeAuditMismatch
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, instance: a}
            exp_annotations:
              summary: A cached entry differed from MySQL.
              runbook: docs/runbook.md#leveeauditmismatch

  - interval: 1m
    input_series:
      - series: levee_answers_total{namespace="shop",instance="a",tier="local"}
        values: 0+100x20
      - series: levee_answers_total{namespace="shop",instance="a",tier="stale"}
        values: 0x9 5+5x10
    alert_rule_test:
      - {alertname: LeveeServingStale, eval_time: 11m}
      - alertname: LeveeServingStale
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop}
            exp_annotations:
              summary: Stale copies are being served because MySQL fails.
              runbook: docs/runbook.md#leveeservingstale

  - interval: 1m
    input_series:
      - series: levee_breaker_open{namespace="shop",instance="a",lane="loads"}
        values: 1x20
      - series: levee_shed_total{namespace="shop",instance="a"}
        values: 0x9 5+5x10
    alert_rule_test:
      - {alertname: LeveeBreakerOpen, eval_time: 9m}
      - alertname: LeveeBreakerOpen
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, instance: a, lane: loads}
            exp_annotations:
              summary: A circuit breaker is refusing reads.
              runbook: docs/runbook.md#leveebreakeropen

  - interval: 1m
    input_series:
      - series: levee_redis_up{namespace="shop",instance="a"}
        values: 1x9 0x10
    alert_rule_test:
      - {alertname: LeveeRedisDown, eval_time: 11m}
      - alertname: LeveeRedisDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, instance: a}
            exp_annotations:
              summary: A pod cannot reach Redis.
              runbook: docs/runbook.md#leveeredisdown

  - interval: 1m
    input_series:
      - series: levee_barrier_seconds_count{namespace="shop",instance="a",outcome="confirmed"}
        values: 0+100x20
      - series: levee_barrier_seconds_count{namespace="shop",instance="a",outcome="timed-out"}
        values: 0+2x9 100+100x10
    alert_rule_test:
      - {alertname: LeveeSlowWrites, eval_time: 12m}
      - alertname: LeveeSlowWrites
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop}
            exp_annotations:
              summary: More than 10% of writes wait out a whole lease.
              runbook: docs/runbook.md#leveeslowwrites

  - interval: 1m
    input_series:
      - series: levee_log_lag{namespace="shop",instance="a"}
        values: 20x9 5000x10
    alert_rule_test:
      - {alertname: LeveeLogLag, eval_time: 11m}
      - alertname: LeveeLogLag
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, instance: a}
            exp_annotations:
              summary: A pod is behind the change log.
              runbook: docs/runbook.md#leveeloglag

  - interval: 1m
    input_series:
      - series: levee_filter_ready{namespace="shop",instance="a",kind="product"}
        values: 0x20
    alert_rule_test:
      - {alertname: LeveeFilterNotReady, eval_time: 9m}
      - alertname: LeveeFilterNotReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, instance: a, kind: product}
            exp_annotations:
              summary: An id filter is not built, so made-up ids reach MySQL.
              runbook: docs/runbook.md#leveefilternotready

  - interval: 1m
    input_series:
      - series: levee_holds_overdue{namespace="shop",instance="a"}
        values: 0x9 3x10
    alert_rule_test:
      - {alertname: LeveeHoldsOverdue, eval_time: 11m}
      - alertname: LeveeHoldsOverdue
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop}
            exp_annotations:
              summary: Expired holds are not being released.
              runbook: docs/runbook.md#leveeholdsoverdue

  - interval: 1m
    input_series:
      - series: levee_redis_errors_total{namespace="shop",instance="a"}
        values: 0+10x20
      - series: levee_redis_errors_total{namespace="shop",instance="failed-over"}
        values: 0x4 30x15
    alert_rule_test:
      - {alertname: LeveeRedisErrors, eval_time: 5m}
      - alertname: LeveeRedisErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, instance: a}
            exp_annotations:
              summary: Redis keeps refusing a pod's commands.
              runbook: docs/runbook.md#leveerediserrors

  - interval: 1m
    input_series:
      - series: levee_tokens_refused_total{namespace="shop",instance="a",cause="unknown-key"}
        values: 0+60x20
      - series: levee_tokens_refused_total{namespace="shop",instance="a",cause="expired"}
        values: 0+600x20
      - series: levee_tokens_refused_total{namespace="shop",instance="a",cause="audience"}
        values: 0+1x20
    alert_rule_test:
      - {alertname: LeveeTokensRefused, eval_time: 5m}
      - alertname: LeveeTokensRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, cause: unknown-key}
            exp_annotations:
              summary: Tokens keep being refused.
              runbook: docs/runbook.md#leveetokensrefused

  - interval: 1m
    input_series:
      - series: levee_jwks_failing{namespace="shop",instance="a"}
        values: 0x4 1x10
    alert_rule_test:
      - {alertname: LeveeJwksFailing, eval_time: 9m}
      - alertname: LeveeJwksFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, instance: a}
            exp_annotations:
              summary: A pod cannot fetch the keys that sign tokens.
              runbook: docs/runbook.md#leveejwksfailing
