// SPDX-License-Identifier: LGPL-2.1-or-later
/* Makes nodes, and turns them into the library's own. See node.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "node.h"
#include "pcie_link.h"
#include "util.h"

#define ATTRIBUTE(name) BIT(PCMON_A_NODE_##name)

struct perf_node *perf_node_add(struct perf_node_list *nodes, struct perf_node *parent,
				enum pcmon_scope scope, const char *name)
{
	struct perf_node *node = calloc(1, sizeof(*node));

	if (!node)
		return NULL;
	node->parent = parent;
	node->scope = scope;
	node->socket = parent ? parent->socket : NULL;
	node->box = parent ? parent->box : NULL;
	snprintf(node->name, sizeof(node->name), "%s", name);
	STAILQ_INSERT_TAIL(nodes, node, list);
	return node;
}

void perf_nodes_free(struct perf_node_list *nodes)
{
	struct perf_node *node = STAILQ_FIRST(nodes), *next;

	for (; node; node = next) {
		next = STAILQ_NEXT(node, list);
		free(node);
	}
	STAILQ_INIT(nodes);
}

bool perf_node_is_within(const struct perf_node *node, uint32_t ancestor)
{
	while (node && node->id != ancestor)
		node = node->parent;
	return node || !ancestor;
}

static void export_link(struct pcmon_node *exported, struct perf_function *function)
{
	struct perf_link_mode mode = perf_link_maximum(function);
	struct perf_link_files files;

	exported->link_max_speed = mode.speed;
	exported->link_max_width = mode.width;
	if (mode.width)
		exported->present |= ATTRIBUTE(LINK_MAX_SPEED) | ATTRIBUTE(LINK_MAX_WIDTH);
	if (!perf_is_lower_end(function))
		return;
	perf_link_open(&files, function);
	if (perf_link_trained(&files, function, &mode)) {
		exported->link_speed = mode.speed;
		exported->link_width = mode.width;
		exported->present |= ATTRIBUTE(LINK_SPEED) | ATTRIBUTE(LINK_WIDTH);
		if (perf_link_payload(function, &exported->link_payload))
			exported->present |= ATTRIBUTE(LINK_PAYLOAD);
	}
	perf_link_close(&files);
}

static void export_function(struct pcmon_node *exported, struct perf_function *function)
{
	exported->pci_domain = function->domain;
	exported->pci_bus = function->bus;
	exported->pci_devfn = function->devfn;
	exported->pci_vendor = function->vendor;
	exported->pci_device = function->device;
	exported->pci_class = function->class;
	exported->present |= ATTRIBUTE(PCI_DOMAIN) | ATTRIBUTE(PCI_BUS) | ATTRIBUTE(PCI_DEVFN) |
			     ATTRIBUTE(PCI_VENDOR) | ATTRIBUTE(PCI_DEVICE) | ATTRIBUTE(PCI_CLASS);
	export_link(exported, function);
}

static void export_box(struct pcmon_node *exported, const struct perf_node *node)
{
	exported->index = node->box->index;
	exported->box_type = node->box->type->name;
	exported->present |= ATTRIBUTE(INDEX) | ATTRIBUTE(BOX_TYPE);
	if (!node->stack)
		return;
	exported->pci_domain = node->stack->domain;
	exported->pci_bus = node->stack->bus;
	exported->present |= ATTRIBUTE(PCI_DOMAIN) | ATTRIBUTE(PCI_BUS);
}

struct pcmon_node *perf_node_export(const struct perf_node *node, uint32_t generation)
{
	struct pcmon_node *exported = malloc(sizeof(*exported) + sizeof(node->name));

	if (!exported)
		return NULL;
	*exported = (struct pcmon_node){
		.present = ATTRIBUTE(ID) | ATTRIBUTE(PARENT) | ATTRIBUTE(GENERATION) |
			   ATTRIBUTE(SCOPE) | ATTRIBUTE(FLAGS) | ATTRIBUTE(SOCKET) |
			   ATTRIBUTE(NAME) | (node->parts ? ATTRIBUTE(PARTS) : 0) |
			   (node->measurement ? ATTRIBUTE(MEASUREMENT) : 0),
		.name = memcpy(exported + 1, node->name, sizeof(node->name)),
		.id = node->id,
		.parent_id = node->parent ? node->parent->id : 0,
		.generation = generation,
		.scope = node->scope,
		.flags = node->flags,
		.socket = node->socket->package,
		.parts = node->parts,
		.box_type = "",
		.measurement = node->measurement,
	};
	if (perf_node_is_box(node))
		export_box(exported, node);
	if (node->function)
		export_function(exported, node->function);
	return exported;
}
