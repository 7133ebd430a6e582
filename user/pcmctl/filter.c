// SPDX-License-Identifier: GPL-2.0-only
#include "devices.h"
#include "filter.h"
#include "parse.h"

struct selection {
	const struct filter *filter;
	const struct pcmon_topology *topology;
	uint32_t *nodes;
	size_t count;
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

void filter_add_device(struct filter *filter, const char *device)
{
	filter->devices = reallocate(filter->devices, filter->device_count + 1, sizeof(void *));
	filter->devices[filter->device_count++] = device;
}

void filter_release(struct filter *filter)
{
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

static bool select_node(struct selection *selection, const struct pcmon_node *node)
{
	if (!node || (node->flags & PCMON_NODE_EMPTY) ||
	    !filter_has_socket(selection->filter, node->socket))
		return false;
	selection->nodes = reallocate(selection->nodes, selection->count + 1, sizeof(uint32_t));
	selection->nodes[selection->count++] = node->id;
	return true;
}

static bool has_kernel_name(const struct device *device, const char *name)
{
	size_t length = strlen(name);

	for (const char *word = device->kernel_names; *word; word += strspn(word, " ")) {
		if (strcspn(word, " ") == length && strncmp(word, name, length) == 0)
			return true;
		word += strcspn(word, " ");
	}
	return strcmp(device->driver, name) == 0;
}

static bool has_in_model_name(const struct device *device, const char *name)
{
	return strcasestr(device->name, name);
}

static bool select_matching(struct selection *selection, const char *name,
			    bool (*matches)(const struct device *device, const char *name))
{
	const struct pcmon_node *root = pcmon_topology_root(selection->topology);
	bool found = false;

	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root)) {
		struct device device;

		if (!node_is_endpoint(node))
			continue;
		device_describe(&device, node, SYSFS_PCI_DEVICES);
		found |= matches(&device, name) && select_node(selection, node);
		device_release(&device);
	}
	return found;
}

static bool select_device(struct selection *selection, const char *name)
{
	struct pci_address address;

	if (!*name)
		return false;
	if (parse_pci_address(name, &address))
		return select_node(selection,
				   pcmon_topology_find_pci(selection->topology, address.domain,
							   address.bus, address.devfn));
	if (select_matching(selection, name, has_kernel_name))
		return true;
	device_names_load(selection->topology, NULL);
	return select_matching(selection, name, has_in_model_name);
}

static int select_all(struct selection *selection)
{
	const struct filter *filter = selection->filter;

	for (size_t i = 0; i < filter->socket_count; i++) {
		const struct pcmon_node *socket =
			pcmon_topology_root(selection->topology)->first_child;

		while (socket && socket->socket != filter->sockets[i])
			socket = socket->next_sibling;
		if (!socket)
			return fail("there is no socket %u; 'pcmctl topology' shows what there is",
				    filter->sockets[i]);
		if (!filter->device_count)
			select_node(selection, socket);
	}
	for (size_t i = 0; i < filter->device_count; i++)
		if (!select_device(selection, filter->devices[i]))
			return fail(
				"no device%s matches '%s'; 'pcmctl topology' shows what there is",
				filter->socket_count ? " on that socket" : "", filter->devices[i]);
	return 0;
}

bool filter_widens_for(const struct pcmon_metric *metric)
{
	return metric->scope == PCMON_SCOPE_CHANNEL || metric->scope == PCMON_SCOPE_LINK;
}

int filter_resolve(const struct filter *filter, const struct pcmon_topology *topology,
		   uint32_t **nodes, size_t *count)
{
	struct selection selection = { .filter = filter, .topology = topology };
	int status = select_all(&selection);

	*nodes = selection.nodes;
	*count = selection.count;
	return status;
}
