// SPDX-License-Identifier: GPL-2.0-only
#include "inventory.h"
#include "prom_names.h"
#include "util/memory.h"

#define TRANSFERS_PER_MEGATRANSFER 1e6

struct fact {
	struct prom_series *prom_series;
	double value;
};

static const struct family_def device_family = {
	"pcmon_pcie_device_info", "A device below the port, once for each of its kernel names.", 0
};

static void add_fact(struct inventory *inventory, struct registry *registry,
		     const struct family_def *family, struct text *labels, double value)
{
	inventory->facts = reallocate(inventory->facts, inventory->count + 1, sizeof(struct fact));
	inventory->facts[inventory->count++] =
		(struct fact){ registry_series(registry, family, text_string(labels), false),
			       value };
}

static void add_device(struct inventory *inventory, struct registry *registry, struct text *labels,
		       const struct device *device)
{
	char *names = format_string("%s", device->kernel_names), *rest = names;
	size_t port_length = labels->length;

	/* Without any name, this gives one that is empty. */
	while (rest) {
		labels_add(labels, "address", device->address);
		labels_add(labels, "interface", strsep(&rest, " "));
		labels_add(labels, "name", device->name);
		labels_add(labels, "driver", device->driver);
		add_fact(inventory, registry, &device_family, labels, 1);
		labels->length = port_length;
	}
	free(names);
}

static void add_link(struct inventory *inventory, struct registry *registry, struct text *labels,
		     const struct row *row)
{
	const struct link *link = &row->link;
	/* clang-format off */
	const struct {
		struct family_def family;
		double value;
		bool known;
	} facts[] = {
		{ { "pcmon_pcie_link_capacity_bytes_per_second", "The payload that the narrowest hop can carry each way.", 0 },
		  link->capacity, link->capacity > 0 },
		{ { "pcmon_pcie_link_width_lanes", "The lanes in use at the root port.", 0 },
		  link->width, link->width },
		{ { "pcmon_pcie_link_speed_transfers_per_second", "The speed of one lane at the root port.", 0 },
		  link->speed * TRANSFERS_PER_MEGATRANSFER, link->speed },
		{ { "pcmon_pcie_link_degraded", "Whether a link has lost lanes, or is slower than it can be while under load.", 0 },
		  !!(row->flags & ROW_LINK_DEGRADED), link->width },
		{ { "pcmon_pcie_link_narrow_upstream", "Whether a slot or an uplink cannot carry what a device can.", 0 },
		  !!(row->flags & ROW_LINK_NARROW_UPSTREAM), link->width },
	};
	/* clang-format on */

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (facts[i].known)
			add_fact(inventory, registry, &facts[i].family, labels, facts[i].value);
}

void inventory_lay_out(struct inventory *inventory, struct registry *registry,
		       const struct frame *frame)
{
	struct text labels = { 0 };

	inventory->count = 0;
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];

		prom_label_row(&labels, row, AT_PORT);
		for (size_t device = 0; device < row->device_count; device++)
			add_device(inventory, registry, &labels, &row->devices[device]);
		add_link(inventory, registry, &labels, row);
	}
	text_free(&labels);
}

void inventory_affirm(const struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->count; i++)
		prom_series_set(inventory->facts[i].prom_series,
				&(struct pcmon_value){ .value = inventory->facts[i].value });
}

void inventory_release(struct inventory *inventory)
{
	free(inventory->facts);
}
