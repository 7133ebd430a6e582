// SPDX-License-Identifier: GPL-2.0-only
/* Reads all that a snapshot has from sysfs and NVML. See host_watch.h. */
#include <stdio.h>

#include "endpoint_names.h"
#include "host_watch.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"

#define BYTES_PER_MEGABIT (1e6 / 8)

static void scan(struct host_watch *watch, uint64_t fingerprint)
{
	free_devices(watch->devices, watch->endpoints.count);
	free(watch->settings);
	watch->fingerprint = fingerprint;
	endpoints_scan(&watch->endpoints);
	watch->devices = describe_endpoints(&watch->endpoints);
	watch->settings = allocate(watch->endpoints.tree.count, sizeof(*watch->settings));
}

/* Linux makes this device below a root port only if the firmware has handed AER over. */
static bool has_native_aer(const struct pci_function *port)
{
	char name[sizeof(port->address) + sizeof(":pcie002")];

	snprintf(name, sizeof(name), "%s:pcie002", port->address);
	return has_entry(port->directory, name);
}

/* The group's type is that of its default domain, which a device under vfio does not use. */
static void read_iommu(struct function_state *state, const struct pci_function *function)
{
	char *type = state->iommu;

	if (!has_entry(function->directory, "iommu_group"))
		snprintf(type, sizeof(state->iommu), "none");
	else if (strstr(state->device.driver, "vfio"))
		snprintf(type, sizeof(state->iommu), "vfio");
	else if (read_sysfs_line(function->directory, "iommu_group/type", type,
				 sizeof(state->iommu)) &&
		 !has_word("identity DMA DMA-FQ", type))
		*type = '\0';
}

static void read_interfaces(struct function_state *state, const struct statistic *list)
{
	state->has_drops = READING_ABSENT;
	for (; list && state->has_drops != READING_FAILED; list = list->next) {
		if (list->kind != STATISTIC_INTERFACE)
			continue;
		/* The driver may ask the card for its speed. */
		if (!(state->flags & FUNCTION_SUSPENDED))
			state->line_rate += statistic_read_speed(list) * BYTES_PER_MEGABIT;
		state->has_drops =
			statistic_add_drops(list, &state->drops) ? READING_DONE : READING_FAILED;
	}
}

static void read_endpoint(struct host_watch *watch, struct function_state *state,
			  const struct pci_function *function)
{
	struct endpoint *endpoint = watch->endpoints.items;

	while (endpoint->function != function)
		endpoint++;
	device_copy(&state->device, &watch->devices[endpoint - watch->endpoints.items]);
	state->numa_node = function->numa_node;
	endpoint_read(endpoint);
	for (size_t way = 0; way < DIRECTIONS; way++)
		if (endpoint->rates[way].status <= PCMON_STATUS_ESTIMATED)
			state->rates[way] = endpoint_payload_rate(endpoint, way);
	read_iommu(state, function);
	read_interfaces(state, endpoint->statistics);
}

static void read_bridge(struct function_state *state, const struct pci_function *function)
{
	device_init_unnamed(&state->device, function->address);
	state->flags |= FUNCTION_BRIDGE;
	if (!function->parent && has_native_aer(function))
		state->flags |= FUNCTION_NATIVE_AER;
	if (function->faces_down) {
		state->flags |= FUNCTION_FACES_DOWN;
		state->link = function->reported_link.now;
		state->best = pci_link_best(&function->reported_link);
	}
}

/* Adds the functions that are directly below @bridge, each followed by its own descendants. */
static void add_below(struct host_watch *watch, /* NOLINT(misc-no-recursion) */
		      struct snapshot *snapshot, const struct pci_function *bridge,
		      uint32_t position, unsigned int depth)
{
	const struct pci_tree *tree = &watch->endpoints.tree;

	for (size_t i = 0; i < tree->count && depth <= MAX_FUNCTION_DEPTH; i++) {
		const struct pci_function *function = tree->functions[i];
		struct function_state *state;

		if (function->parent != bridge || snapshot->count == MAX_FUNCTIONS)
			continue;
		state = snapshot_add(snapshot, position);
		state->class = function->class;
		state->aer = function->aer;
		state->flags = function->is_virtual ? FUNCTION_VIRTUAL : 0;
		if (!pci_is_awake(function))
			state->flags |= FUNCTION_SUSPENDED;
		else if (watch->settings[i].sizes == READING_FAILED && !function->is_virtual)
			watch->settings[i] = pci_read_settings(function->directory);
		state->settings = watch->settings[i];
		if (function->is_bridge) {
			read_bridge(state, function);
			add_below(watch, snapshot, function, snapshot->count - 1, depth + 1);
		} else {
			read_endpoint(watch, state, function);
		}
	}
}

void host_watch_take(struct host_watch *watch, struct snapshot *snapshot)
{
	uint64_t fingerprint = pci_fingerprint(watch->endpoints.sysfs);

	if (!watch->devices || fingerprint != watch->fingerprint)
		scan(watch, fingerprint);
	snapshot->time_ns = monotonic_ns();
	pci_tree_read_errors(&watch->endpoints.tree);
	pci_tree_read_links(&watch->endpoints.tree);
	add_below(watch, snapshot, NULL, NO_PARENT, 0);
	snapshot_finish(snapshot);
}

void host_watch_release(struct host_watch *watch)
{
	free_devices(watch->devices, watch->endpoints.count);
	free(watch->settings);
	endpoints_release(&watch->endpoints);
}
