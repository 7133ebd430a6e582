// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl reset': has the module clear the counters that another program left behind. It lists the
 * boxes before and after, so that it can say which ones were freed.
 */
#include <errno.h>
#include <stdio.h>

#include "commands.h"
#include "model/filter.h"
#include "session/module.h"
#include "util/message.h"

static const char help[] =
	"Usage: pcmctl reset [OPTIONS]\n\n"
	"Frees the uncore counters that another program left programmed or frozen when it died, and names\n"
	"each box that it frees. A perf or PCM that is still running loses its counters without warning,\n"
	"so look at 'pcmctl status' first. It needs CAP_SYS_ADMIN.\n\n"
	"Options:\n"
	"  -s, --socket N        reset only this socket; may be repeated (default: all sockets)\n"
	"  -h, --help            show this help\n";

/**
 * struct reset_outcome - what a reset changed
 * @topology: Gives the boxes their names.
 * @before: The state of every box before the reset.
 * @after: The state of every box after the reset.
 * @incomplete: A register ignored a write, and that error has already been printed.
 */
struct reset_outcome {
	struct pcmon_topology *topology;
	struct pcmon_box **before, **after;
	bool incomplete;
};

/*
 * On some boxes the freeze bit cannot be read back, and a stopped clock is the only sign of a
 * freeze.
 */
static bool needs_reset(const struct pcmon_box *box)
{
	return box_is_taken(box) || box->reason == PCMON_REASON_NO_CLOCK;
}

static bool is_still_taken(struct pcmon_box *const *boxes, uint32_t node)
{
	while (*boxes && (*boxes)->node != node)
		boxes++;
	return *boxes && needs_reset(*boxes);
}

static const char *describe_freeze(const struct pcmon_box *box)
{
	if (box->reason == PCMON_REASON_NO_CLOCK)
		return ", its clock stood still";
	return box->reason == PCMON_REASON_FROZEN ? ", frozen" : "";
}

static int print_outcome(const struct reset_outcome *outcome, const struct filter *filter)
{
	size_t taken = 0;
	int status = outcome->incomplete ? EXIT_FAILURE : 0;

	for (struct pcmon_box **box = outcome->before; *box; box++) {
		const struct pcmon_node *node =
			pcmon_topology_find(outcome->topology, (*box)->node);

		if (!node || !needs_reset(*box) || !filter_has_socket(filter, node->socket))
			continue;
		taken++;
		if (!is_still_taken(outcome->after, node->id))
			printf("Freed %s of socket %u: %d of its counters programmed%s\n",
			       node->name, node->socket, __builtin_popcount((*box)->foreign),
			       describe_freeze(*box));
		else if (!outcome->incomplete)
			status = fail(
				"%s of socket %u was taken again: its program is still running",
				node->name, node->socket);
	}
	if (!taken && !outcome->incomplete)
		note("no box was seen to be programmed or frozen by another program");
	return status;
}

/*
 * Resets one socket, or every socket if @node is 0. A register that ignores the write is reported
 * but is not returned as an error, so that the remaining sockets are still reset.
 */
static int reset_node(struct pcmon *connection, uint32_t node, struct reset_outcome *outcome)
{
	int result = pcmon_reset(connection, node);

	if (result != -EIO)
		return result;
	fail_library(result);
	outcome->incomplete = true;
	return 0;
}

/* Resets the sockets in @nodes, or all of them if @count is 0. Returns 0 or a libpcmon error. */
static int reset_nodes(struct pcmon *connection, const uint32_t *nodes, size_t count,
		       struct reset_outcome *outcome)
{
	int result = count ? 0 : reset_node(connection, 0, outcome);

	for (size_t i = 0; i < count && !result; i++)
		result = reset_node(connection, nodes[i], outcome);
	return result;
}

static int reset(struct pcmon *connection, const struct filter *filter)
{
	struct reset_outcome outcome = { 0 };
	struct node_selection selection = { 0 };
	int result = pcmon_get_topology(connection, &outcome.topology), status;

	status = result ? fail_library(result) :
			  filter_resolve(filter, outcome.topology, &selection);
	if (!status) {
		result = pcmon_get_boxes(connection, &outcome.before);
		if (result >= 0)
			result =
				reset_nodes(connection, selection.nodes, selection.count, &outcome);
		if (result >= 0)
			result = pcmon_get_boxes(connection, &outcome.after);
		status = result < 0 ? fail_library(result) : print_outcome(&outcome, filter);
	}
	node_selection_release(&selection);
	pcmon_list_free(outcome.before);
	pcmon_list_free(outcome.after);
	pcmon_topology_free(outcome.topology);
	return status;
}

static int take_socket(void *filter, int option UNUSED, const char *value)
{
	return filter_add_sockets(filter, value);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "socket", required_argument, NULL, 's' },
						 { 0 } };
	static const struct syntax syntax = {
		.options = options,
		.take = take_socket,
		.help = help,
	};
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	struct filter filter = { 0 };
	int status = parse_options(&syntax, argc, argv, &filter, NULL);

	if (!status)
		status = connect_module(&connection, &info);
	if (!status)
		status = reset(connection, &filter);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	filter_release(&filter);
	return status;
}

const struct command reset_command = {
	.name = "reset",
	.summary = "free the counters that a dead program left behind",
	.run = run,
};
