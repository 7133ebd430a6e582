// SPDX-License-Identifier: GPL-2.0-only
/* Counts for a cache slice's box: the slice's share of the requests that a control selects. */
#include "cha.h"
#include "machine.h"

#define CORE_TID 0 /* all the cores' requests come from the first thread */
#define REMOTE_ONE_IN 4 /* of the requests for memory, where there is another socket */

const struct sim_constraint sim_cha_constraints[] = { { 0x11, 0x1 }, { 0x36, 0x1 }, {} };

/* Slices get unequal shares, 18 or 13 requests a cycle, so no slice stands for the rest. */
static unsigned int share_start(unsigned int slice)
{
	return 16 * slice + 2 * slice % 5;
}

static unsigned int sources_of_tid(const struct sim_cha *cha, u64 filter)
{
	u32 tid = filter & cha->tid_mask;

	if (tid == CORE_TID)
		return BIT(SIM_FROM_CORE);
	return tid == cha->device_tid ? BIT(SIM_FROM_DEVICE) : 0;
}

/* Returns a mask of the requests that have a selected opcode. Every access to a box runs this. */
static unsigned long with_opcode(const struct sim_cha *cha, const struct sim_selection *selection)
{
	u16 first = selection->opcodes[0], second = selection->opcodes[1];
	unsigned long requests = 0;
	unsigned int request;

	if (selection->any_opcode)
		return GENMASK(SIM_CACHE_REQUESTS - 1, 0);
#pragma GCC unroll 32
	for (request = 0; request < SIM_CACHE_REQUESTS; request++)
		if (unlikely(cha->opcodes[request].code == first ||
			     cha->opcodes[request].code == second))
			requests |= BIT(request);
	return requests;
}

static bool selects(const struct sim_selection *selection, enum sim_cache_request request,
		    struct sim_opcode opcode)
{
	if (!selection->any_opcode && opcode.noncoherent != selection->noncoherent)
		return false;
	return opcode.code && selection->sources & BIT(sim_source_of(request)) &&
	       (sim_is_mmio(request) ? selection->mmio : selection->memory);
}

static u64 slice_share(const struct sim_box *box, const struct sim_selection *selection,
		       enum sim_cache_request request, u64 total)
{
	u64 share = sim_share(total, share_start(box->id), share_start(box->id + 1),
			      share_start(sim_machine.cache_slices));
	u64 remote =
		sim_machine.nr_sockets > 1 && !sim_is_mmio(request) ? share / REMOTE_ONE_IN : 0;

	return (selection->local ? share - remote : 0) + (selection->remote ? remote : 0);
}

u64 sim_cha_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct sim_cha *cha = box->type->cha;
	struct sim_selection selection = cha->select(box, counter->control);
	unsigned long requests = with_opcode(cha, &selection), request;
	enum sim_outcome outcome;
	u64 seen = 0;

	if (counter->control & cha->tid_enable)
		selection.sources &= sources_of_tid(cha, box->filters[0]);
	for_each_set_bit(request, &requests, SIM_CACHE_REQUESTS) {
		u64 totals[SIM_OUTCOMES];

		if (!selects(&selection, request, cha->opcodes[request]))
			continue;
		sim_cache_totals(box->socket, cha, request, totals);
		for (outcome = 0; outcome < SIM_OUTCOMES; outcome++) {
			if (selection.outcomes & BIT(outcome) && totals[outcome])
				seen += slice_share(box, &selection, request, totals[outcome]);
		}
	}
	return seen;
}

u64 sim_read_no_cache_slices(const struct sim_socket *socket)
{
	return 0;
}
