// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* The metrics of the links between sockets, and the tables that several CPU families share. */

#include "upi.h"

const struct cpudb_metric cpudb_upi_data_in = {
	.name = "upi_data_in",
	.group = "upi",
	.unit = "B",
	.description = "data received from another socket, without the protocol's own traffic",
	.scope = PCMON_SCOPE_LINK,
};

const struct cpudb_metric cpudb_upi_traffic_out = {
	.name = "upi_traffic_out",
	.group = "upi",
	.unit = "B",
	.description = "data and protocol traffic sent to another socket",
	.scope = PCMON_SCOPE_LINK,
};

const struct cpudb_metric cpudb_upi_capacity = {
	.name = "upi_capacity",
	.group = "upi",
	.unit = "B",
	.description = "what the link could carry each way, from its clock",
	.scope = PCMON_SCOPE_LINK,
};

const struct cpudb_event cpudb_upi_events[] = {
	{ UPI_DATA_IN },
	{ UPI_TRAFFIC_OUT },
	{ UPI_CAPACITY },
	{},
};

static const struct cpudb_bit_field qpi_fields[] = {
	{ CONTROL_FIELD("event", CODE_MASK | QPI_NINTH_BIT), .extension = QPI_NINTH_BIT },
	{ CONTROL_FIELD("event_ext", QPI_NINTH_BIT) },
	{},
};

const struct cpudb_format cpudb_qpi_format = {
	.fields = qpi_fields,
	.match_events = { 0x38 },
	.match_hint = "; use perf, as in uncore_qpi/event=0x138,match0=N,mask0=N/",
};

static const struct cpudb_bit_field upi_fields_from_icx[] = {
	{ LONG_UMASK_FIELD(UPI_LONG_UMASK_FROM_ICX) },
	{ CONTROL_FIELD("umask_ext", UPI_LONG_UMASK_FROM_ICX) },
	{},
};

const struct cpudb_format cpudb_upi_format_from_icx = { .fields = upi_fields_from_icx };
