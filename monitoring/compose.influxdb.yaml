# SPDX-License-Identifier: GPL-2.0-only
# InfluxDB, and a Telegraf that fills it from the exporters. Run ./configure first.
name: pcmon-influxdb

services:
  influxdb:
    image: influxdb:2.7.12
    restart: unless-stopped
    environment:
      DOCKER_INFLUXDB_INIT_MODE: setup
      DOCKER_INFLUXDB_INIT_USERNAME: admin
      DOCKER_INFLUXDB_INIT_PASSWORD: ${INFLUX_PASSWORD:?choose a password of 8 or more characters}
      DOCKER_INFLUXDB_INIT_ADMIN_TOKEN: ${INFLUX_TOKEN:?choose a long random token}
      DOCKER_INFLUXDB_INIT_ORG: pcmon
      DOCKER_INFLUXDB_INIT_BUCKET: pcmon
      DOCKER_INFLUXDB_INIT_RETENTION: 15d
      INFLUXD_REPORTING_DISABLED: "true"
    ports:
      - 127.0.0.1:8086:8086
    volumes:
      - data:/var/lib/influxdb2
      - settings:/etc/influxdb2

  telegraf:
    image: telegraf:1.38.4
    restart: unless-stopped
    depends_on:
      - influxdb
    working_dir: /etc/pcmon
    command: [telegraf, --config, telegraf.conf]
    environment:
      INFLUX_URL: http://influxdb:8086
      INFLUX_TOKEN: ${INFLUX_TOKEN:?choose a long random token}
    volumes:
      - type: bind
        source: ./generated
        target: /etc/pcmon
        read_only: true

volumes:
  data:
  settings:
