// SPDX-License-Identifier: GPL-2.0-only
/* Resolves the arguments of --socket and --device to nodes of the topology. See filter.h. */
#include "filter.h"
#include "host/endpoints.h"
#include "unmapped.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/parse.h"

struct search {
	const struct filter *filter;
	const struct pcmon_topology *topology;
	struct node_selection *selection;
	struct pcmon_node *unmapped; /* the devices that the topology lacks */
	size_t unmapped_count;
	char unmapped_match[24]; /* the address of such a device, if a name matched one */
};

int filter_add_sockets(struct filter *filter, const char *list)
{
	uint64_t socket;
	char item[32];

	while (next_item(&list, item, sizeof(item))) {
		if (!parse_unsigned(item, INT32_MAX, &socket))
			return fail_usage("--socket takes a number such as 0, not '%s'", item);
		filter->sockets =
			reallocate(filter->sockets, filter->socket_count + 1, sizeof(uint32_t));
		filter->sockets[filter->socket_count++] = socket;
	}
	return 0;
}

void filter_add_device(struct filter *filter, const char *list)
{
	const char *end;

	do {
		end = strchrnul(list, ',');
		while (*end && end[1] == ' ')
			end = strchrnul(end + 1, ',');
		filter->devices =
			reallocate(filter->devices, filter->device_count + 1, sizeof(void *));
		filter->devices[filter->device_count++] =
			format_string("%.*s", (int)(end - list), list);
		list = end + 1;
	} while (*end);
}

void filter_release(struct filter *filter)
{
	for (size_t i = 0; i < filter->device_count; i++)
		free(filter->devices[i]);
	free(filter->sockets);
	free(filter->devices);
}

bool filter_has_socket(const struct filter *filter, uint32_t socket)
{
	for (size_t i = 0; i < filter->socket_count; i++)
		if (filter->sockets[i] == socket)
			return true;
	return !filter->socket_count;
}

static void add_node(struct node_selection *selection, const struct pcmon_node *node)
{
	for (size_t i = 0; i < selection->count; i++)
		if (selection->nodes[i] == node->id)
			return;
	selection->nodes = reallocate(selection->nodes, selection->count + 1, sizeof(uint32_t));
	selection->sockets = reallocate(selection->sockets, selection->count + 1, sizeof(uint32_t));
	selection->nodes[selection->count] = node->id;
	selection->sockets[selection->count++] = pcmon_node_ancestor(node, PCMON_SCOPE_SOCKET)->id;
}

/*
 * Selects the port of @node, because the port remains when devices are plugged in or out. A device
 * on the CPU's die may have no port, and is then selected itself. Returns false if the node is an
 * empty slot or is on a socket that the filter leaves out.
 */
static bool choose(struct search *search, const struct pcmon_node *node, enum choice_kind kind,
		   const char *name)
{
	const struct pcmon_node *port = pcmon_node_ancestor(node, PCMON_SCOPE_PORT);
	struct node_selection *selection = search->selection;
	struct device_choice *choice;

	if ((node->flags & PCMON_NODE_EMPTY) || !filter_has_socket(search->filter, node->socket))
		return false;
	add_node(selection, port ? port : node);
	if (!port)
		return true;
	selection->choices =
		reallocate(selection->choices, selection->choice_count + 1, sizeof(*choice));
	choice = &selection->choices[selection->choice_count++];
	*choice = (struct device_choice){ .kind = kind, .port = port->id, .name = name };
	if (kind != CHOICE_PORT)
		device_describe(&choice->device, node, SYSFS_PCI_DEVICES);
	return true;
}

bool device_has_name(const struct device *device, enum choice_kind kind, const char *name)
{
	if (kind == CHOICE_MODEL)
		return strcasestr(device->name, name);
	if (kind == CHOICE_DRIVER)
		return strcmp(device->driver, name) == 0;
	return has_word(device->kernel_names, name);
}

static void note_unmapped(struct search *search, const struct pcmon_node *node)
{
	struct device device;

	device_describe(&device, node, SYSFS_PCI_DEVICES);
	memcpy(search->unmapped_match, device.address, sizeof(search->unmapped_match));
	device_release(&device);
}

/* Tries each kind of name from @kind to @last, and leaves the first that matches in @kind. */
static bool node_has_name(const struct pcmon_node *node, const char *name, enum choice_kind *kind,
			  enum choice_kind last)
{
	struct device device;

	if (!node_is_endpoint(node))
		return false;
	device_describe(&device, node, SYSFS_PCI_DEVICES);
	while (*kind <= last && !device_has_name(&device, *kind, name))
		++*kind;
	device_release(&device);
	return *kind <= last;
}

static bool choose_by_name(struct search *search, const char *name, enum choice_kind first,
			   enum choice_kind last)
{
	const struct pcmon_node *root = pcmon_topology_root(search->topology);
	bool found = false;

	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root)) {
		enum choice_kind kind = first;

		found |= node_has_name(node, name, &kind, last) && choose(search, node, kind, name);
	}
	for (size_t i = 0; i < search->unmapped_count; i++) {
		enum choice_kind kind = first;

		if (node_has_name(&search->unmapped[i], name, &kind, last)) {
			note_unmapped(search, &search->unmapped[i]);
			return true;
		}
	}
	return found;
}

static bool choose_by_address(struct search *search, const char *name,
			      const struct pci_address *address)
{
	const struct pcmon_node *node = pcmon_topology_find_pci(search->topology, address->domain,
								address->bus, address->devfn);

	if (node)
		return choose(search, node, node_is_endpoint(node) ? CHOICE_DEVICE : CHOICE_PORT,
			      name);
	for (size_t i = 0; i < search->unmapped_count; i++) {
		node = &search->unmapped[i];
		if (node->pci_domain == address->domain && node->pci_bus == address->bus &&
		    node->pci_devfn == address->devfn) {
			note_unmapped(search, node);
			return true;
		}
	}
	return false;
}

/* Has a chosen GPU listed by its first name, gpuN. Its UUID is too long for a port's row. */
static void name_gpu(const struct endpoint *endpoint)
{
	const struct pci_function *function = endpoint->function;
	char *name = format_string("%.*s", (int)strcspn(endpoint->names, " "), endpoint->names);

	device_add_alias(function->address, function->vendor << 16 | function->device, name);
	free(name);
}

/* Tries @name as that of a disk or a GPU, which a port's list of devices does not have. */
static bool choose_by_other_name(struct search *search, const char *name)
{
	struct endpoints endpoints = { .sysfs = SYSFS_ROOT, .with_gpus = is_gpu_name(name) };
	bool found = false;

	endpoints_scan(&endpoints);
	for (size_t i = 0; i < endpoints.count; i++) {
		const struct endpoint *endpoint = &endpoints.items[i];

		if (!has_word(endpoint->names, name))
			continue;
		if (endpoint->gpu)
			name_gpu(endpoint);
		found |= choose_by_address(search, name, &endpoint->function->numbers);
	}
	endpoints_release(&endpoints);
	return found;
}

/*
 * Tries @name as a PCI address, then as a name or a driver, and last as part of a model's name,
 * because that needs the slow parsing of pci.ids.
 */
static bool choose_device(struct search *search, const char *name)
{
	struct pci_address address;

	if (!*name)
		return false;
	if (parse_pci_address(name, &address))
		return choose_by_address(search, name, &address);
	if (choose_by_name(search, name, CHOICE_DEVICE, CHOICE_DRIVER) ||
	    choose_by_other_name(search, name))
		return true;
	device_names_load(search->topology, NULL);
	device_names_load_for(search->unmapped, search->unmapped_count);
	return choose_by_name(search, name, CHOICE_MODEL, CHOICE_MODEL);
}

static int choose_devices(struct search *search)
{
	const struct filter *filter = search->filter;

	for (size_t i = 0; i < filter->device_count; i++) {
		if (!choose_device(search, filter->devices[i]))
			return fail(
				"no device%s matches '%s'; 'pcmctl topology' shows what there is",
				filter->socket_count ? " on that socket" : "", filter->devices[i]);
		if (*search->unmapped_match)
			return fail(
				"cannot choose '%s': %s is on an unmapped stack, whose counters could not be found by measuring; without --device, such a stack is counted whole",
				filter->devices[i], search->unmapped_match);
	}
	return 0;
}

static int choose_sockets(struct search *search)
{
	const struct filter *filter = search->filter;

	for (size_t i = 0; i < filter->socket_count; i++) {
		const struct pcmon_node *socket =
			pcmon_topology_root(search->topology)->first_child;

		while (socket && socket->socket != filter->sockets[i])
			socket = socket->next_sibling;
		if (!socket)
			return fail("there is no socket %u; 'pcmctl topology' shows what there is",
				    filter->sockets[i]);
		if (!filter->device_count)
			add_node(search->selection, socket);
	}
	return 0;
}

bool filter_widens_for(const struct pcmon_metric *metric)
{
	return metric->scope == PCMON_SCOPE_CHANNEL || metric->scope == PCMON_SCOPE_LINK;
}

static bool has_unmapped_stack(const struct search *search)
{
	const struct pcmon_node *root = pcmon_topology_root(search->topology);

	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if ((node->flags & PCMON_NODE_UNMAPPED) &&
		    filter_has_socket(search->filter, node->socket))
			return true;
	return false;
}

int filter_resolve(const struct filter *filter, const struct pcmon_topology *topology,
		   struct node_selection *selection)
{
	struct search search = { .filter = filter, .topology = topology, .selection = selection };
	int status = choose_sockets(&search);

	if (status || !filter->device_count)
		return status;
	if (has_unmapped_stack(&search))
		search.unmapped_count = unmapped_devices(topology, &search.unmapped);
	status = choose_devices(&search);
	free(search.unmapped);
	return status;
}

bool node_selection_has_port(const struct node_selection *selection, uint32_t port)
{
	for (size_t i = 0; i < selection->choice_count; i++)
		if (selection->choices[i].port == port)
			return true;
	return false;
}

bool node_selection_has(const struct node_selection *selection, uint32_t port,
			const struct device *device)
{
	for (size_t i = 0; i < selection->choice_count; i++) {
		const struct device_choice *choice = &selection->choices[i];

		if (choice->port != port)
			continue;
		if (choice->kind == CHOICE_PORT || device_is_same(&choice->device, device))
			return true;
		/* Kernel names are not matched: after a hot-plug, nvme0 may be another device. */
		if (choice->kind != CHOICE_DEVICE &&
		    device_has_name(device, choice->kind, choice->name))
			return true;
	}
	return false;
}

void node_selection_release(struct node_selection *selection)
{
	for (size_t i = 0; i < selection->choice_count; i++)
		device_release(&selection->choices[i].device);
	free(selection->choices);
	free(selection->sockets);
	free(selection->nodes);
}
