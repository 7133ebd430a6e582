// SPDX-License-Identifier: GPL-2.0-only
/* The iio view: the byte columns of the pcie view, plus peer-to-peer traffic and IOMMU events. */
#include "pcie.h"
#include "views.h"

/* The two events may have had different time slices, which must not give over 100%. */
static void derive_miss_ratio(const struct derivation *from, struct pcmon_value *ratio)
{
	derive_quotient(from, ratio);
	if (ratio->coverage < 1 && ratio->value > 1)
		ratio->value = 1;
}

/* Skylake has no event for the lookups. That they are the hits plus the misses is inferred. */
static void derive_miss_ratio_from_hits(const struct derivation *from, struct pcmon_value *ratio)
{
	derive_sum(from, ratio);
	ratio->value = from->inputs[0]->value / ratio->value;
	ratio->flags |= PCMON_VALUE_UNVERIFIED;
}

static const struct column miss_ratio = {
	.name = "iotlb_miss_ratio",
	.section = "iommu",
	.description = "the share of the IOTLB's lookups that missed",
	.unit = UNIT_RATIO,
	.decimals = 6,
	.inputs = { "iotlb_miss", "iotlb_lookup" },
	.must_count = true,
	.names_inputs = true,
	.derive = derive_miss_ratio,
};

static void add_miss_ratio(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	struct column *column = columns_add(columns, &miss_ratio);

	if (!pcmon_metric_find(catalogue, "iotlb_lookup")) {
		column->inputs[1] = "iotlb_hit";
		column->derive = derive_miss_ratio_from_hits;
	}
}

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	if (!has_port_counters(catalogue)) {
		columns->why_not =
			"this CPU has no IIO counters, so nothing is counted by stack or port; 'pcmctl watch pcie' and 'pcmctl watch ddio' estimate each socket's traffic";
		return;
	}
	columns->count = 0; /* the miss ratio goes with the IOMMU's events */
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
	add_miss_ratio(columns, catalogue);
	columns_add_group(columns, catalogue, "iommu");
}

const struct view iio_view = {
	.name = "iio",
	.summary = "all bytes and peer-to-peer bytes by port, and IOMMU events by stack",
	.help = "The iio view has more events than a stack has counters, so they are multiplexed, and the values\n"
		"are estimates unless --metrics names only a few. Peer bytes go from one device to another: the\n"
		"source starts the transfer, and the target answers it. Do not add them to the other bytes.\n",
	.columns = &miss_ratio,
	.column_count = 1,
	.adapt = adapt,
};
