// SPDX-License-Identifier: GPL-2.0-only
/* The iio view: the byte columns of the pcie view, plus peer-to-peer traffic and IOMMU events. */
#include "pcie.h"
#include "views.h"

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!has_port_counters(catalogue)) {
		columns->why_not =
			"this CPU has no IIO counters, so nothing is counted by stack or port; 'pcmctl watch pcie' and 'pcmctl watch ddio' estimate each socket's traffic";
		return;
	}
	for (size_t i = 0; i < PCIE_BYTE_COLUMNS; i++) {
		const struct column *bytes = &pcie_view.columns[i];

		columns_add(columns, &(struct column){ .name = bytes->name,
						       .heading = bytes->heading,
						       .pin_to_record = bytes->mode ==
									PCMON_MODE_PREFER_PINNED,
						       .peaks = true,
						       .must_count = true });
	}
	columns_add_group(columns, catalogue, "peer");
	columns_add_group(columns, catalogue, "iommu");
}

const struct view iio_view = {
	.name = "iio",
	.summary = "all bytes and peer-to-peer bytes by port, and IOMMU events by stack",
	.help = "The iio view has more events than a stack has counters, so they are multiplexed, and the values\n"
		"are estimates unless --metrics names only a few. Peer bytes go from one device to another: the\n"
		"source starts the transfer, and the target answers it. Do not add them to the other bytes.\n",
	.adapt = adapt,
};
