# SPDX-License-Identifier: GPL-2.0-only
# Prometheus rules for `pcmctl serve`. alerts.test.yml has their cases.
groups:
  - name: pcmon
    rules:
      # The use of each link's busier direction. The exporter has already divided the bytes,
      # peer bytes included, by the capacity that the link had while they moved.
      - record: port:pcmon_pcie_link_utilisation:ratio_rate5m
        expr: max without (towards) (rate(pcmon_pcie_link_busy_seconds_total[5m]))

      # The same for each device that counts its own bytes, on the narrowest hop of its path.
      - record: device:pcmon_device_link_utilisation:ratio_rate5m
        expr: max without (towards) (rate(pcmon_device_link_busy_seconds_total[5m]))

      - alert: PcmonLinkSaturated
        expr: port:pcmon_pcie_link_utilisation:ratio_rate5m > 0.9
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A PCIe link of {{ $labels.instance }} is {{ $value | humanizePercentage }} full.
          # A port can have several devices, so a join would raise one alert for each.
          devices: &devices >-
            {{ range $index, $device := printf
            "pcmon_pcie_device_info{instance=%q,socket=%q,stack=%q,port=%q}"
            $labels.instance $labels.socket $labels.stack $labels.port
            | query | sortByLabel "address" }}{{ if $index }}; {{ end }}{{ $device.Labels.address }}
            {{- with $device.Labels.interface }} {{ . }}{{ end }}
            {{- with $device.Labels.name }} ({{ . }}){{ end }}{{ end }}

      # A link whose mean is above the exporter's default threshold is busy, and not bursting.
      - alert: PcmonLinkBursts
        expr: |
          max without (direction, op) (rate(pcmon_pcie_port_above_threshold_seconds_total[5m])) > 0.05
          unless port:pcmon_pcie_link_utilisation:ratio_rate5m > 0.8
        for: 15m
        labels:
          severity: info
        annotations:
          summary: >-
            Bursts fill a PCIe link of {{ $labels.instance }} for
            {{ $value | humanizePercentage }} of the time, which its mean rate hides.
          devices: *devices

      # A slow link counts as degraded only while it is under load, so bursts make the gauge flicker.
      # The first part names a device, unless that is known to be idle. The second covers a port on
      # which no device can be blamed, as when a slow link's device does not count its bytes.
      - alert: PcmonLinkDegraded
        expr: |
          (
            avg_over_time(pcmon_device_link_degraded[5m]) > 0.2
            unless device:pcmon_device_link_utilisation:ratio_rate5m <= 0.25
          ) or (
            port:pcmon_pcie_link_utilisation:ratio_rate5m > 0.25
            and avg_over_time(pcmon_pcie_link_degraded[5m]) > 0.2
            unless on (instance, socket, stack, port) avg_over_time(pcmon_device_link_degraded[5m]) > 0.2
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ if $labels.address }}A PCIe link of the device {{ $labels.address }} on
            {{ $labels.instance }} stays narrower or slower than it can be.{{ else }}A PCIe link of
            {{ $labels.instance }} stays narrower or slower than it can be, although it is
            {{ $value | humanizePercentage }} full.{{ end }} Check the slot, the riser and the firmware.
          devices: >-
            {{ $query := printf "pcmon_pcie_device_info{instance=%q,socket=%q,stack=%q,port=%q}"
            $labels.instance $labels.socket $labels.stack $labels.port }}
            {{- if $labels.address }}{{ $query = printf "pcmon_device_info{instance=%q,address=%q}"
            $labels.instance $labels.address }}{{ end }}
            {{- range $index, $device := $query | query | sortByLabel "address" }}
            {{- if $index }}; {{ end }}{{ $device.Labels.address }}
            {{- with or $device.Labels.names $device.Labels.interface }} {{ . }}{{ end }}
            {{- with $device.Labels.name }} ({{ . }}){{ end }}{{ end }}

      - alert: PcmonCountersDisturbed
        expr: |
          max without (stack, port, direction, op) (
            rate(pcmon_pcie_port_disturbed_seconds_total[5m]) > 0.01
            unless rate(pcmon_pcie_port_disturbed_seconds_total[5m]) - rate(pcmon_pcie_port_fault_seconds_total[5m]) <= 0.01
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            Another program, such as PCM or perf, keeps taking PCIe counters of socket
            {{ $labels.socket }} on {{ $labels.instance }}. Its byte counts are incomplete.

      - alert: PcmonCountersFaulty
        expr: max without (stack, port, direction, op) (rate(pcmon_pcie_port_fault_seconds_total[5m])) > 0.01
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            PCIe counters of socket {{ $labels.socket }} on {{ $labels.instance }} do not count, so
            its byte counts are incomplete. Run pcmctl status there.

      # Nothing can be done about a virtual machine, or about a CPU that pcmon does not support.
      - alert: PcmonModuleDown
        expr: |
          pcmon_up == 0
          unless ignoring (reason, message) pcmon_uncore_unavailable{reason=~"unsupported_cpu|virtual_machine"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The exporter on {{ $labels.instance }} gets no samples. Run pcmctl doctor there.
          cause: >-
            {{ range printf "pcmon_uncore_unavailable{instance=%q}" $labels.instance | query }}
            {{- .Labels.message }}{{ end }}

      - alert: PcmonExporterDown
        expr: up{job="pcmon"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Prometheus cannot scrape {{ $labels.instance }}.
