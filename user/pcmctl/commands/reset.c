// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>

#include "commands.h"
#include "model/filter.h"
#include "session/module.h"
#include "util/message.h"

static const char help[] =
	"Usage: pcmctl reset [OPTIONS]\n\n"
	"Takes over the uncore's counters from a program that died and left them programmed or\n"
	"frozen, and names each box that it frees. A perf or PCM that is still running loses its\n"
	"counters without being told, so look at 'pcmctl status' first. It needs CAP_SYS_ADMIN.\n\n"
	"Options:\n"
	"  -s, --socket N        only this socket; may be repeated\n"
	"  -h, --help            show this help\n";

struct occupancy {
	struct pcmon_topology *topology;
	struct pcmon_box **before, **after;
	bool incomplete; /* a write had no effect, and the user has been told */
};

/* A box whose freeze bit does not read back shows only as a clock that stands still. */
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

static int tell_outcome(const struct occupancy *occupancy, const struct filter *filter)
{
	size_t taken = 0;
	int status = occupancy->incomplete ? EXIT_FAILURE : 0;

	for (struct pcmon_box **box = occupancy->before; *box; box++) {
		const struct pcmon_node *node =
			pcmon_topology_find(occupancy->topology, (*box)->node);

		if (!node || !needs_reset(*box) || !filter_has_socket(filter, node->socket))
			continue;
		taken++;
		if (!is_still_taken(occupancy->after, node->id))
			printf("Freed %s of socket %u: %d of its counters programmed%s\n",
			       node->name, node->socket, __builtin_popcount((*box)->foreign),
			       describe_freeze(*box));
		else if (!occupancy->incomplete)
			status = fail(
				"%s of socket %u was taken again: its program is still running",
				node->name, node->socket);
	}
	if (!taken && !occupancy->incomplete)
		note("no box was seen to be programmed or frozen by another program");
	return status;
}

/* A box or socket that stays as it was does not keep the others from being freed. */
static int reset_node(struct pcmon *connection, uint32_t node, struct occupancy *occupancy)
{
	int result = pcmon_reset(connection, node);

	if (result != -EIO)
		return result;
	fail_library(result);
	occupancy->incomplete = true;
	return 0;
}

/* Returns a negative result of libpcmon, or 0. */
static int reset_nodes(struct pcmon *connection, const uint32_t *nodes, size_t count,
		       struct occupancy *occupancy)
{
	int result = count ? 0 : reset_node(connection, 0, occupancy);

	for (size_t i = 0; i < count && !result; i++)
		result = reset_node(connection, nodes[i], occupancy);
	return result;
}

static int reset(struct pcmon *connection, const struct filter *filter)
{
	struct occupancy occupancy = { 0 };
	struct node_selection selection = { 0 };
	int result = pcmon_get_topology(connection, &occupancy.topology), status;

	status = result ? fail_library(result) :
			  filter_resolve(filter, occupancy.topology, &selection);
	if (!status) {
		result = pcmon_get_boxes(connection, &occupancy.before);
		if (result >= 0)
			result = reset_nodes(connection, selection.nodes, selection.count,
					     &occupancy);
		if (result >= 0)
			result = pcmon_get_boxes(connection, &occupancy.after);
		status = result < 0 ? fail_library(result) : tell_outcome(&occupancy, filter);
	}
	node_selection_release(&selection);
	pcmon_list_free(occupancy.before);
	pcmon_list_free(occupancy.after);
	pcmon_topology_free(occupancy.topology);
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
	static const struct syntax syntax = { options, take_socket, .help = help };
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	struct filter filter = { 0 };
	int status = parse_options(&syntax, argc, argv, &filter, NULL);

	if (!status)
		status = connect_module(&connection, &info) ?: reset(connection, &filter);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	filter_release(&filter);
	return status;
}

const struct command reset_command = {
	.name = "reset",
	.summary = "take over the counters that a dead program left behind",
	.run = run,
};
