// SPDX-License-Identifier: GPL-2.0-only
#include <linux/topology.h>

#include "block.h"
#include "global_control.h"
#include "machine.h"
#include "msr.h"
#include "uncore.h"
#include "violations.h"

#define MSR_LIMIT 0x4000

enum role {
	ROLE_QEMU, /* not the model's */
	ROLE_PLATFORM, /* a fact about the CPU, outside the uncore */
	ROLE_FACT, /* a fact about the uncore */
	/* The rest are PMON registers, whose accesses are counted. */
	ROLE_ABSENT,
	ROLE_GLOBAL_CONTROL,
	ROLE_BOX_CONTROL,
	ROLE_STATUS,
	ROLE_FILTER,
	ROLE_CONTROL,
	ROLE_COUNTER,
};

struct sim_register {
	u8 role;
	u8 index; /* of the counter, filter or fact */
	u16 box; /* position among a socket's boxes */
};

/* Where Xeons keep their uncore MSRs. QEMU would let any access there succeed. */
static const struct {
	u32 first, last;
} uncore_ranges[] = {
	{ 0x300, 0x301 },
	{ 0x700, 0x73f },
	{ 0xa40, 0xfff },
	{ 0x1c00, 0x3fff },
};

/* The same on every socket. */
static struct sim_register msrs[MSR_LIMIT];

static void map_spaced(struct sim_request *request, u32 address, enum role role, unsigned int count,
		       unsigned int box, unsigned int stride)
{
	unsigned int i;

	for (i = 0; i < count; i++, address += stride) {
		if (address >= MSR_LIMIT || msrs[address].role > ROLE_ABSENT)
			sim_fail(request, "the CPU's table misplaces MSR %#x", address);
		else
			msrs[address] = (struct sim_register){ role, i, box };
	}
}

static void map(struct sim_request *request, u32 address, enum role role, unsigned int count,
		unsigned int box)
{
	map_spaced(request, address, role, count, box, 1);
}

static void map_box(struct sim_request *request, const struct sim_box *box)
{
	const struct sim_box_type *type = box->type;
	unsigned int position = box - box->socket->boxes;
	u32 base = box->address;

	if (type->block)
		return;
	if (type->box_control)
		map(request, base, ROLE_BOX_CONTROL, 1, position);
	if (type->status_offset)
		map(request, base + type->status_offset, ROLE_STATUS, 1, position);
	if (type->control)
		map(request, base + type->control_offset, ROLE_CONTROL, type->counters, position);
	map_spaced(request, base + type->counter_offset, ROLE_COUNTER, type->counters, position,
		   type->counter_stride ?: 1);
	map_spaced(request, base + type->filter_offset, ROLE_FILTER, type->filters, position,
		   1 + type->filter_gap);
}

void sim_uncore_map_registers(struct sim_request *request)
{
	const struct sim_cpu_model *cpu_model = sim_machine.cpu_model;
	const struct sim_box *box;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(uncore_ranges); i++)
		map(request, uncore_ranges[i].first, ROLE_ABSENT,
		    uncore_ranges[i].last - uncore_ranges[i].first + 1, 0);
	if (!cpu_model)
		return;
	for (i = 0; cpu_model->facts[i].read; i++) {
		struct sim_register *msr = &msrs[cpu_model->facts[i].address];

		*msr = (struct sim_register){ msr->role ? ROLE_FACT : ROLE_PLATFORM, i };
	}
	if (cpu_model->global_control.address)
		map(request, cpu_model->global_control.address, ROLE_GLOBAL_CONTROL, 1, 0);
	if (cpu_model->global_control.other_addresses)
		map(request, cpu_model->global_control.other_addresses, ROLE_GLOBAL_CONTROL,
		    sim_discovery_tables(), 0);
	sim_for_each_box(box, &sim_machine.sockets[0])
		map_box(request, box);
}

static void judge_control(const struct sim_access *access, unsigned int index)
{
	const struct sim_box *box = access->box;
	const struct sim_control_layout *layout = sim_control_layout_of(box->type, index);

	if (access->value & ~box->index->legal_bits[index])
		sim_illegal(access, "reserved bits");
	if (!sim_box_can_count(box, index, access->value))
		sim_illegal(access, "this counter cannot count this event");
	if (access->value & layout->reset)
		sim_illegal_for_pcmon(access, "a reset bit");
	if (access->value & layout->overflow)
		sim_illegal_for_pcmon(access, "overflow enable");
}

static bool is_read_only(const struct sim_access *access, struct sim_register reg)
{
	return reg.role <= ROLE_FACT || (reg.role == ROLE_COUNTER && !access->box->type->control);
}

static void judge_write(const struct sim_access *access, struct sim_register reg)
{
	switch (reg.role) {
	case ROLE_GLOBAL_CONTROL:
		sim_illegal_for_pcmon(access, "a global control");
		break;
	case ROLE_BOX_CONTROL:
		if (access->value & ~sim_box_control_legal_bits(access->box->type->box_control))
			sim_illegal(access, "reserved bits");
		fallthrough;
	case ROLE_STATUS:
		sim_illegal_for_pcmon(access, "a box-wide control");
		break;
	case ROLE_FILTER:
		if (access->value & ~(access->box->type->filter_bits[reg.index] ?: U64_MAX))
			sim_illegal(access, "reserved bits");
		break;
	case ROLE_CONTROL:
		judge_control(access, reg.index);
		break;
	case ROLE_COUNTER:
		if (access->value & ~GENMASK_ULL(access->box->type->width - 1, 0))
			sim_illegal(access, "reserved bits");
		sim_illegal_for_pcmon(access, "a count");
		break;
	}
}

static void store(const struct sim_access *access, struct sim_register reg)
{
	switch (reg.role) {
	case ROLE_GLOBAL_CONTROL:
		sim_write_global_control(access->socket, access->address, access->value);
		break;
	case ROLE_BOX_CONTROL:
		sim_box_write_box_control(access->box, access->value);
		break;
	case ROLE_FILTER:
		sim_box_write_filter(access->box, reg.index, access->value);
		break;
	case ROLE_CONTROL:
		sim_box_write_control(access->box, reg.index, access->value);
		break;
	case ROLE_COUNTER:
		sim_box_write_counter(access->box, reg.index, access->value);
		break;
	}
}

static __always_inline u64 load(const struct sim_access *access, struct sim_register reg)
{
	switch (reg.role) {
	case ROLE_PLATFORM:
	case ROLE_FACT:
		return sim_machine.cpu_model->facts[reg.index].read(access->socket);
	case ROLE_BOX_CONTROL:
		return sim_box_read_box_control(access->box);
	case ROLE_FILTER:
		return access->box->filters[reg.index];
	case ROLE_CONTROL:
		return access->box->counters[reg.index].control;
	case ROLE_COUNTER:
		return sim_box_read_counter(access->box, reg.index);
	default:
		return 0;
	}
}

static int write_register(const struct sim_access *access, struct sim_register reg,
			  enum sim_fault fault)
{
	if (reg.role == ROLE_ABSENT || is_read_only(access, reg)) {
		sim_illegal(access, reg.role == ROLE_ABSENT ? "no such register" : "read-only");
		return -EIO;
	}
	judge_write(access, reg);
	if (fault == SIM_FAULT_NONE)
		store(access, reg);
	return fault == SIM_FAULT_FAULT ? -EIO : 0;
}

static __always_inline int read_register(struct sim_access *access, struct sim_register reg,
					 enum sim_fault fault)
{
	if (fault == SIM_FAULT_NONE && reg.role != ROLE_ABSENT) {
		access->value = load(access, reg);
		return 0;
	}
	access->value = fault == SIM_FAULT_ONES ? U64_MAX : 0;
	return fault == SIM_FAULT_ZERO || fault == SIM_FAULT_ONES ? 0 : -EIO;
}

/* Counts the access, and stretches it to the cost that was asked for. */
void sim_uncore_account(const struct sim_access *access)
{
	struct sim_socket *socket = access->socket;
	u64 start = socket->now - access->unseen_ns;
	u64 end = start + READ_ONCE(sim_machine.access_cost_ns);
	u64 now;

	*(access->write ? &socket->writes : &socket->reads) += 1;
	socket->cpus |= BIT_ULL(smp_processor_id() % BITS_PER_LONG_LONG);
	if (atomic64_dec_and_test(&sim_machine.until_stall))
		end += READ_ONCE(sim_machine.stall_ns);
	do
		now = ktime_get_mono_fast_ns();
	while (now < end);
	socket->spent_ns += now - start;
}

static int access_register(struct sim_access *access, struct sim_register reg)
{
	struct sim_socket *socket = access->socket;
	unsigned long flags = sim_socket_enter(socket);
	enum sim_fault fault = reg.role == ROLE_PLATFORM ? SIM_FAULT_NONE : socket->fault;
	int error;

	if (reg.role == ROLE_GLOBAL_CONTROL && !sim_is_global_control(socket, access->address))
		reg.role = ROLE_ABSENT;
	if (reg.role >= ROLE_BOX_CONTROL) {
		access->box = &socket->boxes[reg.box];
		fault = access->box->fault;
	}
	error = access->write ? write_register(access, reg, fault) :
				read_register(access, reg, fault);
	/* On silicon the kernel would log a stack trace. */
	if (error && !access->checked)
		sim_illegal(access, "a fault that the caller does not handle");
	if (reg.role >= ROLE_ABSENT)
		sim_uncore_account(access);
	sim_socket_leave(socket, flags);
	return error;
}

void sim_uncore_calibrate(void)
{
	u32 address = 0;

	while (address < MSR_LIMIT && msrs[address].role != ROLE_CONTROL)
		address++;
	if (address < MSR_LIMIT)
		sim_msr_calibrate(address);
}

bool sim_uncore_has_msr(u32 address)
{
	return address < MSR_LIMIT && msrs[address].role != ROLE_QEMU;
}

int sim_uncore_access_msr(struct sim_access *access)
{
	access->socket = &sim_machine.sockets[topology_physical_package_id(raw_smp_processor_id())];
	return access_register(access, msrs[access->address]);
}

/* The register of a block that holds some byte. */
struct place {
	struct sim_register reg;
	u32 start, bytes;
};

static struct place find_place(const struct sim_box *box, u32 offset)
{
	const struct sim_box_type *type = box->type;
	const struct sim_block *block = type->block;
	unsigned int i;

	if (type->box_control && offset - block->box_control < sizeof(u32))
		return (struct place){ { ROLE_BOX_CONTROL }, block->box_control, sizeof(u32) };
	for (i = 0; i < type->counters; i++) {
		if (offset - block->counters[i] < sizeof(u64))
			return (struct place){ { ROLE_COUNTER, i },
					       block->counters[i],
					       sizeof(u64) };
		if (offset - block->controls[i] < block->control_bytes)
			return (struct place){ { ROLE_CONTROL, i },
					       block->controls[i],
					       block->control_bytes };
	}
	return (struct place){ { ROLE_ABSENT } };
}

bool sim_uncore_has_offset(const struct sim_box *box, u32 offset)
{
	return find_place(box, offset).reg.role != ROLE_ABSENT;
}

/* Nothing latches the rest of a register while a part is read, so a counter's halves can tear. */
static int access_part(struct sim_access *access, struct sim_register reg, unsigned int shift)
{
	u64 mask = GENMASK_ULL(BITS_PER_BYTE * access->size - 1, 0);
	int error;

	if (access->write) {
		access->value = (load(access, reg) & ~(mask << shift)) | (access->value & mask)
										 << shift;
		return write_register(access, reg, access->box->fault);
	}
	error = read_register(access, reg, access->box->fault);
	access->value >>= shift;
	return error;
}

static int access_place(struct sim_access *access)
{
	const struct sim_box *box = access->box;
	struct place place = { { ROLE_ABSENT } };
	u32 offset = access->address;

	if (box) {
		offset -= access->space == SIM_ACCESS_MMIO ? box->address : 0;
		place = find_place(box, offset);
	}
	if (place.reg.role == ROLE_ABSENT) {
		/* Such an access does not fault, and Linux resets channels that a CPU may lack. */
		if (access->write)
			sim_illegal_for_pcmon(access, "no such register");
		return -EIO;
	}
	if (offset % access->size || access->size > place.bytes) {
		sim_illegal(access, "misaligned, or wider than the register");
		return -EIO;
	}
	return access_part(access, place.reg, BITS_PER_BYTE * (offset - place.start));
}

int sim_uncore_access_block(struct sim_access *access)
{
	unsigned long flags = sim_socket_enter(access->socket);
	int error = access_place(access);

	if (error)
		access->value = U64_MAX;
	access->value &= GENMASK_ULL(BITS_PER_BYTE * access->size - 1, 0);
	sim_uncore_account(access);
	sim_socket_leave(access->socket, flags);
	return error;
}
