// SPDX-License-Identifier: GPL-2.0-only
/* Joins the names that an endpoint has in sysfs, in pci.ids and in NVML. */
#include "endpoint_names.h"
#include "util/memory.h"

void free_devices(struct device *devices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		device_release(&devices[i]);
	free(devices);
}

/* A GPU goes by gpuN rather than by its DRM names, and a drive by its controller's name. */
static void add_names(struct device *device, const struct endpoint *endpoint)
{
	char *all = format_string("%s %s %s", endpoint->gpu ? endpoint->names : "",
				  device->kernel_names, endpoint->names);
	struct text names = { 0 };

	for (char *rest = all; rest;) {
		const char *name = strsep(&rest, " ");

		if (*name && !has_word(text_string(&names), name))
			text_add_item(&names, " ", name);
	}
	free(device->kernel_names);
	device->kernel_names = format_string("%s", text_string(&names));
	text_free(&names);
	free(all);
}

struct device *describe_endpoints(const struct endpoints *endpoints)
{
	char *directory = format_string("%s/" PCI_DEVICES, endpoints->sysfs);
	struct pcmon_node *nodes = allocate(endpoints->count, sizeof(*nodes));
	struct device *devices = allocate(endpoints->count, sizeof(*devices));

	for (size_t i = 0; i < endpoints->count; i++) {
		const struct pci_function *function = endpoints->items[i].function;

		nodes[i] = (struct pcmon_node){ .scope = PCMON_SCOPE_DEVICE,
						.pci_domain = function->numbers.domain,
						.pci_bus = function->numbers.bus,
						.pci_devfn = function->numbers.devfn,
						.pci_vendor = function->vendor,
						.pci_device = function->device };
	}
	device_names_load_for(nodes, endpoints->count);
	for (size_t i = 0; i < endpoints->count; i++) {
		device_describe(&devices[i], &nodes[i], directory);
		add_names(&devices[i], &endpoints->items[i]);
	}
	free(nodes);
	free(directory);
	return devices;
}
