// SPDX-License-Identifier: GPL-2.0-only

#include "upi.h"

#define LINK_BYTES(id, meaning)                                                       \
	const struct pcmon_metric pcmon_upi_##id = { "upi_" #id, "upi", "B", meaning, \
						     PCMON_SCOPE_LINK }

LINK_BYTES(data_in, "data received from another socket, without the protocol's own traffic");
LINK_BYTES(traffic_out, "data and protocol traffic sent to another socket");
LINK_BYTES(capacity, "what the link could carry each way, from its clock");

const struct pcmon_event pcmon_upi_events[] = {
	{ UPI_DATA_IN },
	{ UPI_TRAFFIC_OUT },
	{ UPI_CAPACITY },
	{},
};

const struct pcmon_event pcmon_upi_events_but_data_in[] = {
	{ UPI_TRAFFIC_OUT },
	{ UPI_CAPACITY },
	{},
};
