# SPDX-License-Identifier: GPL-2.0-only
# The exporter on every x86-64 node of a cluster. docs/reference/containers.md explains the choices.
apiVersion: v1
kind: Namespace
metadata:
  name: pcmon
  labels:
    # The baseline level allows neither CAP_PERFMON nor a hostPath volume.
    pod-security.kubernetes.io/enforce: privileged
---
# The counters can tell one tenant about another, and the exporter has no authentication. So only
# the namespace of Prometheus may connect to it, and it may connect to nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pcmon-exporter
  namespace: pcmon
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: pcmon-exporter
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - port: metrics
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: pcmon-exporter
  namespace: pcmon
  labels:
    app.kubernetes.io/name: pcmon-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pcmon-exporter
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pcmon-exporter
    spec:
      nodeSelector:
        kubernetes.io/os: linux
        kubernetes.io/arch: amd64
      # Nodes with GPUs are often tainted, and have the busiest links.
      tolerations:
        - operator: Exists
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: exporter
          # Build this from the Containerfile, and put your own registry's name here.
          image: localhost/pcmon:latest
          imagePullPolicy: IfNotPresent
          args: [serve, --listen, $(POD_IP)]
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
          ports:
            - name: metrics
              containerPort: 9738
          readinessProbe:
            httpGet: &healthz
              path: /healthz
              port: metrics
            timeoutSeconds: 5
          livenessProbe:
            httpGet: *healthz
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            # The kernel's memory for the subscriptions is charged to the pod too.
            limits:
              memory: 256Mi
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            runAsGroup: 65534
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [PERFMON]
            # With CAP_PERFMON, the default profile of a recent runtime allows perf_event_open.
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: devices
              mountPath: /sys/devices
              readOnly: true
      volumes:
        # The pod's own sysfs lacks the host's network interfaces, and so their names and bytes.
        - name: devices
          hostPath:
            path: /sys/devices
            type: Directory
