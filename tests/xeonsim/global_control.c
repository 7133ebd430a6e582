// SPDX-License-Identifier: GPL-2.0-only
#include "global_control.h"
#include "machine.h"

u32 sim_global_control_address(const struct sim_socket *socket, unsigned int table)
{
	const struct sim_global_control *layout = &sim_machine.cpu_model->global_control;

	switch (sim_chosen(socket, SIM_CHOICE_GLOBAL_CONTROL)) {
	case SIM_GLOBAL_CONTROL_MOVED:
		return layout->other_addresses;
	case SIM_GLOBAL_CONTROL_PER_TABLE:
		return layout->other_addresses + table;
	default:
		return layout->address;
	}
}

bool sim_is_global_control(const struct sim_socket *socket, u32 address)
{
	unsigned int table;

	for (table = 0; table < sim_discovery_tables(); table++) {
		if (sim_global_control_address(socket, table) == address)
			return true;
	}
	return false;
}

void sim_write_global_control(struct sim_socket *socket, u32 address, u64 value)
{
	const struct sim_global_control *layout = &sim_machine.cpu_model->global_control;
	struct sim_box *box;

	sim_for_each_box(box, socket) {
		if (sim_global_control_address(socket, sim_table_of(box)) != address)
			continue;
		if (value & layout->freeze) {
			box->frozen_globally = true;
		} else if ((value & layout->unfreeze) == layout->unfreeze) {
			box->frozen_globally = false;
			box->stopped = false;
		}
		sim_box_apply_freeze(box);
	}
}
