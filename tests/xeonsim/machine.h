/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of the virtual Xeon. Its shape is fixed once it runs. */
#ifndef XEONSIM_MACHINE_H
#define XEONSIM_MACHINE_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/ktime.h>

#include "box.h"
#include "cache_traffic.h"
#include "channels.h"
#include "cpu/cpu_model.h"
#include "injected.h"
#include "latency.h"
#include "links.h"
#include "pci.h"
#include "request.h"
#include "traffic.h"

#define SIM_MAX_SOCKETS 8
#define SIM_MAX_STACKS 16
#define SIM_UNCORE_BUSES 2

#define sim_for_each_socket(socket)                                                               \
	for (socket = sim_machine.sockets; socket < sim_machine.sockets + sim_machine.nr_sockets; \
	     socket++)
#define sim_for_each_box(box, socket) \
	for (box = (socket)->boxes; box < (socket)->boxes + (socket)->nr_boxes; box++)

/* An endpoint: the source of traffic. A bridge behind a link has one too, for its config reads. */
struct sim_device {
	struct list_head on_machine, on_stack;
	struct sim_socket *socket;
	struct sim_function *function;
	const struct sim_function *root_port; /* NULL on the die, and below a port of the chipset */
	struct sim_device *next_on_card; /* physical functions come before virtual ones */
	unsigned int virtual_functions; /* how many this physical function has */
	bool is_virtual;
	bool wants_driver; /* the placeholder driver for its class, if there is one */
	bool suspended;
	unsigned int line_rate; /* of a NIC, in Mbit/s; 0 while its interface is down */
	unsigned int iommu_mode; /* 0: it has no IOMMU group */
	const struct sim_root_bus *vmd_bus; /* of its root port, if that is behind VMD */
	unsigned int part;
	unsigned int further_parts; /* the following parts, which share its traffic equally */
	u32 counted_parts; /* mask of the parts that count it, under the present choices */
	struct sim_flow flows[SIM_TRAFFIC_KINDS];
	struct sim_ddio ddio;
	struct sim_remote remote;
	struct sim_missed_bursts missed[SIM_HOMES][2]; /* by enum sim_memory_flow */
	struct sim_wait write_wait, completion_wait; /* in the IRP, and in the completion buffer */
};

struct sim_stack {
	struct sim_root_bus *bus; /* NULL: the stack is absent, though its box exists */
	u32 used_parts;
	u32 builtins; /* mask of enum sim_builtin_kind */
	bool spare; /* the discovery table lists it even without a bus */
	struct list_head devices, bridges;
};

struct sim_socket {
	unsigned int id; /* physical package */
	unsigned int node_id; /* the UBOX's name for it */
	int numa_node; /* its first */
	struct sim_root_bus *uncore_buses[SIM_UNCORE_BUSES];
	struct sim_stack stacks[SIM_MAX_STACKS]; /* by PMON id */
	struct sim_box *boxes;
	unsigned int nr_boxes;
	enum sim_fault boot_fault;

	raw_spinlock_t lock; /* guards what follows, the boxes and the devices' flows */
	u64 now;
	bool frozen;
	u8 chosen[SIM_CHOICES]; /* the same on every socket */
	u32 started_traffic; /* mask of the kinds that any of its devices has had since the reset */
	struct sim_cache_traffic cache_traffic;
	struct sim_flow pmem_read, pmem_write;
	struct sim_flow link_flows[SIM_MAX_LINKS][SIM_LINK_FLOWS];
	unsigned int nr_injected;
	struct sim_injected injected[SIM_MAX_INJECTED];
	enum sim_fault fault; /* of the registers outside any box */
	u64 reads, writes, spent_ns;
	u64 cpus; /* mask of those that made the accesses */
};

struct sim_machine {
	const struct sim_cpu_model *cpu_model; /* NULL: an unknown CPU, with no uncore */
	unsigned int cache_slices; /* a socket */
	unsigned int nr_sockets;
	struct sim_socket sockets[SIM_MAX_SOCKETS];
	struct list_head devices;
	u64 access_cost_ns;
	u64 stall_ns;
	atomic64_t until_stall; /* accesses; the one that takes it to 0 stalls */
	bool running;
};

extern struct sim_machine sim_machine;

/* Any context but NMI. The fast clock may step back a little between CPUs; a socket's never does. */
static inline unsigned long sim_socket_enter(struct sim_socket *socket) __acquires(&socket->lock)
{
	unsigned long flags;
	u64 now;

	raw_spin_lock_irqsave(&socket->lock, flags);
	now = ktime_get_mono_fast_ns();
	socket->now = max(socket->now, now);
	return flags;
}

static inline void sim_socket_leave(struct sim_socket *socket, unsigned long flags)
	__releases(&socket->lock)
{
	raw_spin_unlock_irqrestore(&socket->lock, flags);
}

/* The caller holds the socket's lock, or is a command. */
static inline unsigned int sim_chosen(const struct sim_socket *socket, enum sim_choice choice)
{
	return socket->chosen[choice];
}

/* The cache lines that a flow has moved. The caller holds the socket's lock. */
static inline u64 sim_device_lines(const struct sim_device *device, enum sim_traffic traffic)
{
	return sim_flow_total(&device->flows[traffic], device->socket->now) / SIM_LINE_BYTES;
}

static inline struct sim_socket *sim_parse_socket(struct sim_request *request)
{
	return &sim_machine.sockets[sim_number(request, "SOCKET", 0, sim_machine.nr_sockets - 1)];
}

int sim_machine_init(void);
void sim_machine_start(struct sim_request *request);
void sim_machine_reset(void);
void sim_machine_set_fault(struct sim_request *request);

void sim_machine_file_line(struct sim_request *request);

#endif
