# docs/operator-alerts.md has an entry for each. Times are in minutes, so that a test can run them as seconds.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: evercrawl
spec:
  groups:
    - name: evercrawl
      rules:
        # Each monitor measures every group, but not a matcher or a notifier that the installation has never used.
        - record: evercrawl:lag_records
          expr: max by (namespace, service, topic) (evercrawl_lag_records)
        - record: evercrawl:lag_age_seconds
          expr: max by (namespace, service, topic) (evercrawl_lag_age_seconds)
        - record: evercrawl:lag_retention_seconds
          expr: max by (namespace, service, topic) (evercrawl_lag_retention_seconds)
        - record: evercrawl:done_records
          expr: max by (namespace, service, topic) (evercrawl_done_records)
        - record: evercrawl:group_replicas
          expr: max by (namespace, service) (evercrawl_group_replicas)
        - record: evercrawl:failing_destinations
          expr: sum by (namespace) (evercrawl_failing_destinations)
        - record: evercrawl:fetch_seconds
          expr: |
            (
              sum by (namespace, pod) (rate(evercrawl_dependency_seconds_sum{app="fetcher", dependency="shops"}[10m]))
              + sum by (namespace, pod) (rate(evercrawl_fetch_lateness_seconds_sum{app="fetcher"}[10m]))
            ) / (sum by (namespace, pod) (rate(evercrawl_fetch_lateness_seconds_count{app="fetcher"}[10m])) > 0)

        - alert: ConsumerLagGrowing
          expr: |
            evercrawl:lag_age_seconds{service!="monitor"} > 5 * 60
            and evercrawl:lag_records >= evercrawl:lag_records offset 5m
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "The {{ $labels.service }} is {{ $value | humanizeDuration }} behind on {{ $labels.topic }}, and not catching up"
            runbook: docs/operator-alerts.md#consumerlaggrowing
        - alert: StageStalled
          expr: |
            min_over_time(evercrawl:lag_records{service!="monitor"}[10m]) > 0
            and evercrawl:done_records <= evercrawl:done_records offset 10m
            and (evercrawl:lag_age_seconds > 0 or evercrawl:lag_records{service=~"fetcher|renderer"})
            and on (namespace, service) evercrawl:group_replicas > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "The {{ $labels.service }} has replicas, and has finished nothing of {{ $labels.topic }} for ten minutes"
            runbook: docs/operator-alerts.md#stagestalled
        - alert: NoConsumers
          expr: |
            evercrawl:group_replicas{service!~"monitor|renderer"} == 0
            or (evercrawl:group_replicas{service="renderer"} == 0 and on (namespace, service) evercrawl:lag_records > 0)
          for: 3m
          labels: {severity: critical}
          annotations:
            summary: "The {{ $labels.service }} has no replicas"
            runbook: docs/operator-alerts.md#noconsumers
        - alert: MonitoringBlind
          expr: |
            absent(evercrawl_lag_measured_at_seconds)
            or time() - max by (namespace) (evercrawl_lag_measured_at_seconds) > 2 * 60
            or max by (namespace) (evercrawl:lag_age_seconds{service="monitor"}) > 30 * 60
          for: 3m
          labels: {severity: critical}
          annotations:
            summary: "The monitor is down, cannot reach Kafka, or is far behind, so other alerts may be silent"
            runbook: docs/operator-alerts.md#monitoringblind
        - alert: RunLate
          expr: |
            max by (namespace) (evercrawl_site_late_seconds) > 30 * 60
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "A run that was due {{ $value | humanizeDuration }} ago has not started"
            runbook: docs/operator-alerts.md#runlate
        - alert: UnreadDataNearRetention
          # The notifier takes the changes themselves from Cassandra.
          expr: |
            evercrawl:lag_age_seconds{service!="monitor", topic!="price-changes"} / evercrawl:lag_retention_seconds > 0.5
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "Records that the {{ $labels.service }} has not read have used {{ $value | humanizePercentage }} of their time in {{ $labels.topic }}"
            runbook: docs/operator-alerts.md#unreaddatanearretention
        - alert: DeadLetters
          expr: |
            sum by (namespace, topic) (increase(evercrawl_dead_letters_total[30m])) > 0
          labels: {severity: critical}
          annotations:
            summary: "Records of {{ $labels.topic }} were set aside"
            runbook: docs/operator-alerts.md#deadletters
        - alert: ManyShopsBlocked
          expr: |
            sum by (namespace) (evercrawl_blocked_sites) >= 5
            and sum by (namespace) (evercrawl_blocked_sites) / sum by (namespace) (evercrawl_sites) >= 0.1
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value }} shops refuse the crawl"
            runbook: docs/operator-alerts.md#manyshopsblocked
        - alert: ShopYieldDown
          expr: |
            min by (namespace, site) (evercrawl_site_yield_ratio) < 0.5
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "The last run of {{ $labels.site }} priced {{ $value | humanizePercentage }} of its usual products"
            runbook: docs/operator-alerts.md#shopyielddown
        - alert: ShopPricesShifted
          expr: |
            max by (namespace, site) (evercrawl_site_price_shift_ratio) > 1.5
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "Most prices of {{ $labels.site }} have moved by a factor of {{ $value | humanize }}"
            runbook: docs/operator-alerts.md#shoppricesshifted

        # These come before an outage.
        - alert: RedisUnreachable
          expr: |
            max by (namespace, server) (evercrawl_redis_up) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "The {{ $labels.server }} does not answer"
            runbook: docs/operator-alerts.md#redisunreachable
        - alert: PartitionsUnderReplicated
          expr: |
            min by (namespace) (evercrawl_under_replicated_partitions) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} partitions lack a copy"
            runbook: docs/operator-alerts.md#partitionsunderreplicated
        - alert: CassandraNodeDown
          expr: |
            min by (namespace) (evercrawl_cassandra_nodes_down) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} of Cassandra's nodes do not answer"
            runbook: docs/operator-alerts.md#cassandranodedown
        - alert: FetcherSlow
          expr: |
            evercrawl:fetch_seconds > 2
            and evercrawl:fetch_seconds > on (namespace) group_left 3 * quantile by (namespace) (0.1, evercrawl:fetch_seconds)
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.pod }} takes {{ $value | humanizeDuration }} a fetch, far more than its peers"
            runbook: docs/operator-alerts.md#fetcherslow
        - alert: BloomFilterGrowingFast
          expr: |
            max by (namespace, site) (evercrawl_site_bloom_ratio) > 5
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "The open run of {{ $labels.site }} has met {{ $value | humanize }} times its usual URLs"
            runbook: docs/operator-alerts.md#bloomfiltergrowingfast
        - alert: NothingRequested
          expr: |
            sum by (namespace) (evercrawl_working_seeds) > 0
            unless sum by (namespace) (rate(evercrawl_fetches_total{outcome!="not_now"}[10m])) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value }} seeds have work, and nothing is requested"
            runbook: docs/operator-alerts.md#nothingrequested
        - alert: PagesFetchedTwice
          expr: |
            sum by (namespace) (increase(evercrawl_refetches_total[60m]))
            / sum by (namespace) (increase(evercrawl_fetches_total{outcome="fetched"}[60m])) > 0.0002
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $value | humanizePercentage }} of the last hour's pages were fetched twice"
            runbook: docs/operator-alerts.md#pagesfetchedtwice
        - alert: ArchiveBehind
          expr: |
            min by (namespace) (evercrawl_archive_age_seconds) > 24 * 60 * 60
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "No pass of the archive has succeeded for {{ $value | humanizeDuration }}"
            runbook: docs/operator-alerts.md#archivebehind
        - alert: DestinationFailing
          # The five minutes bridge a notifier's restart.
          expr: |
            max_over_time(evercrawl:failing_destinations[5m]) > 0
          for: 60m
          labels: {severity: warning}
          annotations:
            summary: "Notifications have been failing for an hour, at {{ $value }} of the destinations"
            runbook: docs/operator-alerts.md#destinationfailing
