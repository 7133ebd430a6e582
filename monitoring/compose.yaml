# SPDX-License-Identifier: GPL-2.0-only
# Prometheus and Grafana, on this host's loopback. Run ./configure first: docs/monitoring-a-fleet.md.
name: pcmon

services:
  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command:
      - --config.file=/etc/pcmon/prometheus.yml
      - --storage.tsdb.path=/prometheus
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - type: bind
        source: ./generated
        target: /etc/pcmon
        read_only: true
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:11.6.14
    restart: unless-stopped
    depends_on:
      - prometheus
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the user admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/pcmon/dashboards/pcmon.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - type: bind
        source: ./generated/grafana-datasource.yml
        target: /etc/grafana/provisioning/datasources/pcmon.yml
        read_only: true
      - ./grafana/provider.yml:/etc/grafana/provisioning/dashboards/pcmon.yml:ro
      - ./grafana/pcmon.json:/etc/pcmon/dashboards/pcmon.json:ro
      - grafana:/var/lib/grafana

volumes:
  prometheus:
  grafana:
