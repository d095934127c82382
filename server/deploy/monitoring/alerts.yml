groups:
  - name: tidewire
    rules:
      - alert: TidewireDown
        expr: up{job="tidewire"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer"}
      - alert: TidewireStalled
        expr: rate(tidewire_ticks_total[1m]) == 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has stopped ticking"}
      - alert: TidewireOverloaded
        expr: rate(tidewire_lost_seconds_total[2m]) > 0.02
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} is slowing its clock: lower --max-players or give it more CPU"}
      - alert: TidewireLateTicks
        expr: rate(tidewire_late_ticks_total[5m]) / rate(tidewire_ticks_total[5m]) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of the ticks of {{ $labels.instance }} are late"}
      - alert: TidewireNearlyFull
        expr: tidewire_players / tidewire_max_players >= 0.9
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is nearly full"}
      - alert: TidewirePacketLoss
        expr: >-
          rate(tidewire_lost_datagrams_total[5m])
          / (rate(tidewire_lost_datagrams_total[5m]) + rate(tidewire_received_datagrams_total[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is losing over 10% of its players' datagrams"}
      - alert: TidewireRefusingPlayers
        expr: rate(tidewire_refusals_total{reason!~"draining|full"}[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} refuses more than a peer a second: {{ $labels.reason }}"}
      - alert: TidewireRecordingFailed
        expr: tidewire_recording_failed == 1
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has stopped recording after a write error"}
