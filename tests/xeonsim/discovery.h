/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMON discovery tables, through which Sapphire Rapids and later CPUs list their boxes. */
#ifndef XEONSIM_DISCOVERY_H
#define XEONSIM_DISCOVERY_H

#include "box.h"
#include "request.h"

enum sim_unit_type {
	SIM_UNIT_CHA,
	SIM_UNIT_IIO,
	SIM_UNIT_IRP,
	SIM_UNIT_M2PCIE,
	SIM_UNIT_PCU,
	SIM_UNIT_UBOX,
	SIM_UNIT_IMC,
	SIM_UNIT_M2M,
	SIM_UNIT_UPI,
	SIM_UNIT_M3UPI,
	SIM_UNIT_MDF = 11,
	SIM_UNIT_CXLCM,
	SIM_UNIT_CXLDP,
	SIM_UNIT_HBM,
	SIM_UNIT_B2HOT,
	SIM_UNIT_B2CMI,
	SIM_UNIT_B2CXL,
	SIM_UNIT_B2UPI,
	SIM_UNIT_GNR_MDF = 20,
};

enum sim_unit_access {
	SIM_ACCESS_MSR,
	SIM_ACCESS_MMIO,
	SIM_ACCESS_PCI,
};

/* Puts the boxes of the slices or stacks in the tables. Others go by their type's unit_type. */
struct sim_listing {
	const struct sim_box_type *boxes;
	enum sim_unit_type type;
	bool (*is_listed)(const struct sim_box *box); /* NULL: all are */
};

struct sim_discovery {
	unsigned int tables; /* a socket, whose boxes are dealt among them */
	const struct sim_listing *listings; /* ends with an empty entry */
};

bool sim_stack_is_listed(const struct sim_box *box);

/* A CPU without discovery counts as having one table a socket. */
unsigned int sim_discovery_tables(void);
unsigned int sim_table_of(const struct sim_box *box);

/* Lines of a machine file. */
void sim_parse_discovery_memory(struct sim_request *request);
void sim_parse_spare_units(struct sim_request *request, struct sim_socket *socket);

void sim_add_discovery_tables(struct sim_request *request, const struct sim_socket *socket);

/* The command that shows a table or changes its words, and the undoing of such changes. */
void sim_discovery_table(struct sim_request *request);
void sim_discovery_reset(struct sim_request *request);

/* Writes the tables anew, after a choice has changed what they say. */
void sim_discovery_rewrite(struct sim_request *request);

#endif
