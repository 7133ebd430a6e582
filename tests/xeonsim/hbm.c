// SPDX-License-Identifier: GPL-2.0-only
#include "block.h"
#include "hbm.h"
#include "machine.h"

#define BOXES_A_FUNCTION 2
#define M2M_SLOTS 4

/* By enum sim_memory_flow. Each socket's lock guards its own. */
static struct sim_flow flows[SIM_MAX_SOCKETS][2];

static bool has_hbm(const struct sim_socket *socket)
{
	return sim_chosen(socket, SIM_CHOICE_HBM) != SIM_NO_HBM;
}

bool sim_hbm_is_present(const struct sim_box *box)
{
	return has_hbm(box->socket);
}

/* Boxes get unequal shares, 31 or 18 counts a cycle, so that reading only one gives a wrong sum. */
static unsigned int share_start(unsigned int id)
{
	return 24 * id + 7 * id % 13;
}

u64 sim_hbm_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct sim_socket *socket = box->socket;
	unsigned int bytes = sim_chosen(socket, SIM_CHOICE_HBM) == SIM_HBM_32_BYTES ? 32 : 64;
	u64 total = sim_flow_total(&flows[socket->id][event->flow], socket->now) / bytes;
	u64 share = sim_share(total, share_start(box->id), share_start(box->id + 1),
			      share_start(SIM_HBM_BOXES));

	return sim_share(share, event->first, event->end, SIM_EVENT_CYCLE);
}

/* The mesh-to-memory functions of HBM are functions 1 to 4 beside those of the DDR controllers. */
static u8 m2m_devfn(unsigned int number)
{
	return PCI_DEVFN(SIM_M2M_SLOT + number % M2M_SLOTS, 1 + number / M2M_SLOTS);
}

void sim_add_hbm_function(struct sim_request *request, const struct sim_box *box)
{
	struct sim_function *function;

	if (box->id % BOXES_A_FUNCTION)
		return;
	function = sim_add_block_function(request, box, m2m_devfn(box->id / BOXES_A_FUNCTION),
					  SIM_NAMELESS_ID);
	if (function)
		function->absent = true;
}

static void plug_functions(const struct sim_socket *socket, bool present)
{
	const struct sim_root_bus *bus = socket->uncore_buses[0];
	unsigned int i;

	for (i = 0; bus && i < SIM_HBM_BOXES / BOXES_A_FUNCTION; i++) {
		struct sim_function *function = sim_pci_find_function(bus, m2m_devfn(i));

		WRITE_ONCE(function->absent, !present);
		/* Linux scans a device from its function 0. */
		if (present)
			sim_pci_hot_add(sim_pci_find_function(
				bus, PCI_DEVFN(PCI_SLOT(function->devfn), 0)));
		else
			sim_pci_hot_remove(function);
	}
}

static void set_rates(struct sim_socket *socket, u64 read, u64 write)
{
	unsigned long flags = sim_socket_enter(socket);

	sim_set_rate(socket, &flows[socket->id][SIM_MEMORY_READ], read);
	sim_set_rate(socket, &flows[socket->id][SIM_MEMORY_WRITE], write);
	sim_socket_leave(socket, flags);
}

void sim_set_hbm(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	u64 read = sim_number(request, "READ_BYTES_PER_S", 0, SIM_MAX_RATE);
	u64 write = sim_number(request, "WRITE_BYTES_PER_S", 0, SIM_MAX_RATE);

	if (!has_hbm(socket))
		sim_fail(request, "this machine has no HBM; see `xeonsim choose`");
	if (sim_parsed(request))
		set_rates(socket, read, write);
}

void sim_apply_hbm_choice(struct sim_request *request)
{
	struct sim_socket *socket;

	sim_for_each_socket(socket) {
		if (!has_hbm(socket))
			set_rates(socket, 0, 0);
		plug_functions(socket, has_hbm(socket));
	}
	sim_discovery_rewrite(request);
}
