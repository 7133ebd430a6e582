/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes a CPU model as data. The files in this folder fill in the tables. */
#ifndef XEONSIM_CPU_MODEL_H
#define XEONSIM_CPU_MODEL_H

#include "box.h"
#include "cxl.h"
#include "die.h"
#include "discovery.h"
#include "pci.h"
#include "request.h"

/* Flow classes, as bits of an IIO control's fc_mask. */
#define SIM_POSTED BIT(0)
#define SIM_NON_POSTED BIT(1)
#define SIM_COMPLETION BIT(2)
#define SIM_READ (SIM_NON_POSTED | SIM_COMPLETION)

/* The model's choice of bytes a transaction, as traffic is given in bytes alone. */
#define SIM_DMA_BYTES 256
#define SIM_MMIO_BYTES 64

#define SIM_RUNS(...) ((const struct sim_box_run[]){ __VA_ARGS__, {} })
#define SIM_CONSTRAINTS(...) ((const struct sim_constraint[]){ __VA_ARGS__, {} })
#define SIM_BOX_TYPES(...) ((const struct sim_box_type *const[]){ __VA_ARGS__, NULL })
#define SIM_EVENTS(...) ((const struct sim_event[]){ __VA_ARGS__, {} })

/* A read-only MSR. */
struct sim_fact {
	u32 address;
	u64 (*read)(const struct sim_socket *socket);
};

struct sim_global_control {
	u32 address;
	u32 other_addresses; /* where a test can move it: the first of one MSR a discovery table */
	u64 freeze, unfreeze;
};

/* Device numbers, PCI ids and parts of a stack's root ports rise together. */
struct sim_root_ports {
	u8 count, first_slot, first_part;
	u16 first_id;
	u8 lanes; /* a part */
	u8 generation;
};

enum sim_place {
	SIM_UNCORE_BUS_0,
	SIM_UNCORE_BUS_1,
	SIM_EACH_STACK
};

/* A PCI function of the CPU itself. @stack is a PMON id, for those on each stack. */
struct sim_uncore_function {
	u16 id;
	enum sim_place place;
	u8 devfn;
	void (*fill)(struct sim_function *function, const struct sim_socket *socket,
		     unsigned int stack);
};

/* Each list ends with an empty entry. */
struct sim_cpu_model {
	u8 model; /* of family 6 */
	unsigned int stacks;
	unsigned int cache_slices; /* at most, and by default */
	unsigned int sets_a_slice; /* of the L3 cache, in CPUID; 0: CPUID stays as QEMU has it */
	const struct sim_box_type *const *box_types; /* those in MSRs come first */
	const struct sim_box_type *channels, *controllers, *links; /* NULL: it has none */
	const struct sim_cxl_request *cxl_requests; /* NULL: its cache slices count none */
	struct sim_global_control global_control;
	const struct sim_fact *facts;
	struct sim_root_ports root_ports;
	const struct sim_uncore_function *functions;
	const struct sim_die *dies; /* the first is the default */
	const struct sim_discovery *discovery; /* NULL: it has no such tables */
	bool further_buses_have_ids; /* in the MSM, after that of their stack's root bus */
};

extern const struct sim_cpu_model sim_snb, sim_ivb, sim_hsx, sim_bdx, sim_bdx_de;
extern const struct sim_cpu_model sim_skx, sim_icx;
extern const struct sim_cpu_model sim_icxd, sim_snr, sim_spr, sim_emr, sim_gnr, sim_gnrd, sim_srf;
extern const struct sim_cpu_model sim_cwf, sim_grr, sim_adl;

const struct sim_cpu_model *sim_find_cpu_model(void);
unsigned int sim_most_boxes(const struct sim_box_type *type);
u32 sim_box_address(const struct sim_box_type *type, unsigned int id);
struct sim_function *sim_add_cpu_function(struct sim_request *request,
					  const struct sim_root_bus *bus, u8 devfn, u16 id);
void sim_add_uncore_functions(struct sim_request *request);

#endif
