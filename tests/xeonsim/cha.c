// SPDX-License-Identifier: GPL-2.0-only
/* Counts for a cache slice's box: the slice's share of the requests that a control selects. */
#include "cha.h"
#include "machine.h"

#define CORE_TID 0 /* all the cores' requests come from the first thread */

const struct sim_constraint sim_cha_constraints[] = { { 0x11, 0x1 },
						      { SIM_TOR_OCCUPANCY, 0x1 },
						      {} };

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
static __always_inline unsigned long with_opcode(const struct sim_cha *cha,
						 const struct sim_selection *selection)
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

static __always_inline bool selects(const struct sim_selection *selection,
				    enum sim_cache_request request, struct sim_opcode opcode)
{
	if (!selection->any_opcode && opcode.noncoherent != selection->noncoherent)
		return false;
	return opcode.code && selection->sources & BIT(sim_source_of(request)) &&
	       (sim_is_mmio(request) ? selection->mmio : selection->memory);
}

static __always_inline u64 slice_share(const struct sim_box *box, u64 total)
{
	return sim_share(total, share_start(box->id), share_start(box->id + 1),
			 share_start(sim_machine.cache_slices));
}

static __always_inline struct sim_selection selection_of(const struct sim_box *box, u64 control)
{
	const struct sim_cha *cha = box->type->cha;
	struct sim_selection selection = cha->select(box, control);

	if (control & cha->tid_enable)
		selection.sources &= sources_of_tid(cha, box->filters[0]);
	return selection;
}

static noinline void totals_of_home(const struct sim_box *box, enum sim_cache_request request,
				    enum sim_home home, u64 totals[SIM_OUTCOMES])
{
	u64 by_home[SIM_HOMES][SIM_OUTCOMES];

	sim_cache_totals_by_home(box->socket, box->type->cha, request, by_home);
	memcpy(totals, by_home[home], sizeof(by_home[home]));
}

u64 sim_cha_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct sim_cha *cha = box->type->cha;
	struct sim_selection selection = selection_of(box, counter->control);
	unsigned long requests = with_opcode(cha, &selection), request;
	enum sim_outcome outcome;
	u64 seen = 0;

	if (unlikely(counter->control & cha->cxl_targets))
		seen = slice_share(box, sim_cxl_requests(box->socket, counter->control));
	for_each_set_bit(request, &requests, SIM_CACHE_REQUESTS) {
		u64 totals[SIM_OUTCOMES];

		if (!selects(&selection, request, cha->opcodes[request]))
			continue;
		if (likely(selection.local && selection.remote))
			sim_cache_totals(box->socket, cha, request, totals);
		else if (selection.local || selection.remote)
			totals_of_home(box, request, selection.local ? SIM_LOCAL : SIM_REMOTE,
				       totals);
		else
			continue;
		for (outcome = 0; outcome < SIM_OUTCOMES; outcome++) {
			if (selection.outcomes & BIT(outcome) && totals[outcome])
				seen += slice_share(box, totals[outcome]);
		}
	}
	return seen;
}

/* Only devices' reads wait, and equally long whatever their outcome and their home. */
u64 sim_cha_waited(const struct sim_box *box, const struct sim_counter *counter,
		   const struct sim_event *event)
{
	const struct sim_cache_traffic *traffic = &box->socket->cache_traffic;
	const struct sim_cha *cha = box->type->cha;
	struct sim_selection selection = selection_of(box, counter->control);
	u8 homes = sim_pair(selection.local, selection.remote);
	u64 lines[SIM_HOMES][SIM_OUTCOMES], ns = 0;
	enum sim_outcome outcome;
	enum sim_home home;

	if (!(with_opcode(cha, &selection) & BIT(cha->inbound_read)) ||
	    !selects(&selection, cha->inbound_read, cha->opcodes[cha->inbound_read]))
		return 0;
	sim_cache_totals_by_home(box->socket, cha, cha->inbound_read, lines);
	for (home = 0; home < SIM_HOMES; home++) {
		for (outcome = 0; outcome < SIM_OUTCOMES; outcome++) {
			if (homes & BIT(home) && selection.outcomes & BIT(outcome))
				ns += sim_waited(&traffic->device_read_waits[home][outcome],
						 lines[home][outcome]);
		}
	}
	return slice_share(box, ns);
}

void sim_cha_set_wait(struct sim_socket *socket, const struct sim_cha *cha, u64 ns)
{
	u64 lines[SIM_HOMES][SIM_OUTCOMES];
	enum sim_outcome outcome;
	enum sim_home home;

	sim_cache_totals_by_home(socket, cha, cha->inbound_read, lines);
	for (home = 0; home < SIM_HOMES; home++) {
		for (outcome = 0; outcome < SIM_OUTCOMES; outcome++)
			sim_set_wait(&socket->cache_traffic.device_read_waits[home][outcome],
				     lines[home][outcome], ns);
	}
}

u64 sim_read_no_cache_slices(const struct sim_socket *socket)
{
	return 0;
}
