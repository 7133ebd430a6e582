/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libpcmon: read a Xeon's uncore counters through the pcmon kernel module.
 *
 * Errors: a function that returns int gives a negative errno on failure, and pcmon_last_error()
 * then has a sentence. An object that it would have made is then NULL. The library never prints,
 * exits or handles a signal. No pointer argument may be NULL unless its function says so.
 *
 * Structs: the library allocates those that are not marked frozen, and may append members. Hold
 * them by pointer and do not write to them. Where a struct mirrors a netlink message,
 * <linux/pcmon.h> documents its members, and PCMON_HAS() tells an absent one from zero. Enums and
 * flags may gain values, except for enum pcmon_status.
 *
 * Threads: a connection, or a subscription with its sample, belongs to one thread at a time.
 * Infos, lists and topologies never change by themselves, so threads may share them, and they
 * outlive their connection. Different objects are independent.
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

/* Whether the module sent an attribute, as in PCMON_HAS(node, PCMON_A_NODE_LINK_SPEED). */
#define PCMON_HAS(record, attribute) ((((record)->present >> (attribute)) & 1) != 0)

/* The library's release, such as "1.2.0". */
const char *pcmon_version(void);

/* This thread's latest failure: the module's own sentence where it gave one. Never NULL. */
const char *pcmon_last_error(void);

/* ---- The connection, and what the module says about the machine and itself ---- */

struct pcmon;

/* Needs no privilege. Fails with -ENOENT if the module is not loaded. */
int pcmon_connect(struct pcmon **connection);
/* Like every function here that frees, it accepts NULL. */
void pcmon_disconnect(struct pcmon *connection);

struct pcmon_info {
	uint64_t present;
	uint64_t instance, min_interval_ns, max_interval_ns;
	const char *version, *cpu_name, *cpu_id; /* an absent string is empty, here and below */
	uint32_t revision, generation;
	uint32_t support; /* enum pcmon_support */
	uint32_t subscriptions, max_subscriptions, max_requests, budget_percent;
	uint64_t min_resolution_ns;
};

int pcmon_get_info(struct pcmon *connection, struct pcmon_info **info);
void pcmon_info_free(struct pcmon_info *info);

struct pcmon_metric {
	uint64_t present;
	uint64_t scale_numerator, scale_denominator;
	const char *name, *group, *unit, *description;
	uint32_t scope; /* enum pcmon_scope */
	uint32_t flags; /* enum pcmon_metric_flag */
};

struct pcmon_subscriber {
	uint64_t present;
	uint64_t id, interval_ns, period_ns, sent, lost;
	const char *command;
	const char *metrics; /* the names that it asked for, with commas between them */
	uint32_t pid;
	uint64_t batch_ns, resolution_ns, delay_ns;
};

struct pcmon_sampler {
	uint64_t present; /* PCMON_A_SAMPLER_RUNNING is found only here */
	uint64_t active_ns, busy_ns, calls, accesses, longest_call_ns, slice_ns;
	uint32_t socket, cpu, most_accesses;
};

struct pcmon_box {
	uint64_t present;
	const char *type;
	uint32_t node, counters, held, foreign, events, groups, reason;
};

/*
 * Each of these gives an array of pointers that ends with NULL, and returns its length. Release
 * it with pcmon_list_free(). Subscribers and boxes need the same permission as subscribing.
 */
int pcmon_get_metrics(struct pcmon *connection, struct pcmon_metric ***list);
int pcmon_get_subscribers(struct pcmon *connection, struct pcmon_subscriber ***list);
int pcmon_get_samplers(struct pcmon *connection, struct pcmon_sampler ***list);
int pcmon_get_boxes(struct pcmon *connection, struct pcmon_box ***list);
void pcmon_list_free(void *list);

/*
 * Stops the counters of other programs and lifts their freezes, at and below a node, or everywhere
 * for node 0. It needs CAP_SYS_ADMIN. Those programs are not told.
 */
int pcmon_reset(struct pcmon *connection, uint32_t node);

/* Returns NULL if the list has no metric of that name, or is NULL. */
const struct pcmon_metric *pcmon_metric_find(struct pcmon_metric *const *list, const char *name);

/* ---- Topology: a snapshot of the tree of sockets, stacks, ports and devices ---- */

struct pcmon_topology;

struct pcmon_node {
	uint64_t present;
	const struct pcmon_node *parent, *first_child, *next_sibling; /* NULL if there is none */
	const char *name;
	uint32_t id, parent_id, generation;
	uint32_t scope; /* enum pcmon_scope */
	uint32_t flags; /* enum pcmon_node_flag */
	uint32_t socket, index, parts;
	uint32_t pci_domain, pci_bus, pci_devfn, pci_vendor, pci_device, pci_class;
	uint32_t link_speed, link_width, link_max_speed, link_max_width, link_payload;
	const char *box_type;
};

int pcmon_get_topology(struct pcmon *connection, struct pcmon_topology **topology);
void pcmon_topology_free(struct pcmon_topology *topology);
uint32_t pcmon_topology_generation(const struct pcmon_topology *topology);
/* The node of system scope, whose id is 0 and whose children are the sockets. */
const struct pcmon_node *pcmon_topology_root(const struct pcmon_topology *topology);
/* These two return NULL if there is no such node. An address may name a root port or a device. */
const struct pcmon_node *pcmon_topology_find(const struct pcmon_topology *topology, uint32_t id);
const struct pcmon_node *pcmon_topology_find_pci(const struct pcmon_topology *topology,
						 uint32_t domain, uint32_t bus, uint32_t devfn);

/* Walks the nodes below @top, parents first: start with @node equal to @top, and stop at NULL. */
const struct pcmon_node *pcmon_node_next(const struct pcmon_node *node,
					 const struct pcmon_node *top);
/* The node itself or its ancestor of that scope, or NULL. */
const struct pcmon_node *pcmon_node_ancestor(const struct pcmon_node *node, uint32_t scope);
/* "system", "socket", "stack" and so on; "unknown" for a scope of a more recent module. */
const char *pcmon_scope_name(uint32_t scope);

/* ---- PCIe links ---- */

enum pcmon_link_flag {
	PCMON_LINK_DEGRADED = 1 << 0, /* it has fewer lanes than both its ends have */
	PCMON_LINK_NARROW_UPSTREAM = 1 << 1, /* a slot or an uplink carries less than a device */
	/* It is slower than both ends can run. That saves power while idle, and is a fault under load. */
	PCMON_LINK_SLOW = 1 << 2,
};

/*
 * The payload, in B/s each way, that is left after line encoding and packet overhead when every
 * packet is @payload bytes long. @speed is in MT/s a lane. Returns 0 if any argument is 0.
 */
double pcmon_link_capacity(uint32_t speed, uint32_t width, uint32_t payload);
/*
 * The same for all that is below a port: its narrowest hop, where the hop below a switch is the
 * sum of the switch's downlinks. Returns 0 if it is unknown or the port has no link.
 */
double pcmon_port_capacity(const struct pcmon_node *port);
/* The same if every link ran as fast and as wide as both its ends can. */
double pcmon_port_max_capacity(const struct pcmon_node *port);
/* The same without the links that are PCMON_LINK_SLOW: any more traffic must have crossed one. */
double pcmon_port_full_speed_capacity(const struct pcmon_node *port);
/* The enum pcmon_link_flag of all the links below a port. */
uint32_t pcmon_port_link_flags(const struct pcmon_node *port);

/* A link has retrained, or is seen for the first time: see enum pcmon_link_attr. */
struct pcmon_link_change {
	uint64_t present;
	uint64_t subscription, since_ns, time_ns;
	uint32_t generation, node;
	uint32_t speed, width, payload;
	uint32_t upper_max_speed, upper_max_width, lower_max_speed, lower_max_width;
};

/* Writes the change into the topology's nodes. No other thread may use the topology meanwhile. */
void pcmon_topology_apply_link(struct pcmon_topology *topology,
			       const struct pcmon_link_change *change);

/* ---- Subscriptions ---- */

struct pcmon_subscription;

struct pcmon_sample {
	uint64_t sequence;
	uint64_t lost; /* samples missed since the previous one; this one holds their counts */
	uint64_t origin_ns; /* CLOCK_MONOTONIC: when the subscription began */
	uint64_t start_ns, end_ns; /* the times of the previous sample and of this one */
	uint64_t period_ns;
	uint64_t layout; /* changes when a series appears, vanishes or changes its position */
	const struct pcmon_series *const *series;
	uint32_t series_count;
	uint32_t vanished; /* series that the previous sample had and this one has not */
	uint32_t generation; /* of the topology that the series name: fetch it again on a change */
	uint32_t flags; /* enum pcmon_sample_flag */
	bool requested; /* it answers the latest pcmon_subscription_request_sample() */
	uint64_t resolution_ns; /* of its peaks, as the budget allowed; 0 without any */
};

/* The cumulative figures of <linux/pcmon.h>. This struct is frozen. */
struct pcmon_figures {
	uint64_t count, estimate, wanted_ns, counted_ns, disturbed_ns;
};

struct pcmon_peak_state;

struct pcmon_series {
	struct pcmon_figures now, before; /* @before is the previous sample's, or zero */
	uint64_t age_ns; /* from its start until this sample; a later one starts at @start_ns */
	uint32_t request; /* as returned by pcmon_subscription_add() */
	uint32_t node, counters;
	uint32_t reason; /* enum pcmon_reason */
	uint64_t level; /* a gauge's latest reading, unscaled */
	uint64_t resolution_ns; /* of its peaks, as asked for; 0 without any */
	const struct pcmon_peak_state *peak_state; /* the library's own: see pcmon_series_peaks() */
	/*
	 * The part of @now's and @before's disturbed_ns in which the module had no counter for the
	 * series, as when another reader has pinned them. It makes a value estimated, not disturbed.
	 */
	uint64_t unscheduled_ns, unscheduled_before_ns;
	uint32_t disturbance; /* as @reason, but for the rest of the disturbed time only */
};

/* A subscription has a socket of its own. Describe it, start it, then read it. */
int pcmon_subscription_new(uint64_t interval_ns, struct pcmon_subscription **subscription);
/*
 * Asks for a metric at, above and below some nodes, or everywhere if @node_count is 0, when
 * @nodes may be NULL. Returns the request's number, counted from 0.
 */
int pcmon_subscription_add(struct pcmon_subscription *subscription, const char *metric,
			   enum pcmon_mode mode, const uint32_t *nodes, size_t node_count);

/* The same, with the peaks over windows of pcmon_subscription_set_resolution(). */
int pcmon_subscription_add_with_peaks(struct pcmon_subscription *subscription, const char *metric,
				      enum pcmon_mode mode, const uint32_t *nodes,
				      size_t node_count);
int pcmon_subscription_set_resolution(struct pcmon_subscription *subscription,
				      uint64_t resolution_ns);

/* This struct is frozen. */
struct pcmon_threshold {
	uint64_t rate; /* in the metric's unit a second; 0 for none */
	uint32_t node; /* a series' own; 0 stands for all that are not listed */
};

/*
 * The rates above which time is counted. A call replaces them all; for none, give NULL and 0. Once
 * the subscription has started, a refusal is the result of a later pcmon_subscription_read().
 */
int pcmon_subscription_set_thresholds(struct pcmon_subscription *subscription,
				      const struct pcmon_threshold *thresholds, size_t count);

/* An event by its bits: see PCMON_A_REQUEST_BOX_TYPE and on. This struct is frozen. */
struct pcmon_raw_event {
	const char *box_type;
	uint64_t config, filter, filter_mask;
	uint32_t counters, group; /* 0 for any counter, and for no group */
};

/*
 * The same for a raw event, which has a series for each box of its type. Starting then needs
 * CAP_SYS_ADMIN. Give pcmon_raw_metric() as the metric of those series.
 */
int pcmon_subscription_add_raw(struct pcmon_subscription *subscription,
			       const struct pcmon_raw_event *event, enum pcmon_mode mode,
			       const uint32_t *nodes, size_t node_count);
const struct pcmon_metric *pcmon_raw_metric(void);
/* Counts on-die stacks by port, and unattributed inputs always. */
int pcmon_subscription_set_split(struct pcmon_subscription *subscription, bool split);
/*
 * Has pcmon_subscription_read() call @handler with the state of each link below the counted ports,
 * and then with each change, before it gives the samples that the change affects. @change is valid
 * during the call. The handler must not use the subscription.
 */
typedef void (*pcmon_link_handler)(void *context, const struct pcmon_link_change *change);
int pcmon_subscription_watch_links(struct pcmon_subscription *subscription,
				   pcmon_link_handler handler, void *context);
/*
 * Lets samples wait up to @latency_ns, to travel together; they are still read one by one. An
 * interval under 1 ms needs this, and that every request is PCMON_MODE_PINNED.
 */
int pcmon_subscription_set_batch(struct pcmon_subscription *subscription, uint64_t latency_ns);
/*
 * Needs CAP_PERFMON, CAP_SYS_ADMIN or the module's reader group, or fails with -EPERM. After a
 * failure, it may be changed and started again. Once it has started, only thresholds can change.
 * It returns once counting has begun. That takes up to an interval if it is 100 ms or less and
 * another reader has the same, and up to 1 s with a PCMON_METRIC_SENSITIVE metric and no
 * CAP_SYS_ADMIN.
 */
int pcmon_subscription_start(struct pcmon_subscription *subscription);
/* Unsubscribes. The child of a fork() shares the socket, so it would end its parent's samples. */
void pcmon_subscription_free(struct pcmon_subscription *subscription);

/*
 * Waits up to @timeout_ms (0: not at all; -1: for ever) for each part of a sample. Returns 1 with
 * a sample, which is valid until a call gives another, or 0 without; only 1 changes @sample. Fails
 * with -EINTR after a signal and with -ESHUTDOWN once the module has ended the subscription. It
 * allocates only when the layout changes, and with a timeout of 0 it makes at most one system call
 * for each part.
 */
int pcmon_subscription_read(struct pcmon_subscription *subscription, int timeout_ms,
			    const struct pcmon_sample **sample);
/* To poll for POLLIN, unless pcmon_subscription_buffered() says that data is already here. */
int pcmon_subscription_fd(const struct pcmon_subscription *subscription);
bool pcmon_subscription_buffered(const struct pcmon_subscription *subscription);
/* Asks for an extra sample at once. Read until one is marked @requested. */
int pcmon_subscription_request_sample(struct pcmon_subscription *subscription);

/* ---- Values ---- */

/* From best to worst. This enum is frozen. */
enum pcmon_status {
	PCMON_STATUS_EXACT,
	PCMON_STATUS_ESTIMATED,
	PCMON_STATUS_DISTURBED,
	PCMON_STATUS_UNAVAILABLE,
};

/* The library sets none of the bits from 24 on, which are the caller's. Sums keep them. */
enum pcmon_value_flag {
	PCMON_VALUE_UNVERIFIED = 1 << 0, /* its encoding or its mapping rests on a guess */
	PCMON_VALUE_WITH_PEERS = 1 << 1, /* its metric has PCMON_METRIC_WITH_PEERS */
};

/* The caller allocates it, so this struct is frozen. */
struct pcmon_value {
	double value; /* NaN if unavailable */
	double coverage; /* the share of the time that it was counted, from 0 to 1 */
	const char *reason; /* a static phrase that explains the status, or NULL */
	uint32_t status; /* enum pcmon_status */
	uint32_t flags; /* enum pcmon_value_flag */
};

/* For a gauge, both of these give its latest level. */

/* The metric's unit per second since the previous sample. @node is the series' node, or NULL. */
void pcmon_series_rate(const struct pcmon_series *series, const struct pcmon_metric *metric,
		       const struct pcmon_node *node, struct pcmon_value *rate);
/* The amount since the series appeared. Unless it was always counted, that is rate times age. */
void pcmon_series_total(const struct pcmon_series *series, const struct pcmon_metric *metric,
			const struct pcmon_node *node, struct pcmon_value *total);

/* The caller allocates it, so this struct is frozen. */
struct pcmon_peaks {
	struct pcmon_value peak; /* the highest rate over any window */
	struct pcmon_value above; /* seconds, in the windows whose rate was above */
	struct pcmon_value threshold;
};

/* Since the previous sample, and since the series appeared. Peaks of series do not add up. */
void pcmon_series_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			const struct pcmon_node *node, struct pcmon_peaks *peaks);
void pcmon_series_total_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			      const struct pcmon_node *node, struct pcmon_peaks *peaks);

/* An exact zero, to start a sum with. */
#define PCMON_VALUE_ZERO                          \
	{                                         \
		0, 1, NULL, PCMON_STATUS_EXACT, 0 \
	}
/* A sum has the worst status of its terms, that term's reason, and their lowest coverage. */
void pcmon_value_add(struct pcmon_value *sum, const struct pcmon_value *term);
/* Lowers a value to @status, for @reason, unless it is already as bad. */
void pcmon_value_degrade(struct pcmon_value *value, enum pcmon_status status, const char *reason);

/* "exact", "estimated", "disturbed" or "unavailable". */
const char *pcmon_status_name(uint32_t status);
/* A phrase for an enum pcmon_reason, even one of a more recent module; NULL for none. */
const char *pcmon_reason_text(uint32_t reason);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
