# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note

name: pcmon
protocol: genetlink-c
uapi-header: linux/pcmon.h
doc: |
  PCIe and uncore counters of Intel Xeon CPUs. linux/pcmon.h gives the meaning of each attribute
  and the rule that turns a series into a rate. Times are CLOCK_MONOTONIC nanoseconds. A reader has
  CAP_PERFMON or CAP_SYS_ADMIN, or is in the group that the module's parameter reader_group names.

definitions:
  - name: support
    type: enum
    name-prefix: pcmon-support-
    entries:
      - ok
      - unknown-cpu
      - hypervisor
      - no-registers
  - name: scope
    type: enum
    name-prefix: pcmon-scope-
    entries:
      - system
      - socket
      - stack
      - port
      - device
      - box
      - channel
      - link
  - name: node-flag
    type: flags
    name-prefix: pcmon-node-
    entries:
      - unverified
      - unmapped
      - on-die
      - empty
      - unattributed
      - bridge
      - removed
  - name: metric-flag
    type: flags
    name-prefix: pcmon-metric-
    entries:
      - unverified
      - approximate
      - contends
      - gauge
      - sensitive
      - with-peers
  - name: mode
    type: enum
    name-prefix: pcmon-mode-
    entries:
      - shared
      - prefer-pinned
      - pinned
      - pinned-or-shared
      - on-demand
  - name: reason
    type: enum
    name-prefix: pcmon-reason-
    entries:
      - none
      - in-use
      - reprogrammed
      - frozen
      - impossible-step
      - register-fault
      - offline
      - not-scheduled
      - pinned
      - no-clock
      - stuck
      - altered
  - name: end-cause
    type: enum
    name-prefix: pcmon-end-
    value-start: 1
    entries:
      - unload
      - no-memory
  - name: sample-flag
    type: flags
    name-prefix: pcmon-sample-
    entries:
      - slowed
      - long-slices
      - coarse-peaks

attribute-sets:
  - name: info
    attributes:
      - { name: revision, type: u32 }
      - { name: version, type: string }
      - { name: instance, type: u64 }
      - { name: generation, type: u32 }
      - { name: support, type: u32, enum: support }
      - { name: cpu-name, type: string }
      - { name: cpu-id, type: string }
      - { name: subscriptions, type: u32 }
      - { name: max-subscriptions, type: u32 }
      - { name: max-requests, type: u32 }
      - { name: min-interval, type: u64 }
      - { name: max-interval, type: u64 }
      - { name: budget-percent, type: u32 }
      - { name: min-resolution, type: u64 }
  - name: node
    attributes:
      - { name: id, type: u32 }
      - { name: parent, type: u32 }
      - { name: generation, type: u32 }
      - { name: scope, type: u32, enum: scope }
      - { name: flags, type: u32, enum: node-flag }
      - { name: socket, type: u32 }
      - { name: name, type: string }
      - { name: index, type: u32 }
      - { name: parts, type: u32 }
      - { name: pci-domain, type: u32 }
      - { name: pci-bus, type: u32 }
      - { name: pci-devfn, type: u32 }
      - { name: pci-vendor, type: u32 }
      - { name: pci-device, type: u32 }
      - { name: pci-class, type: u32 }
      - { name: link-speed, type: u32 }
      - { name: link-width, type: u32 }
      - { name: link-max-speed, type: u32 }
      - { name: link-max-width, type: u32 }
      - { name: link-payload, type: u32 }
      - { name: box-type, type: string }
  - name: metric
    attributes:
      - { name: name, type: string }
      - { name: group, type: string }
      - { name: unit, type: string }
      - { name: description, type: string }
      - { name: scope, type: u32, enum: scope }
      - { name: flags, type: u32, enum: metric-flag }
      - { name: scale-numerator, type: u64 }
      - { name: scale-denominator, type: u64 }
  - name: sub
    attributes:
      - { name: id, type: u64 }
      - { name: interval, type: u64 }
      - { name: request, type: nest, nested-attributes: request, multi-attr: true }
      - { name: split, type: flag }
      - { name: instance, type: u64 }
      - { name: generation, type: u32 }
      - { name: start, type: u64 }
      - { name: pid, type: u32 }
      - { name: command, type: string }
      - { name: period, type: u64 }
      - { name: sent, type: u64 }
      - { name: lost, type: u64 }
      - { name: batch, type: u64 }
      - { name: resolution, type: u64 }
      - { name: threshold, type: nest, nested-attributes: threshold, multi-attr: true }
      - { name: delay, type: u64 }
      - { name: links, type: flag }
  - name: threshold
    attributes:
      - { name: node, type: u32 }
      - { name: rate, type: u64 }
  - name: request
    attributes:
      - { name: metric, type: string }
      - { name: mode, type: u32, enum: mode }
      - { name: node, type: u32, multi-attr: true }
      - { name: box-type, type: string }
      - { name: config, type: u64 }
      - { name: filter, type: u64 }
      - { name: filter-mask, type: u64 }
      - { name: counters, type: u32 }
      - { name: group, type: u32 }
      - { name: peaks, type: flag }
  - name: sample
    attributes:
      - { name: subscription, type: u64 }
      - { name: instance, type: u64 }
      - { name: generation, type: u32 }
      - { name: sequence, type: u64 }
      - { name: part, type: u32 }
      - { name: parts, type: u32 }
      - { name: time, type: u64 }
      - { name: period, type: u64 }
      - { name: flags, type: u32, enum: sample-flag }
      - { name: series, type: nest, nested-attributes: series, multi-attr: true }
      - { name: resolution, type: u64 }
      - { name: steps, type: binary, sub-type: u32 }
      - { name: answered, type: u32 }
  - name: series
    attributes:
      - { name: request, type: u32 }
      - { name: node, type: u32 }
      - { name: counters, type: u32 }
      - { name: count, type: u64 }
      - { name: estimate, type: u64 }
      - { name: wanted, type: u64 }
      - { name: counted, type: u64 }
      - { name: disturbed, type: u64 }
      - { name: reason, type: u32, enum: reason }
      - { name: level, type: u64 }
      - { name: peak, type: u64 }
      - { name: peak-window, type: u64 }
      - { name: longest-window, type: u64 }
      - { name: above, type: u64 }
      - { name: threshold, type: u64 }
      - { name: unscheduled, type: u64 }
      - { name: disturbance, type: u32, enum: reason }
  - name: link
    attributes:
      - { name: subscription, type: u64 }
      - { name: generation, type: u32 }
      - { name: node, type: u32 }
      - { name: since, type: u64 }
      - { name: time, type: u64 }
      - { name: speed, type: u32 }
      - { name: width, type: u32 }
      - { name: payload, type: u32 }
      - { name: upper-max-speed, type: u32 }
      - { name: upper-max-width, type: u32 }
      - { name: lower-max-speed, type: u32 }
      - { name: lower-max-width, type: u32 }
  - name: end
    attributes:
      - { name: subscription, type: u64 }
      - { name: instance, type: u64 }
      - { name: cause, type: u32, enum: end-cause }
  - name: sampler
    attributes:
      - { name: socket, type: u32 }
      - { name: cpu, type: u32 }
      - { name: running, type: flag }
      - { name: active, type: u64 }
      - { name: busy, type: u64 }
      - { name: calls, type: u64 }
      - { name: accesses, type: u64 }
      - { name: longest-call, type: u64 }
      - { name: most-accesses, type: u32 }
      - { name: slice, type: u64 }
  - name: box
    attributes:
      - { name: node, type: u32 }
      - { name: type, type: string }
      - { name: counters, type: u32 }
      - { name: held, type: u32 }
      - { name: foreign, type: u32 }
      - { name: events, type: u32 }
      - { name: groups, type: u32 }
      - { name: reason, type: u32, enum: reason }

operations:
  list:
    - name: get-info
      doc: The module, the CPU and the limits.
      attribute-set: info
      do:
        reply:
          attributes: [ revision, version, instance, generation, support, cpu-name, cpu-id,
                        subscriptions, max-subscriptions, max-requests, min-interval, max-interval,
                        budget-percent, min-resolution ]
    - name: get-nodes
      doc: The topology, parents before children.
      attribute-set: node
      dump:
        reply:
          attributes: [ id, parent, generation, scope, flags, socket, name, index, parts,
                        pci-domain, pci-bus, pci-devfn, pci-vendor, pci-device, pci-class,
                        link-speed, link-width, link-max-speed, link-max-width, link-payload, box-type ]
    - name: get-metrics
      doc: What this CPU can count.
      attribute-set: metric
      dump:
        reply:
          attributes: [ name, group, unit, description, scope, flags, scale-numerator,
                        scale-denominator ]
    - name: subscribe
      doc: Start samples to this socket. For readers.
      attribute-set: sub
      do:
        request:
          attributes: [ interval, request, split, batch, resolution, threshold, links ]
        reply:
          attributes: [ id, interval, instance, generation, start, batch, resolution, delay ]
    - name: unsubscribe
      doc: End a subscription of this socket.
      attribute-set: sub
      do:
        request:
          attributes: [ id ]
    - name: request-sample
      doc: Ask for one extra sample of a subscription of this socket.
      attribute-set: sub
      do:
        request:
          attributes: [ id ]
    - name: get-subscriptions
      doc: Who is subscribed. For readers.
      attribute-set: sub
      dump:
        reply:
          attributes: [ id, interval, request, split, instance, generation, start, pid, command,
                        period, sent, lost, batch, resolution, delay ]
    - name: get-samplers
      doc: What sampling costs on each socket.
      attribute-set: sampler
      dump:
        reply:
          attributes: [ socket, cpu, running, active, busy, calls, accesses, longest-call,
                        most-accesses, slice ]
    - name: get-boxes
      doc: Who has which counter. For readers.
      attribute-set: box
      dump:
        reply:
          attributes: [ node, type, counters, held, foreign, events, groups, reason ]
    - name: sample
      doc: One part of a sample, to the socket that subscribed.
      attribute-set: sample
      event:
        attributes: [ subscription, instance, generation, sequence, part, parts, time, period,
                      flags, series, resolution, steps, answered ]
    - name: end
      doc: The subscription is gone.
      attribute-set: end
      event:
        attributes: [ subscription, instance, cause ]
    - name: set-thresholds
      doc: Replace the thresholds of a subscription of this socket.
      attribute-set: sub
      do:
        request:
          attributes: [ id, threshold ]
    - name: reset
      doc: Take over what other agents have left programmed or frozen. Needs CAP_SYS_ADMIN.
      attribute-set: box
      do:
        request:
          attributes: [ node ]
    - name: link
      doc: The state of a PCIe link, to a socket that subscribed with links.
      attribute-set: link
      event:
        attributes: [ subscription, generation, node, since, time, speed, width, payload,
                      upper-max-speed, upper-max-width, lower-max-speed, lower-max-width ]
