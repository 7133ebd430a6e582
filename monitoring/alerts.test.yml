# SPDX-License-Identifier: GPL-2.0-only
# promtool test rules alerts.test.yml
# A link whose busy time rises by 6 s a minute is 10% full.
rule_files:
  - alerts.yml
evaluation_interval: 1m

tests:
  - name: a saturated link alerts once for its two devices
    interval: 1m
    input_series:
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",socket="0",stack="1",port="0",towards="device"}
        values: 0+57x30
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",socket="0",stack="1",port="0",towards="host"}
        values: 0+55x30
      - series: pcmon_pcie_port_above_threshold_seconds_total{instance="a",socket="0",stack="1",port="0",direction="inbound",op="read"}
        values: 0+60x30
      - series: pcmon_pcie_link_degraded{instance="a",socket="0",stack="1",port="0"}
        values: 0x30
      - series: pcmon_pcie_device_info{instance="a",socket="0",stack="1",port="0",address="0000:19:00.0",name="GPU"}
        values: 1x30
      - series: pcmon_pcie_device_info{instance="a",socket="0",stack="1",port="0",address="0000:18:00.0",interface="eth0",name="NIC"}
        values: 1x30
      - series: pcmon_pcie_device_info{instance="b",socket="0",stack="1",port="0",address="0000:18:00.0",interface="eth7",name="NIC"}
        values: 1x30
    alert_rule_test:
      - {eval_time: 10m, alertname: PcmonLinkSaturated}
      - eval_time: 20m
        alertname: PcmonLinkSaturated
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, socket: 0, stack: 1, port: 0}
            exp_annotations:
              summary: A PCIe link of a is 95% full.
              devices: 0000:18:00.0 eth0 (NIC); 0000:19:00.0 (GPU)
      - {eval_time: 30m, alertname: PcmonLinkBursts}
      - {eval_time: 30m, alertname: PcmonLinkDegraded}

  - name: opposite directions do not add up
    interval: 1m
    input_series:
      - series: pcmon_pcie_link_busy_seconds_total{port="0",towards="host"}
        values: 0+42x30
      - series: pcmon_pcie_link_busy_seconds_total{port="0",towards="device"}
        values: 0+33x30
    promql_expr_test:
      - expr: round(100 * port:pcmon_pcie_link_utilisation:ratio_rate5m)
        eval_time: 20m
        exp_samples:
          - {labels: '{port="0"}', value: 70}
    alert_rule_test:
      - {eval_time: 30m, alertname: PcmonLinkSaturated}

  - name: bursts alert, and rare ones do not
    interval: 1m
    input_series:
      - series: pcmon_pcie_port_above_threshold_seconds_total{instance="a",port="0",direction="inbound",op="write"}
        values: 0+6x30
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",port="0",towards="host"}
        values: 0+6x30
      - series: pcmon_pcie_port_above_threshold_seconds_total{instance="a",port="1",direction="inbound",op="write"}
        values: 0+1x30
    alert_rule_test:
      - eval_time: 30m
        alertname: PcmonLinkBursts
        exp_alerts:
          - exp_labels: {severity: info, instance: a, port: 0}
            exp_annotations:
              summary: Bursts fill a PCIe link of a for 10% of the time, which its mean rate hides.
              devices: ""

  - name: a degraded link alerts under load, and not while idle
    interval: 1m
    input_series:
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",port="0",towards="host"}
        values: 0+30x30
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",port="1",towards="host"}
        values: 0+0.06x30
      - series: pcmon_pcie_link_degraded{instance="a",port="0"}
        values: 1x30
      - series: pcmon_pcie_link_degraded{instance="a",port="1"}
        values: 1x30
    alert_rule_test:
      - eval_time: 30m
        alertname: PcmonLinkDegraded
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, port: 0}
            exp_annotations:
              summary: >-
                A PCIe link of a stays narrower or slower than it can be, although it is 50% full.
                Check the slot, the riser and the firmware.
              devices: ""

  - name: a degraded link behind a switch names its device, and neither a neighbour nor an idle one
    interval: 1m
    input_series:
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",socket="0",stack="1",port="0",towards="host"}
        values: 0+30x30
      - series: pcmon_pcie_link_degraded{instance="a",socket="0",stack="1",port="0"}
        values: 1x30
      - series: pcmon_device_link_degraded{instance="a",socket="0",stack="1",port="0",address="0000:26:00.0"}
        values: 1x30
      - series: pcmon_device_link_busy_seconds_total{instance="a",socket="0",stack="1",port="0",address="0000:26:00.0",towards="host"}
        values: 0+59x30
      - series: pcmon_device_info{instance="a",socket="0",stack="1",port="0",address="0000:26:00.0",names="gpu3 GPU-12",name="GPU"}
        values: 1x30
      - series: pcmon_device_link_degraded{instance="a",socket="0",stack="1",port="0",address="0000:27:00.0"}
        values: 0x30
      - series: pcmon_device_link_busy_seconds_total{instance="a",socket="0",stack="1",port="0",address="0000:27:00.0",towards="host"}
        values: 0+30x30
      - series: pcmon_device_info{instance="a",socket="0",stack="1",port="0",address="0000:27:00.0",names="eth0",name="NIC"}
        values: 1x30
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",socket="0",stack="1",port="1",towards="host"}
        values: 0+30x30
      - series: pcmon_pcie_link_degraded{instance="a",socket="0",stack="1",port="1"}
        values: 1x30
      - series: pcmon_device_link_degraded{instance="a",socket="0",stack="1",port="1",address="0000:30:00.0"}
        values: 1x30
      - series: pcmon_device_link_busy_seconds_total{instance="a",socket="0",stack="1",port="1",address="0000:30:00.0",towards="host"}
        values: 0x30
      - series: pcmon_device_link_degraded{instance="a",socket="0",stack="1",port="2",address="0000:40:00.0"}
        values: 1x30
    alert_rule_test:
      - eval_time: 30m
        alertname: PcmonLinkDegraded
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, socket: 0, stack: 1, port: 0, address: "0000:26:00.0"}
            exp_annotations:
              summary: >-
                A PCIe link of the device 0000:26:00.0 on a stays narrower or slower than it can be.
                Check the slot, the riser and the firmware.
              devices: 0000:26:00.0 gpu3 GPU-12 (GPU)
          # This one has lost lanes, and does not count its bytes.
          - exp_labels: {severity: warning, instance: a, socket: 0, stack: 1, port: 2, address: "0000:40:00.0"}
            exp_annotations:
              summary: >-
                A PCIe link of the device 0000:40:00.0 on a stays narrower or slower than it can be.
                Check the slot, the riser and the firmware.
              devices: ""

  - name: a slow link alerts although it is degraded only during its bursts
    interval: 1m
    input_series:
      - series: pcmon_pcie_link_busy_seconds_total{instance="a",port="0",towards="host"}
        values: 0+30x19
      - series: pcmon_pcie_link_degraded{instance="a",port="0"}
        values: 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0
    promql_expr_test:
      - expr: count(ALERTS{alertname="PcmonLinkDegraded", alertstate="firing"})
        eval_time: 19m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: a GPU that works for one minute in three, and is once caught training up, is healthy
    interval: 1m
    input_series:
      - series: pcmon_pcie_link_busy_seconds_total{port="0",towards="device"}
        values: 0x2 60x2 120x2 180x2 240x2 300x2 360x2 420x2
      - series: pcmon_pcie_link_degraded{port="0"}
        values: 0x8 1 0x14
    promql_expr_test:
      - expr: ALERTS
        eval_time: 23m
        exp_samples: []

  - name: lasting disturbance alerts once a socket, and one short run of perf does not
    interval: 1m
    input_series:
      - series: pcmon_pcie_port_disturbed_seconds_total{instance="a",socket="0",stack="1",port="0",direction="inbound",op="write"}
        values: 0+30x30
      - series: pcmon_pcie_port_disturbed_seconds_total{instance="a",socket="0",stack="2",port="0",direction="inbound",op="read"}
        values: 0+30x30
      - series: pcmon_pcie_port_disturbed_seconds_total{instance="a",socket="1",stack="1",port="0",direction="inbound",op="write"}
        values: 0x15 60x14
    alert_rule_test:
      - eval_time: 19m
        alertname: PcmonCountersDisturbed
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, socket: 0}
            exp_annotations:
              summary: >-
                Another program, such as PCM or perf, keeps taking PCIe counters of socket 0 on a.
                Its byte counts are incomplete.

  - name: neither a fault nor another pcmon reader is blamed on PCM or perf
    interval: 1m
    input_series:
      - {series: 'pcmon_pcie_port_disturbed_seconds_total{instance="a",socket="0"}', values: 0+60x30}
      - {series: 'pcmon_pcie_port_fault_seconds_total{instance="a",socket="0"}', values: 0+60x30}
      - {series: 'pcmon_pcie_port_unscheduled_seconds_total{instance="b",socket="0"}', values: 0+60x30}
      - {series: 'pcmon_pcie_port_estimated_seconds_total{instance="c",socket="0"}', values: 0+30x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: PcmonCountersDisturbed}
      - eval_time: 30m
        alertname: PcmonCountersFaulty
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, socket: 0}
            exp_annotations:
              summary: >-
                PCIe counters of socket 0 on a do not count, so its byte counts are incomplete. Run
                pcmctl status there.

  - name: outages alert, and a restart, a reload, an AMD host, a VM or another job's outage does not
    interval: 1m
    input_series:
      - {series: 'up{job="pcmon",instance="dead"}', values: 1 0x9}
      - {series: 'up{job="pcmon",instance="restarted"}', values: 1x8 0 0}
      - {series: 'up{job="node",instance="other"}', values: 0x10}
      - {series: 'pcmon_up{instance="unloaded"}', values: 1 0x9}
      - series: pcmon_uncore_unavailable{instance="unloaded",reason="no_driver",message="load it"}
        values: _ 1x9
      - {series: 'pcmon_up{instance="amd"}', values: 0x10}
      - series: pcmon_uncore_unavailable{instance="amd",reason="unsupported_cpu",message="AMD"}
        values: 1x10
      - {series: 'pcmon_up{instance="vm"}', values: 0x10}
      - series: pcmon_uncore_unavailable{instance="vm",reason="virtual_machine",message="a guest"}
        values: 1x10
      - {series: 'pcmon_up{instance="reloaded"}', values: 1x8 0 0}
    alert_rule_test:
      - eval_time: 10m
        alertname: PcmonExporterDown
        exp_alerts:
          - exp_labels: {severity: warning, job: pcmon, instance: dead}
            exp_annotations:
              summary: Prometheus cannot scrape dead.
      - eval_time: 10m
        alertname: PcmonModuleDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: unloaded}
            exp_annotations:
              summary: The exporter on unloaded gets no samples. Run pcmctl doctor there.
              cause: load it
