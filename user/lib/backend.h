/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The interface between the public API and whatever does the counting.
 *
 * The API (connection.c and subscription.c) checks the order of calls and collects what the caller
 * asks for. A backend answers queries and delivers counts. netlink/ talks to the pcmon module, and
 * perf/ counts through Linux's own uncore PMUs.
 */
#ifndef PCMON_BACKEND_H
#define PCMON_BACKEND_H

#include "pcmon.h"
#include "sample.h"

/* One call of pcmon_subscription_add() or its variants. The API owns the strings and the nodes. */
struct backend_request {
	const char *metric; /* NULL for a raw event */
	struct pcmon_raw_event raw; /* used only if @metric is NULL */
	enum pcmon_mode mode;
	bool peaks;
	uint32_t *nodes;
	size_t node_count; /* 0 means the whole machine */
};

/* All that the caller set before pcmon_subscription_start(). pcmon.h describes each setting. */
struct backend_config {
	uint64_t interval_ns, batch_ns, resolution_ns;
	bool split, own_periods;
	struct backend_request *requests;
	uint32_t request_count;
	struct pcmon_threshold *thresholds;
	size_t threshold_count;
	pcmon_link_handler link_handler;
	void *link_context;
};

enum backend_list {
	BACKEND_LIST_NODES, /* struct pcmon_node, with parents before their children */
	BACKEND_LIST_METRICS, /* struct pcmon_metric */
	BACKEND_LIST_SUBSCRIBERS, /* struct pcmon_subscriber */
	BACKEND_LIST_SAMPLERS, /* struct pcmon_sampler */
	BACKEND_LIST_BOXES, /* struct pcmon_box */
};

/*
 * @connection and @subscription are the backend's own state, made by connect() and open().
 * Operations report failure through last_error.h, and then leave their result argument unchanged.
 * One without a comment does what the public function of the same name promises.
 */
struct backend_ops {
	const char *name; /* as in struct pcmon_info */
	uint32_t capabilities; /* likewise */

	/* This and open() fail with -ENOENT if the backend's driver is not loaded. */
	int (*connect)(void **connection);
	void (*disconnect)(void *connection);
	/* The info is one block for free(). */
	int (*get_info)(void *connection, struct pcmon_info **info);
	/* Makes an array for pcmon_list_free(), and returns its length. */
	int (*get_list)(void *connection, enum backend_list kind, void ***list);
	int (*reset)(void *connection, uint32_t node);
	int (*measure_map)(void *connection, uint32_t node, bool again);

	/* Prepares a subscription. Nothing is counted yet, but fd() must already work. */
	int (*open)(void **subscription);
	void (*close)(void *subscription);
	/* Initialises @builder and starts counting. Both arguments stay valid until close(). */
	int (*start)(void *subscription, const struct backend_config *config,
		     struct sample_builder *builder);
	/* Returns 1 once it has finished a sample in the builder, or 0 if none came in time. */
	int (*read)(void *subscription, int timeout_ms);
	int (*set_thresholds)(void *subscription, const struct pcmon_threshold *thresholds,
			      size_t count);
	int (*request_sample)(void *subscription);
	int (*fd)(const void *subscription);
	bool (*buffered)(const void *subscription);
};

extern const struct backend_ops netlink_backend, perf_backend;

#endif
