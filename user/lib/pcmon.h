/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libpcmon: read a Xeon's uncore counters, through the pcmon kernel module or through perf.
 *
 * A connection tells you the topology (the sockets, ports and devices, which are called nodes) and
 * the metrics (what can be counted). A subscription asks for metrics and then delivers a sample at
 * each interval. A sample has one series for each metric on each node, and pcmon_series_rate()
 * turns a series into a value with a status.
 *
 * Errors: a function that returns int gives a negative errno on failure, and pcmon_last_error()
 * then has a message. Any object that the function would have made is set to NULL. The library
 * never prints, exits or handles a signal. No pointer argument may be NULL unless its function says
 * so.
 *
 * Structs: the library allocates those that are not marked frozen, and a later release may append
 * members to them. Hold them by pointer and do not write to them. A member that the module did not
 * send is zero, or an empty string. Enums and flags may gain values, except for enum pcmon_status.
 * The enums that are not in this header are in <linux/pcmon.h>.
 *
 * Threads: only one thread at a time may use a connection, or a subscription and its sample. Infos,
 * lists and topologies never change by themselves, so threads may share them, and they stay valid
 * after their connection is closed. Different objects are independent.
 *
 * Backends: without the module, the library counts through Linux's intel_uncore driver, and what is
 * said of the module here holds for that backend. It runs one thread while there is a subscription,
 * and raises the soft limit on open files as far as its events need. What it cannot do fails with
 * -EOPNOTSUPP; see enum pcmon_capability.
 */
#ifndef PCMON_H
#define PCMON_H

#include <linux/pcmon.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/*
 * Tells an absent member from one that is zero, in any struct that has the mask @present. Name the
 * member by its netlink attribute, as in PCMON_HAS(node, PCMON_A_NODE_LINK_SPEED).
 */
#define PCMON_HAS(record, attribute) ((((record)->present >> (attribute)) & 1) != 0)

/* The library's release, such as "1.2.0". */
const char *pcmon_version(void);

/* The message of this thread's latest failure, in the module's words if it gave any. Never NULL. */
const char *pcmon_last_error(void);

/* ---- The connection, and what the module says about the machine and itself ---- */

struct pcmon;

enum pcmon_backend {
	PCMON_BACKEND_AUTO, /* the module if it is loaded, and otherwise perf */
	PCMON_BACKEND_MODULE,
	PCMON_BACKEND_PERF,
};

/*
 * Chooses the backend of all later connections and subscriptions of the process. The default is
 * PCMON_BACKEND_AUTO, under which a subscription takes the backend of the latest connection. A
 * node's id is valid only with its own backend.
 */
int pcmon_choose_backend(enum pcmon_backend backend);

/* Connects, which needs no privilege. Fails with -ENOENT if the backend's driver is not loaded. */
int pcmon_connect(struct pcmon **connection);
/* Accepts NULL, like every function here that frees an object. */
void pcmon_disconnect(struct pcmon *connection);

/* What only some backends can do. The module can do all of it. */
enum pcmon_capability {
	PCMON_CAN_FIND_PEAKS = 1 << 0, /* a subscription may have a resolution and thresholds */
	/* Other programs' use of the counters is noticed, listed, and can be reset. */
	PCMON_CAN_SEE_OTHERS = 1 << 1,
	/* Readers in different processes share counters, and they and the samplers can be listed. */
	PCMON_CAN_SHARE = 1 << 2,
};

/* The backend and its limits. */
struct pcmon_info {
	uint64_t present; /* for PCMON_HAS() with PCMON_A_INFO_* */
	uint64_t instance; /* differs each time that the module is loaded */
	uint64_t min_interval_ns, max_interval_ns; /* the limits of a subscription's interval */
	const char *version; /* the module's release */
	const char *cpu_name; /* such as "Ice Lake-SP"; empty if the CPU model is unknown */
	const char *cpu_id; /* vendor, family, model and stepping: "GenuineIntel-6-6A-6" */
	uint32_t revision; /* the module's PCMON_REVISION, which grows with the protocol */
	uint32_t generation; /* the topology's version, which grows when its nodes change */
	uint32_t support; /* enum pcmon_support: whether this machine can be measured */
	uint32_t subscriptions; /* how many exist now */
	uint32_t max_subscriptions; /* how many may exist; the last few need CAP_SYS_ADMIN */
	uint32_t max_requests; /* how many requests one subscription may have */
	uint32_t budget_percent; /* the share of one CPU that each socket's sampler may use */
	uint64_t min_resolution_ns; /* the shortest window for peaks */
	const char *backend; /* "module" or "perf"; the string is static */
	uint32_t capabilities; /* enum pcmon_capability */
};

int pcmon_get_info(struct pcmon *connection, struct pcmon_info **info);
void pcmon_info_free(struct pcmon_info *info);

/* Something that can be counted on this machine. */
struct pcmon_metric {
	uint64_t present; /* for PCMON_HAS() with PCMON_A_METRIC_* */
	uint64_t scale_numerator, scale_denominator; /* their ratio is one count, in @unit */
	const char *name; /* as pcmon_subscription_add() takes it, such as "inbound_write" */
	const char *group; /* a name that related metrics share, such as "pcie" */
	const char *unit; /* such as "B" */
	const char *description;
	uint32_t scope; /* enum pcmon_scope: the finest kind of node on which it is counted */
	uint32_t flags; /* enum pcmon_metric_flag */
};

/* A subscription of any process on this machine. */
struct pcmon_subscriber {
	uint64_t present; /* for PCMON_HAS() with PCMON_A_SUB_* */
	uint64_t id; /* never reused while the module stays loaded */
	uint64_t interval_ns; /* the interval that the reader asked for */
	uint64_t period_ns; /* the interval in force, which the CPU budget may have lengthened */
	uint64_t sent; /* the samples that were delivered */
	uint64_t lost; /* the samples that were due but not delivered */
	const char *command; /* the name of the reader's process */
	const char *metrics; /* the names of its metrics, with commas between them */
	uint32_t pid; /* the reader's process; 0 if it is outside the caller's PID namespace */
	uint64_t batch_ns; /* see pcmon_subscription_set_batch() */
	uint64_t resolution_ns; /* see pcmon_subscription_set_resolution() */
	uint64_t delay_ns; /* about how long until it starts; 0 once it has started */
};

/* The module's timer on one socket, and what it has cost since the module first saw the socket. */
struct pcmon_sampler {
	uint64_t present; /* PCMON_HAS(sampler, PCMON_A_SAMPLER_RUNNING) if the timer is set */
	uint64_t active_ns; /* the total time for which the socket had a subscription */
	uint64_t busy_ns; /* the total time spent in the timer */
	uint64_t calls; /* how often the timer has run */
	uint64_t accesses; /* how many register accesses it has made */
	uint64_t longest_call_ns; /* its longest run, during which interrupts were off */
	uint64_t slice_ns; /* the length of a time slice; 0 if no box is multiplexed */
	uint32_t socket; /* the physical package id */
	uint32_t cpu; /* where the timer runs; absent while the socket is offline */
	uint32_t most_accesses; /* the most register accesses in one run */
};

/* One PMON unit, and who uses its counters. */
struct pcmon_box {
	uint64_t present; /* for PCMON_HAS() with PCMON_A_BOX_* */
	const char *type; /* such as "iio", "cha" or "imc" */
	uint32_t node; /* the id of its node in the topology */
	uint32_t counters; /* how many counters it has */
	uint32_t held; /* bit n is set if pcmon uses counter n */
	uint32_t foreign; /* bit n is set if another program has programmed counter n */
	uint32_t events; /* how many events pcmon counts on it */
	uint32_t groups; /* its event sets: 0 if it is unused, more than 1 if it is multiplexed */
	uint32_t reason; /* enum pcmon_reason, if it is frozen, faulty or offline */
};

/*
 * Each of these four makes an array of pointers that ends with NULL, and returns its length.
 * Release the array with pcmon_list_free(). Listing subscribers or boxes needs the same permission
 * as pcmon_subscription_start().
 */
int pcmon_get_metrics(struct pcmon *connection, struct pcmon_metric ***list);
int pcmon_get_subscribers(struct pcmon *connection, struct pcmon_subscriber ***list);
int pcmon_get_samplers(struct pcmon *connection, struct pcmon_sampler ***list);
int pcmon_get_boxes(struct pcmon *connection, struct pcmon_box ***list);
void pcmon_list_free(void *list);

/*
 * Stops the counters of other programs and unfreezes their boxes, at and below a node, or on the
 * whole machine for node 0. It needs CAP_SYS_ADMIN. The other programs are not told.
 */
int pcmon_reset(struct pcmon *connection, uint32_t node);

/* Finds a metric by name. Returns NULL if there is none, or if @list is NULL. */
const struct pcmon_metric *pcmon_metric_find(struct pcmon_metric *const *list, const char *name);

/* ---- Topology: a snapshot of the tree of sockets, stacks, ports and devices ---- */

struct pcmon_topology;

/* A socket, an IIO stack, a port, a PCI function or a box. */
struct pcmon_node {
	uint64_t present; /* for PCMON_HAS() with PCMON_A_NODE_* */
	const struct pcmon_node *parent, *first_child, *next_sibling; /* NULL if there is none */
	const char *name; /* such as "PCIe0" or "0000:17:00.0"; unique among its siblings */
	uint32_t id; /* never reused while the module stays loaded */
	uint32_t parent_id; /* a device's parent is its bridge, port or stack */
	uint32_t generation; /* the version of the topology that the node belongs to */
	uint32_t scope; /* enum pcmon_scope: what kind of node it is */
	uint32_t flags; /* enum pcmon_node_flag */
	uint32_t socket; /* the physical package id */
	uint32_t index; /* a box's number among the socket's boxes of that type */
	uint32_t parts; /* bit n is set if the stack has, or the port uses, IIO input n */

	uint32_t pci_domain, pci_bus; /* set for a root port, a device or a mapped stack */
	/* These are set for a root port or a device. */
	uint32_t pci_devfn; /* device << 3 | function */
	uint32_t pci_vendor, pci_device;
	uint32_t pci_class; /* class, subclass and programming interface */

	/*
	 * These describe the PCIe link above a device. A root port has only the two maxima. A
	 * suspended device lacks the maxima, and a link that is switched off lacks the others.
	 */
	uint32_t link_speed; /* MT/s on each lane, as trained; 0 if unknown */
	uint32_t link_width; /* lanes, as trained; 0 if the link is down */
	uint32_t link_max_speed, link_max_width; /* the most that this end supports */
	/*
	 * The Max Payload Size in force, in bytes. Through perf it can be read only with
	 * CAP_SYS_ADMIN. It is otherwise taken to be 256, and PCMON_HAS() denies it.
	 */
	uint32_t link_payload;

	const char *box_type; /* set for a node that is a box: "iio", "cha", "imc" and so on */
	uint32_t measurement; /* enum pcmon_measurement: for a port, what came of measuring it */
};

/*
 * Measures which counters see each port that has a device, on the socket of @node, or on the whole
 * machine for node 0. That may change the topology. Starting a subscription to a stack's metrics
 * does so too, so call this to see the final topology first. With @again, the ports that were
 * measured before are included. It needs a reader's permission, and fails with -EOPNOTSUPP on an
 * older module.
 */
int pcmon_measure_map(struct pcmon *connection, uint32_t node, bool again);
/*
 * Through perf, a connection's first pcmon_get_topology() measures the map if it may, since most
 * stacks are unmapped otherwise. That takes the stacks' counters from other programs for some
 * milliseconds. Call this before it if you count no ports, or will measure them yourself.
 */
void pcmon_defer_map(struct pcmon *connection);

int pcmon_get_topology(struct pcmon *connection, struct pcmon_topology **topology);
void pcmon_topology_free(struct pcmon_topology *topology);
uint32_t pcmon_topology_generation(const struct pcmon_topology *topology);
/* Returns the root: the node of system scope, whose id is 0 and whose children are the sockets. */
const struct pcmon_node *pcmon_topology_root(const struct pcmon_topology *topology);
/*
 * These two find a node by its id, or a root port or a device by its PCI address. They return NULL
 * if there is no such node.
 */
const struct pcmon_node *pcmon_topology_find(const struct pcmon_topology *topology, uint32_t id);
const struct pcmon_node *pcmon_topology_find_pci(const struct pcmon_topology *topology,
						 uint32_t domain, uint32_t bus, uint32_t devfn);

/* Walks the nodes below @top, parents first: start with @node equal to @top, and stop at NULL. */
const struct pcmon_node *pcmon_node_next(const struct pcmon_node *node,
					 const struct pcmon_node *top);
/* Returns @node or its nearest ancestor that has @scope, or NULL if none has. */
const struct pcmon_node *pcmon_node_ancestor(const struct pcmon_node *node, uint32_t scope);
/* Returns "system", "socket" and so on, or "unknown" for a scope that a newer module added. */
const char *pcmon_scope_name(uint32_t scope);

/* ---- PCIe links ---- */

enum pcmon_link_flag {
	PCMON_LINK_DEGRADED = 1 << 0, /* the link has fewer lanes than both its ends support */
	PCMON_LINK_NARROW_UPSTREAM = 1 << 1, /* a slot or an uplink carries less than a device */
	/*
	 * The link is slower than both its ends support. That saves power while it is idle, but is
	 * a fault under load.
	 */
	PCMON_LINK_SLOW = 1 << 2,
};

/*
 * Returns the payload that a link can carry each way, in B/s, after line encoding and packet
 * overhead. @speed is in MT/s on each lane, and every packet is taken to carry @payload bytes.
 * Returns 0 if any argument is 0.
 */
double pcmon_link_capacity(uint32_t speed, uint32_t width, uint32_t payload);
/*
 * Returns the capacity of everything below a port, in B/s each way. That is the capacity of the
 * narrowest hop, where a switch's downlinks together count as one hop. Returns 0 if the capacity is
 * unknown or the port has no link.
 */
double pcmon_port_capacity(const struct pcmon_node *port);
/* Like pcmon_port_capacity(), if every link were as fast and wide as both its ends support. */
double pcmon_port_max_capacity(const struct pcmon_node *port);
/*
 * Like pcmon_port_capacity(), leaving out the links that are PCMON_LINK_SLOW. If the port carries
 * more than this, some of its traffic crossed a slow link.
 */
double pcmon_port_full_speed_capacity(const struct pcmon_node *port);
/* Returns the enum pcmon_link_flag bits of all the links below a port. */
uint32_t pcmon_port_link_flags(const struct pcmon_node *port);

/* The state of a link that has retrained, or that is reported for the first time. */
struct pcmon_link_change {
	uint64_t present; /* for PCMON_HAS() with PCMON_A_LINK_* */
	uint64_t subscription; /* the id of the subscription that was told */
	uint64_t since_ns, time_ns; /* CLOCK_MONOTONIC: the change happened between these */
	uint32_t generation; /* the first version of the topology that has this link */
	uint32_t node; /* the port or bridge at the link's upper end */
	/* The rest is as in struct pcmon_node, and absent while the link is off or unreadable. */
	uint32_t speed, width, payload;
	uint32_t upper_max_speed, upper_max_width; /* what the upper end supports; 0 if unknown */
	uint32_t lower_max_speed, lower_max_width; /* what the lower end supports; 0 if unknown */
};

/* Writes the change into the topology's nodes. No other thread may use the topology meanwhile. */
void pcmon_topology_apply_link(struct pcmon_topology *topology,
			       const struct pcmon_link_change *change);

/* ---- Subscriptions ---- */

struct pcmon_subscription;

/* The state of all series of a subscription at one time. */
struct pcmon_sample {
	uint64_t sequence; /* counts from 1, and includes lost samples */
	uint64_t lost; /* samples missed since the previous one; this one holds their counts */
	uint64_t origin_ns; /* CLOCK_MONOTONIC: when the subscription began */
	uint64_t start_ns, end_ns; /* the times of the previous sample and of this one */
	uint64_t period_ns; /* the interval in force, which the CPU budget may have lengthened */
	uint64_t layout; /* changes when a series appears, vanishes or changes its position */
	const struct pcmon_series *const *series;
	uint32_t series_count;
	uint32_t vanished; /* how many series of the previous sample are missing from this one */
	uint32_t generation; /* the topology's version; when it changes, get the topology again */
	uint32_t flags; /* enum pcmon_sample_flag */
	bool requested; /* this sample answers the latest pcmon_subscription_request_sample() */
	uint64_t resolution_ns; /* the peaks' window that the CPU budget allowed; 0 without peaks */
};

/*
 * A series' running totals. They start at zero when the series appears and never fall, so a lost
 * sample loses no counts. If a series adds up several counters, its times are sums over them too.
 * With d() for the change between two samples, pcmon_series_rate() computes:
 *
 *	rate = d(estimate) * scale * counters / (d(wanted_ns) - d(disturbed_ns))
 *	coverage = d(counted_ns) / d(wanted_ns)
 *
 * This struct is frozen.
 */
struct pcmon_figures {
	uint64_t count; /* the counts that were seen */
	uint64_t estimate; /* @count, scaled up for the time slices of other events */
	uint64_t wanted_ns; /* the time that these figures span */
	uint64_t counted_ns; /* the part of @wanted_ns in which the event was on a counter */
	uint64_t
		disturbed_ns; /* the part of @wanted_ns that is invalid, and that @estimate omits */
};

struct pcmon_peak_state;

/* Further values of enum pcmon_reason, which only the perf backend gives. */
enum pcmon_perf_reason {
	PCMON_REASON_NO_FIELD = 64, /* the PMU's format lacks some bits of the event */
	PCMON_REASON_NO_PMU, /* Linux has no PMU for some of the boxes */
	PCMON_REASON_ONE_LINK, /* all the PMUs of a socket's links count the first link */
	PCMON_REASON_REFUSED, /* the driver refuses the event, or cannot give it the right counter */
};

/* One metric on one node. */
struct pcmon_series {
	struct pcmon_figures now; /* the totals at this sample */
	struct pcmon_figures before; /* the totals at the previous sample; zero for a new series */
	uint64_t age_ns; /* the time since the series began, which for a new one is at start_ns */
	uint32_t request; /* the number that pcmon_subscription_add() returned for its metric */
	uint32_t node; /* the id of its node */
	uint32_t counters; /* how many hardware counters it adds up */
	uint32_t reason; /* enum pcmon_reason: the cause of the latest invalid time, however old */
	uint64_t level; /* a gauge's latest reading, before the metric's scale is applied */
	uint64_t resolution_ns; /* the peaks' window that was asked for; 0 without peaks */
	const struct pcmon_peak_state *peak_state; /* private: use pcmon_series_peaks() */
	/*
	 * The part of disturbed_ns, in @now and in @before, in which the module had no counter for
	 * the series, as when another reader has pinned them all. No other program interfered, so
	 * this time makes a value estimated and not disturbed.
	 */
	uint64_t unscheduled_ns, unscheduled_before_ns;
	uint32_t disturbance; /* like @reason, but ignoring the unscheduled time */
};

/* A subscription has its own descriptor. Make it, add metrics, start it, then read it. */
int pcmon_subscription_new(uint64_t interval_ns, struct pcmon_subscription **subscription);
/*
 * Asks for a metric on the given nodes and on those above and below them. If @node_count is 0, it
 * is counted everywhere, and @nodes may be NULL. @mode says whether the metric may be multiplexed.
 * Returns the request's number, counted from 0.
 */
int pcmon_subscription_add(struct pcmon_subscription *subscription, const char *metric,
			   enum pcmon_mode mode, const uint32_t *nodes, size_t node_count);

/* Like pcmon_subscription_add(), and also tracks peaks. The subscription needs a resolution. */
int pcmon_subscription_add_with_peaks(struct pcmon_subscription *subscription, const char *metric,
				      enum pcmon_mode mode, const uint32_t *nodes,
				      size_t node_count);
/* Sets the length of the windows over which peaks are measured. It is at most the interval. */
int pcmon_subscription_set_resolution(struct pcmon_subscription *subscription,
				      uint64_t resolution_ns);

/* A rate above which a series' time is added up. This struct is frozen. */
struct pcmon_threshold {
	uint64_t rate; /* in the metric's unit a second; 0 for none */
	uint32_t node; /* the node of a series; 0 stands for all nodes that are not listed */
};

/*
 * Replaces all thresholds of the series that have peaks. To remove them, give NULL and 0. This also
 * works after the start, but then a refusal is returned by a later pcmon_subscription_read().
 */
int pcmon_subscription_set_thresholds(struct pcmon_subscription *subscription,
				      const struct pcmon_threshold *thresholds, size_t count);

/* An event that is given by its register bits and not by a name. This struct is frozen. */
struct pcmon_raw_event {
	const char *box_type; /* the boxes that count it, as in struct pcmon_node */
	uint64_t config; /* the counter's control word; the module sets the enable bit */
	uint64_t filter; /* the box's first filter register, with its second in the high 32 bits */
	uint64_t filter_mask; /* the bits of @filter that matter, including all that are set */
	uint32_t counters; /* bit n is set if counter n can count it; 0 for any counter */
	uint32_t
		group; /* events with the same number, 1 to 255, are counted together; 0 for none */
};

/*
 * Like pcmon_subscription_add(), for a raw event. It has a series for each box of its type.
 * Starting the subscription then needs CAP_SYS_ADMIN.
 */
int pcmon_subscription_add_raw(struct pcmon_subscription *subscription,
			       const struct pcmon_raw_event *event, enum pcmon_mode mode,
			       const uint32_t *nodes, size_t node_count);
/* The metric to pass to pcmon_series_rate() and its like for the series of a raw event. */
const struct pcmon_metric *pcmon_raw_metric(void);
/*
 * Counts each port of an on-die stack separately, and counts unattributed traffic all the time and
 * not on demand.
 */
int pcmon_subscription_set_split(struct pcmon_subscription *subscription, bool split);
/*
 * Keeps the interval for the PCIe stacks where the module's budget cannot afford all the metrics.
 * Memory channels, cache slices and other boxes are then read less often. In the samples between
 * two readings their rates are unavailable, and the next rate is the mean over those samples too.
 */
int pcmon_subscription_set_own_periods(struct pcmon_subscription *subscription, bool own_periods);

typedef void (*pcmon_link_handler)(void *context, const struct pcmon_link_change *change);
/*
 * Makes pcmon_subscription_read() call @handler with the state of each link below the counted
 * ports, and later with each change. A change is reported before the samples that it affects.
 * @change is valid only during the call, and the handler must not use the subscription.
 */
int pcmon_subscription_watch_links(struct pcmon_subscription *subscription,
				   pcmon_link_handler handler, void *context);
/*
 * Lets the module hold samples back for up to @latency_ns and send them together. They are still
 * read one by one. An interval under 1 ms needs this, and needs PCMON_MODE_PINNED in every request.
 */
int pcmon_subscription_set_batch(struct pcmon_subscription *subscription, uint64_t latency_ns);
/*
 * Starts counting. This needs CAP_PERFMON, CAP_SYS_ADMIN or membership of the module's
 * reader_group, and otherwise fails with -EPERM. Too many requests, nodes or thresholds give
 * -E2BIG. After a failure, the subscription may be changed and started again. After a success, only
 * its thresholds can change.
 *
 * The call returns once counting has begun. If the interval is 100 ms or less and another reader
 * has the same one, that takes up to an interval. With a PCMON_METRIC_SENSITIVE metric and without
 * CAP_SYS_ADMIN, it takes up to 1 s.
 */
int pcmon_subscription_start(struct pcmon_subscription *subscription);
/*
 * Unsubscribes and frees. Do not call it in the child of a fork(): the child shares the socket, so
 * this would end the parent's subscription.
 */
void pcmon_subscription_free(struct pcmon_subscription *subscription);

/*
 * Reads the next sample. A large sample arrives in several messages, and the call waits up to
 * @timeout_ms for each: 0 means not at all, and -1 for ever. Returns 1 and sets @sample, which
 * stays valid until a later call returns 1. Returns 0 if no sample came, and leaves @sample alone.
 *
 * Fails with -EINTR after a signal, and with -ESHUTDOWN once the module has ended the subscription.
 * The call allocates memory only when the sample's layout changes. With a timeout of 0, it makes at
 * most one system call for each message.
 */
int pcmon_subscription_read(struct pcmon_subscription *subscription, int timeout_ms,
			    const struct pcmon_sample **sample);
/* The descriptor to poll for POLLIN. Check pcmon_subscription_buffered() before each poll. */
int pcmon_subscription_fd(const struct pcmon_subscription *subscription);
/* Whether the library holds data that it has already received, which poll() would not report. */
bool pcmon_subscription_buffered(const struct pcmon_subscription *subscription);
/* Asks for an extra sample at once. Read until a sample has @requested set. */
int pcmon_subscription_request_sample(struct pcmon_subscription *subscription);

/* ---- Values ---- */

/* How far a value can be trusted, from best to worst. This enum is frozen. */
enum pcmon_status {
	/* Every event in the whole span is in the value. */
	PCMON_STATUS_EXACT,
	/* The value is scaled up from part of the span, as when its event is multiplexed. */
	PCMON_STATUS_ESTIMATED,
	/* Some of the span was discarded, as when another program took the counter. */
	PCMON_STATUS_DISTURBED,
	/* Nothing was counted, so there is no value. */
	PCMON_STATUS_UNAVAILABLE,
};

/* Bits 24 to 31 are free for the caller's own flags. A sum has the flags of all its terms. */
enum pcmon_value_flag {
	PCMON_VALUE_UNVERIFIED = 1 << 0, /* the event's encoding or the node's mapping is a guess */
	PCMON_VALUE_WITH_PEERS = 1 << 1, /* the metric has PCMON_METRIC_WITH_PEERS */
};

/* A figure and its quality. The caller allocates it, so this struct is frozen. */
struct pcmon_value {
	double value; /* NaN if unavailable */
	double coverage; /* the share of the time that it was counted, from 0 to 1 */
	const char *reason; /* a static phrase that explains the status, or NULL */
	uint32_t status; /* enum pcmon_status */
	uint32_t flags; /* enum pcmon_value_flag */
};

/*
 * Gives the series' rate since the previous sample, in the metric's unit per second. For a gauge it
 * gives the latest level. @node is the series' node, and may be NULL.
 */
void pcmon_series_rate(const struct pcmon_series *series, const struct pcmon_metric *metric,
		       const struct pcmon_node *node, struct pcmon_value *rate);
/*
 * Gives the amount since the series appeared. If the series was not counted all the time, this is
 * its mean rate times its age. For a gauge it gives the latest level.
 */
void pcmon_series_total(const struct pcmon_series *series, const struct pcmon_metric *metric,
			const struct pcmon_node *node, struct pcmon_value *total);

/* The bursts of one series. The caller allocates it, so this struct is frozen. */
struct pcmon_peaks {
	struct pcmon_value peak; /* the highest rate over any window */
	struct pcmon_value above; /* the seconds spent in windows whose rate exceeded @threshold */
	struct pcmon_value threshold; /* the rate in force; unavailable if there is none */
};

/* Gives the peaks since the previous sample. The peaks of different series cannot be added. */
void pcmon_series_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			const struct pcmon_node *node, struct pcmon_peaks *peaks);
/* Gives the peaks since the series appeared. */
void pcmon_series_total_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			      const struct pcmon_node *node, struct pcmon_peaks *peaks);

/* An exact zero, to start a sum with. */
#define PCMON_VALUE_ZERO                          \
	{                                         \
		0, 1, NULL, PCMON_STATUS_EXACT, 0 \
	}
/*
 * Adds @term to @sum. A sum has the worst status of its terms, the reason of that term, and the
 * lowest coverage.
 */
void pcmon_value_add(struct pcmon_value *sum, const struct pcmon_value *term);
/* Gives a value @status and @reason, unless its status is already as bad. */
void pcmon_value_degrade(struct pcmon_value *value, enum pcmon_status status, const char *reason);

/* Returns "exact", "estimated", "disturbed" or "unavailable". */
const char *pcmon_status_name(uint32_t status);
/*
 * Returns a phrase for any enum pcmon_reason, even an unknown one, or NULL for PCMON_REASON_NONE.
 */
const char *pcmon_reason_text(uint32_t reason);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
