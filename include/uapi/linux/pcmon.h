/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	include/uapi/pcmon.yaml */
/* YNL-GEN uapi header */

#ifndef _UAPI_LINUX_PCMON_H
#define _UAPI_LINUX_PCMON_H

#define PCMON_FAMILY_NAME	"pcmon"
#define PCMON_FAMILY_VERSION	1

#define PCMON_REVISION	2

/**
 * enum pcmon_support - Whether the module can count on this machine. It loads
 *   either way, in order to say so.
 * @PCMON_SUPPORT_OK: The module can count.
 * @PCMON_SUPPORT_UNKNOWN_CPU: The module has no tables for this CPU.
 * @PCMON_SUPPORT_HYPERVISOR: This is a virtual machine, whose uncore registers
 *   cannot be trusted.
 * @PCMON_SUPPORT_NO_REGISTERS: The CPU is known, but none of its boxes
 *   answers.
 */
enum pcmon_support {
	PCMON_SUPPORT_OK,
	PCMON_SUPPORT_UNKNOWN_CPU,
	PCMON_SUPPORT_HYPERVISOR,
	PCMON_SUPPORT_NO_REGISTERS,
};

/**
 * enum pcmon_scope - The kind of a node, or the finest kind of node on which a
 *   metric is counted.
 * @PCMON_SCOPE_SYSTEM: The whole machine. It is never listed as a node, but is
 *   the parent of each socket, with id 0.
 * @PCMON_SCOPE_SOCKET: A CPU socket.
 * @PCMON_SCOPE_STACK: An IIO box, which serves a group of PCIe lanes or some
 *   on-die devices.
 * @PCMON_SCOPE_PORT: Those parts (inputs) of a stack that are counted
 *   together, for a root port or for on-die devices.
 * @PCMON_SCOPE_DEVICE: A PCI function. It has no counters; its port or its
 *   stack counts its traffic.
 * @PCMON_SCOPE_BOX: Any other box, such as the CBo or CHA of one cache slice.
 * @PCMON_SCOPE_CHANNEL: The box of a memory channel or, on desktop CPUs, of a
 *   whole memory controller.
 * @PCMON_SCOPE_LINK: The box of a QPI or UPI link to another socket.
 */
enum pcmon_scope {
	PCMON_SCOPE_SYSTEM,
	PCMON_SCOPE_SOCKET,
	PCMON_SCOPE_STACK,
	PCMON_SCOPE_PORT,
	PCMON_SCOPE_DEVICE,
	PCMON_SCOPE_BOX,
	PCMON_SCOPE_CHANNEL,
	PCMON_SCOPE_LINK,
};

/**
 * enum pcmon_node_flag - Properties of a node.
 * @PCMON_NODE_UNVERIFIED: Which counter sees these devices is a guess.
 * @PCMON_NODE_UNMAPPED: The stack's PCI bus is unknown, so the stack is
 *   counted as a whole.
 * @PCMON_NODE_ON_DIE: The stack or port serves the chipset or accelerators,
 *   and not slots.
 * @PCMON_NODE_EMPTY: Nothing is plugged into the port.
 * @PCMON_NODE_UNATTRIBUTED: The port stands for those parts of its stack that
 *   belong to no populated port.
 * @PCMON_NODE_BRIDGE: The device is a bridge or a switch port.
 * @PCMON_NODE_REMOVED: The port or stack no longer exists, and is listed only
 *   because it may still have series.
 * @PCMON_NODE_MEASURED: Which box and part count the port, or which box counts
 *   the stack, has been measured.
 */
enum pcmon_node_flag {
	PCMON_NODE_UNVERIFIED = 1,
	PCMON_NODE_UNMAPPED = 2,
	PCMON_NODE_ON_DIE = 4,
	PCMON_NODE_EMPTY = 8,
	PCMON_NODE_UNATTRIBUTED = 16,
	PCMON_NODE_BRIDGE = 32,
	PCMON_NODE_REMOVED = 64,
	PCMON_NODE_MEASURED = 128,
};

/**
 * enum pcmon_metric_flag - Properties of a metric.
 * @PCMON_METRIC_UNVERIFIED: The encoding of its events is a guess.
 * @PCMON_METRIC_APPROXIMATE: It is an estimate even when it is counted all the
 *   time.
 * @PCMON_METRIC_CONTENDS: Asking for it causes a stack's inbound bytes, or a
 *   channel's bytes, to be multiplexed.
 * @PCMON_METRIC_GAUGE: It is a level and not a count; see
 *   PCMON_A_SERIES_LEVEL.
 * @PCMON_METRIC_SENSITIVE: It is a known side channel. Without CAP_SYS_ADMIN
 *   it can be read only once a second.
 * @PCMON_METRIC_WITH_PEERS: It may include traffic that the devices of other
 *   stacks asked for.
 */
enum pcmon_metric_flag {
	PCMON_METRIC_UNVERIFIED = 1,
	PCMON_METRIC_APPROXIMATE = 2,
	PCMON_METRIC_CONTENDS = 4,
	PCMON_METRIC_GAUGE = 8,
	PCMON_METRIC_SENSITIVE = 16,
	PCMON_METRIC_WITH_PEERS = 32,
};

/**
 * enum pcmon_mode - What happens to a request when a box has more events than
 *   counters.
 * @PCMON_MODE_SHARED: The request is multiplexed with other events.
 * @PCMON_MODE_PREFER_PINNED: It keeps a counter as long as that leaves no
 *   other event without one.
 * @PCMON_MODE_PINNED: It keeps a counter, and is refused with EBUSY if it
 *   cannot have one.
 * @PCMON_MODE_PINNED_OR_SHARED: It is pinned until its own subscription needs
 *   more of the box, and is multiplexed from then on.
 * @PCMON_MODE_ON_DEMAND: It is multiplexed, but takes a counter only while it
 *   has traffic.
 * @PCMON_MODE_YIELDING: It is multiplexed, but gets no counter where that
 *   would end a preferred pin.
 * @PCMON_MODE_BACKGROUND: It is multiplexed, but gets no counter on which
 *   another event would be counted all the time. It leaves out the
 *   unattributed port of a stack that has other ports.
 */
enum pcmon_mode {
	PCMON_MODE_SHARED,
	PCMON_MODE_PREFER_PINNED,
	PCMON_MODE_PINNED,
	PCMON_MODE_PINNED_OR_SHARED,
	PCMON_MODE_ON_DEMAND,
	PCMON_MODE_YIELDING,
	PCMON_MODE_BACKGROUND,
};

/**
 * enum pcmon_reason - Why a series is not being counted, or why it was last
 *   disturbed.
 * @PCMON_REASON_NONE: Nothing is wrong.
 * @PCMON_REASON_IN_USE: Another program holds every counter that could count
 *   it.
 * @PCMON_REASON_REPROGRAMMED: Another program changed its control register or
 *   its filter.
 * @PCMON_REASON_FROZEN: Another program froze its box.
 * @PCMON_REASON_IMPOSSIBLE_STEP: The count jumped, because the counter was
 *   cleared or written.
 * @PCMON_REASON_REGISTER_FAULT: A register access faulted, or read as all
 *   ones.
 * @PCMON_REASON_OFFLINE: Its socket has no online CPU, or the host is asleep.
 * @PCMON_REASON_NOT_SCHEDULED: It is counted on demand, and its traffic was
 *   noticed late or was not looked for.
 * @PCMON_REASON_PINNED: Pinned requests hold every counter that could count
 *   it.
 * @PCMON_REASON_NO_CLOCK: The clock of its box stands still, because the box
 *   is frozen or has no clock.
 * @PCMON_REASON_STUCK: A counter that should always advance, such as energy,
 *   does not.
 * @PCMON_REASON_ALTERED: Its control or filter register dropped some bits of
 *   the event.
 * @PCMON_REASON_NO_ROOM: It is counted in the background, and other events
 *   leave it too few counters.
 */
enum pcmon_reason {
	PCMON_REASON_NONE,
	PCMON_REASON_IN_USE,
	PCMON_REASON_REPROGRAMMED,
	PCMON_REASON_FROZEN,
	PCMON_REASON_IMPOSSIBLE_STEP,
	PCMON_REASON_REGISTER_FAULT,
	PCMON_REASON_OFFLINE,
	PCMON_REASON_NOT_SCHEDULED,
	PCMON_REASON_PINNED,
	PCMON_REASON_NO_CLOCK,
	PCMON_REASON_STUCK,
	PCMON_REASON_ALTERED,
	PCMON_REASON_NO_ROOM,
};

/**
 * enum pcmon_end_cause - Why the module ended a subscription.
 * @PCMON_END_UNLOAD: The module is being unloaded.
 * @PCMON_END_NO_MEMORY: The topology changed, and the module lacked the memory
 *   or the counters to follow.
 */
enum pcmon_end_cause {
	PCMON_END_UNLOAD = 1,
	PCMON_END_NO_MEMORY,
};

/**
 * enum pcmon_sample_flag - What the CPU budget has done to a sample.
 * @PCMON_SAMPLE_SLOWED: The subscription's period is longer than its interval.
 * @PCMON_SAMPLE_LONG_SLICES: The time slices of multiplexed events are longer
 *   than usual.
 * @PCMON_SAMPLE_COARSE_PEAKS: The windows of peaks are longer than the
 *   resolution.
 */
enum pcmon_sample_flag {
	PCMON_SAMPLE_SLOWED = 1,
	PCMON_SAMPLE_LONG_SLICES = 2,
	PCMON_SAMPLE_COARSE_PEAKS = 4,
};

/**
 * enum pcmon_measurement - What came of measuring which box and part count a
 *   port.
 * @PCMON_MEASUREMENT_NONE: It has not been tried.
 * @PCMON_MEASUREMENT_CONFIRMED: The answer is that of the module's table.
 * @PCMON_MEASUREMENT_CORRECTED: The answer differs from the table, and has
 *   replaced it.
 * @PCMON_MEASUREMENT_FOUND: There is an answer, and the table has none.
 * @PCMON_MEASUREMENT_ASLEEP: The port's device is suspended, or does not
 *   answer.
 * @PCMON_MEASUREMENT_BUSY: Some box had no counter to spare.
 * @PCMON_MEASUREMENT_SILENT: No counter saw the reads of the device.
 * @PCMON_MEASUREMENT_AMBIGUOUS: Several counters saw the reads, other reads
 *   hid them, or the answer conflicts with that of another port.
 */
enum pcmon_measurement {
	PCMON_MEASUREMENT_NONE,
	PCMON_MEASUREMENT_CONFIRMED,
	PCMON_MEASUREMENT_CORRECTED,
	PCMON_MEASUREMENT_FOUND,
	PCMON_MEASUREMENT_ASLEEP,
	PCMON_MEASUREMENT_BUSY,
	PCMON_MEASUREMENT_SILENT,
	PCMON_MEASUREMENT_AMBIGUOUS,
};

enum pcmon_info_attr {
	PCMON_A_INFO_REVISION = 1,
	PCMON_A_INFO_VERSION,
	PCMON_A_INFO_INSTANCE,
	PCMON_A_INFO_GENERATION,
	PCMON_A_INFO_SUPPORT,
	PCMON_A_INFO_CPU_NAME,
	PCMON_A_INFO_CPU_ID,
	PCMON_A_INFO_SUBSCRIPTIONS,
	PCMON_A_INFO_MAX_SUBSCRIPTIONS,
	PCMON_A_INFO_MAX_REQUESTS,
	PCMON_A_INFO_MIN_INTERVAL,
	PCMON_A_INFO_MAX_INTERVAL,
	PCMON_A_INFO_BUDGET_PERCENT,
	PCMON_A_INFO_MIN_RESOLUTION,

	__PCMON_A_INFO_MAX,
	PCMON_A_INFO_MAX = (__PCMON_A_INFO_MAX - 1)
};

enum pcmon_node_attr {
	PCMON_A_NODE_ID = 1,
	PCMON_A_NODE_PARENT,
	PCMON_A_NODE_GENERATION,
	PCMON_A_NODE_SCOPE,
	PCMON_A_NODE_FLAGS,
	PCMON_A_NODE_SOCKET,
	PCMON_A_NODE_NAME,
	PCMON_A_NODE_INDEX,
	PCMON_A_NODE_PARTS,
	PCMON_A_NODE_PCI_DOMAIN,
	PCMON_A_NODE_PCI_BUS,
	PCMON_A_NODE_PCI_DEVFN,
	PCMON_A_NODE_PCI_VENDOR,
	PCMON_A_NODE_PCI_DEVICE,
	PCMON_A_NODE_PCI_CLASS,
	PCMON_A_NODE_LINK_SPEED,
	PCMON_A_NODE_LINK_WIDTH,
	PCMON_A_NODE_LINK_MAX_SPEED,
	PCMON_A_NODE_LINK_MAX_WIDTH,
	PCMON_A_NODE_LINK_PAYLOAD,
	PCMON_A_NODE_BOX_TYPE,
	PCMON_A_NODE_MEASUREMENT,

	__PCMON_A_NODE_MAX,
	PCMON_A_NODE_MAX = (__PCMON_A_NODE_MAX - 1)
};

enum pcmon_metric_attr {
	PCMON_A_METRIC_NAME = 1,
	PCMON_A_METRIC_GROUP,
	PCMON_A_METRIC_UNIT,
	PCMON_A_METRIC_DESCRIPTION,
	PCMON_A_METRIC_SCOPE,
	PCMON_A_METRIC_FLAGS,
	PCMON_A_METRIC_SCALE_NUMERATOR,
	PCMON_A_METRIC_SCALE_DENOMINATOR,

	__PCMON_A_METRIC_MAX,
	PCMON_A_METRIC_MAX = (__PCMON_A_METRIC_MAX - 1)
};

enum pcmon_sub_attr {
	PCMON_A_SUB_ID = 1,
	PCMON_A_SUB_INTERVAL,
	PCMON_A_SUB_REQUEST,
	PCMON_A_SUB_SPLIT,
	PCMON_A_SUB_INSTANCE,
	PCMON_A_SUB_GENERATION,
	PCMON_A_SUB_START,
	PCMON_A_SUB_PID,
	PCMON_A_SUB_COMMAND,
	PCMON_A_SUB_PERIOD,
	PCMON_A_SUB_SENT,
	PCMON_A_SUB_LOST,
	PCMON_A_SUB_BATCH,
	PCMON_A_SUB_RESOLUTION,
	PCMON_A_SUB_THRESHOLD,
	PCMON_A_SUB_DELAY,
	PCMON_A_SUB_LINKS,
	PCMON_A_SUB_OWN_PERIODS,

	__PCMON_A_SUB_MAX,
	PCMON_A_SUB_MAX = (__PCMON_A_SUB_MAX - 1)
};

enum pcmon_threshold_attr {
	PCMON_A_THRESHOLD_NODE = 1,
	PCMON_A_THRESHOLD_RATE,

	__PCMON_A_THRESHOLD_MAX,
	PCMON_A_THRESHOLD_MAX = (__PCMON_A_THRESHOLD_MAX - 1)
};

enum pcmon_request_attr {
	PCMON_A_REQUEST_METRIC = 1,
	PCMON_A_REQUEST_MODE,
	PCMON_A_REQUEST_NODE,
	PCMON_A_REQUEST_BOX_TYPE,
	PCMON_A_REQUEST_CONFIG,
	PCMON_A_REQUEST_FILTER,
	PCMON_A_REQUEST_FILTER_MASK,
	PCMON_A_REQUEST_COUNTERS,
	PCMON_A_REQUEST_GROUP,
	PCMON_A_REQUEST_PEAKS,

	__PCMON_A_REQUEST_MAX,
	PCMON_A_REQUEST_MAX = (__PCMON_A_REQUEST_MAX - 1)
};

enum pcmon_sample_attr {
	PCMON_A_SAMPLE_SUBSCRIPTION = 1,
	PCMON_A_SAMPLE_INSTANCE,
	PCMON_A_SAMPLE_GENERATION,
	PCMON_A_SAMPLE_SEQUENCE,
	PCMON_A_SAMPLE_PART,
	PCMON_A_SAMPLE_PARTS,
	PCMON_A_SAMPLE_TIME,
	PCMON_A_SAMPLE_PERIOD,
	PCMON_A_SAMPLE_FLAGS,
	PCMON_A_SAMPLE_SERIES,
	PCMON_A_SAMPLE_RESOLUTION,
	PCMON_A_SAMPLE_STEPS,
	PCMON_A_SAMPLE_ANSWERED,

	__PCMON_A_SAMPLE_MAX,
	PCMON_A_SAMPLE_MAX = (__PCMON_A_SAMPLE_MAX - 1)
};

enum pcmon_series_attr {
	PCMON_A_SERIES_REQUEST = 1,
	PCMON_A_SERIES_NODE,
	PCMON_A_SERIES_COUNTERS,
	PCMON_A_SERIES_COUNT,
	PCMON_A_SERIES_ESTIMATE,
	PCMON_A_SERIES_WANTED,
	PCMON_A_SERIES_COUNTED,
	PCMON_A_SERIES_DISTURBED,
	PCMON_A_SERIES_REASON,
	PCMON_A_SERIES_LEVEL,
	PCMON_A_SERIES_PEAK,
	PCMON_A_SERIES_PEAK_WINDOW,
	PCMON_A_SERIES_LONGEST_WINDOW,
	PCMON_A_SERIES_ABOVE,
	PCMON_A_SERIES_THRESHOLD,
	PCMON_A_SERIES_UNSCHEDULED,
	PCMON_A_SERIES_DISTURBANCE,
	PCMON_A_SERIES_ABOVE_ESTIMATE,

	__PCMON_A_SERIES_MAX,
	PCMON_A_SERIES_MAX = (__PCMON_A_SERIES_MAX - 1)
};

enum pcmon_link_attr {
	PCMON_A_LINK_SUBSCRIPTION = 1,
	PCMON_A_LINK_GENERATION,
	PCMON_A_LINK_NODE,
	PCMON_A_LINK_SINCE,
	PCMON_A_LINK_TIME,
	PCMON_A_LINK_SPEED,
	PCMON_A_LINK_WIDTH,
	PCMON_A_LINK_PAYLOAD,
	PCMON_A_LINK_UPPER_MAX_SPEED,
	PCMON_A_LINK_UPPER_MAX_WIDTH,
	PCMON_A_LINK_LOWER_MAX_SPEED,
	PCMON_A_LINK_LOWER_MAX_WIDTH,

	__PCMON_A_LINK_MAX,
	PCMON_A_LINK_MAX = (__PCMON_A_LINK_MAX - 1)
};

enum pcmon_end_attr {
	PCMON_A_END_SUBSCRIPTION = 1,
	PCMON_A_END_INSTANCE,
	PCMON_A_END_CAUSE,

	__PCMON_A_END_MAX,
	PCMON_A_END_MAX = (__PCMON_A_END_MAX - 1)
};

enum pcmon_sampler_attr {
	PCMON_A_SAMPLER_SOCKET = 1,
	PCMON_A_SAMPLER_CPU,
	PCMON_A_SAMPLER_RUNNING,
	PCMON_A_SAMPLER_ACTIVE,
	PCMON_A_SAMPLER_BUSY,
	PCMON_A_SAMPLER_CALLS,
	PCMON_A_SAMPLER_ACCESSES,
	PCMON_A_SAMPLER_LONGEST_CALL,
	PCMON_A_SAMPLER_MOST_ACCESSES,
	PCMON_A_SAMPLER_SLICE,

	__PCMON_A_SAMPLER_MAX,
	PCMON_A_SAMPLER_MAX = (__PCMON_A_SAMPLER_MAX - 1)
};

enum pcmon_box_attr {
	PCMON_A_BOX_NODE = 1,
	PCMON_A_BOX_TYPE,
	PCMON_A_BOX_COUNTERS,
	PCMON_A_BOX_HELD,
	PCMON_A_BOX_FOREIGN,
	PCMON_A_BOX_EVENTS,
	PCMON_A_BOX_GROUPS,
	PCMON_A_BOX_REASON,

	__PCMON_A_BOX_MAX,
	PCMON_A_BOX_MAX = (__PCMON_A_BOX_MAX - 1)
};

enum pcmon_map_attr {
	PCMON_A_MAP_AGAIN = 1,
	PCMON_A_MAP_NODE,

	__PCMON_A_MAP_MAX,
	PCMON_A_MAP_MAX = (__PCMON_A_MAP_MAX - 1)
};

enum pcmon_cmd {
	PCMON_CMD_GET_INFO = 1,
	PCMON_CMD_GET_NODES,
	PCMON_CMD_GET_METRICS,
	PCMON_CMD_SUBSCRIBE,
	PCMON_CMD_UNSUBSCRIBE,
	PCMON_CMD_REQUEST_SAMPLE,
	PCMON_CMD_GET_SUBSCRIPTIONS,
	PCMON_CMD_GET_SAMPLERS,
	PCMON_CMD_GET_BOXES,
	PCMON_CMD_SAMPLE,
	PCMON_CMD_END,
	PCMON_CMD_SET_THRESHOLDS,
	PCMON_CMD_RESET,
	PCMON_CMD_LINK,
	PCMON_CMD_MEASURE_MAP,

	__PCMON_CMD_MAX,
	PCMON_CMD_MAX = (__PCMON_CMD_MAX - 1)
};

#endif /* _UAPI_LINUX_PCMON_H */
