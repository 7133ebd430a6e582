// SPDX-License-Identifier: GPL-2.0-only
/* Builds the gauges that describe each port's devices and link, and each device's row. */
#include "inventory.h"
#include "model/device_metrics.h"
#include "prom_names.h"
#include "util/memory.h"

struct gauge {
	struct prom_series *prom_series;
	double value;
};

static const struct family_def device_family = {
	.name = "pcmon_pcie_device_info",
	.help = "A device below the port, with one series for each of its kernel names.",
};

static void add_gauge(struct inventory *inventory, struct registry *registry,
		      const struct family_def *family, struct text *labels, double value)
{
	inventory->gauges =
		reallocate(inventory->gauges, inventory->count + 1, sizeof(struct gauge));
	inventory->gauges[inventory->count++] = (struct gauge){
		.prom_series = registry_series(registry, family, text_string(labels), false),
		.value = value,
	};
}

static void add_device(struct inventory *inventory, struct registry *registry, struct text *labels,
		       const struct device *device)
{
	char *names = format_string("%s", device->kernel_names), *rest = names;
	size_t port_length = labels->length;

	/* Add a series for each kernel name. A device that has none gets one with an empty name. */
	while (rest) {
		labels_add(labels, "address", device->address);
		labels_add(labels, "interface", strsep(&rest, " "));
		labels_add(labels, "name", device->name);
		labels_add(labels, "driver", device->driver);
		add_gauge(inventory, registry, &device_family, labels, 1);
		labels->length = port_length;
	}
	free(names);
}

static void add_link(struct inventory *inventory, struct registry *registry, struct text *labels,
		     const struct row *row)
{
	const struct link *link = &row->link;
	const struct {
		struct family_def family;
		double value;
		bool known;
	} gauges[] = {
		{
			.family.name = "pcmon_pcie_link_capacity_bytes_per_second",
			.family.help =
				"The payload that the slowest link on the path can carry in each direction.",
			.value = link->capacity,
			.known = link->capacity > 0,
		},
		{
			.family.name = "pcmon_pcie_link_width_lanes",
			.family.help = "The lanes in use at the root port.",
			.value = link->width,
			.known = link->width,
		},
		{
			.family.name = "pcmon_pcie_link_speed_transfers_per_second",
			.family.help = "The speed of one lane at the root port.",
			.value = link->speed * TRANSFERS_PER_MEGATRANSFER,
			.known = link->speed,
		},
		{
			.family.name = "pcmon_pcie_link_degraded",
			.family.help =
				"Whether a link has lost lanes, or is slower than it can be while under load.",
			.value = !!(row->flags & ROW_LINK_DEGRADED),
			.known = link->width,
		},
		{
			.family.name = "pcmon_pcie_link_narrow_upstream",
			.family.help =
				"Whether a slot or a switch's uplink has less capacity than the device below it.",
			.value = !!(row->flags & ROW_LINK_NARROW_UPSTREAM),
			.known = link->width,
		},
	};

	for (size_t i = 0; i < ARRAY_SIZE(gauges); i++)
		if (gauges[i].known)
			add_gauge(inventory, registry, &gauges[i].family, labels, gauges[i].value);
}

static void add_device_row(struct inventory *inventory, struct registry *registry,
			   struct text *labels, const struct row *row)
{
	static const struct family_def capacity_family = {
		.name = "pcmon_device_link_capacity_bytes_per_second",
		.help = "The payload that the device's narrowest hop can carry in each direction.",
	};
	static const struct family_def degraded_family = {
		.name = "pcmon_device_link_degraded",
		.help = "Whether a link on the device's path has lost lanes, or is slower than it can be while the device loads it.",
	};
	static const struct family_def narrow_family = {
		.name = "pcmon_device_link_narrow_upstream",
		.help = "Whether the device's slot or an uplink above it supports less than the device.",
	};
	static const struct family_def info_family = {
		.name = "pcmon_device_info",
		.help = "A device, with all its names in one series.",
	};

	if (row->link.capacity > 0) {
		add_gauge(inventory, registry, &capacity_family, labels, row->link.capacity);
		add_gauge(inventory, registry, &degraded_family, labels,
			  !!(row->flags & ROW_LINK_DEGRADED));
		add_gauge(inventory, registry, &narrow_family, labels,
			  !!(row->flags & ROW_LINK_NARROW_UPSTREAM));
	}
	labels_add(labels, "names", row->devices->kernel_names);
	labels_add(labels, "name", row->devices->name);
	labels_add(labels, "driver", row->devices->driver);
	add_gauge(inventory, registry, &info_family, labels, 1);
}

void inventory_rebuild(struct inventory *inventory, struct registry *registry,
		       const struct frame *frame)
{
	struct text labels = { 0 };

	inventory->count = 0;
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];

		prom_label_row(&labels, row, AT_PORT);
		if (row_is(row, PCMON_SCOPE_DEVICE)) {
			add_device_row(inventory, registry, &labels, row);
			continue;
		}
		for (size_t device = 0; device < row->device_count; device++)
			add_device(inventory, registry, &labels, &row->devices[device]);
		add_link(inventory, registry, &labels, row);
	}
	text_free(&labels);
}

void inventory_refresh(const struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->count; i++)
		prom_series_set(inventory->gauges[i].prom_series,
				&(struct pcmon_value){ .value = inventory->gauges[i].value });
}

void inventory_release(struct inventory *inventory)
{
	free(inventory->gauges);
}
