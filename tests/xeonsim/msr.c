// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel reaches MSRs through pv_ops, and patches each call site with the function that it
 * finds there. Modules loaded after this one therefore call the model directly. The kernel's own
 * sites, which serve /dev/cpu/N/msr, already call the native functions, so those get a kprobe.
 *
 * wrmsr_on_cpu() and wrmsrl_on_cpu() bypass the model, but their _safe forms do not. An access that
 * a module makes through another CPU is not traced back to that module.
 */
#include <linux/kprobes.h>
#include <linux/ktime.h>
#include <asm/msr.h>

#include "msr.h"
#include "power.h"
#include "uncore.h"

#if defined(CONFIG_PARAVIRT_XXL) && defined(CONFIG_KPROBES)

/* No CPU has this MSR. An access to it shows that the model was reached. */
#define MSR_ECHO 0x58454f4e
#define CALIBRATION_RUNS 32

static unsigned int echoes;
static u64 unseen_ns[2]; /* of a direct and of a trapped access */

/* Newer kernels pass a value whole, and their safe read returns the error rather than the value. */
#ifdef native_wrmsrq

static __always_inline int write_qemu(const struct sim_access *access)
{
	if (access->checked)
		return native_write_msr_safe(access->address, access->value);
	native_write_msr(access->address, access->value);
	return 0;
}

static __always_inline int read_safely(typeof(native_read_msr_safe) *read, u32 address, u64 *value)
{
	return read(address, value);
}

#else

#define rdmsrq_on_cpu rdmsrl_on_cpu
#define rdmsrq_safe_on_cpu rdmsrl_safe_on_cpu
#define wrmsrq_safe_on_cpu wrmsrl_safe_on_cpu

static __always_inline int write_qemu(const struct sim_access *access)
{
	u32 low = access->value, high = access->value >> 32;

	if (access->checked)
		return native_write_msr_safe(access->address, low, high);
	native_write_msr(access->address, low, high);
	return 0;
}

static __always_inline int read_safely(typeof(native_read_msr_safe) *read, u32 address, u64 *value)
{
	int error;

	*value = read(address, &error);
	return error;
}

#endif

static __always_inline int access_qemu(struct sim_access *access)
{
	if (access->address == MSR_ECHO) {
		echoes++;
		return 0;
	}
	if (access->write)
		return write_qemu(access);
	if (access->checked)
		return read_safely(native_read_msr_safe, access->address, &access->value);
	access->value = native_read_msr(access->address);
	return 0;
}

/* Always inlined, so that the return address is that of the entry point. */
static __always_inline int access_msr(struct sim_access *access)
{
	bool uncore = sim_uncore_has_msr(access->address);

	if (!uncore && !sim_power_has_msr(access->address))
		return access_qemu(access);
	access->caller = _RET_IP_;
	access->unseen_ns = unseen_ns[access->trapped];
	return uncore ? sim_uncore_access_msr(access) : sim_power_access_msr(access);
}

static __always_inline u64 read_msr(u32 address, int *error, bool trapped)
{
	struct sim_access access = { .address = address, .checked = error, .trapped = trapped };
	int result = access_msr(&access);

	if (error)
		*error = result;
	return access.value;
}

static __always_inline int write_msr(u32 address, u64 value, bool checked, bool trapped)
{
	struct sim_access access = {
		.address = address,
		.write = true,
		.checked = checked,
		.trapped = trapped,
		.value = value,
	};

	return access_msr(&access);
}

static u64 direct_read(unsigned int address)
{
	return read_msr(address, NULL, false);
}

static u64 trapped_read(unsigned int address)
{
	return read_msr(address, NULL, true);
}

#ifdef native_wrmsrq

static noinline int direct_read_safe(u32 address, u64 *value)
{
	int error;

	*value = read_msr(address, &error, false);
	return error;
}

static void direct_write(u32 address, u64 value)
{
	write_msr(address, value, false, false);
}

static int direct_write_safe(u32 address, u64 value)
{
	return write_msr(address, value, true, false);
}

static int trapped_read_safe(u32 address, u64 *value)
{
	int error;

	*value = read_msr(address, &error, true);
	return error;
}

static int trapped_write_safe(u32 address, u64 value)
{
	return write_msr(address, value, true, true);
}

#else

static noinline u64 direct_read_safe(unsigned int address, int *error)
{
	return read_msr(address, error, false);
}

static void direct_write(unsigned int address, u32 low, u32 high)
{
	write_msr(address, (u64)high << 32 | low, false, false);
}

static int direct_write_safe(unsigned int address, u32 low, u32 high)
{
	return write_msr(address, (u64)high << 32 | low, true, false);
}

static u64 trapped_read_safe(unsigned int address, int *error)
{
	return read_msr(address, error, true);
}

static int trapped_write_safe(unsigned int address, u32 low, u32 high)
{
	return write_msr(address, (u64)high << 32 | low, true, true);
}

#endif

struct trap {
	struct kprobe probe;
	void *replacement;
};

/* native_write_msr has none: a CPU coming online calls it before it can take a breakpoint. */
static struct trap traps[] = {
	{ .replacement = trapped_read },
	{ .replacement = trapped_read_safe },
	{ .replacement = trapped_write_safe },
};

static int divert(struct kprobe *probe, struct pt_regs *regs)
{
	regs->ip = (unsigned long)container_of(probe, struct trap, probe)->replacement;
	return 1;
}

/* A probe without a post-handler may become a jump, which ignores the change of regs->ip. */
static void stay_a_breakpoint(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

static void remove_traps(unsigned int count)
{
	while (count--)
		unregister_kprobe(&traps[count].probe);
}

static int set_traps(void)
{
	/* By address: several files have a static copy of these functions under the same name. */
	void *natives[] = { pv_ops.cpu.read_msr, pv_ops.cpu.read_msr_safe,
			    pv_ops.cpu.write_msr_safe };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(traps); i++) {
		int error;

		traps[i].probe = (struct kprobe){
			.addr = natives[i],
			.pre_handler = divert,
			.post_handler = stay_a_breakpoint,
		};
		error = register_kprobe(&traps[i].probe);
		if (error) {
			pr_err("xeonsim: cannot probe %ps: error %d\n", natives[i], error);
			remove_traps(i);
			return error;
		}
	}
	return 0;
}

static bool kernel_reaches_model(void)
{
	unsigned int cpu = raw_smp_processor_id();
	u64 value;

	echoes = 0;
	rdmsrq_safe_on_cpu(cpu, MSR_ECHO, &value);
	if (echoes) {
		wrmsrq_safe_on_cpu(cpu, MSR_ECHO, 0);
		rdmsrq_on_cpu(cpu, MSR_ECHO, &value);
	}
	return echoes == 3;
}

/* The time to enter and leave through @read, with one reading of the clock. */
static u64 time_entry(u64 (*read)(unsigned int address))
{
	u64 best = U64_MAX;
	unsigned int i;

	for (i = 0; i < CALIBRATION_RUNS; i++) {
		u64 start = ktime_get_mono_fast_ns();

		read(MSR_ECHO);
		best = min(best, ktime_get_mono_fast_ns() - start);
	}
	return best;
}

/* Timing the echo MSR misses the model's own register lookup, so a real register is timed. */
void sim_msr_calibrate(u32 address)
{
	struct sim_socket *socket = &sim_machine.sockets[topology_physical_package_id(get_cpu())];
	s64 best = S64_MAX, clock = S64_MAX;
	unsigned int i;
	u64 value;

	for (i = 0; i < CALIBRATION_RUNS; i++) {
		u64 spent = socket->spent_ns, before = ktime_get_mono_fast_ns();
		u64 start = ktime_get_mono_fast_ns();

		read_safely(direct_read_safe, address, &value);
		best = min_t(s64, best,
			     ktime_get_mono_fast_ns() - start - socket->spent_ns + spent);
		clock = min_t(s64, clock, start - before);
	}
	put_cpu();
	for (i = 0; best > clock && i < ARRAY_SIZE(unseen_ns); i++)
		unseen_ns[i] += best - clock;
}

int sim_msr_intercept(void)
{
	int error = set_traps();

	if (error)
		return error;
	if (!kernel_reaches_model()) {
		pr_err("xeonsim: this kernel's MSR accesses bypass the model\n");
		remove_traps(ARRAY_SIZE(traps));
		return -ENODEV;
	}
	unseen_ns[false] = time_entry(direct_read);
	unseen_ns[true] = time_entry(pv_ops.cpu.read_msr);
	pv_ops.cpu.read_msr = direct_read;
	pv_ops.cpu.read_msr_safe = direct_read_safe;
	pv_ops.cpu.write_msr = direct_write;
	pv_ops.cpu.write_msr_safe = direct_write_safe;
	return 0;
}

#else

void sim_msr_calibrate(u32 address)
{
}

int sim_msr_intercept(void)
{
	pr_err("xeonsim: without CONFIG_XEN_PV and CONFIG_KPROBES, MSR accesses bypass the model\n");
	return -ENODEV;
}

#endif
