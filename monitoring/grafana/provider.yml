# SPDX-License-Identifier: GPL-2.0-only
apiVersion: 1
providers:
  - name: pcmon
    type: file
    options:
      path: /etc/pcmon/dashboards
