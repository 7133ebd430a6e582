// SPDX-License-Identifier: GPL-2.0-only
/*
 * For the model's windows, ioremap() is made to return a non-canonical address. Each access through
 * it is then a general protection fault, whose notifier carries out the instruction.
 *
 * The notifier emulates readl(), readq(), writel() and writeq(), and any other instruction is an
 * oops. /dev/mem does not reach the model, so PCM cannot read these boxes.
 */
#include <linux/io.h>
#include <linux/kdebug.h>
#include <linux/kprobes.h>

#include "accelerator.h"
#include "block.h"
#include "machine.h"
#include "mmio.h"
#include "mov.h"
#include "uncore.h"

/* Above 4 GiB, so that 32-bit arithmetic on a BAR goes wrong. */
#define FIRST_WINDOW 0x2380000000ULL
/* Each socket has a window for its uncore, and a last one holds the BARs of DSA and IAA. */
#define SOCKET_WINDOWS (SIM_MAX_SOCKETS * SIM_MMIO_WINDOW)
#define ALL_WINDOWS (SOCKET_WINDOWS + SIM_MMIO_WINDOW)
#define NON_CANONICAL 0xa5a5000000000000ULL
#define FIRST_MAPPED (NON_CANONICAL + FIRST_WINDOW)
/* This address is in no window, so an access to it ends in the fault notifier. */
#define ECHO (FIRST_MAPPED + ALL_WINDOWS)
#define CALIBRATION_RUNS 32

static u64 unseen_ns;

phys_addr_t sim_mmio_base(const struct sim_socket *socket)
{
	return FIRST_WINDOW + socket->id * SIM_MMIO_WINDOW;
}

phys_addr_t sim_mmio_accelerator_base(void)
{
	return FIRST_WINDOW + SOCKET_WINDOWS;
}

static void carry_out(const struct sim_mov *mov, unsigned long caller)
{
	u64 offset = mov->address - FIRST_MAPPED;
	unsigned int window = offset / SIM_MMIO_WINDOW;
	bool has_socket = window < sim_machine.nr_sockets;
	struct sim_access access = {
		.space = SIM_ACCESS_MMIO,
		.address = offset % SIM_MMIO_WINDOW,
		.size = mov->size,
		.write = mov->store,
		.trapped = caller < MODULES_VADDR,
		.caller = caller,
		.value = mov->store ? *mov->reg : 0,
		.unseen_ns = unseen_ns,
		.socket = &sim_machine.sockets[has_socket ? window : 0],
	};

	/* A missing socket's window is all absent registers, as is the space between BARs. */
	if (has_socket)
		access.box = sim_block_at(access.socket, access.address);
	sim_uncore_access_block(&access);
	if (!mov->store)
		*mov->reg = access.value;
}

static int emulate(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	struct sim_mov mov;
	u64 offset;

	if (event != DIE_GPF || user_mode(regs) || !sim_decode_mov(regs, &mov))
		return NOTIFY_DONE;
	offset = mov.address - FIRST_MAPPED;
	if (offset < ALL_WINDOWS) {
		if (offset < SOCKET_WINDOWS ||
		    !sim_accelerator_access(offset - SOCKET_WINDOWS, &mov))
			carry_out(&mov, regs->ip);
	} else if (mov.address != ECHO) {
		return NOTIFY_DONE;
	}
	regs->ip += mov.length;
	return NOTIFY_STOP;
}

static struct notifier_block fault_notifier = { .notifier_call = emulate };

static unsigned long map_window(resource_size_t address)
{
	return NON_CANONICAL + address;
}

static void unmap_window(void)
{
}

static int divert_map(struct kprobe *probe, struct pt_regs *regs)
{
	if (regs->di - FIRST_WINDOW >= ALL_WINDOWS)
		return 0;
	regs->ip = (unsigned long)map_window;
	return 1;
}

static int divert_unmap(struct kprobe *probe, struct pt_regs *regs)
{
	if (regs->di - FIRST_MAPPED >= ALL_WINDOWS)
		return 0;
	regs->ip = (unsigned long)unmap_window;
	return 1;
}

/* Only a probe with a post-handler may change regs->ip. */
static void allow_diversion(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe probes[] = {
	{ .symbol_name = "ioremap", .pre_handler = divert_map, .post_handler = allow_diversion },
	{ .symbol_name = "iounmap", .pre_handler = divert_unmap, .post_handler = allow_diversion },
};

/* The time to take the fault and return from it, with one reading of the clock. */
static u64 time_fault(void)
{
	u64 best = U64_MAX;
	unsigned int i;

	for (i = 0; i < CALIBRATION_RUNS; i++) {
		u64 start = ktime_get_mono_fast_ns();

		readl((void __iomem __force *)ECHO);
		best = min(best, ktime_get_mono_fast_ns() - start);
	}
	return best;
}

void sim_mmio_intercept(struct sim_request *request)
{
	const struct sim_cpu_model *cpu_model = sim_machine.cpu_model;
	unsigned int i;
	int error;

	if (!cpu_model || !cpu_model->channels ||
	    cpu_model->channels->block->space != SIM_ACCESS_MMIO)
		return;
	error = register_die_notifier(&fault_notifier);
	for (i = 0; !error && i < ARRAY_SIZE(probes); i++)
		error = register_kprobe(&probes[i]);
	if (error)
		sim_fail(request, "cannot trap MMIO accesses: error %d", error);
	else
		unseen_ns = time_fault();
}
