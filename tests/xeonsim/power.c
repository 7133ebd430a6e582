// SPDX-License-Identifier: GPL-2.0-only
/*
 * The MSRs for energy, C-states, temperature and the SMI count. Domains and residencies are
 * independent of each other. The MSRs of those that the CPU lacks fault, or read 0. In virtual time
 * the TSC runs at 1 GHz.
 */
#include <linux/cpuhotplug.h>
#include <linux/hash.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>
#include <asm/tsc.h>

#include "core.h"
#include "power.h"
#include "tally.h"
#include "violations.h"

#define MAX_CORES 64 /* a socket */
#define DEEPEST_STATE 10
#define MAX_MILLIWATTS 10000000
#define MAX_SMI_RATE 1000000
#define MAX_HEADROOM 127
#define STUCK_ENERGY 2 /* as on a Xeon 658X */

/* The model's choices. */
#define TJMAX 100
#define DEFAULT_HEADROOM 60
#define TIME_AND_POWER_UNITS 0xa0003
#define VALID_TO_ONE_DEGREE (BIT(31) | BIT(27))

enum role {
	ROLE_QEMU, /* not the model's */
	ROLE_UNITS,
	ROLE_ENERGY,
	ROLE_TJMAX,
	ROLE_PACKAGE_STATE,
	ROLE_PACKAGE_THERMAL,
	ROLE_CORE_STATE,
	ROLE_CORE_THERMAL,
	ROLE_MODULE_STATE,
	ROLE_SMI_COUNT,
};

struct power_register {
	u8 role;
	u8 index; /* the domain or the C-state */
};

static const struct power_register msrs[] = {
	[0x606] = { ROLE_UNITS },
	[0x611] = { ROLE_ENERGY, SIM_PACKAGE },
	[0x619] = { ROLE_ENERGY, SIM_DRAM },
	[0x639] = { ROLE_ENERGY, SIM_PP0 },
	[0x641] = { ROLE_ENERGY, SIM_PP1 },
	[0x64d] = { ROLE_ENERGY, SIM_PLATFORM },
	[0x1a2] = { ROLE_TJMAX },
	[0x1b1] = { ROLE_PACKAGE_THERMAL },
	[0x19c] = { ROLE_CORE_THERMAL },
	[0x60d] = { ROLE_PACKAGE_STATE, 2 },
	[0x3f8] = { ROLE_PACKAGE_STATE, 3 },
	[0x3f9] = { ROLE_PACKAGE_STATE, 6 },
	[0x3fa] = { ROLE_PACKAGE_STATE, 7 },
	[0x630] = { ROLE_PACKAGE_STATE, 8 },
	[0x631] = { ROLE_PACKAGE_STATE, 9 },
	[0x632] = { ROLE_PACKAGE_STATE, 10 },
	[0x660] = { ROLE_CORE_STATE, 1 },
	[0x3fc] = { ROLE_CORE_STATE, 3 },
	[0x3fd] = { ROLE_CORE_STATE, 6 },
	[0x3fe] = { ROLE_CORE_STATE, 7 },
	[0x664] = { ROLE_MODULE_STATE, 6 },
	[0x34] = { ROLE_SMI_COUNT },
};

/* What a package and a core have alike. */
struct scope {
	struct sim_tally states[DEEPEST_STATE + 1]; /* TSC ticks */
	unsigned int headroom;
};

/* Guarded by the lock of its socket. */
struct package {
	struct sim_tally energy[SIM_DOMAINS]; /* thousandths of a count */
	u8 powered; /* mask of the domains that a test has given a power */
	struct sim_tally smis; /* each stops all the package's CPUs */
	struct scope whole, cores[MAX_CORES];
	enum sim_fault fault, boot_fault;
};

static struct package packages[SIM_MAX_SOCKETS];
static const struct sim_processor *processor; /* NULL until the machine starts */

static struct scope *core_of(unsigned int cpu)
{
	return &packages[sim_socket_of(cpu)->id].cores[topology_core_id(cpu)];
}

static void write_energy(struct sim_tally *energy, u64 now, u32 count)
{
	sim_tally_write(energy, now, (u64)count * SIM_PER_MILLE);
}

/* Registers start at arbitrary values, which are the same in every run. */
static void reset_scope(struct scope *scope, u32 seed)
{
	unsigned int state;

	for (state = 0; state <= DEEPEST_STATE; state++)
		scope->states[state] = (struct sim_tally){
			.offset = (u64)hash_32(seed << 4 | state, 32) << 12,
		};
	scope->headroom = DEFAULT_HEADROOM;
}

void sim_power_reset(const struct sim_socket *socket)
{
	struct package *package = &packages[socket->id];
	u32 seed = (socket->id + 1) << 8;
	unsigned int i;

	for (i = 0; i < SIM_DOMAINS; i++) {
		package->energy[i].per_second = 0;
		write_energy(&package->energy[i], socket->now, hash_32(seed++, 32));
	}
	reset_scope(&package->whole, seed++);
	for (i = 0; i < MAX_CORES; i++) {
		reset_scope(&package->cores[i], seed++);
		sim_tally_set_rate(&package->cores[i].states[1], socket->now,
				   sim_ticks_per_second(SIM_PER_MILLE));
	}
	package->powered = 0;
	package->smis = (struct sim_tally){ .offset = (u8)hash_32(seed, 32) };
	package->fault = package->boot_fault;
}

static void preset_scope(struct scope *scope, u64 now, u64 distance)
{
	unsigned int state;

	for (state = 0; state <= DEEPEST_STATE; state++)
		sim_tally_write(&scope->states[state], now, -distance);
}

void sim_power_preset(u64 distance)
{
	struct sim_socket *socket;
	unsigned int i;

	sim_for_each_socket(socket) {
		struct package *package = &packages[socket->id];
		unsigned long flags = sim_socket_enter(socket);

		for (i = 0; i < SIM_DOMAINS; i++)
			write_energy(&package->energy[i], socket->now,
				     -min_t(u64, distance, U32_MAX));
		sim_tally_write(&package->smis, socket->now, -min_t(u64, distance, U32_MAX));
		preset_scope(&package->whole, socket->now, distance);
		for (i = 0; i < MAX_CORES; i++)
			preset_scope(&package->cores[i], socket->now, distance);
		sim_socket_leave(socket, flags);
	}
}

void sim_power_set_fault(const struct sim_socket *socket, enum sim_fault fault)
{
	struct package *package = &packages[socket->id];

	*(sim_machine.running ? &package->fault : &package->boot_fault) = fault;
}

/* C1 is the time that the core's busiest thread and its deeper states leave. */
void sim_power_update_c1(unsigned int cpu)
{
	struct scope *core = core_of(cpu);
	u64 all = sim_ticks_per_second(SIM_PER_MILLE), taken = 0;
	unsigned int thread, state;

	for_each_cpu(thread, topology_sibling_cpumask(cpu))
		taken = max(taken, sim_threads[thread].rates[SIM_REFERENCE_CYCLES]);
	for (state = 2; state <= DEEPEST_STATE; state++)
		taken += core->states[state].per_second;
	sim_tally_set_rate(&core->states[1], sim_socket_of(cpu)->now, all - min(all, taken));
}

static u8 counting_domains(const struct sim_socket *socket)
{
	return processor->domains | packages[socket->id].powered;
}

static bool exists(const struct sim_socket *socket, struct power_register reg)
{
	switch (reg.role) {
	case ROLE_ENERGY:
		return (counting_domains(socket) | processor->dead_domains) & BIT(reg.index);
	case ROLE_PACKAGE_STATE:
		return processor->package_states & BIT(reg.index);
	case ROLE_CORE_STATE:
		return processor->core_states & BIT(reg.index);
	case ROLE_MODULE_STATE:
		return processor->has_module_c6;
	case ROLE_SMI_COUNT:
		return true;
	default:
		return processor->model;
	}
}

static u64 load(const struct sim_socket *socket, struct power_register reg)
{
	const struct package *package = &packages[socket->id];
	const struct scope *core = core_of(smp_processor_id());

	switch (reg.role) {
	case ROLE_UNITS:
		return TIME_AND_POWER_UNITS | processor->energy_exponent << 8;
	case ROLE_ENERGY:
		if (!(counting_domains(socket) & BIT(reg.index)))
			return 0;
		if (reg.index == SIM_DRAM &&
		    sim_chosen(socket, SIM_CHOICE_DRAM_ENERGY) == SIM_DRAM_ENERGY_STUCK)
			return STUCK_ENERGY;
		return lower_32_bits(sim_tally_read(&package->energy[reg.index], socket->now) /
				     SIM_PER_MILLE);
	case ROLE_SMI_COUNT:
		return lower_32_bits(sim_tally_read(&package->smis, socket->now));
	case ROLE_TJMAX:
		return TJMAX << 16;
	case ROLE_PACKAGE_STATE:
		return sim_tally_read(&package->whole.states[reg.index], socket->now);
	case ROLE_PACKAGE_THERMAL:
		return VALID_TO_ONE_DEGREE | package->whole.headroom << 16;
	case ROLE_CORE_THERMAL:
		return VALID_TO_ONE_DEGREE | core->headroom << 16;
	default:
		return sim_tally_read(&core->states[reg.index], socket->now);
	}
}

static int write_msr(const struct sim_access *access, struct power_register reg,
		     enum sim_fault fault)
{
	bool present = exists(access->socket, reg);

	/* A thermal status has log bits, which a write clears. The model never sets them. */
	if (present && (reg.role == ROLE_PACKAGE_THERMAL || reg.role == ROLE_CORE_THERMAL)) {
		sim_illegal_for_pcmon(access, "a thermal log");
		return fault == SIM_FAULT_FAULT ? -EIO : 0;
	}
	sim_illegal(access, present ? "read-only" : "no such register");
	return -EIO;
}

static int read_msr(struct sim_access *access, struct power_register reg, enum sim_fault fault)
{
	if (fault == SIM_FAULT_ZERO || fault == SIM_FAULT_ONES)
		access->value = fault == SIM_FAULT_ONES ? U64_MAX : 0;
	else if (fault == SIM_FAULT_NONE && exists(access->socket, reg))
		access->value = load(access->socket, reg);
	else
		return -EIO;
	return 0;
}

bool sim_power_has_msr(u32 address)
{
	return address < ARRAY_SIZE(msrs) && msrs[address].role != ROLE_QEMU && processor;
}

int sim_power_access_msr(struct sim_access *access)
{
	struct sim_socket *socket = sim_socket_of(raw_smp_processor_id());
	struct power_register reg = msrs[access->address];
	unsigned long flags = sim_socket_enter(socket);
	/* Linux reads the SMI count without a check for a fault. */
	enum sim_fault fault =
		reg.role == ROLE_SMI_COUNT ? SIM_FAULT_NONE : packages[socket->id].fault;
	int error;

	access->socket = socket;
	error = access->write ? write_msr(access, reg, fault) : read_msr(access, reg, fault);
	if (error && !access->checked)
		sim_illegal(access, "a fault that the caller does not handle");
	sim_uncore_account(access);
	sim_socket_leave(socket, flags);
	return error;
}

/* A count of @domain is 2^-this joules. */
static unsigned int exponent_of(enum sim_domain domain)
{
	if (domain == SIM_DRAM && processor->dram_exponent)
		return processor->dram_exponent;
	if (domain == SIM_PLATFORM && processor->platform_counts_joules)
		return 0;
	return processor->energy_exponent;
}

void sim_set_power(struct sim_request *request)
{
	static const char *const names[SIM_DOMAINS] = {
		[SIM_PACKAGE] = "package", [SIM_DRAM] = "dram",		[SIM_PP0] = "pp0",
		[SIM_PP1] = "pp1",	   [SIM_PLATFORM] = "platform",
	};
	struct sim_socket *socket = sim_parse_socket(request);
	enum sim_domain domain = sim_choice(request, "domain", names, ARRAY_SIZE(names));
	u64 milliwatts = sim_number(request, "MILLIWATTS", 0, MAX_MILLIWATTS);
	struct package *package = &packages[socket->id];
	unsigned long flags;

	if (!((processor->domains | processor->optional_domains) & BIT(domain)))
		sim_fail(request, "this CPU has no %s domain", names[domain]);
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	package->powered |= BIT(domain);
	sim_tally_set_rate(&package->energy[domain], socket->now,
			   milliwatts << exponent_of(domain));
	sim_socket_leave(socket, flags);
}

void sim_set_smi(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);
	u64 rate = sim_number(request, "PER_S", 0, MAX_SMI_RATE);
	unsigned long flags;

	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	sim_tally_set_rate(&packages[socket->id].smis, socket->now, rate);
	sim_socket_leave(socket, flags);
}

static void set_idle(struct sim_request *request, struct sim_socket *socket, struct scope *scope,
		     u16 states)
{
	unsigned int state = sim_number(request, "STATE", 2, DEEPEST_STATE);
	u64 rate = sim_ticks_per_second(sim_number(request, "PER_MILLE", 0, SIM_PER_MILLE));
	unsigned long flags;

	if (!(states & BIT(state)))
		sim_fail(request, "this CPU has no such C%u", state);
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(socket);
	sim_tally_set_rate(&scope->states[state], socket->now, rate);
	sim_socket_leave(socket, flags);
}

void sim_set_package_idle(struct sim_request *request)
{
	struct sim_socket *socket = sim_parse_socket(request);

	set_idle(request, socket, &packages[socket->id].whole, processor->package_states);
}

void sim_set_core_idle(struct sim_request *request)
{
	unsigned int cpu = sim_parse_cpu(request);
	struct sim_socket *socket = sim_socket_of(cpu);
	unsigned long flags;

	set_idle(request, socket, core_of(cpu), processor->core_states);
	flags = sim_socket_enter(socket);
	sim_power_update_c1(cpu);
	sim_socket_leave(socket, flags);
}

static void set_thermal(struct sim_request *request, struct scope *scope)
{
	unsigned int headroom = sim_number(request, "HEADROOM", 0, MAX_HEADROOM);

	if (!processor->model)
		sim_fail(request, "this CPU has no thermal sensor");
	if (sim_parsed(request))
		WRITE_ONCE(scope->headroom, headroom);
}

void sim_set_package_thermal(struct sim_request *request)
{
	set_thermal(request, &packages[sim_parse_socket(request)->id].whole);
}

void sim_set_core_thermal(struct sim_request *request)
{
	set_thermal(request, core_of(sim_parse_cpu(request)));
}

/* QEMU's CPUID has no thermal sensors, and Linux reads it again whenever a CPU comes online. */
static int announce_sensors(unsigned int cpu)
{
	static const unsigned int features[] = { X86_FEATURE_DTHERM, X86_FEATURE_PTS };
	unsigned int i;

	if (topology_core_id(cpu) >= MAX_CORES)
		return -ERANGE;
	if (!sim_cores_are_visible())
		return 0;
	for (i = 0; i < ARRAY_SIZE(features); i++) {
		set_cpu_cap(&cpu_data(cpu), features[i]);
		set_cpu_cap(&boot_cpu_data, features[i]);
	}
	return 0;
}

void sim_power_start(struct sim_request *request)
{
	if (cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "xeonsim:online", announce_sensors, NULL) < 0)
		sim_fail(request, "a socket can have at most %d cores", MAX_CORES);
	else
		processor = sim_find_processor();
}
