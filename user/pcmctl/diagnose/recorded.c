// SPDX-License-Identifier: GPL-2.0-only
/*
 * Feeds a diagnosis from a recording. Its snapshots have the settings and the error counts, but only
 * from the start and the end. Its topology has each change of a link, so that overrides them. A file
 * without snapshots has only the topology.
 */
#include <stdio.h>

#include "diagnosis.h"
#include "recorded.h"
#include "util/memory.h"

struct replay {
	struct recording *recording;
	struct diagnosis diagnosis;
	struct snapshot first, latest;
	bool has_snapshots, has_begun;
	uint64_t layout;
};

static bool is_function(const struct pcmon_node *node)
{
	return node->scope == PCMON_SCOPE_DEVICE ||
	       (node->scope == PCMON_SCOPE_PORT && PCMON_HAS(node, PCMON_A_NODE_PCI_DEVFN));
}

static struct words address_of(const struct pcmon_node *node)
{
	struct words words;

	snprintf(words.text, sizeof(words.text), "%04x:%02x:%02x.%x", node->pci_domain,
		 node->pci_bus & 0xff, node->pci_devfn >> 3 & 0x1f, node->pci_devfn & 7);
	return words;
}

/* Nodes come depth first, so a parent is the function before, or one above that. */
static void add_node(struct snapshot *snapshot, uint32_t *ids, const struct recording_node *item)
{
	const struct pcmon_node *node = &item->node;
	uint32_t parent = snapshot->count ? snapshot->count - 1 : NO_PARENT;
	struct function_state *state;

	while (parent != NO_PARENT && ids[parent] != node->parent_id)
		parent = snapshot->functions[parent].parent;
	ids[snapshot->count] = node->id;
	state = snapshot_add(snapshot, parent);
	state->class = node->pci_class;
	if (node_is_endpoint(node)) {
		device_copy(&state->device, &item->device);
		return;
	}
	device_init_unnamed(&state->device, address_of(node).text);
	state->flags = FUNCTION_BRIDGE;
	if (parent == NO_PARENT || !(snapshot->functions[parent].flags & FUNCTION_FACES_DOWN))
		state->flags |= FUNCTION_FACES_DOWN;
}

/* An empty slot is left out, as it is from a live snapshot. */
static bool leads_to_endpoint(const struct recording_node *item, const struct recording_node *end)
{
	return node_is_endpoint(&item->node) ||
	       (item + 1 < end && item[1].node.parent_id == item->node.id);
}

static void make_from_nodes(struct snapshot *snapshot, const struct recording_node *nodes,
			    size_t count)
{
	uint32_t *ids = allocate(count, sizeof(*ids));

	snapshot_release(snapshot);
	for (size_t i = 0; i < count && snapshot->count < MAX_FUNCTIONS; i++)
		if (is_function(&nodes[i].node) && leads_to_endpoint(&nodes[i], nodes + count))
			add_node(snapshot, ids, &nodes[i]);
	if (!snapshot_finish(snapshot))
		snapshot_release(snapshot);
	free(ids);
}

static uint32_t lesser(uint32_t a, uint32_t b)
{
	return a < b ? a : b;
}

/* A node has the state of the link above it. The port comes before it, and says what it supports. */
static void follow_links(struct snapshot *snapshot, const struct recording_node *nodes,
			 size_t count)
{
	struct link_mode *supported = allocate(snapshot->count, sizeof(*supported));

	for (const struct recording_node *item = nodes; count--; item++) {
		const struct pcmon_node *node = &item->node;
		struct function_state *state =
			is_function(node) ? snapshot_find(snapshot, address_of(node).text) : NULL;
		struct function_state *port = state ? snapshot_parent(snapshot, state) : NULL;

		if (state)
			supported[state - snapshot->functions] =
				(struct link_mode){ node->link_max_speed, node->link_max_width };
		if (!port || !(port->flags & FUNCTION_FACES_DOWN) || !node->link_width)
			continue;
		port->link = (struct link_mode){ node->link_speed, node->link_width };
		state->settings.payload = state->settings.payload ?: node->link_payload;
		if (!port->best.width)
			port->best = (struct link_mode){
				lesser(node->link_max_speed, supported[state->parent].speed),
				lesser(node->link_max_width, supported[state->parent].width),
			};
	}
	free(supported);
}

/* Only the devices view has the names that NVML gives to GPUs. */
static void follow_names(struct snapshot *snapshot, const struct frame *frame)
{
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];
		struct function_state *state = NULL;

		if (row_is(row, PCMON_SCOPE_DEVICE) && row->device_count)
			state = snapshot_find(snapshot, row->devices->address);
		if (state) {
			device_release(&state->device);
			device_copy(&state->device, row->devices);
		}
	}
}

static int take_frame(void *context, const struct frame *frame)
{
	struct replay *replay = context;
	struct diagnosis *diagnosis = &replay->diagnosis;

	if (diagnosis_ends_before(diagnosis, frame))
		diagnosis_end_window(diagnosis);
	if (!replay->has_begun || frame->layout != replay->layout) {
		size_t count;
		const struct recording_node *nodes = recording_nodes(replay->recording, &count);

		if (!replay->has_snapshots)
			make_from_nodes(&replay->latest, nodes, count);
		follow_links(&replay->latest, nodes, count);
		follow_names(&replay->latest, frame);
		replay->layout = frame->layout;
		replay->has_begun = true;
	}
	if (diagnosis_add_frame(diagnosis, frame))
		diagnosis_end_window(diagnosis);
	return 0;
}

static void take_snapshots(struct replay *replay, const struct span *span)
{
	const struct recording_snapshots *snapshots = recording_snapshots(replay->recording);
	struct host_history *host = &replay->diagnosis.observation.host;
	uint64_t frames_ns = snapshots->frames_ns;

	*host = (struct host_history){ .first = &replay->first,
				       .previous = &replay->first,
				       .latest = &replay->latest,
				       .spans_the_run = true };
	replay->has_snapshots = snapshots->first.time_ns;
	if (!replay->has_snapshots)
		return;
	snapshot_copy(&replay->first, &snapshots->first);
	snapshot_copy(&replay->latest,
		      snapshots->last.time_ns ? &snapshots->last : &snapshots->first);
	/* The first snapshot's links say nothing of the time just before a window. */
	for (size_t i = 0; i < replay->first.count; i++)
		replay->first.functions[i].link = (struct link_mode){ 0 };
	if (span->to_ns - span->from_ns < frames_ns)
		frames_ns = span->to_ns - span->from_ns;
	host->outlasts_frames = (replay->latest.time_ns - replay->first.time_ns) / 2 > frames_ns;
}

int diagnose_recording(struct recording *recording, const struct span *span,
		       const struct filter *filter, struct findings *findings,
		       struct snapshot *devices)
{
	struct replay replay = {
		.recording = recording,
		.diagnosis = { .observation.is_recorded = true, .filter = filter },
	};
	uint64_t origin_ns;
	int status;

	take_snapshots(&replay, span);
	status = recording_rewind(recording);
	if (!status)
		status = span_read(recording, span, &origin_ns, take_frame, &replay);
	if (!status)
		status = diagnosis_check_filter(&replay.diagnosis, &replay.latest);
	if (!status) {
		diagnosis_end_window(&replay.diagnosis);
		diagnosis_conclude(&replay.diagnosis, findings);
	}
	if (!status && devices)
		snapshot_copy(devices, &replay.latest);
	diagnosis_release(&replay.diagnosis);
	snapshot_release(&replay.first);
	snapshot_release(&replay.latest);
	return status;
}
