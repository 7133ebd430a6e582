/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family of the pcmon module.
 *
 * A client dumps the nodes (the machine's topology) and the metrics (what can be counted), then
 * subscribes to metrics by name. Samples come only to the socket that subscribed, until it
 * unsubscribes or closes. A refusal carries a sentence in the extended ACK.
 *
 * Numbers are appended and never reused. A client ignores the attributes, notifications and flag
 * bits that it does not know, and expects enums to grow. The module refuses those that it does not
 * know, an attribute of the wrong length, and a nest without NLA_F_NESTED.
 *
 * Times are CLOCK_MONOTONIC nanoseconds. 64-bit attributes are aligned to four bytes only.
 * "repeated" marks an attribute that may occur any number of times; of any other, send one.
 * "reader" marks a command that needs CAP_PERFMON or CAP_SYS_ADMIN, or membership of the group in
 * the parameter reader_group. Both the sender and whoever opened the socket must qualify.
 */
#ifndef _UAPI_LINUX_PCMON_H
#define _UAPI_LINUX_PCMON_H

#define PCMON_FAMILY_NAME "pcmon"
#define PCMON_FAMILY_VERSION 1

/* Grows when a request gains a command, an attribute or a value, which older modules refuse. */
#define PCMON_REVISION 2

enum pcmon_cmd {
	PCMON_CMD_GET_INFO = 1, /* do: replies with PCMON_A_INFO_* */
	PCMON_CMD_GET_NODES, /* dump: PCMON_A_NODE_*, parents before children */
	PCMON_CMD_GET_METRICS, /* dump: PCMON_A_METRIC_* */
	PCMON_CMD_SUBSCRIBE, /* do, reader: takes and replies with PCMON_A_SUB_* */
	PCMON_CMD_UNSUBSCRIBE, /* do: takes PCMON_A_SUB_ID, from the subscribing socket only */
	PCMON_CMD_REQUEST_SAMPLE, /* do: as UNSUBSCRIBE; asks for one extra sample, soon */
	PCMON_CMD_GET_SUBSCRIPTIONS, /* dump, reader: PCMON_A_SUB_* */
	PCMON_CMD_GET_SAMPLERS, /* dump: PCMON_A_SAMPLER_*, one a socket */
	PCMON_CMD_GET_BOXES, /* dump, reader: PCMON_A_BOX_*; reads each box's controls */
	PCMON_CMD_SAMPLE, /* notification: PCMON_A_SAMPLE_* */
	PCMON_CMD_END, /* notification: PCMON_A_END_*; the subscription is gone */
	PCMON_CMD_SET_THRESHOLDS, /* do: as UNSUBSCRIBE; replaces all its PCMON_A_SUB_THRESHOLD */
	PCMON_CMD_RESET, /* do, CAP_SYS_ADMIN: see enum pcmon_box_attr */
	PCMON_CMD_LINK, /* notification: PCMON_A_LINK_*; only with PCMON_A_SUB_LINKS */
};

/* Whether this machine can be measured. The module loads either way, in order to say so. */
enum pcmon_support {
	PCMON_SUPPORT_OK,
	PCMON_SUPPORT_UNKNOWN_CPU,
	PCMON_SUPPORT_HYPERVISOR, /* a guest cannot trust the uncore registers that it sees */
	PCMON_SUPPORT_NO_REGISTERS, /* a known CPU, but no box answers */
};

enum pcmon_scope {
	PCMON_SCOPE_SYSTEM, /* the root: never a node, but the parent of each socket, with id 0 */
	PCMON_SCOPE_SOCKET,
	PCMON_SCOPE_STACK, /* an IIO box: a group of PCIe lanes, or on-die devices */
	PCMON_SCOPE_PORT, /* inputs of a stack that count together: a root port or on-die devices */
	PCMON_SCOPE_DEVICE, /* a PCI function. It has no counters: its port or stack counts it */
	PCMON_SCOPE_BOX, /* any other box, such as the CBo or CHA of one slice of the cache */
	PCMON_SCOPE_CHANNEL, /* a memory channel's box; on desktop CPUs, a whole controller's */
	PCMON_SCOPE_LINK, /* the box of a QPI or UPI link to another socket */
};

enum pcmon_node_flag {
	PCMON_NODE_UNVERIFIED = 1 << 0, /* which counter sees these devices rests on a guess */
	PCMON_NODE_UNMAPPED = 1 << 1, /* stack: its bus is unknown, so it is counted whole */
	PCMON_NODE_ON_DIE = 1 << 2, /* stack or port: the chipset or accelerators, not slots */
	PCMON_NODE_EMPTY = 1 << 3, /* port: nothing is plugged in */
	PCMON_NODE_UNATTRIBUTED = 1 << 4, /* port: the inputs that no populated port accounts for */
	PCMON_NODE_BRIDGE = 1 << 5, /* device: a bridge or a switch port */
	PCMON_NODE_REMOVED = 1 << 6, /* port: it is gone, and listed only to name its series */
};

enum pcmon_metric_flag {
	PCMON_METRIC_UNVERIFIED = 1 << 0, /* its encoding rests on a guess */
	PCMON_METRIC_APPROXIMATE = 1 << 1, /* an estimate even when counted all the time */
	PCMON_METRIC_CONTENDS = 1 << 2, /* asking for it makes the inbound bytes share counters */
	PCMON_METRIC_GAUGE = 1 << 3, /* a level, not a count: see PCMON_A_SERIES_LEVEL */
	PCMON_METRIC_SENSITIVE = 1 << 4, /* a side channel: see enum pcmon_sub_attr */
	PCMON_METRIC_WITH_PEERS = 1 << 5, /* it may include what other stacks' devices asked for */
};

/* What a subscriber accepts when a box has more to count than counters. */
enum pcmon_mode {
	PCMON_MODE_SHARED, /* takes turns */
	PCMON_MODE_PREFER_PINNED, /* keeps its counter while that locks nothing else out */
	PCMON_MODE_PINNED, /* keeps its counter; refused with EBUSY if it cannot have one */
	PCMON_MODE_PINNED_OR_SHARED, /* as PINNED, but makes way for its own reader's later needs */
	PCMON_MODE_ON_DEMAND, /* as SHARED, but takes a counter only while it has traffic */
};

/* Why a series is not being counted, or why it was last disturbed. */
enum pcmon_reason {
	PCMON_REASON_NONE,
	PCMON_REASON_IN_USE, /* another agent holds every counter that could count it */
	PCMON_REASON_REPROGRAMMED, /* another agent changed its control or its filter */
	PCMON_REASON_FROZEN, /* another agent froze its box */
	PCMON_REASON_IMPOSSIBLE_STEP, /* the count jumped: it was cleared or written */
	PCMON_REASON_REGISTER_FAULT, /* a register faulted or read as all ones */
	PCMON_REASON_OFFLINE, /* its socket has no online CPU, or the host is asleep */
	PCMON_REASON_NOT_SCHEDULED, /* on demand: its traffic was noticed late, or not looked for */
	PCMON_REASON_PINNED, /* pinned requests hold every counter that could count it */
	PCMON_REASON_NO_CLOCK, /* its box's clock stands still: the box is frozen, or has no clock */
	PCMON_REASON_STUCK, /* a counter that never rests does not advance */
	PCMON_REASON_ALTERED, /* its control or filter register dropped some bits of the event */
};

enum pcmon_end_cause {
	PCMON_END_UNLOAD = 1, /* the module is being unloaded */
	PCMON_END_NO_MEMORY, /* the topology changed and the subscription could not follow */
};

enum pcmon_info_attr {
	PCMON_A_INFO_REVISION = 1, /* u32: the module's PCMON_REVISION */
	PCMON_A_INFO_VERSION, /* string: the module's release */
	PCMON_A_INFO_INSTANCE, /* u64: differs for each load of the module */
	PCMON_A_INFO_GENERATION, /* u32: grows when the nodes change */
	PCMON_A_INFO_SUPPORT, /* u32: enum pcmon_support */
	PCMON_A_INFO_CPU_NAME, /* string: such as "Ice Lake-SP"; absent if the CPU is unknown */
	PCMON_A_INFO_CPU_ID, /* string: vendor-family-model-stepping, "GenuineIntel-6-6A-6" */
	PCMON_A_INFO_SUBSCRIPTIONS, /* u32: how many there are */
	PCMON_A_INFO_MAX_SUBSCRIPTIONS, /* u32: the last few need CAP_SYS_ADMIN */
	PCMON_A_INFO_MAX_REQUESTS, /* u32: in one subscription */
	PCMON_A_INFO_MIN_INTERVAL, /* u64, ns; under 1 ms needs BATCH, and every request PINNED */
	PCMON_A_INFO_MAX_INTERVAL, /* u64, ns */
	PCMON_A_INFO_BUDGET_PERCENT, /* u32: the share of one CPU a socket that sampling may take */
	PCMON_A_INFO_MIN_RESOLUTION, /* u64, ns */
};

/*
 * An id is never reused within an instance. A port keeps its id when it is filled or emptied, and
 * when its parts change. While there is any subscription, a port that ceases to exist stays listed
 * as EMPTY and REMOVED. The dump is marked NLM_F_DUMP_INTR if the generation changes meanwhile.
 *
 * A device at the lower end of a PCIe link has the LINK attributes, read at the time of the dump;
 * functions with the same parent share that link. A root port has only the two MAX ones. No device
 * is woken for them: a suspended one lacks the MAX ones, and a link that is switched off the others.
 */
enum pcmon_node_attr {
	PCMON_A_NODE_ID = 1, /* u32 */
	PCMON_A_NODE_PARENT, /* u32: a node id. A device's is its bridge, port or stack */
	PCMON_A_NODE_GENERATION, /* u32 */
	PCMON_A_NODE_SCOPE, /* u32: enum pcmon_scope */
	PCMON_A_NODE_FLAGS, /* u32: enum pcmon_node_flag */
	PCMON_A_NODE_SOCKET, /* u32: physical package id */
	PCMON_A_NODE_NAME, /* string: "PCIe0", "0000:17:00.0", "chipset"; unique among siblings */
	PCMON_A_NODE_INDEX, /* u32: a box's number among those of its type on the socket */
	PCMON_A_NODE_PARTS, /* u32: bit n is set if the stack has, or the port takes, input n */
	PCMON_A_NODE_PCI_DOMAIN, /* u32: of a mapped stack, a root port or a device */
	PCMON_A_NODE_PCI_BUS, /* u32: likewise */
	PCMON_A_NODE_PCI_DEVFN, /* u32: of a root port or a device; device << 3 | function */
	PCMON_A_NODE_PCI_VENDOR, /* u32: likewise */
	PCMON_A_NODE_PCI_DEVICE, /* u32: likewise */
	PCMON_A_NODE_PCI_CLASS, /* u32: likewise; class, subclass and interface */
	PCMON_A_NODE_LINK_SPEED, /* u32, MT/s a lane as trained; 0 if unknown */
	PCMON_A_NODE_LINK_WIDTH, /* u32, lanes as trained; 0 if the link is down */
	PCMON_A_NODE_LINK_MAX_SPEED, /* u32, MT/s a lane that this end is able to run */
	PCMON_A_NODE_LINK_MAX_WIDTH, /* u32, lanes that this end has */
	PCMON_A_NODE_LINK_PAYLOAD, /* u32, bytes: Max Payload Size in force */
	PCMON_A_NODE_BOX_TYPE, /* string: of a box, such as "iio", "cha" or "imc" */
};

enum pcmon_metric_attr {
	PCMON_A_METRIC_NAME = 1, /* string */
	PCMON_A_METRIC_GROUP, /* string: related metrics share it; "pcie" is the four byte metrics */
	PCMON_A_METRIC_UNIT, /* string: of a scaled count, such as "B" */
	PCMON_A_METRIC_DESCRIPTION, /* string */
	PCMON_A_METRIC_SCOPE, /* u32: enum pcmon_scope, the finest at which it is counted */
	PCMON_A_METRIC_FLAGS, /* u32: enum pcmon_metric_flag */
	PCMON_A_METRIC_SCALE_NUMERATOR, /* u64: one count is numerator / denominator units */
	PCMON_A_METRIC_SCALE_DENOMINATOR, /* u64 */
};

/*
 * At intervals of 100 ms and less, a subscription that has the interval of an older one shares its
 * deadlines, and so its register reads. START is then the next of those deadlines, so that the
 * first sample too spans a whole interval. Nothing is counted for as long as there is a DELAY.
 *
 * Without CAP_SYS_ADMIN, one with a SENSITIVE metric needs an interval of whole seconds. All such
 * subscriptions share one beat a second: START, which may then be up to 1 s ahead, is on a beat,
 * and so is every sample, also a requested one.
 */
enum pcmon_sub_attr {
	PCMON_A_SUB_ID = 1, /* u64: never reused within an instance */
	PCMON_A_SUB_INTERVAL, /* u64, ns; required */
	PCMON_A_SUB_REQUEST, /* nest of PCMON_A_REQUEST_*, repeated; at least one is required */
	PCMON_A_SUB_SPLIT, /* flag: count on-die stacks by port, and no inputs on demand */
	PCMON_A_SUB_INSTANCE, /* u64, reply */
	PCMON_A_SUB_GENERATION, /* u32, reply */
	PCMON_A_SUB_START, /* u64, ns, reply: when every series stands at zero */
	PCMON_A_SUB_PID, /* u32, dump: who subscribed, in the asker's namespace; 0 if outside it */
	PCMON_A_SUB_COMMAND, /* string, dump: that process's name, in printable ASCII */
	PCMON_A_SUB_PERIOD, /* u64, ns, dump: the interval, or more where the budget slows it */
	PCMON_A_SUB_SENT, /* u64, dump: samples delivered */
	PCMON_A_SUB_LOST, /* u64, dump: samples that were due but not delivered */
	PCMON_A_SUB_BATCH, /* u64, ns, up to 1 s: samples may wait this long, to travel together */
	PCMON_A_SUB_RESOLUTION, /* u64, ns, up to INTERVAL: the windows of PEAKS; not with BATCH */
	PCMON_A_SUB_THRESHOLD, /* nest of PCMON_A_THRESHOLD_*, repeated */
	PCMON_A_SUB_DELAY, /* u64, ns, reply: about how long until it starts; absent once it has */
	PCMON_A_SUB_LINKS, /* flag: send PCMON_CMD_LINK for the links below the counted ports */
};

enum pcmon_threshold_attr {
	PCMON_A_THRESHOLD_NODE = 1, /* u32: for that node's series; 0 or absent for all others */
	PCMON_A_THRESHOLD_RATE, /* u64, in the metric's unit a second, up to 2^48; 0 for none */
};

/*
 * A request names a metric, or else is a raw event, which needs CAP_SYS_ADMIN. A raw event is
 * counted on each box of its type, with a series for each, at a scale of 1. The module sets the
 * enable bit itself, and refuses any bit that does not select or filter an event.
 *
 * A NODE that is a device stands for the port that counts it, whatever is plugged in there later.
 *
 * A dump has only METRIC, which is "raw" for a raw event, MODE and PEAKS.
 */
enum pcmon_request_attr {
	PCMON_A_REQUEST_METRIC = 1, /* string: a metric's name */
	PCMON_A_REQUEST_MODE, /* u32: enum pcmon_mode; shared if absent */
	PCMON_A_REQUEST_NODE, /* u32, repeated: count only what is at, above or below these nodes */
	PCMON_A_REQUEST_BOX_TYPE, /* string: makes it a raw event; as in PCMON_A_NODE_BOX_TYPE */
	PCMON_A_REQUEST_CONFIG, /* u64, raw: the counter's control word; required */
	PCMON_A_REQUEST_FILTER, /* u64, raw: the box's first filter register, and its second << 32 */
	PCMON_A_REQUEST_FILTER_MASK, /* u64, raw: the bits of that which matter; at least those set */
	PCMON_A_REQUEST_COUNTERS, /* u32, raw: mask of the counters that can count it; else any */
	PCMON_A_REQUEST_GROUP, /* u32, raw: 1 to 255; a group's events on a box take turns together */
	PCMON_A_REQUEST_PEAKS, /* flag: needs RESOLUTION. Not for a gauge or a metric of a socket */
};

enum pcmon_sample_flag {
	PCMON_SAMPLE_SLOWED = 1 << 0, /* the budget has lengthened this subscription's period */
	PCMON_SAMPLE_LONG_SLICES = 1 << 1, /* the budget has lengthened the turns on a counter */
	PCMON_SAMPLE_COARSE_PEAKS = 1 << 2, /* the budget has lengthened the windows of peaks */
};

/*
 * A sample is split into parts of at most 16 KiB, sent in order, each with all the attributes but
 * a share of the series. A gap in the sequence numbers counts the samples lost.
 *
 * With BATCH, a datagram may hold several messages, and a sample of one part may have STEPS: the
 * samples that follow it, for as long as none is lost, every series is exact and all else stays the
 * same. A step is the gain in TIME, and then two figures for each series in turn: its gain in COUNT
 * and ESTIMATE, and its gain in WANTED and COUNTED.
 */
enum pcmon_sample_attr {
	PCMON_A_SAMPLE_SUBSCRIPTION = 1, /* u64 */
	PCMON_A_SAMPLE_INSTANCE, /* u64 */
	PCMON_A_SAMPLE_GENERATION, /* u32: of the nodes that the series name */
	PCMON_A_SAMPLE_SEQUENCE, /* u64, from 1 */
	PCMON_A_SAMPLE_PART, /* u32, from 0 */
	PCMON_A_SAMPLE_PARTS, /* u32 */
	PCMON_A_SAMPLE_TIME, /* u64, ns: when the first socket began to collect it */
	PCMON_A_SAMPLE_PERIOD, /* u64, ns: the period in force */
	PCMON_A_SAMPLE_FLAGS, /* u32: enum pcmon_sample_flag */
	PCMON_A_SAMPLE_SERIES, /* nest of PCMON_A_SERIES_*, repeated */
	PCMON_A_SAMPLE_RESOLUTION, /* u64, ns: the coarsest in force since the previous sample */
	PCMON_A_SAMPLE_STEPS, /* array of u32 */
	PCMON_A_SAMPLE_ANSWERED, /* u32: how many REQUEST_SAMPLE are answered, this sample included */
};

/*
 * One request at one node. The five u64 figures start at zero when the series first appears and
 * never fall, so a lost sample loses no counts. No two series of a request count the same traffic.
 * A series may add up several counters; its times are then sums over them. With d() the change
 * since any earlier sample:
 *
 *	rate     = d(ESTIMATE) * scale * COUNTERS / (d(WANTED) - d(DISTURBED))
 *	coverage = d(COUNTED) / d(WANTED)
 *	status   = unavailable  if d(COUNTED) is 0
 *	           disturbed    if d(DISTURBED) exceeds d(UNSCHEDULED)
 *	           estimated    if coverage is below 1, or the metric is approximate
 *	           exact        otherwise
 *
 * A port's series lasts as long as the subscription. While the port is empty, its time goes on as
 * COUNTED and its counts stand still. A series that appears later starts at the last sample that the
 * socket took, so it too spans the whole of its first sample.
 *
 * UNSCHEDULED is the part of DISTURBED in which the module itself had no counter for the series,
 * for the reason PINNED or NOT_SCHEDULED. No other program is to blame for that time.
 *
 * A series that takes turns advances when it has had one, so its WANTED may trail the clock by a
 * round of turns.
 *
 * A request with PEAKS has its time on a counter cut into windows of RESOLUTION, or more when the
 * timer is late, and never counted as under three quarters of it. A requested sample ends one.
 * The peak is over the windows that ended since the last sample that the socket took:
 *
 *	peak     = PEAK * scale * COUNTERS / PEAK_WINDOW
 */
enum pcmon_series_attr {
	PCMON_A_SERIES_REQUEST = 1, /* u32: position among the subscription's requests, from 0 */
	PCMON_A_SERIES_NODE, /* u32 */
	PCMON_A_SERIES_COUNTERS, /* u32: how many counters it adds up */
	PCMON_A_SERIES_COUNT, /* u64: counts seen */
	PCMON_A_SERIES_ESTIMATE, /* u64: COUNT, scaled up for the turns of other events */
	PCMON_A_SERIES_WANTED, /* u64, ns: the time that these figures span */
	PCMON_A_SERIES_COUNTED, /* u64, ns: of that, the time on a counter */
	PCMON_A_SERIES_DISTURBED, /* u64, ns: of that, the time of which ESTIMATE knows nothing */
	PCMON_A_SERIES_REASON, /* u32: enum pcmon_reason, for the latest such time; absent if none */
	PCMON_A_SERIES_LEVEL, /* u64: a gauge's latest reading, to be scaled; valid if d(COUNTED) */
	PCMON_A_SERIES_PEAK, /* u64: counts in the busiest window */
	PCMON_A_SERIES_PEAK_WINDOW, /* u64, ns: its length; 0 if no window has ended */
	PCMON_A_SERIES_LONGEST_WINDOW, /* u64, ns */
	PCMON_A_SERIES_ABOVE, /* u64, ns, cumulative: of COUNTED, the windows above the threshold */
	PCMON_A_SERIES_THRESHOLD, /* u64: the PCMON_A_THRESHOLD_RATE in force; absent if none */
	PCMON_A_SERIES_UNSCHEDULED, /* u64, ns, cumulative: a part of DISTURBED; absent if 0 */
	PCMON_A_SERIES_DISTURBANCE, /* u32: as REASON, but for the rest of DISTURBED only */
};

/*
 * The state of a link, sent when the link is first watched and whenever it is found changed. The
 * change happened between SINCE and TIME, and is sent ahead of every sample that ends after it. If
 * the socket is full it is sent later, and the link may then have had other states in that span.
 *
 * Links are read before each sample, and at least once a second, or every 100 ms with RESOLUTION.
 * One that is below its ability is read every 10 ms, or every tick for a finer subscription.
 *
 * The attributes from SPEED on are absent while the link is switched off, or cannot be read.
 */
enum pcmon_link_attr {
	PCMON_A_LINK_SUBSCRIPTION = 1, /* u64 */
	PCMON_A_LINK_GENERATION, /* u32: the nodes have had this link since that generation */
	PCMON_A_LINK_NODE, /* u32: the port or bridge at its upper end */
	PCMON_A_LINK_SINCE, /* u64, ns: when it was last seen in its previous state */
	PCMON_A_LINK_TIME, /* u64, ns: when it had been seen in this one */
	PCMON_A_LINK_SPEED, /* u32: as PCMON_A_NODE_LINK_SPEED of the node's children */
	PCMON_A_LINK_WIDTH, /* u32: likewise */
	PCMON_A_LINK_PAYLOAD, /* u32: likewise */
	PCMON_A_LINK_UPPER_MAX_SPEED, /* u32: as PCMON_A_NODE_LINK_MAX_SPEED of the node; or 0 */
	PCMON_A_LINK_UPPER_MAX_WIDTH, /* u32: likewise */
	PCMON_A_LINK_LOWER_MAX_SPEED, /* u32: the same, of its children */
	PCMON_A_LINK_LOWER_MAX_WIDTH, /* u32: likewise */
};

enum pcmon_end_attr {
	PCMON_A_END_SUBSCRIPTION = 1, /* u64 */
	PCMON_A_END_INSTANCE, /* u64 */
	PCMON_A_END_CAUSE, /* u32: enum pcmon_end_cause */
};

/* The totals run from when the module first saw the socket. */
enum pcmon_sampler_attr {
	PCMON_A_SAMPLER_SOCKET = 1, /* u32: physical package id */
	PCMON_A_SAMPLER_CPU, /* u32: where its timer runs; absent while the socket is offline */
	PCMON_A_SAMPLER_RUNNING, /* flag: its timer is set */
	PCMON_A_SAMPLER_ACTIVE, /* u64, ns: total time with a subscriber */
	PCMON_A_SAMPLER_BUSY, /* u64, ns: total time in the timer */
	PCMON_A_SAMPLER_CALLS, /* u64: total timer calls */
	PCMON_A_SAMPLER_ACCESSES, /* u64: total register accesses */
	PCMON_A_SAMPLER_LONGEST_CALL, /* u64, ns with interrupts off */
	PCMON_A_SAMPLER_MOST_ACCESSES, /* u32: in one call */
	PCMON_A_SAMPLER_SLICE, /* u64, ns: the length of a turn; absent if no box rotates */
};

/*
 * RESET takes a NODE, or none for the whole machine. On each box at or below it, it stops the
 * counters of other agents and lifts a freeze; on each such socket, it lifts a socket-wide freeze.
 */
enum pcmon_box_attr {
	PCMON_A_BOX_NODE = 1, /* u32 */
	PCMON_A_BOX_TYPE, /* string: such as "iio" */
	PCMON_A_BOX_COUNTERS, /* u32: how many it has */
	PCMON_A_BOX_HELD, /* u32: bit n is set if pcmon holds counter n */
	PCMON_A_BOX_FOREIGN, /* u32: bit n is set if another agent has programmed counter n */
	PCMON_A_BOX_EVENTS, /* u32: how many events pcmon counts on it */
	PCMON_A_BOX_GROUPS, /* u32: turns in a round; 1 if it does not rotate, 0 if unused */
	PCMON_A_BOX_REASON, /* u32: enum pcmon_reason, if it is frozen, faulty or offline */
};

#endif
