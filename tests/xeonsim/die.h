/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the dies of a CPU model: how stacks are wired, and the devices on them. */
#ifndef XEONSIM_DIE_H
#define XEONSIM_DIE_H

#include "pci.h"
#include "request.h"

#define SIM_UNWIRED 0xff

struct sim_socket;
struct sim_stack;

enum sim_builtin_kind {
	SIM_CHIPSET,
	SIM_DMA_ENGINE,
	SIM_DSA,
	SIM_IAA,
	SIM_QAT,
	SIM_DLB,
	SIM_NIS,
	SIM_BUILTIN_KINDS
};

/* A device that reaches its stack without a root port. */
struct sim_builtin {
	u16 id; /* 0: the die has none */
	u8 slot, part;
	u8 further_parts; /* after @part, which take equal shares of its traffic */
	u8 bus; /* counted from the stack's root bus */
};

struct sim_die {
	const char *name;
	u8 type; /* in CAPID4 */
	const u8 *bus_ids; /* the SAD id or CPU bus id of each PMON id */
	struct sim_builtin builtins[SIM_BUILTIN_KINDS];
};

#define SIM_BUS_IDS(...) ((const u8[]){ __VA_ARGS__ })

const struct sim_die *sim_die(void);

/* Lines of a machine file. */
void sim_parse_die(struct sim_request *request);
void sim_parse_builtin(struct sim_request *request, struct sim_socket *socket,
		       struct sim_stack *stack);

/* The registers that tell of the die, for struct sim_uncore_function. */
void sim_fill_sad_control(struct sim_function *function, const struct sim_socket *socket,
			  unsigned int stack);
void sim_fill_bus_map(struct sim_function *function, const struct sim_socket *socket,
		      unsigned int stack);
void sim_fill_die_type(struct sim_function *function);

#endif
