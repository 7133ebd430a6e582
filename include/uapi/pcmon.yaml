# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
#
# linux/pcmon.h and kmod/netlink/generated/ are made from this file: run "make uapi" after an edit.
# Append new entries, because the position of an entry is its number.

name: pcmon
protocol: genetlink-c
uapi-header: linux/pcmon.h
doc: |
  The PCIe and uncore counters of Intel Xeon CPUs. A client dumps the nodes, which are the machine's
  topology, and the metrics, which are what can be counted. It then subscribes to metrics by name.
  Samples go only to the socket that subscribed. A refusal carries a sentence in the extended ACK.

  Numbers are appended and never reused. A client must ignore the attributes, notifications and flag
  bits that it does not know, and expect enums to grow. The module refuses what it does not know, an
  attribute of the wrong length, and a nest without NLA_F_NESTED. Send an attribute only once,
  unless it is marked multi-attr.

  Times are nanoseconds of CLOCK_MONOTONIC. 64-bit attributes are aligned to four bytes only.

  A reader has CAP_PERFMON or CAP_SYS_ADMIN, or is in the group that the module's parameter
  reader_group names. Both the sender of a request and whoever opened its socket must qualify.
  Outside the initial network namespace, only a reader may ask about the machine.

definitions:
  - name: revision
    type: const
    value: 2
    doc: |
      Grows whenever requests gain a command, an attribute or a value, since older modules refuse
      those.

  - name: support
    type: enum
    name-prefix: pcmon-support-
    doc: Whether the module can count on this machine. It loads either way, in order to say so.
    entries:
      - name: ok
        doc: The module can count.
      - name: unknown-cpu
        doc: The module has no tables for this CPU.
      - name: hypervisor
        doc: This is a virtual machine, whose uncore registers cannot be trusted.
      - name: no-registers
        doc: The CPU is known, but none of its boxes answers.

  - name: scope
    type: enum
    name-prefix: pcmon-scope-
    doc: The kind of a node, or the finest kind of node on which a metric is counted.
    entries:
      - name: system
        doc: |
          The whole machine. It is never listed as a node, but is the parent of each socket, with id
          0.
      - name: socket
        doc: A CPU socket.
      - name: stack
        doc: An IIO box, which serves a group of PCIe lanes or some on-die devices.
      - name: port
        doc: |
          Those parts (inputs) of a stack that are counted together, for a root port or for on-die
          devices.
      - name: device
        doc: A PCI function. It has no counters; its port or its stack counts its traffic.
      - name: box
        doc: Any other box, such as the CBo or CHA of one cache slice.
      - name: channel
        doc: The box of a memory channel or, on desktop CPUs, of a whole memory controller.
      - name: link
        doc: The box of a QPI or UPI link to another socket.

  - name: node-flag
    type: flags
    name-prefix: pcmon-node-
    doc: Properties of a node.
    entries:
      - name: unverified
        doc: Which counter sees these devices is a guess.
      - name: unmapped
        doc: The stack's PCI bus is unknown, so the stack is counted as a whole.
      - name: on-die
        doc: The stack or port serves the chipset or accelerators, and not slots.
      - name: empty
        doc: Nothing is plugged into the port.
      - name: unattributed
        doc: The port stands for those parts of its stack that belong to no populated port.
      - name: bridge
        doc: The device is a bridge or a switch port.
      - name: removed
        doc: The port or stack no longer exists, and is listed only because it may still have series.
      - name: measured
        doc: Which box and part count the port, or which box counts the stack, has been measured.

  - name: metric-flag
    type: flags
    name-prefix: pcmon-metric-
    doc: Properties of a metric.
    entries:
      - name: unverified
        doc: The encoding of its events is a guess.
      - name: approximate
        doc: It is an estimate even when it is counted all the time.
      - name: contends
        doc: Asking for it causes a stack's inbound bytes, or a channel's bytes, to be multiplexed.
      - name: gauge
        doc: It is a level and not a count; see PCMON_A_SERIES_LEVEL.
      - name: sensitive
        doc: It is a known side channel. Without CAP_SYS_ADMIN it can be read only once a second.
      - name: with-peers
        doc: It may include traffic that the devices of other stacks asked for.

  - name: mode
    type: enum
    name-prefix: pcmon-mode-
    doc: What happens to a request when a box has more events than counters.
    entries:
      - name: shared
        doc: The request is multiplexed with other events.
      - name: prefer-pinned
        doc: It keeps a counter as long as that leaves no other event without one.
      - name: pinned
        doc: It keeps a counter, and is refused with EBUSY if it cannot have one.
      - name: pinned-or-shared
        doc: |
          It is pinned until its own subscription needs more of the box, and is multiplexed from
          then on.
      - name: on-demand
        doc: It is multiplexed, but takes a counter only while it has traffic.
      - name: yielding
        doc: It is multiplexed, but gets no counter where that would end a preferred pin.
      - name: background
        doc: |
          It is multiplexed, but gets no counter on which another event would be counted all the
          time. It leaves out the unattributed port of a stack that has other ports.

  - name: reason
    type: enum
    name-prefix: pcmon-reason-
    doc: Why a series is not being counted, or why it was last disturbed.
    entries:
      - name: none
        doc: Nothing is wrong.
      - name: in-use
        doc: Another program holds every counter that could count it.
      - name: reprogrammed
        doc: Another program changed its control register or its filter.
      - name: frozen
        doc: Another program froze its box.
      - name: impossible-step
        doc: The count jumped, because the counter was cleared or written.
      - name: register-fault
        doc: A register access faulted, or read as all ones.
      - name: offline
        doc: Its socket has no online CPU, or the host is asleep.
      - name: not-scheduled
        doc: It is counted on demand, and its traffic was noticed late or was not looked for.
      - name: pinned
        doc: Pinned requests hold every counter that could count it.
      - name: no-clock
        doc: The clock of its box stands still, because the box is frozen or has no clock.
      - name: stuck
        doc: A counter that should always advance, such as energy, does not.
      - name: altered
        doc: Its control or filter register dropped some bits of the event.
      - name: no-room
        doc: It is counted in the background, and other events leave it too few counters.

  - name: end-cause
    type: enum
    name-prefix: pcmon-end-
    value-start: 1
    doc: Why the module ended a subscription.
    entries:
      - name: unload
        doc: The module is being unloaded.
      - name: no-memory
        doc: The topology changed, and the module lacked the memory or the counters to follow.

  - name: sample-flag
    type: flags
    name-prefix: pcmon-sample-
    doc: What the CPU budget has done to a sample.
    entries:
      - name: slowed
        doc: The subscription's period is longer than its interval.
      - name: long-slices
        doc: The time slices of multiplexed events are longer than usual.
      - name: coarse-peaks
        doc: The windows of peaks are longer than the resolution.

  - name: measurement
    type: enum
    name-prefix: pcmon-measurement-
    doc: What came of measuring which box and part count a port.
    entries:
      - name: none
        doc: It has not been tried.
      - name: confirmed
        doc: The answer is that of the module's table.
      - name: corrected
        doc: The answer differs from the table, and has replaced it.
      - name: found
        doc: There is an answer, and the table has none.
      - name: asleep
        doc: The port's device is suspended, or does not answer.
      - name: busy
        doc: Some box had no counter to spare.
      - name: silent
        doc: No counter saw the reads of the device.
      - name: ambiguous
        doc: |
          Several counters saw the reads, other reads hid them, or the answer conflicts with that
          of another port.

attribute-sets:
  - name: info
    enum-name: pcmon-info-attr
    doc: The module, the CPU and the limits.
    attributes:
      - name: revision
        type: u32
        doc: The module's PCMON_REVISION.
      - name: version
        type: string
        doc: The module's release.
      - name: instance
        type: u64
        doc: A number that differs for each load of the module.
      - name: generation
        type: u32
        doc: The version of the topology, which grows whenever the nodes change.
      - name: support
        type: u32
        enum: support
        doc: Whether the module can count on this machine.
      - name: cpu-name
        type: string
        doc: The CPU model, such as "Ice Lake-SP". Absent if the CPU is unknown.
      - name: cpu-id
        type: string
        doc: Vendor, family, model and stepping, as in "GenuineIntel-6-6A-6".
      - name: subscriptions
        type: u32
        doc: How many subscriptions there are.
      - name: max-subscriptions
        type: u32
        doc: How many there can be. The last few need CAP_SYS_ADMIN.
      - name: max-requests
        type: u32
        doc: How many requests one subscription can have.
      - name: min-interval
        type: u64
        doc: |
          The shortest interval, in ns. Under 1 ms, a subscription needs a batch, and every request
          must be pinned.
      - name: max-interval
        type: u64
        doc: The longest interval, in ns.
      - name: budget-percent
        type: u32
        doc: The share of one CPU that sampling may take on each socket.
      - name: min-resolution
        type: u64
        doc: The finest resolution of peaks, in ns.

  - name: node
    enum-name: pcmon-node-attr
    doc: |
      One node of the topology. A port keeps its id when it is filled or emptied, and when its parts
      change. While there is any subscription, a port that ceases to exist stays listed as empty and
      removed.

      A device at the lower end of a PCIe link has the link attributes, which are read during the
      dump. Functions with the same parent share that link. A root port has only the two link-max
      attributes. No device is woken to read them, so a suspended device lacks the link-max
      attributes, and a link that is switched off lacks the others.
    attributes:
      - name: id
        type: u32
        doc: The node's id, which is never reused within an instance.
      - name: parent
        type: u32
        doc: The id of its parent. A device's parent is its bridge, port or stack.
      - name: generation
        type: u32
        doc: The version of the topology that is being dumped.
      - name: scope
        type: u32
        enum: scope
        doc: What kind of node it is.
      - name: flags
        type: u32
        enum: node-flag
        doc: Its properties.
      - name: socket
        type: u32
        doc: The physical package id of its socket.
      - name: name
        type: string
        doc: A name such as "PCIe0", "0000:17:00.0" or "chipset", unique among its siblings.
      - name: index
        type: u32
        doc: A box's number among the boxes of its type on the socket.
      - name: parts
        type: u32
        doc: Bit n is set if the stack has, or the port takes, part n.
      - name: pci-domain
        type: u32
        doc: The PCI domain of a mapped stack, a root port or a device.
      - name: pci-bus
        type: u32
        doc: The PCI bus of a mapped stack, a root port or a device.
      - name: pci-devfn
        type: u32
        doc: |
          For a root port or a device, device number << 3 | function number.
      - name: pci-vendor
        type: u32
        doc: The vendor id of a root port or a device.
      - name: pci-device
        type: u32
        doc: The device id of a root port or a device.
      - name: pci-class
        type: u32
        doc: The class, subclass and interface of a root port or a device.
      - name: link-speed
        type: u32
        doc: The speed at which the link has trained, in MT/s a lane; 0 if unknown.
      - name: link-width
        type: u32
        doc: The number of lanes with which the link has trained; 0 if it is down.
      - name: link-max-speed
        type: u32
        doc: The highest speed that this end supports, in MT/s a lane.
      - name: link-max-width
        type: u32
        doc: The number of lanes that this end has.
      - name: link-payload
        type: u32
        doc: The Max Payload Size in force, in bytes.
      - name: box-type
        type: string
        doc: The type of a box, such as "iio", "cha" or "imc".
      - name: measurement
        type: u32
        enum: measurement
        doc: |
          For a port, what came of measuring it. Absent if that has not been tried. One failure can
          replace another without a new generation.

  - name: metric
    enum-name: pcmon-metric-attr
    doc: One thing that this CPU can count.
    attributes:
      - name: name
        type: string
        doc: The name by which a request asks for it.
      - name: group
        type: string
        doc: A name that related metrics share. The group "pcie" has the four byte metrics.
      - name: unit
        type: string
        doc: The unit of a scaled count, such as "B".
      - name: description
        type: string
        doc: What it counts, in words for a user.
      - name: scope
        type: u32
        enum: scope
        doc: The finest kind of node on which it is counted.
      - name: flags
        type: u32
        enum: metric-flag
        doc: Its properties.
      - name: scale-numerator
        type: u64
        doc: One count is scale-numerator / scale-denominator units.
      - name: scale-denominator
        type: u64
        doc: See scale-numerator.

  - name: sub
    enum-name: pcmon-sub-attr
    doc: |
      A subscription. At intervals of 100 ms and less, a subscription with the same interval as an
      older one shares its deadlines, and so its register reads. It starts at the next of those
      deadlines, so that its first sample also spans a whole interval. At intervals below 1 ms, a
      subscription starts at least 1 ms after the request.

      Without CAP_SYS_ADMIN, a subscription with a sensitive metric needs an interval of whole
      seconds. All such subscriptions share one energy tick a second. Each starts on a tick, which
      may be up to 1 s ahead, and every sample is taken on a tick, even a requested one.
    attributes:
      - name: id
        type: u64
        doc: The subscription's id, which is never reused within an instance.
      - name: interval
        type: u64
        doc: The time between samples, in ns. Required.
      - name: request
        type: nest
        nested-attributes: request
        multi-attr: true
        doc: What to count. At least one is required.
      - name: split
        type: flag
        doc: |
          Count on-die stacks by port, and count unattributed parts all the time instead of on
          demand.
      - name: instance
        type: u64
        doc: The instance of the module, as in get-info.
      - name: generation
        type: u32
        doc: The version of the topology that its series refer to.
      - name: start
        type: u64
        doc: The time at which every series stands at zero, in ns.
      - name: pid
        type: u32
        doc: |
          The process that subscribed, in the pid namespace of the one who asks; 0 if it is outside
          that.
      - name: command
        type: string
        doc: The name of that process, in printable ASCII.
      - name: period
        type: u64
        doc: |
          The actual time between samples, in ns. It exceeds the interval if the budget slows the
          subscription.
      - name: sent
        type: u64
        doc: How many samples have been delivered.
      - name: lost
        type: u64
        doc: How many samples were due but not delivered.
      - name: batch
        type: u64
        doc: How long a sample may wait in order to be sent with later ones, in ns; at most 1 s.
      - name: resolution
        type: u64
        doc: |
          The length of the windows in which peaks are measured, in ns; at most the interval. It
          cannot be combined with a batch.
      - name: threshold
        type: nest
        nested-attributes: threshold
        multi-attr: true
        doc: A rate above which the time of a series with peaks is added up.
      - name: delay
        type: u64
        doc: |
          About how long it is until the subscription starts, in ns. Nothing is counted until then.
          Absent once it has started.
      - name: links
        type: flag
        doc: Send link notifications for the PCIe links below the counted ports.
      - name: own-periods
        type: flag
        doc: |
          If the budget cannot afford every box at the interval, keep the interval for the IIO
          stacks, and read each other type of box less often. Between two of its readings, the
          figures of its series stand still, and so does their wanted time.

  - name: threshold
    enum-name: pcmon-threshold-attr
    doc: The threshold of the series on one node.
    attributes:
      - name: node
        type: u32
        doc: |
          The node whose series it applies to. If 0 or absent, it applies to every node without a
          threshold of its own.
      - name: rate
        type: u64
        doc: The threshold in the metric's unit a second, at most 2^48; 0 for none.

  - name: request
    enum-name: pcmon-request-attr
    doc: |
      A request either names a metric or describes a raw event, which needs CAP_SYS_ADMIN. A raw
      event has a series for each box of its type, with a scale of 1. The module sets the enable bit
      itself, and refuses any bit that does not select or filter an event.

      In a dump, a request has only metric, mode and peaks, and the metric of a raw event is "raw".
    attributes:
      - name: metric
        type: string
        checks: { max-len: 63 }
        doc: The name of a metric.
      - name: mode
        type: u32
        enum: mode
        doc: What happens when counters are short; shared if absent.
      - name: node
        type: u32
        multi-attr: true
        doc: |
          Count only what is at, above or below these nodes. A device stands for the port that
          counts it, whatever is plugged in there later.
      - name: box-type
        type: string
        checks: { max-len: 23 }
        doc: For a raw event, the type of box, as in the node dump. Required for such an event.
      - name: config
        type: u64
        doc: |
          For a raw event, the value of the counter's control register. Required for such an event.
      - name: filter
        type: u64
        doc: |
          For a raw event, the box's first filter register in the low 32 bits, and its second in the
          high ones.
      - name: filter-mask
        type: u64
        doc: |
          For a raw event, the bits of the filter that matter. Those that are set in the filter
          always do.
      - name: counters
        type: u32
        checks: { min: 1, max: 255 }
        doc: For a raw event, a mask of the counters that can count it. If absent, any can.
      - name: group
        type: u32
        checks: { min: 1, max: 255 }
        doc: |
          Raw events of one subscription that have the same group are counted in the same time
          slices on each box.
      - name: peaks
        type: flag
        doc: |
          Report the busiest window of each series. This needs a resolution, and is refused for a
          gauge and for a metric of a whole socket.

  - name: sample
    enum-name: pcmon-sample-attr
    doc: |
      One part of a sample. A sample is split into parts of at most 16 KiB, which are sent in order.
      Each part has all the sample's attributes and some of its series. With a batch, a datagram may
      hold several messages.
    attributes:
      - name: subscription
        type: u64
        doc: The id of the subscription.
      - name: instance
        type: u64
        doc: The instance of the module, as in get-info.
      - name: generation
        type: u32
        doc: The version of the topology whose nodes the series name.
      - name: sequence
        type: u64
        doc: The sample's number, from 1. A gap counts the samples that were lost.
      - name: part
        type: u32
        doc: The number of this part, from 0.
      - name: parts
        type: u32
        doc: How many parts the sample has.
      - name: time
        type: u64
        doc: When the first socket began to collect the sample, in ns.
      - name: period
        type: u64
        doc: The actual time between samples, in ns.
      - name: flags
        type: u32
        enum: sample-flag
        doc: What the CPU budget has done to the sample.
      - name: series
        type: nest
        nested-attributes: series
        multi-attr: true
        doc: The figures of one series.
      - name: resolution
        type: u64
        doc: The coarsest resolution of peaks that was in force since the previous sample, in ns.
      - name: steps
        type: binary
        sub-type: u32
        doc: |
          With a batch, the samples that follow a sample of one part, for as long as none is lost,
          every series is exact and all else stays the same. Each is a u32 with the gain in time,
          and then two u32 for each series in order. The first is its gain in count and in estimate,
          and the second its gain in wanted and in counted.
      - name: answered
        type: u32
        doc: |
          How many request-sample commands have been answered, by this sample and the earlier ones.

  - name: series
    enum-name: pcmon-series-attr
    doc: |
      One request on one node. The figures count, estimate, wanted, counted and disturbed start at
      zero and never fall, so a lost sample loses no counts. No two series of a request count the
      same traffic. If a series adds up several counters, its times are sums over them. With d() the
      change since any earlier sample, and scale from the metric:

        rate     = d(estimate) * scale * counters / (d(wanted) - d(disturbed))
        coverage = d(counted) / d(wanted)
        peak     = peak * scale * counters / peak-window
        status   = unavailable  if d(counted) is 0
                   disturbed    if d(disturbed) exceeds d(unscheduled)
                   estimated    if coverage is below 1, or the metric is approximate
                   exact        otherwise

      A port's series lasts as long as the subscription. While the port is empty, its time goes on
      as counted and its counts stand still. A series that appears later starts at the last sample
      that the reader's socket took, so it too spans the whole of its first sample.

      For peaks, the time on a counter is divided into windows of the resolution. A window is longer
      if the timer is late, and never counts as less than three quarters of the resolution. A
      requested sample ends a window, and any sample ends one that multiplexing has stretched to
      twice its length. The peak covers the windows that ended since the last sample that the
      reader's socket took.
    attributes:
      - name: request
        type: u32
        doc: The position of its request in the subscription, from 0.
      - name: node
        type: u32
        doc: The id of its node.
      - name: counters
        type: u32
        doc: How many counters it adds up.
      - name: count
        type: u64
        doc: The counts that were seen.
      - name: estimate
        type: u64
        doc: The count, scaled up for the time slices in which other events had the counter.
      - name: wanted
        type: u64
        doc: |
          The time that these figures span, in ns. For a multiplexed series it may trail the clock
          by one rotation.
      - name: counted
        type: u64
        doc: The part of wanted in which the series was on a counter, in ns.
      - name: disturbed
        type: u64
        doc: The part of wanted that the estimate leaves out, in ns.
      - name: reason
        type: u32
        enum: reason
        doc: The cause of the latest disturbed time. Absent if there has been none.
      - name: level
        type: u64
        doc: A gauge's latest reading, to be scaled. It is valid if d(counted) is not 0.
      - name: peak
        type: u64
        doc: The counts in the busiest window.
      - name: peak-window
        type: u64
        doc: The length of that window, in ns; 0 if no window has ended.
      - name: longest-window
        type: u64
        doc: The length of the longest window, in ns.
      - name: above
        type: u64
        doc: The part of counted that lay in windows above the threshold, in ns. It never falls.
      - name: threshold
        type: u64
        doc: The rate of the threshold in force. Absent if there is none.
      - name: unscheduled
        type: u64
        doc: |
          The part of disturbed in which the module itself had no counter for the series, for the
          reason pinned or not-scheduled, in ns. No other program caused that time. It never falls,
          and is absent while it is 0.
      - name: disturbance
        type: u32
        enum: reason
        doc: |
          The cause of the latest disturbed time that was not unscheduled. Absent if there has been
          none.
      - name: above-estimate
        type: u64
        doc: |
          The part of wanted that lay in windows above the threshold, in ns. Unlike above, it
          includes a multiplexed series' waits between its time slices. It never falls.

  - name: link
    enum-name: pcmon-link-attr
    doc: |
      The state of a PCIe link, sent when the link is first watched and whenever it is found to have
      changed. The message precedes every sample that ends after the change. If the socket is full
      it is sent later, and the link may have had other states in between.

      Links are read before each sample, and at least once a second, or every 100 ms with a
      resolution. A link that runs below its ability is read every 10 ms, or every timer tick for a
      finer subscription.

      The attributes from speed on are absent while the link is switched off or cannot be read.
    attributes:
      - name: subscription
        type: u64
        doc: The id of the subscription.
      - name: generation
        type: u32
        doc: The version of the topology since which the nodes have had this link.
      - name: node
        type: u32
        doc: The id of the port or bridge at the link's upper end.
      - name: since
        type: u64
        doc: When the link was last seen in its previous state, in ns.
      - name: time
        type: u64
        doc: By when it had been seen in this state, in ns.
      - name: speed
        type: u32
        doc: The speed at which it has trained, in MT/s a lane; 0 if unknown.
      - name: width
        type: u32
        doc: The number of lanes with which it has trained; 0 if it is down.
      - name: payload
        type: u32
        doc: The Max Payload Size in force, in bytes.
      - name: upper-max-speed
        type: u32
        doc: The highest speed that the upper end supports, in MT/s a lane; 0 if unknown.
      - name: upper-max-width
        type: u32
        doc: The number of lanes that the upper end has; 0 if unknown.
      - name: lower-max-speed
        type: u32
        doc: The highest speed that the lower end supports, in MT/s a lane; 0 if unknown.
      - name: lower-max-width
        type: u32
        doc: The number of lanes that the lower end has; 0 if unknown.

  - name: end
    enum-name: pcmon-end-attr
    doc: The last message of a subscription that the module has ended.
    attributes:
      - name: subscription
        type: u64
        doc: The id of the subscription.
      - name: instance
        type: u64
        doc: The instance of the module, as in get-info.
      - name: cause
        type: u32
        enum: end-cause
        doc: Why it ended.

  - name: sampler
    enum-name: pcmon-sampler-attr
    doc: The timer of one socket. The totals run from when the module first saw the socket.
    attributes:
      - name: socket
        type: u32
        doc: The socket's physical package id.
      - name: cpu
        type: u32
        doc: The CPU on which the timer runs. Absent while the socket is offline.
      - name: running
        type: flag
        doc: The timer is set.
      - name: active
        type: u64
        doc: The total time for which the socket has had a subscriber, in ns.
      - name: busy
        type: u64
        doc: The total time spent in the timer, in ns.
      - name: calls
        type: u64
        doc: The total number of timer calls.
      - name: accesses
        type: u64
        doc: The total number of register accesses.
      - name: longest-call
        type: u64
        doc: The length of the longest timer call, which runs with interrupts off, in ns.
      - name: most-accesses
        type: u32
        doc: The most register accesses in one timer call.
      - name: slice
        type: u64
        doc: The length of a time slice, in ns. Absent if no box is multiplexed.

  - name: box
    enum-name: pcmon-box-attr
    doc: Who uses the counters of one box.
    attributes:
      - name: node
        type: u32
        doc: The id of the box's node or, for reset, of any node.
      - name: type
        type: string
        doc: The type of the box, such as "iio".
      - name: counters
        type: u32
        doc: How many counters it has.
      - name: held
        type: u32
        doc: Bit n is set if pcmon holds counter n.
      - name: foreign
        type: u32
        doc: Bit n is set if another program has programmed counter n.
      - name: events
        type: u32
        doc: How many events pcmon counts on it.
      - name: groups
        type: u32
        doc: |
          The number of event sets in a rotation; 1 if the box is not multiplexed, and 0 if it is
          unused.
      - name: reason
        type: u32
        enum: reason
        doc: Why the box cannot count. Present only if it is frozen, faulty or offline.

  - name: map
    enum-name: pcmon-map-attr
    doc: A request to measure the bus map.
    attributes:
      - name: again
        type: flag
        doc: Include the ports that have an answer, and those that have recently failed to give one.
      - name: node
        type: u32
        doc: Measure only the socket that this node belongs to. If it is absent or 0, all are measured.

operations:
  enum-name: pcmon-cmd
  list:
    - name: get-info
      doc: Describe the module, the CPU and the limits.
      attribute-set: info
      do:
        reply:
          attributes: [ revision, version, instance, generation, support, cpu-name, cpu-id,
                        subscriptions, max-subscriptions, max-requests, min-interval, max-interval,
                        budget-percent, min-resolution ]

    - name: get-nodes
      doc: |
        List the nodes of the topology, parents before children. The dump is marked NLM_F_DUMP_INTR
        if the generation changes meanwhile.
      attribute-set: node
      dump:
        reply:
          attributes: [ id, parent, generation, scope, flags, socket, name, index, parts,
                        pci-domain, pci-bus, pci-devfn, pci-vendor, pci-device, pci-class,
                        link-speed, link-width, link-max-speed, link-max-width, link-payload,
                        box-type, measurement ]

    - name: get-metrics
      doc: List what this CPU can count.
      attribute-set: metric
      dump:
        reply:
          attributes: [ name, group, unit, description, scope, flags, scale-numerator,
                        scale-denominator ]

    - name: subscribe
      doc: Start sending samples to this socket, until it unsubscribes or closes. Only for readers.
      attribute-set: sub
      do:
        request:
          attributes: [ interval, request, split, batch, resolution, threshold, links,
                        own-periods ]
        reply:
          attributes: [ id, interval, instance, generation, start, batch, resolution, delay ]

    - name: unsubscribe
      doc: End a subscription. Only the socket that made it may do so.
      attribute-set: sub
      do:
        request:
          attributes: [ id ]

    - name: request-sample
      doc: Ask for one extra sample soon. Only the socket that made the subscription may do so.
      attribute-set: sub
      do:
        request:
          attributes: [ id ]

    - name: get-subscriptions
      doc: List the subscriptions of all sockets. Only for readers.
      attribute-set: sub
      dump:
        reply:
          attributes: [ id, interval, request, split, instance, generation, start, pid, command,
                        period, sent, lost, batch, resolution, delay, own-periods ]

    - name: get-samplers
      doc: Say what sampling costs, with one message for each CPU socket.
      attribute-set: sampler
      dump:
        reply:
          attributes: [ socket, cpu, running, active, busy, calls, accesses, longest-call,
                        most-accesses, slice ]

    - name: get-boxes
      doc: |
        Say who uses each counter. This reads the control registers of every box. Only for readers.
      attribute-set: box
      dump:
        reply:
          attributes: [ node, type, counters, held, foreign, events, groups, reason ]

    - name: sample
      doc: One part of a sample, sent to the socket that subscribed.
      attribute-set: sample
      event:
        attributes: [ subscription, instance, generation, sequence, part, parts, time, period,
                      flags, series, resolution, steps, answered ]

    - name: end
      doc: The module has ended a subscription. This is sent to the socket that subscribed.
      attribute-set: end
      event:
        attributes: [ subscription, instance, cause ]

    - name: set-thresholds
      doc: Replace all thresholds of a subscription. Only the socket that made it may do so.
      attribute-set: sub
      do:
        request:
          attributes: [ id, threshold ]

    - name: reset
      doc: |
        Take over what other programs have left behind, at and below a node or, without one, on the
        whole machine. This stops their counters and unfreezes each box, and each socket that is
        included as a whole. It needs CAP_SYS_ADMIN.
      attribute-set: box
      do:
        request:
          attributes: [ node ]

    - name: link
      doc: The state of a PCIe link, sent to a socket that subscribed with links.
      attribute-set: link
      event:
        attributes: [ subscription, generation, node, since, time, speed, width, payload,
                      upper-max-speed, upper-max-width, lower-max-speed, lower-max-width ]

    - name: measure-map
      doc: |
        Measure which box and part count each port that has a device, by reading the device's vendor
        id while idle counters watch. An answer replaces the module's table, and so may change the
        nodes. A port without an answer is no error. Subscribing to any event of a stack does the
        same for its socket, so a client needs this only to see the final nodes first. Only for
        readers.
      attribute-set: map
      do:
        request:
          attributes: [ again, node ]
