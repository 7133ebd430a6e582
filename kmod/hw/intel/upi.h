/* SPDX-License-Identifier: GPL-2.0-only */
/* The links between sockets: QPI up to Broadwell, then UPI. One box a link. */
#ifndef PCMON_UPI_H
#define PCMON_UPI_H

#include "pci_functions.h"

extern const struct cpudb_metric pcmon_upi_data_in, pcmon_upi_traffic_out, pcmon_upi_capacity;
extern const struct cpudb_event pcmon_upi_events[], pcmon_upi_events_but_data_in[];

#define UPI_BYTES(name, code, umask, bytes, counts)                                         \
	.metric = &pcmon_upi_##name, .config = PCMON_SELECT(code, umask), .scale = (bytes), \
	.divisor = (counts)

#define LINK_CAPACITY(clock, bytes, counts) \
	UPI_BYTES(capacity, clock, 0x00, bytes, counts), .group_id = PCMON_GROUP_LINK_CAPACITY

/* A line is 9 slots. A flit of 21.5 bytes has 3 slots, and 6 cycles carry 5 flits. */
#define UPI_DATA_IN UPI_BYTES(data_in, 0x03, 0x0f, 64, 9)
#define UPI_TRAFFIC_OUT UPI_BYTES(traffic_out, 0x02, 0x9f, 43, 6)
#define UPI_CAPACITY LINK_CAPACITY(0x01, 215, 12)

#define QPI_NINTH_BIT BIT(21) /* of the event code */
#define QPI_BOX                                                                       \
	.name = "qpi", .scope = PCMON_SCOPE_LINK, PCMON_PCI_BOX(0xf4, 0xd8, 4, 0xa0), \
	PCMON_CONTROLS_BEFORE_SPR, .clock = PCMON_ENABLED(0x14),                      \
	.link_asleep = PCMON_ENABLED(0x12), .raw_config = PCMON_RAW_SELECT | QPI_NINTH_BIT

#define UPI_CONTROLS_BEFORE_SPR \
	PCMON_CONTROLS_BEFORE_SPR, .clock = PCMON_ENABLED(0x01), .link_asleep = PCMON_ENABLED(0x21)
#define UPI_CONTROLS_FROM_SPR PCMON_CONTROLS_FROM_SPR, .clock = 0x01, .link_asleep = 0x21

#define UPI_BOX(box_control, first_count) \
	.name = "upi", .scope = PCMON_SCOPE_LINK, PCMON_PCI_BOX(box_control, 0x350, 8, first_count)
#define UPI_BOX_FROM_ICX UPI_BOX(0x318, 0x320), .raw_config = PCMON_RAW_SELECT | GENMASK_ULL(55, 32)

/* For a struct pcmon_function_set. */
int pcmon_qpi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set);
int pcmon_upi_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *set);

#endif
