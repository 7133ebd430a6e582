// SPDX-License-Identifier: GPL-2.0-only
/*
 * The provider of the devices view. It gives each endpoint a row directly below the top row, and
 * adds to no sum. It also decides when to read what, and follows hot-plugs and renamings.
 */
#include <stdio.h>

#include "device_choices.h"
#include "device_use.h"
#include "devices.h"
#include "model/endpoint_names.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/message.h"

/* sysfs is slow, so a sample that comes sooner than this repeats the previous figures. */
#define COUNTS_NS (40 * NS_PER_MS)
#define PATHS_NS (400 * NS_PER_MS)
/* A driver names a device shortly after it appears. An administrator may rename it at any time. */
#define NAMING_NS (3 * NS_PER_S)
#define RESCAN_NS (30 * NS_PER_S)

struct watched_device {
	struct device_use use;
	bool chosen;
	struct row *row; /* NULL if it has none */
};

/**
 * struct device_watch - the provider's state
 * @view: The view, whose columns are in the order of enum device_figure.
 * @filter: The sockets and devices to show.
 * @choices: What --device matched.
 * @endpoints: All endpoints.
 * @devices: The names of each endpoint.
 * @watched: The figures of each endpoint.
 * @fields: The field of each figure, or -1.
 * @wanted: The frame has one of those fields.
 * @rows_changed: A scan has changed the devices or their names since the rows were laid out.
 * @fingerprint: The result of pci_fingerprint() at the last scan.
 * @scan_ns: When that scan was.
 * @naming_until_ns: Until this time, a new device may still be waiting for its names.
 * @counts_ns: When the counts were last read.
 * @paths_ns: When the links and errors were last read.
 */
struct device_watch {
	const struct view *view;
	const struct filter *filter;
	struct device_choices choices;
	struct endpoints endpoints;
	struct device *devices;
	struct watched_device *watched;
	int fields[DEVICE_FIGURES];
	bool wanted, rows_changed;
	uint64_t fingerprint, scan_ns, naming_until_ns, counts_ns, paths_ns;
};

static void mark_chosen(struct device_watch *watch)
{
	for (size_t i = 0; i < watch->endpoints.count; i++) {
		const struct pci_function *function = watch->endpoints.items[i].function;

		watch->watched[i].chosen =
			device_choices_have(&watch->choices, function, &watch->devices[i]) &&
			(function->socket == PCI_UNKNOWN ||
			 filter_has_socket(watch->filter, function->socket));
	}
}

/* Finds the endpoints. One that the previous scan found too keeps its figures and its row. */
static void scan(struct device_watch *watch)
{
	struct watched_device *old_watched = watch->watched;
	struct device *old_devices = watch->devices;
	size_t old_count = watch->endpoints.count;

	watch->scan_ns = monotonic_ns();
	watch->fingerprint = pci_fingerprint(watch->endpoints.sysfs);
	endpoints_scan(&watch->endpoints);
	watch->devices = describe_endpoints(&watch->endpoints);
	watch->watched = allocate(watch->endpoints.count, sizeof(*watch->watched));
	watch->rows_changed |= watch->endpoints.count != old_count;
	for (size_t i = 0; i < watch->endpoints.count; i++) {
		const struct device *device = &watch->devices[i];
		size_t old = 0;

		while (old < old_count && !device_is_same(device, &old_devices[old]))
			old++;
		if (old < old_count)
			watch->watched[i] = old_watched[old];
		watch->rows_changed |=
			old == old_count || strcmp(device->driver, old_devices[old].driver) != 0 ||
			strcmp(device->kernel_names, old_devices[old].kernel_names) != 0;
	}
	mark_chosen(watch);
	free_devices(old_devices, old_count);
	free(old_watched);
}

static void close_watch(void *state)
{
	struct device_watch *watch = state;

	free_devices(watch->devices, watch->endpoints.count);
	free(watch->watched);
	device_choices_release(&watch->choices);
	endpoints_release(&watch->endpoints);
	free(watch);
}

static int check_sockets(const struct device_watch *watch)
{
	for (size_t s = 0; s < watch->filter->socket_count; s++) {
		uint32_t socket = watch->filter->sockets[s];
		bool found = false;

		for (size_t i = 0; i < watch->endpoints.count; i++) {
			int its = watch->endpoints.items[i].function->socket;

			found |= its == PCI_UNKNOWN || its == (int)socket;
		}
		if (!found)
			return fail("there is no device on socket %u", socket);
	}
	return 0;
}

int device_provider_open(const struct view *view, const struct filter *filter, const char *sysfs,
			 void **state)
{
	struct device_watch *watch = allocate(1, sizeof(*watch));
	int status;

	watch->view = view;
	watch->filter = filter;
	watch->endpoints = (struct endpoints){ .sysfs = sysfs, .with_gpus = true };
	scan(watch);
	status = check_sockets(watch);
	if (!status)
		status = device_choices_resolve(&watch->choices, filter, &watch->endpoints,
						watch->devices);
	if (status) {
		close_watch(watch);
		return status;
	}
	mark_chosen(watch);
	*state = watch;
	return 0;
}

static int open_watch(const struct view *view, const struct filter *filter, void **state)
{
	return device_provider_open(view, filter, SYSFS_ROOT, state);
}

static void read_paths(struct device_watch *watch)
{
	watch->paths_ns = monotonic_ns();
	pci_tree_read_errors(&watch->endpoints.tree);
	pci_tree_read_links(&watch->endpoints.tree);
	for (size_t i = 0; i < watch->endpoints.count; i++)
		device_use_take_path(&watch->watched[i].use, watch->endpoints.items[i].function,
				     watch->paths_ns);
}

static void read_counts(struct device_watch *watch)
{
	watch->counts_ns = monotonic_ns();
	for (size_t i = 0; i < watch->endpoints.count; i++) {
		struct endpoint *endpoint = &watch->endpoints.items[i];
		struct device_use *use = &watch->watched[i].use;
		bool was_known = use->latest[DEVICE_BYTES].status == PCMON_STATUS_ESTIMATED;

		if (!watch->watched[i].chosen)
			continue;
		endpoint_read(endpoint);
		device_use_take_counts(use, endpoint, monotonic_ns());
		/* Its interface or its disk may have been renamed or removed. */
		if (was_known && use->latest[DEVICE_BYTES].status == PCMON_STATUS_UNAVAILABLE)
			watch->naming_until_ns = watch->counts_ns + NAMING_NS;
	}
}

static int prepare(void *state, struct frame *frame)
{
	struct device_watch *watch = state;

	for (size_t i = 0; i < DEVICE_FIGURES; i++) {
		watch->fields[i] = frame_find_field(frame, watch->view->columns[i].name);
		watch->wanted |= watch->fields[i] >= 0;
	}
	if (watch->wanted)
		read_paths(watch);
	return 0;
}

static void start(void *state)
{
	struct device_watch *watch = state;

	if (watch->wanted)
		read_counts(watch);
	/* The first sample has no figures to repeat, however soon it comes. */
	watch->counts_ns = 0;
}

static int sample(void *state)
{
	struct device_watch *watch = state;
	uint64_t now_ns = monotonic_ns();
	bool paths_due = now_ns - watch->paths_ns >= PATHS_NS;

	if (!watch->wanted)
		return 0;
	if (paths_due) {
		if (pci_fingerprint(watch->endpoints.sysfs) != watch->fingerprint)
			watch->naming_until_ns = now_ns + NAMING_NS;
		if (watch->scan_ns < watch->naming_until_ns || now_ns - watch->scan_ns >= RESCAN_NS)
			scan(watch);
		read_paths(watch);
	}
	if (paths_due || now_ns - watch->counts_ns >= COUNTS_NS)
		read_counts(watch);
	return 0;
}

static bool rows_changed(const void *state)
{
	const struct device_watch *watch = state;

	return watch->wanted && watch->rows_changed;
}

/*
 * Says where a device is. With the module, that is in the words of the rows that count its traffic.
 * Without it, there are no stacks.
 */
static void locate(struct row *place, const struct pci_function *function,
		   const struct pcmon_topology *topology)
{
	const struct pci_address *numbers = &function->numbers;
	const struct pci_function *root_port = pci_root_port(function);
	const struct pcmon_node *node =
		topology ? pcmon_topology_find_pci(topology, numbers->domain, numbers->bus,
						   numbers->devfn) :
			   NULL;

	place->socket = function->socket == PCI_UNKNOWN ? NO_SOCKET : function->socket;
	if (root_port)
		snprintf(place->port, sizeof(place->port), "%s", root_port->address);
	for (; node; node = node->parent) {
		if (node->scope == PCMON_SCOPE_PORT)
			snprintf(place->port, sizeof(place->port), "%s", node->name);
		if (node->scope == PCMON_SCOPE_STACK)
			snprintf(place->stack, sizeof(place->stack), "%s", node->name);
		if (node->scope == PCMON_SCOPE_SOCKET)
			place->socket = (int)node->socket;
	}
}

static void lay_out(void *state, struct frame *frame)
{
	struct device_watch *watch = state;

	watch->rows_changed = false;
	for (size_t i = 0; i < watch->endpoints.count; i++) {
		struct watched_device *watched = &watch->watched[i];
		struct row *row;

		watched->row = NULL;
		if (!watch->wanted || !watched->chosen)
			continue;
		row = frame_add_row(frame, frame->rows[0], pcmon_scope_name(PCMON_SCOPE_DEVICE),
				    watch->devices[i].address);
		locate(row, watch->endpoints.items[i].function, frame->topology);
		/* A row without a cell is pruned. One whose socket is unknown stays. */
		if (row->socket != NO_SOCKET && !filter_has_socket(watch->filter, row->socket))
			continue;
		row->devices = allocate(1, sizeof(*row->devices));
		row->device_count = 1;
		device_copy(row->devices, &watch->devices[i]);
		for (size_t figure = 0; figure < DEVICE_FIGURES; figure++)
			if (watch->fields[figure] >= 0)
				cell_enable(&row->cells[watch->fields[figure]]);
		watched->row = row;
	}
}

static void fill_row(const struct device_watch *watch, const struct watched_device *watched,
		     struct frame *frame)
{
	const struct device_use *use = &watched->use;
	uint32_t flags = frame->totals ? use->all_flags : use->flags;
	struct row *row = watched->row;

	for (enum device_figure figure = 0; figure < DEVICE_FIGURES; figure++)
		if (watch->fields[figure] >= 0)
			row->cells[watch->fields[figure]].value =
				frame->totals ? device_use_total(use, figure) : use->latest[figure];
	if (row->flags == flags && link_equals(&row->link, &use->link))
		return;
	row->flags = flags;
	row->link = use->link;
	frame->layout++;
}

static void fill(void *state, struct frame *frame)
{
	struct device_watch *watch = state;

	/* Totals must reach to the end, however soon after the last reading that comes. */
	if (frame->totals && watch->wanted) {
		read_paths(watch);
		read_counts(watch);
	}
	for (size_t i = 0; i < watch->endpoints.count; i++)
		if (watch->watched[i].row)
			fill_row(watch, &watch->watched[i], frame);
}

const struct provider device_provider = {
	.open = open_watch,
	.prepare = prepare,
	.start = start,
	.lay_out = lay_out,
	.sample = sample,
	.rows_changed = rows_changed,
	.fill = fill,
	.close = close_watch,
	.takes_devices = true,
};
