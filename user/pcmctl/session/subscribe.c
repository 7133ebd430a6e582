// SPDX-License-Identifier: GPL-2.0-only
/* Builds and starts the session's subscription. See subscribe.h. */
#include <errno.h>

#include "module.h"
#include "subscribe.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"

#define BATCH_NS (50 * NS_PER_MS)

static int check_range(const char *what, uint64_t ns, uint64_t least_ns, uint64_t most_ns)
{
	struct text range = { 0 };

	if (ns >= least_ns && ns <= most_ns)
		return 0;
	text_duration(&range, least_ns);
	text_add(&range, " to ");
	text_duration(&range, most_ns);
	fail_usage("%s from %s", what, text_string(&range));
	text_free(&range);
	return EXIT_USAGE;
}

int subscribe_check_times(const struct session_options *options, const struct pcmon_info *info)
{
	int status;

	if (options->peaks.resolution_ns && !(info->capabilities & PCMON_CAN_FIND_PEAKS))
		return fail(
			"--resolution needs the pcmon module, and %s is in use; load it with 'sudo modprobe pcmon', or find bursts with 'pcmctl record', which samples every 1ms",
			info->backend);
	if (options->interval_ns < info->min_interval_ns &&
	    info->min_interval_ns >= MIN_INTERVAL_NS)
		return fail(
			"an --interval under 1ms needs the pcmon module, and %s is in use; load it with 'sudo modprobe pcmon'",
			info->backend);
	status = check_range("pcmon takes intervals", options->interval_ns,
			     options->recording ? info->min_interval_ns : MIN_INTERVAL_NS,
			     info->max_interval_ns);
	if (status || !options->peaks.resolution_ns)
		return status;
	return check_range("at this interval, --resolution goes", options->peaks.resolution_ns,
			   info->min_resolution_ns, options->interval_ns);
}

static bool is_background(const struct column_binding *binding)
{
	return binding->column && binding->column->mode == PCMON_MODE_BACKGROUND;
}

static bool counts_other_port_metrics(const struct column_set *column_set)
{
	for (size_t i = 0; i < column_set->request_count; i++) {
		const struct column_binding *binding =
			&column_set->bindings[column_set->requested[i]];

		if (binding->metric->scope == PCMON_SCOPE_PORT && !is_background(binding))
			return true;
	}
	return false;
}

/*
 * A background column leaves the background if the user insists on it: by naming it, or by choosing
 * it beside port metrics that would always leave it no room. The inbound bytes then keep their pins.
 */
static enum pcmon_mode background_mode(const struct subscription_spec *spec,
				       const struct column_binding *binding)
{
	if (spec->options->yielding && !spec->options->is_only_reader)
		return PCMON_MODE_BACKGROUND;
	if (binding->must_count)
		return PCMON_MODE_SHARED;
	if (binding->metric->scope == PCMON_SCOPE_PORT &&
	    counts_other_port_metrics(spec->column_set))
		return PCMON_MODE_YIELDING;
	return PCMON_MODE_BACKGROUND;
}

/* Whether the metric gets no counter while another reader's inbound bytes need it. */
static bool yields(const struct subscription_spec *spec, const struct column_binding *binding)
{
	return spec->options->yielding && spec->revision >= 2 && !is_background(binding) &&
	       binding->metric->flags & PCMON_METRIC_CONTENDS;
}

static bool any_yields(const struct subscription_spec *spec)
{
	const struct column_set *column_set = spec->column_set;

	for (size_t i = 0; i < column_set->request_count; i++)
		if (yields(spec, &column_set->bindings[column_set->requested[i]]))
			return true;
	return false;
}

static enum pcmon_mode mode_of(const struct subscription_spec *spec,
			       const struct column_binding *binding)
{
	enum pcmon_mode mode = binding->column ? binding->column->mode : PCMON_MODE_SHARED;

	if (spec->options->interval_ns < MIN_INTERVAL_NS)
		return PCMON_MODE_PINNED;
	if (is_background(binding))
		return background_mode(spec, binding);
	if (yields(spec, binding))
		return PCMON_MODE_YIELDING;
	/*
	 * Such a metric would yield to this session's own pins too. The inbound writes can best do
	 * without one, since a free-running counter tracks them.
	 */
	if (strcmp(binding->metric->name, "inbound_write") == 0 && any_yields(spec))
		return PCMON_MODE_SHARED;
	if (spec->options->recording && binding->column && binding->column->pin_to_record)
		mode = PCMON_MODE_PREFER_PINNED;
	if (spec->require_pins && mode == PCMON_MODE_PREFER_PINNED)
		return PCMON_MODE_PINNED_OR_SHARED;
	return mode;
}

static bool is_on_chosen_socket(const struct node_selection *selection,
				const struct pcmon_node *node)
{
	while (node->parent && node->scope != PCMON_SCOPE_SOCKET)
		node = node->parent;
	for (size_t i = 0; i < selection->count; i++)
		if (selection->sockets[i] == node->id)
			return true;
	return !selection->count;
}

/* Finds each chosen socket's box for a column that has @one_box. The caller frees @nodes. */
static size_t find_boxes(const struct subscription_spec *spec, const struct column *column,
			 uint32_t **nodes)
{
	const struct pcmon_node *root = pcmon_topology_root(spec->topology);
	size_t count = 0;

	*nodes = NULL;
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root)) {
		if (!node->box_type || strcmp(node->box_type, column->raw->box_type) != 0 ||
		    node->index != column->box_index || !is_on_chosen_socket(spec->selection, node))
			continue;
		*nodes = reallocate(*nodes, count + 1, sizeof(**nodes));
		(*nodes)[count++] = node->id;
	}
	return count;
}

/* Refuses a raw event on a box that does not exist, since an empty list of nodes means all. */
static int check_boxes(const struct subscription_spec *spec)
{
	const struct column_set *column_set = spec->column_set;

	for (size_t i = 0; i < column_set->request_count; i++) {
		const struct column *column = column_set->bindings[column_set->requested[i]].column;
		uint32_t *nodes = NULL;
		bool lacking = column && column->one_box && !find_boxes(spec, column, &nodes);

		free(nodes);
		if (lacking)
			return fail(
				"no chosen socket has the box %s%u; 'pcmctl topology' shows the boxes",
				column->raw->box_type, column->box_index);
	}
	return 0;
}

static int add_on_one_box(const struct subscription_spec *spec, const struct column *column,
			  enum pcmon_mode mode, struct pcmon_subscription *subscription)
{
	uint32_t *nodes;
	size_t count = find_boxes(spec, column, &nodes);
	int result = pcmon_subscription_add_raw(subscription, column->raw, mode, nodes, count);

	free(nodes);
	return result;
}

static int add_request(const struct subscription_spec *spec, const struct column_binding *binding,
		       struct pcmon_subscription *subscription)
{
	enum pcmon_mode mode = mode_of(spec, binding);
	const struct node_selection *selection = spec->selection;
	const uint32_t *nodes;

	if (binding->column && binding->column->one_box)
		return add_on_one_box(spec, binding->column, mode, subscription);
	if (binding->column && binding->column->raw)
		return pcmon_subscription_add_raw(subscription, binding->column->raw, mode,
						  selection->nodes, selection->count);
	nodes = filter_widens_for(binding->metric) ? selection->sockets : selection->nodes;
	if (binding->peak)
		return pcmon_subscription_add_with_peaks(subscription, binding->metric->name, mode,
							 nodes, selection->count);
	return pcmon_subscription_add(subscription, binding->metric->name, mode, nodes,
				      selection->count);
}

static int set_timing(const struct subscription_spec *spec, struct pcmon_subscription *subscription)
{
	const struct session_options *options = spec->options;
	int result;

	/*
	 * A recording gets its samples in batches, unless it has providers. Those are read when a
	 * sample arrives, so each sample must then arrive on time.
	 */
	if (!options->peaks.resolution_ns) {
		if (!options->recording || column_set_has_providers(spec->column_set))
			return 0;
		return pcmon_subscription_set_batch(subscription, BATCH_NS);
	}
	result = pcmon_subscription_set_resolution(subscription, options->peaks.resolution_ns);
	if (result)
		return result;
	return peak_columns_set_thresholds(&options->peaks, spec->ports, subscription);
}

/* Returns 0 or a negative result of libpcmon. */
static int start_subscription(const struct subscription_spec *spec,
			      struct pcmon_subscription **subscription)
{
	const struct column_set *column_set = spec->column_set;
	int result = pcmon_subscription_new(spec->options->interval_ns, subscription);

	for (size_t i = 0; i < column_set->request_count && result >= 0; i++)
		result = add_request(spec, &column_set->bindings[column_set->requested[i]],
				     *subscription);
	if (result >= 0)
		result = set_timing(spec, *subscription);
	if (!result)
		result = pcmon_subscription_set_split(*subscription, spec->options->split);
	if (!result && spec->options->recording && spec->revision >= 2)
		result = pcmon_subscription_set_own_periods(*subscription, true);
	if (!result && spec->link_handler)
		result = pcmon_subscription_watch_links(*subscription, spec->link_handler,
							spec->context);
	if (result)
		return result;
	return pcmon_subscription_start(*subscription);
}

/*
 * If a recording cannot have its events pinned, this tries again with multiplexing. The user asked
 * for no pin, so that needs no note: each value that it affects has its status and its reason.
 */
static int start_or_multiplex(struct subscription_spec *spec,
			      struct pcmon_subscription **subscription)
{
	int result = start_subscription(spec, subscription);

	if (result == -EBUSY && spec->options->interval_ns < MIN_INTERVAL_NS)
		return fail(
			"%s. Under 1ms no event can be multiplexed: ask for less with --device or --metrics",
			pcmon_last_error());
	if (result == -EBUSY && spec->require_pins) {
		pcmon_subscription_free(*subscription);
		spec->require_pins = false;
		result = start_subscription(spec, subscription);
	}
	return result ? fail_library(result) : 0;
}

int subscribe(struct subscription_spec *spec, struct pcmon_subscription **subscription)
{
	spec->require_pins = spec->options->recording;
	return check_boxes(spec) ?: start_or_multiplex(spec, subscription);
}
