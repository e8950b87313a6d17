# Run with `promtool test rules alerts.test.yaml`. `1x20` is 21 samples of 1, and `0+3x20` counts up
# by 3. ALERTS holds what is firing, so each case also shows that the rest stays quiet.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: A stream that stays missing, and one that is only created late
    interval: 1m
    input_series:
      - { series: 'sayso_stream_missing{stream="SAYSO_LOG"}', values: 0x4 1x5 }
      - { series: 'sayso_stream_missing{stream="SAYSO_DEAD"}', values: 0x6 1 0x2 }
    promql_expr_test:
      - expr: &missing count by (stream) (ALERTS{alertname="SaysoStreamMissing", alertstate="firing"})
        eval_time: 6m
        exp_samples: []
      - expr: *missing
        eval_time: 8m
        exp_samples: [{ labels: '{stream="SAYSO_LOG"}', value: 1 }]

  - name: Backlogs that last, and bursts that are worked off
    interval: 1m
    input_series:
      - { series: 'sayso_consumer_backlog{consumer="agent-commands"}', values: 1+2x20 }
      - { series: 'sayso_consumer_backlog{consumer="agent-steps"}', values: 50x3 0 50x3 0x11 }
      - { series: 'sayso_consumer_backlog{consumer="agent-deadlines"}', values: 0x20 }
      - { series: 'sayso_consumer_backlog{consumer="decorator"}', values: 3x20 }
    promql_expr_test:
      - expr: &backlog count by (alertname, consumer) (ALERTS{alertname=~".*Backlog", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: *backlog
        eval_time: 8m
        exp_samples:
          - { labels: '{alertname="SaysoTurnsBacklog", consumer="agent-commands"}', value: 1 }
      - expr: *backlog
        eval_time: 16m
        exp_samples:
          - { labels: '{alertname="SaysoTurnsBacklog", consumer="agent-commands"}', value: 1 }
          - { labels: '{alertname="SaysoDecoratorBacklog"}', value: 1 }

  - name: Many refused sockets, a few, and refused commands
    interval: 1m
    input_series:
      - { series: 'sayso_gateway_refusals_total{code="bad_origin"}', values: 0+5x30 }
      - { series: 'sayso_gateway_refusals_total{code="bad_ticket"}', values: 0+1x30 }
      - { series: 'sayso_gateway_refusals_total{code="unavailable"}', values: 0x9 500x20 }
      - { series: 'sayso_gateway_refusals_total{code="rate_limited"}', values: 0+50x30 }
    promql_expr_test:
      - expr: &refused count by (code) (ALERTS{alertname="SaysoSocketsRefused", alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: *refused
        eval_time: 20m
        exp_samples: [{ labels: '{code="bad_origin"}', value: 1 }]

  - name: A store that is over half full and growing
    interval: 5m
    input_series:
      - { series: 'sayso_store_bytes{kind="allowed"}', values: 1000x100 }
      - { series: 'sayso_store_bytes{kind="used"}', values: 450+1x100 }
    promql_expr_test:
      - expr: &filling count(ALERTS{alertname="SaysoNatsDiskFilling", alertstate="firing"})
        eval_time: 4h
        exp_samples: []
      - expr: *filling
        eval_time: 6h
        exp_samples: [{ labels: "{}", value: 1 }]

  - name: A store that is over half full and steady
    interval: 5m
    input_series:
      - { series: 'sayso_store_bytes{kind="allowed"}', values: 1000x100 }
      - { series: 'sayso_store_bytes{kind="used"}', values: 700x100 }
    promql_expr_test:
      - { expr: *filling, eval_time: 6h, exp_samples: [] }
