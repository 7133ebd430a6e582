// SPDX-License-Identifier: GPL-2.0-only
/* Builds, copies and searches snapshots. host_watch.c takes them on the live machine. */
#include <math.h>

#include "snapshot.h"
#include "util/json.h"
#include "util/memory.h"

struct function_state *snapshot_add(struct snapshot *snapshot, uint32_t parent)
{
	struct function_state *function;

	snapshot->functions =
		reallocate(snapshot->functions, snapshot->count + 1, sizeof(*function));
	function = &snapshot->functions[snapshot->count++];
	*function = (struct function_state){ .parent = parent,
					     .numa_node = PCI_UNKNOWN,
					     .rates = { NAN, NAN } };
	return function;
}

static int compare_functions(const void *a, const void *b)
{
	return strcmp((*(struct function_state *const *)a)->device.address,
		      (*(struct function_state *const *)b)->device.address);
}

bool snapshot_finish(struct snapshot *snapshot)
{
	struct function_state *functions = snapshot->functions;

	snapshot->by_address = allocate(snapshot->count, sizeof(void *));
	for (uint32_t i = 0; i < snapshot->count; i++) {
		unsigned int depth = 0;

		snapshot->by_address[i] = &functions[i];
		functions[i].end = i + 1;
		for (uint32_t above = functions[i].parent; above != NO_PARENT;
		     above = functions[above].parent) {
			if (above >= i || functions[above].end != i || ++depth > MAX_FUNCTION_DEPTH)
				return false;
			functions[above].end++;
		}
	}
	qsort(snapshot->by_address, snapshot->count, sizeof(void *), compare_functions);
	return true;
}

void snapshot_copy(struct snapshot *copy, const struct snapshot *snapshot)
{
	*copy = (struct snapshot){ .time_ns = snapshot->time_ns, .count = snapshot->count };
	copy->functions = allocate(copy->count, sizeof(*copy->functions));
	for (size_t i = 0; i < copy->count; i++) {
		copy->functions[i] = snapshot->functions[i];
		device_copy(&copy->functions[i].device, &snapshot->functions[i].device);
	}
	snapshot_finish(copy);
}

void snapshot_release(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++)
		device_release(&snapshot->functions[i].device);
	free(snapshot->functions);
	free(snapshot->by_address);
	*snapshot = (struct snapshot){ 0 };
}

static int compare_with_function(const void *address, const void *function)
{
	return strcmp(address, (*(struct function_state *const *)function)->device.address);
}

struct function_state *snapshot_find(const struct snapshot *snapshot, const char *address)
{
	struct function_state **found = NULL;

	if (snapshot->count)
		found = bsearch(address, snapshot->by_address, snapshot->count, sizeof(void *),
				compare_with_function);
	return found ? *found : NULL;
}

static void put_known(struct text *text, const char *key, double number)
{
	if (number > 0)
		json_put_number(text, key, number, 0);
}

static void put_endpoint(struct text *text, const struct snapshot *snapshot,
			 const struct function_state *state)
{
	const struct function_state *port = snapshot_parent(snapshot, state);
	bool redirects = false, is_known = port;

	json_open(text, NULL, '{');
	json_put_string(text, "address", state->device.address);
	json_put_optional(text, "name", state->device.name);
	json_put_optional(text, "driver", state->device.driver);
	json_put_words(text, "kernel_names", state->device.kernel_names, ' ');
	put_known(text, "link_speed", port ? port->link.speed : 0);
	put_known(text, "link_width", port ? port->link.width : 0);
	put_known(text, "payload", state->settings.payload);
	put_known(text, "read_request", state->settings.read_request);
	put_known(text, "line_rate", state->line_rate * 8);
	json_put_optional(text, "iommu", state->iommu);
	for (; port; port = snapshot_parent(snapshot, port)) {
		redirects |= port->settings.redirects;
		is_known &= port->settings.acs != READING_FAILED;
	}
	if (redirects || is_known) {
		json_key(text, "acs_redirect");
		text_add(text, redirects ? "true" : "false");
	}
	json_close(text, '}');
}

void snapshot_put_json(struct text *text, const char *key, const struct snapshot *snapshot)
{
	json_open(text, key, '[');
	for (size_t i = 0; i < snapshot->count; i++)
		if (!(snapshot->functions[i].flags & FUNCTION_BRIDGE))
			put_endpoint(text, snapshot, &snapshot->functions[i]);
	json_close(text, ']');
}
