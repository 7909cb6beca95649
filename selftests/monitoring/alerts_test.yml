# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". Each alert is given a series that must fire it, and a
# similar one that must not.
rule_files:
  - ../../tools/monitoring/alerts.yml
evaluation_interval: 1m
tests:
  - name: SrptMetricsStale
    interval: 1m
    input_series:
      - series: 'srpt_collected_timestamp_seconds{instance="a"}'
        values: 0x10
      - series: 'srpt_collected_timestamp_seconds{instance="b"}'
        values: 0+60x10
    alert_rule_test:
      - alertname: SrptMetricsStale
        eval_time: 4m
      - alertname: SrptMetricsStale
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: >-
                The SRP metrics of a are over 5 minutes old. See "systemctl status srpt-ng-metrics".

  - name: SrptDriverNotLoaded
    interval: 1m
    input_series:
      - series: 'srpt_up{instance="a"}'
        values: 0x10
      - series: 'srpt_up{instance="b"}'
        values: 0 0 1x8
    alert_rule_test:
      - alertname: SrptDriverNotLoaded
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: >-
                srpt-ng's driver is not loaded on a. Run "srptctl doctor".

  - name: SrptTargetOffline
    interval: 1m
    input_series:
      - series: 'srpt_target_enabled{target="0x1",target_label="store"}'
        values: 1x5
      - series: 'srpt_target_online{target="0x1",target_label="store"}'
        values: 0x5
      - series: 'srpt_target_enabled{target="0x2"}'
        values: 0x5
      - series: 'srpt_target_online{target="0x2"}'
        values: 0x5
      - series: 'srpt_target_enabled{target="0x3"}'
        values: 1x5
      - series: 'srpt_target_online{target="0x3"}'
        values: 1x5
      - series: 'srpt_target_enabled{target="0x4"}'
        values: 1x5
      - series: 'srpt_target_online{target="0x4"}'
        values: 0x5
      - series: 'srpt_target_drained{target="0x4"}'
        values: 1x5
    alert_rule_test:
      - alertname: SrptTargetOffline
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, target: "0x1", target_label: store}
            exp_annotations:
              summary: >-
                Target store is enabled, and accepts no logins. "srptctl status" says what it waits for.

  - name: SrptTargetDrained
    interval: 1m
    input_series:
      - series: 'srpt_target_drained{target="0x1"}'
        values: 1x500
      - series: 'srpt_target_drained{target="0x2"}'
        values: 1x60 0x440
    alert_rule_test:
      - alertname: SrptTargetDrained
        eval_time: 50m
      - alertname: SrptTargetDrained
        eval_time: 490m
        exp_alerts:
          - exp_labels: {severity: warning, target: "0x1"}
            exp_annotations:
              summary: >-
                Target 0x1 has been drained for 8 hours. After the maintenance, run "srptctl target resume".

  - name: SrptDiskMissing
    interval: 1m
    input_series:
      - series: 'srpt_backstore_missing{backstore="gone"}'
        values: 1x10
      - series: 'srpt_backstore_missing{backstore="here"}'
        values: 0x10
    alert_rule_test:
      - alertname: SrptDiskMissing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, backstore: gone}
            exp_annotations:
              summary: >-
                Disk gone is saved and not running. "srptctl doctor" says why.

  - name: SrptDiskStalled
    interval: 1m
    input_series:
      - series: 'srpt_io_in_backend{backstore="hung",host="a"}'
        values: 8x10
      - series: 'srpt_io_backend_seconds_count{backstore="hung",host="a"}'
        values: 0 100 200x8
      - series: 'srpt_io_in_backend{backstore="busy",host="a"}'
        values: 8x10
      - series: 'srpt_io_backend_seconds_count{backstore="busy",host="a"}'
        values: 0+100x10
      - series: 'srpt_io_in_backend{backstore="idle",host="a"}'
        values: 0x4 1 0x5
      - series: 'srpt_io_backend_seconds_count{backstore="idle",host="a"}'
        values: 5x10
    alert_rule_test:
      - alertname: SrptDiskStalled
        eval_time: 3m
      - alertname: SrptDiskStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, backstore: hung}
            exp_annotations:
              summary: >-
                The storage of disk hung has commands, and has stopped finishing them.

  - name: SrptDiskSlow
    interval: 1m
    input_series:
      - series: 'srpt_io_backend_seconds_sum{backstore="slow",host="a"}'
        values: 0+25x20
      - series: 'srpt_io_backend_seconds_count{backstore="slow",host="a"}'
        values: 0+100x20
      - series: 'srpt_io_backend_seconds_sum{backstore="fast",host="a"}'
        values: 0+25x20
      - series: 'srpt_io_backend_seconds_count{backstore="fast",host="a"}'
        values: 0+9000x20
      - series: 'srpt_io_backend_seconds_sum{backstore="idle",host="a"}'
        values: 9x20
      - series: 'srpt_io_backend_seconds_count{backstore="idle",host="a"}'
        values: 1x20
    alert_rule_test:
      - alertname: SrptDiskSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, backstore: slow}
            exp_annotations:
              summary: >-
                The storage of disk slow takes 250ms for a command. "srptctl top --backstore slow" shows who uses it.

  - name: SrptHostWaiting
    interval: 1m
    input_series:
      - series: 'srpt_io_wait_seconds_sum{backstore="d",host="starved"}'
        values: 0+800x20
      - series: 'srpt_io_wait_seconds_count{backstore="d",host="starved"}'
        values: 0+100x20
      - series: 'srpt_io_wait_seconds_sum{backstore="d",host="limited"}'
        values: 0+800x20
      - series: 'srpt_io_wait_seconds_count{backstore="d",host="limited"}'
        values: 0+3000x20
    alert_rule_test:
      - alertname: SrptHostWaiting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, host: starved}
            exp_annotations:
              summary: >-
                The commands of starved wait 8s in the target. A limit may be too low for its queue depth.

  - name: SrptIoErrors
    interval: 1m
    input_series:
      - series: 'srpt_io_errors_total{backstore="bad",host="a"}'
        values: 0 0 3x20
      - series: 'srpt_io_errors_total{backstore="good",host="a"}'
        values: 7x22
    alert_rule_test:
      - alertname: SrptIoErrors
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, backstore: bad, host: a}
            exp_annotations:
              summary: >-
                Commands of a to disk bad have failed.
      - alertname: SrptIoErrors
        eval_time: 20m

  - name: SrptLoginsRefused
    interval: 1m
    input_series:
      - series: 'srpt_logins_refused_total{cause="no_acl"}'
        values: 0 1x5
      - series: 'srpt_logins_refused_total{cause="superseded"}'
        values: 0 1x5
      - series: 'srpt_logins_refused_total{cause="disabled"}'
        values: 4x6
      - series: 'srpt_logins_failed_total{cause="rep_timeout"}'
        values: 0 1x5
    alert_rule_test:
      - alertname: SrptLoginsRefused
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, cause: no_acl}
            exp_annotations:
              summary: >-
                Logins have not succeeded (no_acl). "srptctl rejects" has the fix.
          - exp_labels: {severity: warning, cause: rep_timeout}
            exp_annotations:
              summary: >-
                Logins have not succeeded (rep_timeout). "srptctl rejects" has the fix.

  - name: SrptChannelsLost
    interval: 1m
    input_series:
      - series: 'srpt_channels_lost_total{cause="peer_timeout"}'
        values: 0 2x5
      - series: 'srpt_channels_lost_total{cause="protocol_error"}'
        values: 1x6
    alert_rule_test:
      - alertname: SrptChannelsLost
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, cause: peer_timeout}
            exp_annotations:
              summary: >-
                Channels have been lost (peer_timeout). "srptctl rejects" says whose.

  - name: SrptSavedFileInvalid
    interval: 1m
    input_series:
      - series: 'srpt_saved_file_invalid{instance="a"}'
        values: 1x15
      - series: 'srpt_saved_file_invalid{instance="b"}'
        values: 1x3 0x12
    alert_rule_test:
      - alertname: SrptSavedFileInvalid
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: >-
                After a reboot, a would serve nothing. Run "srptctl check".

  - name: SrptUnsavedChanges
    interval: 1m
    input_series:
      - series: 'srpt_unsaved_changes{instance="a"}'
        values: 1x70
      - series: 'srpt_unsaved_changes{instance="b"}'
        values: 1x30 0x40
    alert_rule_test:
      - alertname: SrptUnsavedChanges
        eval_time: 50m
      - alertname: SrptUnsavedChanges
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: >-
                A reboot of a would lose changes. Run "srptctl save".
