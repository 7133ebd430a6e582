// SPDX-License-Identifier: GPL-2.0-only
/* PCM's names for stacks and devices. Scripts match them, so the irregular spacing is kept. */
#include <stdio.h>

#include "cpudb/families.h"
#include "pcm_iio_stacks.h"

#define NAMED_STACKS 15
#define INDENT_STEP 4

/**
 * struct naming - the names of the stacks on some CPU models; the first that matches is used
 * @models: The models.
 * @dmi: If this is not 0, the naming matches only a die whose DMI stack has this number.
 * @width: The width to which a name is padded.
 * @spaced: Bit n is set if two spaces follow the number in the name of stack n.
 * @unpadded: Bit n is set if the name of stack n is not padded.
 * @always: Bit n is set if stack n is shown even on a socket that lacks it.
 * @if_used: Bit n is set if stack n is shown only if it has a device.
 * @endings: What follows the hyphen in each stack's name.
 */
struct naming {
	const struct cpudb_model *models[2];
	unsigned int dmi;
	int width;
	uint32_t spaced, unpadded, always, if_used;
	const char *endings[NAMED_STACKS];
};

static const struct naming namings[] = {
	{
		.models = { &cpudb_early_skylake_sp, &cpudb_skylake_sp },
		.width = 29,
		.always = 0x3f,
		.endings = { "CBDMA/DMI", "PCIe0", "PCIe1", "PCIe2", "MCP0", "MCP1" },
	},
	{
		.models = { &cpudb_ice_lake_sp },
		.width = 29,
		.always = 1 << 2,
		.endings = { "PCIe0", "PCIe1", "MCP", "PCIe2", "PCIe3", "CBDMA/DMI" },
	},
	{
		.models = { &cpudb_ice_lake_d },
		.width = 29,
		.always = 1 << 0,
		.endings = { "MCP", "PCIe0", "CBDMA/DMI", "PCIe2", "PCIe3", "PCIe1" },
	},
	{
		.models = { &cpudb_snow_ridge },
		.width = 29,
		.endings = { "QAT", "CBDMA/DMI", "NIS", "HQM", "PCIe" },
	},
	{
		/* The MCC die */
		.models = { &cpudb_sapphire_rapids },
		.dmi = 10,
		.width = 20,
		.endings = { "PCIe0", "PCIe1", "PCIe2", "IDX0", "PCIe3", "PCIe4", [10] = "DMI" },
	},
	{
		.models = { &cpudb_sapphire_rapids },
		.width = 20,
		.spaced = 0x380,
		.endings = { "IDX0", "DMI", "PCIe0", "IDX1", "PCIe1", "IDX2", "PCIe2", "PCIe3",
			     "IDX3", "PCIe4" },
	},
	{
		/* Most of these contradict PCM's own map of the stacks, which pcmon follows. */
		.models = { &cpudb_emerald_rapids },
		.width = 20,
		.spaced = 0x380,
		.unpadded = 1 << 7,
		.endings = { "IDX0", "PCIe3", "PCIe0", "IDX1", "PCIe1", "IDX2", "PCIe2", "DMI",
			     "IDX3", "PCIe4" },
	},
	{
		.models = { &cpudb_granite_rapids, &cpudb_sierra_forest },
		.width = 25,
		.spaced = 0x3ff,
		.if_used = 1 << 1 | 1 << 6 | 1 << 9 | 1 << 14,
		.endings = { "PCIe6", "HCx0", "PCIe2", "PCIe0", "PCIe1", "PCIe3", "HCx1", "PCIe7",
			     "PCIe8", "HCx3", "Flex PCIe5", "PCIe4", "PCIe5", "Flex PCIe4",
			     "HCx2" },
	},
	{
		.models = { &cpudb_grand_ridge },
		.width = 29,
		.endings = { "NIS/QAT", "HQM", "PCH/DSA/PCIe" },
	},
};

static const struct pcmon_node *find_stack(const struct pcmon_node *socket, unsigned int number)
{
	for (const struct pcmon_node *node = socket->first_child; node; node = node->next_sibling)
		if (node->scope == PCMON_SCOPE_STACK && node->index == number)
			return node;
	return NULL;
}

static const struct naming *find_naming(const struct cpu_id *cpu, const struct pcmon_node *socket)
{
	static const struct naming unnamed;
	const struct cpudb_model *model = cpu_model_of(cpu);

	for (size_t i = 0; model && i < ARRAY_SIZE(namings); i++) {
		const struct naming *naming = &namings[i];
		const struct pcmon_node *dmi = find_stack(socket, naming->dmi);

		if ((naming->models[0] == model || naming->models[1] == model) &&
		    (!naming->dmi || (dmi && strcmp(dmi->name, "DMI") == 0)))
			return naming;
	}
	return &unnamed;
}

static void name_stack(struct iio_stack *stack, const struct naming *naming, unsigned int number)
{
	char name[sizeof(stack->name)];

	if (number >= NAMED_STACKS || !naming->endings[number]) {
		snprintf(stack->name, sizeof(stack->name), "Stack %2u", number);
		return;
	}
	snprintf(name, sizeof(name), "IIO Stack %u%s - %s", number,
		 naming->spaced >> number & 1 ? " " : "", naming->endings[number]);
	snprintf(stack->name, sizeof(stack->name), "%-*s",
		 naming->unpadded >> number & 1 ? 0 : naming->width, name);
}

static bool has_device(const struct pcmon_node *stack)
{
	for (const struct pcmon_node *node = stack; node; node = pcmon_node_next(node, stack))
		if (node_is_endpoint(node))
			return true;
	return false;
}

size_t iio_list_stacks(struct iio_stack stacks[IIO_MAX_STACKS], const struct cpu_id *cpu,
		       const struct pcmon_node *socket)
{
	const struct naming *naming = find_naming(cpu, socket);
	size_t count = 0;

	for (unsigned int number = 0; number < IIO_MAX_STACKS; number++) {
		stacks[count].node = find_stack(socket, number);
		if ((naming->if_used >> number & 1) && !has_device(stacks[count].node))
			continue;
		if (stacks[count].node || (naming->always >> number & 1))
			name_stack(&stacks[count++], naming, number);
	}
	return count;
}

/* Returns 0 for a speed that is unknown, as on a device without a link. */
static unsigned int generation_of(uint32_t speed)
{
	static const uint32_t speeds[] = { 2500, 5000, 8000, 16000, 32000, 64000, 128000 };

	for (unsigned int i = 0; i < ARRAY_SIZE(speeds); i++)
		if (speeds[i] == speed)
			return i + 1;
	return 0;
}

static void add_device(struct text *text, const struct pcmon_node *node, unsigned int level,
		       uint32_t parts)
{
	struct device device;

	device_describe(&device, node, SYSFS_PCI_DEVICES);
	text_printf(text, "%*s|%04X:%02X:%02X.%u|Gen%u x%-2u|%04X:%04X %s",
		    (int)(INDENT_STEP * level), "", node->pci_domain, node->pci_bus,
		    node->pci_devfn >> 3, node->pci_devfn & 7, generation_of(node->link_speed),
		    node->link_width, node->pci_vendor, node->pci_device, device.name);
	for (uint32_t left = parts; left; left &= left - 1)
		text_printf(text, "%s%d", left == parts ? "; Part: " : ", ", __builtin_ctz(left));
	text_char(text, '\n');
	device_release(&device);
}

static uint64_t address_of(const struct pcmon_node *node)
{
	return (uint64_t)node->pci_domain << 16 | node->pci_bus << 8 | node->pci_devfn;
}

/* Returns the function below @port whose address is next after that of @last, or NULL. */
static const struct pcmon_node *next_function(const struct pcmon_node *port,
					      const struct pcmon_node *last)
{
	const struct pcmon_node *next = NULL;

	for (const struct pcmon_node *node = port; (node = pcmon_node_next(node, port));)
		if (PCMON_HAS(node, PCMON_A_NODE_PCI_DEVFN) &&
		    (!last || address_of(node) > address_of(last)) &&
		    (!next || address_of(node) < address_of(next)))
			next = node;
	return next;
}

/* PCM lists a port's functions by address, and indents further after every bridge. */
static void add_port(struct text *text, const struct pcmon_node *port, unsigned int level,
		     uint32_t parts)
{
	for (const struct pcmon_node *node = NULL; (node = next_function(port, node));) {
		add_device(text, node, level, parts);
		level += !node_is_endpoint(node);
	}
}

void iio_add_devices(struct text *text, const struct pcmon_node *stack, unsigned int level,
		     bool with_parts)
{
	for (const struct pcmon_node *port = stack->first_child; port; port = port->next_sibling) {
		bool on_die = port->flags & PCMON_NODE_ON_DIE;
		uint32_t parts = on_die ? port->parts : port->parts & -port->parts;

		if (port->scope != PCMON_SCOPE_PORT && PCMON_HAS(port, PCMON_A_NODE_PCI_DEVFN))
			add_device(text, port, level, 0);
		if (with_parts || !on_die)
			add_port(text, port, level, with_parts ? parts : 0);
	}
}
