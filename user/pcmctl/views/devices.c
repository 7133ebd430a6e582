// SPDX-License-Identifier: GPL-2.0-only
/* The devices view: each endpoint's own link, bytes and errors. device_provider.c fills it. */
#include "device_use.h"
#include "devices.h"
#include "model/device_metrics.h"
#include "views.h"

static const struct column columns[DEVICE_FIGURES] = {
	[DEVICE_BYTES + TO_MEMORY] = {
		.name = METRIC_TO_HOST,
		.heading = "to\nhost",
		.description =
			"the device's own count of what it sent over PCIe: packets received, or disk reads",
		.unit = "B/s",
		.total_unit = "B",
	},
	[DEVICE_BYTES + FROM_MEMORY] = {
		.name = METRIC_TO_DEVICE,
		.heading = "to\ndevice",
		.description =
			"the device's own count of what it took over PCIe: packets sent, or disk writes",
		.unit = "B/s",
		.total_unit = "B",
	},
	[DEVICE_SHARES + TO_MEMORY] = {
		.name = METRIC_TO_HOST_SHARE,
		.heading = "use to\nhost",
		.description = "to_host as a share of the narrowest hop's payload capacity",
		.unit = UNIT_RATIO,
		.decimals = 6,
	},
	[DEVICE_SHARES + FROM_MEMORY] = {
		.name = METRIC_TO_DEVICE_SHARE,
		.heading = "use to\ndevice",
		.description = "to_device as a share of the narrowest hop's payload capacity",
		.unit = UNIT_RATIO,
		.decimals = 6,
	},
	[DEVICE_ERRORS] = {
		.name = METRIC_LINK_ERRORS,
		.heading = "errors\n/s",
		.description = "AER errors of the device and of the ports above it",
		.unit = "errors/s",
		.total_unit = "errors",
		.decimals = 3,
	},
	[DEVICE_ERRORS_SO_FAR] = {
		.name = METRIC_ERRORS_SO_FAR,
		.heading = "errors\nso far",
		.description = "the same errors, since Linux found those functions",
		.unit = "errors",
	},
	[DEVICE_LINK_SPEED] = {
		.name = METRIC_LINK_SPEED,
		.heading = "link\nspeed",
		.description = "the transfers a second on each lane of the device's own link",
		.unit = "T/s",
	},
	[DEVICE_LINK_WIDTH] = {
		.name = METRIC_LINK_WIDTH,
		.heading = "link\nwidth",
		.description = "the lanes of the device's own link",
		.unit = "lanes",
	},
	[DEVICE_NARROWEST_SPEED] = {
		.name = METRIC_NARROWEST_SPEED,
		.heading = "narrowest\nspeed",
		.description = "the speed of the hop with the least capacity on its way to the CPU",
		.unit = "T/s",
	},
	[DEVICE_NARROWEST_WIDTH] = {
		.name = METRIC_NARROWEST_WIDTH,
		.heading = "narrowest\nwidth",
		.description = "the lanes of that hop",
		.unit = "lanes",
	},
	[DEVICE_NUMA_NODE] = {
		.name = METRIC_NUMA_NODE,
		.heading = "NUMA\nnode",
		.description = "the NUMA node that is nearest to the device",
		.unit = "node",
	},
};

const struct view devices_view = {
	.name = DEVICES_SECTION,
	.summary = "each device's own link, bytes and errors, behind switches too",
	.help = "The devices view needs neither the module nor a Xeon. Its bytes are the devices' own counts,\n"
		"from Linux's network, RDMA and disk statistics and from NVIDIA's NVML. They include traffic\n"
		"between devices, and are never added into a port's figure.\n",
	.columns = columns,
	.column_count = ARRAY_SIZE(columns),
	.provider = &device_provider,
};
