groups:
  - name: sayso
    rules:
      - alert: SaysoGatewayDown
        expr: absent(sayso_sockets)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No gateway is being scraped.
          description: Nobody can open the chat. Check the gateway's pods and their /readyz.

      - alert: SaysoChatAgentDown
        expr: absent(sayso_store_used_ratio)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No chat-agent is being scraped.
          description: Messages and approvals queue up, and none is answered.

      - alert: SaysoValidatorDown
        expr: absent(sayso_retries_total{consumer="proposal-validator"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No proposal-validator is being scraped.
          description: Each turn that proposes a call fails after SAYSO_VERDICT_TIMEOUT.

      - alert: SaysoTurnsFailing
        expr: |
          sum(increase(sayso_turns_total{outcome="failed"}[10m])) >= 3
          and
          sum(rate(sayso_turns_total{outcome="failed"}[10m])) / sum(rate(sayso_turns_total[10m])) > 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than a tenth of turns fail.
          description: "`sayso events tail --type turn.ended --since 15m` shows why."

      - alert: SaysoModelRefuses
        expr: sum(increase(sayso_model_errors_total{kind="fatal"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: The model refused a request in a way that no retry mends.
          description: Run `sayso doctor` with the chat-agent's variables.

      - alert: SaysoSlowFirstToken
        expr: histogram_quantile(0.95, sum by (le) (rate(sayso_time_to_first_token_seconds_bucket[10m]))) > 15
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: One answer in twenty takes more than 15 s to start.
          description: The model is slow or throttled, or every chat-agent is at SAYSO_MODEL_CONCURRENCY.

      - alert: SaysoDeadLetters
        expr: sum by (consumer) (increase(sayso_dead_letters_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.consumer }} gave up on a message."
          description: See `sayso dlq list`.

      - alert: SaysoUnknownOutcomes
        expr: sum by (tool) (increase(sayso_calls_total{status="unknown"}[30m])) >= 5
        labels: { severity: warning }
        annotations:
          summary: Calls to {{ $labels.tool }} are released, and no result comes back.
          description: They may have run. If the API is slow, raise SAYSO_RESULT_TIMEOUT.

      - alert: SaysoStoreFilling
        expr: max(sayso_store_used_ratio) > 0.8
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The store is above 80% of its limit.
          description: Raise SAYSO_STORE_SOFT_LIMIT or NATS's own limit, or lower SAYSO_RETENTION_DAYS. `sayso doctor` says which limit it is.

      - alert: SaysoStoreFull
        expr: max(sayso_store_used_ratio) >= 1
        labels: { severity: critical }
        annotations:
          summary: The store is full, so new turns are refused.
          description: Raise SAYSO_STORE_SOFT_LIMIT or NATS's own limit, or lower SAYSO_RETENTION_DAYS. `sayso doctor` says which limit it is.

      - alert: SaysoNatsDiskFilling
        expr: |
          max(predict_linear(sayso_store_bytes{kind="used"}[6h], 3 * 86400))
            > min(sayso_store_bytes{kind="allowed"})
          and
          max(sayso_store_bytes{kind="used"}) > 0.5 * min(sayso_store_bytes{kind="allowed"})
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: NATS's store is over half full, and at this rate is full within three days.
          description: Give NATS a larger disk and limit and run `sayso provision`, or lower SAYSO_RETENTION_DAYS or SAYSO_EVENT_RETENTION_DAYS.

      - alert: SaysoStreamMissing
        expr: max by (stream) (sayso_stream_missing) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: NATS has no stream {{ $labels.stream }}.
          description: If NATS has lost its data, run `sayso restore`. On a new installation, run `sayso provision`.

      - alert: SaysoTurnsBacklog
        expr: max by (consumer) (sayso_consumer_backlog{consumer!="decorator"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Messages have waited for a worker on {{ $labels.consumer }} for five minutes.
          description: Users are waiting. `sayso doctor` says which service to start or to scale.

      - alert: SaysoDecoratorBacklog
        expr: max(sayso_consumer_backlog{consumer="decorator"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Answers have waited for their links for fifteen minutes.
          description: Chat works. Start a decorator, or add a replica.

      - alert: SaysoSocketsRefused
        expr: |
          sum by (code) (
            increase(sayso_gateway_refusals_total{code=~"bad_ticket|bad_origin|too_many|unavailable"}[10m])
          ) >= 20
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The gateway keeps refusing sockets with {{ $labels.code }}.
          description: Its log has the cause. Check the ticket's keys and issuer, SAYSO_ALLOWED_ORIGINS, the limits on sockets, and NATS.

      - alert: SaysoSourceFailing
        expr: sum(rate(sayso_source_fetches_total{result="failed"}[10m])) / sum(rate(sayso_source_fetches_total[10m])) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Most fetches of plans and books fail, so answers lack links.
          description: Run `sayso doctor --project ID` with the decorator's variables.

      - alert: SaysoCacheDown
        expr: sum(rate(sayso_cache_lookups_total{result="error"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The decorator cannot reach Redis.
          description: Links stay correct, and the source is asked more often.
