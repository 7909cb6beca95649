# SPDX-License-Identifier: GPL-2.0
# Prometheus alert rules for the output of "srptctl metrics". They hold for scrape
# intervals of up to a minute. Copy the file to change a threshold.
groups:
  - name: srpt-ng
    rules:
      - alert: SrptMetricsStale
        expr: time() - srpt_collected_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: >-
            The SRP metrics of {{ $labels.instance }} are over 5 minutes old.
            See "systemctl status srpt-ng-metrics".

      - alert: SrptDriverNotLoaded
        expr: srpt_up == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            srpt-ng's driver is not loaded on {{ $labels.instance }}. Run "srptctl doctor".

      - alert: SrptTargetOffline
        expr: srpt_target_enabled == 1 and srpt_target_online == 0 unless srpt_target_drained == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: >-
            Target {{ or $labels.target_label $labels.target }} is enabled, and accepts no logins.
            "srptctl status" says what it waits for.

      - alert: SrptTargetDrained
        expr: srpt_target_drained == 1
        for: 8h
        labels:
          severity: warning
        annotations:
          summary: >-
            Target {{ or $labels.target_label $labels.target }} has been drained for 8 hours.
            After the maintenance, run "srptctl target resume".

      - alert: SrptDiskMissing
        expr: srpt_backstore_missing == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            Disk {{ $labels.backstore }} is saved and not running. "srptctl doctor" says why.

      - alert: SrptDiskStalled
        expr: >-
          sum without (host) (min_over_time(srpt_io_in_backend[2m])) > 0
          and sum without (host) (increase(srpt_io_backend_seconds_count[2m])) == 0
        labels:
          severity: critical
        annotations:
          summary: >-
            The storage of disk {{ $labels.backstore }} has commands, and has stopped finishing them.

      - alert: SrptDiskSlow
        expr: >-
          sum without (host) (rate(srpt_io_backend_seconds_sum[5m]))
          / sum without (host) (rate(srpt_io_backend_seconds_count[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            The storage of disk {{ $labels.backstore }} takes {{ $value | humanizeDuration }}
            for a command. "srptctl top --backstore {{ $labels.backstore }}" shows who uses it.

      - alert: SrptHostWaiting
        expr: >-
          sum without (backstore) (rate(srpt_io_wait_seconds_sum[5m]))
          / sum without (backstore) (rate(srpt_io_wait_seconds_count[5m])) > 5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            The commands of {{ $labels.host }} wait {{ $value | humanizeDuration }} in the target.
            A limit may be too low for its queue depth.

      - alert: SrptIoErrors
        expr: increase(srpt_io_errors_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            Commands of {{ $labels.host }} to disk {{ $labels.backstore }} have failed.

      - alert: SrptLoginsRefused
        expr: >-
          increase(srpt_logins_refused_total{cause!="superseded"}[10m]) > 0
          or increase(srpt_logins_failed_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            Logins have not succeeded ({{ $labels.cause }}). "srptctl rejects" has the fix.

      - alert: SrptChannelsLost
        expr: increase(srpt_channels_lost_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            Channels have been lost ({{ $labels.cause }}). "srptctl rejects" says whose.

      - alert: SrptSavedFileInvalid
        expr: srpt_saved_file_invalid == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            After a reboot, {{ $labels.instance }} would serve nothing. Run "srptctl check".

      - alert: SrptUnsavedChanges
        expr: srpt_unsaved_changes == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: >-
            A reboot of {{ $labels.instance }} would lose changes. Run "srptctl save".
