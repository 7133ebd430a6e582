// SPDX-License-Identifier: GPL-2.0-only
/* Compares the PCI devices in sysfs with the module's topology. See unmapped.h. */
#include <dirent.h>
#include <pci/pci.h>

#include "devices.h"
#include "unmapped.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/parse.h"

static uint32_t read_hexadecimal(const char *directory, const char *name)
{
	char line[32];

	read_sysfs_line(directory, name, line, sizeof(line));
	return strtoul(line, NULL, 16);
}

/*
 * Only functions below a bridge are of interest. Those directly on a root bus are mostly the CPU's
 * own registers, which move no data. In sysfs, a root bus has no file "class".
 */
static bool is_below_a_bridge(const char *directory)
{
	char *parent = format_string("%s/..", directory);
	bool below = read_hexadecimal(parent, "class");

	free(parent);
	return below;
}

static bool describe(struct pcmon_node *node, const char *name, const struct pci_address *address)
{
	char *directory = format_string("%s/%s", SYSFS_PCI_DEVICES, name);
	bool bridge = read_hexadecimal(directory, "class") >> 8 == PCI_CLASS_BRIDGE_PCI;
	bool wanted = bridge || is_below_a_bridge(directory);

	if (wanted)
		*node = (struct pcmon_node){
			.scope = PCMON_SCOPE_DEVICE,
			.flags = bridge ? PCMON_NODE_BRIDGE : 0,
			.pci_domain = address->domain,
			.pci_bus = address->bus,
			.pci_devfn = address->devfn,
			.pci_vendor = read_hexadecimal(directory, "vendor"),
			.pci_device = read_hexadecimal(directory, "device"),
		};
	free(directory);
	return wanted;
}

size_t unmapped_devices(const struct pcmon_topology *topology, struct pcmon_node **nodes)
{
	DIR *directory = opendir(SYSFS_PCI_DEVICES);
	const struct dirent *entry;
	size_t count = 0;

	*nodes = NULL;
	if (!directory)
		return 0;
	while ((entry = readdir(directory))) {
		struct pci_address address;

		if (!parse_pci_address(entry->d_name, &address) ||
		    pcmon_topology_find_pci(topology, address.domain, address.bus, address.devfn))
			continue;
		*nodes = reallocate(*nodes, count + 1, sizeof(**nodes));
		count += describe(&(*nodes)[count], entry->d_name, &address);
	}
	closedir(directory);
	return count;
}
