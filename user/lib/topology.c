// SPDX-License-Identifier: LGPL-2.1-or-later
/* Builds a tree from the backend's list of nodes, and searches and walks it. */
#include <stdlib.h>

#include "last_error.h"
#include "topology.h"
#include "util.h"

struct pcmon_topology {
	struct pcmon_node root;
	struct pcmon_node **nodes; /* sorted by id */
	size_t count;
};

static int compare_ids(const void *left, const void *right)
{
	uint32_t a = (*(struct pcmon_node *const *)left)->id;
	uint32_t b = (*(struct pcmon_node *const *)right)->id;

	return (a > b) - (a < b);
}

/*
 * Makes @node the last child of its parent, so that siblings keep the list's order. The parent must
 * already be attached, which rules out a cycle. A repeated id is refused too.
 */
static int attach(struct pcmon_topology *topology, struct pcmon_node *node)
{
	struct pcmon_node *parent =
		(struct pcmon_node *)pcmon_topology_find(topology, node->parent_id);
	const struct pcmon_node **link;

	if (pcmon_topology_find(topology, node->id) != node || !parent ||
	    (parent != &topology->root && !parent->parent))
		return pcmon_fail_malformed();
	for (link = &parent->first_child; *link;)
		link = &((struct pcmon_node *)*link)->next_sibling;
	*link = node;
	node->parent = parent;
	topology->root.generation = node->generation;
	return 0;
}

int topology_build(struct pcmon_node **nodes, size_t count, struct pcmon_topology **topology)
{
	struct pcmon_topology *built = calloc(1, sizeof(*built));
	struct pcmon_node **sorted = calloc(count + 1, sizeof(void *));
	int error = 0;

	if (!built || !sorted) {
		free(built);
		free(sorted);
		pcmon_list_free(nodes);
		return pcmon_fail_memory();
	}
	*built = (struct pcmon_topology){ .root.name = "system", .nodes = sorted, .count = count };
	for (size_t i = 0; i < count; i++)
		sorted[i] = nodes[i];
	qsort(sorted, count, sizeof(void *), compare_ids);
	for (size_t i = 0; i < count && !error; i++)
		error = attach(built, nodes[i]);
	free(nodes);
	if (error)
		pcmon_topology_free(built);
	else
		*topology = built;
	return error;
}

void pcmon_topology_free(struct pcmon_topology *topology)
{
	if (topology)
		pcmon_list_free(topology->nodes);
	free(topology);
}

uint32_t pcmon_topology_generation(const struct pcmon_topology *topology)
{
	return topology->root.generation;
}

const struct pcmon_node *pcmon_topology_root(const struct pcmon_topology *topology)
{
	return &topology->root;
}

const struct pcmon_node *pcmon_topology_find(const struct pcmon_topology *topology, uint32_t id)
{
	const struct pcmon_node wanted = { .id = id }, *key = &wanted;
	struct pcmon_node **found;

	if (!id)
		return &topology->root;
	found = bsearch(&key, topology->nodes, topology->count, sizeof(void *), compare_ids);
	return found ? *found : NULL;
}

const struct pcmon_node *pcmon_topology_find_pci(const struct pcmon_topology *topology,
						 uint32_t domain, uint32_t bus, uint32_t devfn)
{
	for (size_t i = 0; i < topology->count; i++) {
		const struct pcmon_node *node = topology->nodes[i];

		if (PCMON_HAS(node, PCMON_A_NODE_PCI_DEVFN) && node->pci_domain == domain &&
		    node->pci_bus == bus && node->pci_devfn == devfn)
			return node;
	}
	return NULL;
}

const struct pcmon_node *pcmon_node_next(const struct pcmon_node *node,
					 const struct pcmon_node *top)
{
	if (node->first_child)
		return node->first_child;
	while (node != top && !node->next_sibling)
		node = node->parent;
	return node == top ? NULL : node->next_sibling;
}

const struct pcmon_node *pcmon_node_ancestor(const struct pcmon_node *node, uint32_t scope)
{
	while (node && node->scope != scope)
		node = node->parent;
	return node;
}

const char *pcmon_scope_name(uint32_t scope)
{
	static const char *const names[] = {
		[PCMON_SCOPE_SYSTEM] = "system",   [PCMON_SCOPE_SOCKET] = "socket",
		[PCMON_SCOPE_STACK] = "stack",	   [PCMON_SCOPE_PORT] = "port",
		[PCMON_SCOPE_DEVICE] = "device",   [PCMON_SCOPE_BOX] = "box",
		[PCMON_SCOPE_CHANNEL] = "channel", [PCMON_SCOPE_LINK] = "link",
	};

	return scope < ARRAY_SIZE(names) ? names[scope] : "unknown";
}
