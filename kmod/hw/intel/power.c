// SPDX-License-Identifier: GPL-2.0-only

#include <linux/bitfield.h>
#include <asm/tsc.h>

#include "power.h"

#define MSR_ENERGY_UNIT 0x606
#define ENERGY_UNIT_BITS GENMASK(12, 8)

/* All sockets of a machine agree on these. */
static u64 counts_a_joule;
static u64 ticks_a_second;

static u32 msr_of(const struct cpudb_box_probe *set)
{
	return container_of(set, struct pcmon_msr_set, set)->msr;
}

/* @count is what its MSR holds now, or 0 if that is of no use. */
static int add_box(struct pcmon_socket *socket, const struct cpudb_box_probe *set, u64 count)
{
	struct pcmon_box *box = pcmon_box_add(socket, set->type, 0, msr_of(set));

	if (!box)
		return -ENOMEM;
	strscpy(box->name, set->type->name, sizeof(box->name));
	box->guessed = true;
	box->never_zero = count;
	box->checks.last_count = count;
	return 0;
}

/* Every supported CPU states one. Returns 0 if it cannot be read. */
static unsigned int energy_unit_bits(struct pcmon_socket *socket)
{
	u64 unit;

	if (pcmon_socket_read_msr(socket, MSR_ENERGY_UNIT, &unit))
		return 0;
	return FIELD_GET(ENERGY_UNIT_BITS, unit);
}

/* A domain that reads 0 is absent, not idle. */
static int probe_energy(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	unsigned int bits = energy_unit_bits(socket);
	u64 count;

	if (!bits || pcmon_socket_read_msr(socket, msr_of(set), &count) || !lower_32_bits(count))
		return 0;
	counts_a_joule = BIT_ULL(bits);
	return add_box(socket, set, count);
}

/* A state that was never entered reads 0, which is believed if the package's other MSRs work. */
static int probe_residency(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	u64 count;

	ticks_a_second = tsc_khz * 1000ULL;
	if (!ticks_a_second || pcmon_socket_read_msr(socket, msr_of(set), &count) ||
	    (!count && !energy_unit_bits(socket)))
		return 0;
	return add_box(socket, set, count);
}

static int probe_thermal(struct pcmon_socket *socket, const struct cpudb_box_probe *set)
{
	return add_box(socket, set, 0);
}

#define METRIC(id, group, unit, meaning) \
	(&(const struct cpudb_metric){ id, group, unit, meaning, PCMON_SCOPE_SOCKET })

/* The rest are the fields of its one event. */
#define COUNTER(id, bits, most_bits, ...)                                       \
	.name = (id), .scope = PCMON_SCOPE_BOX, .access = CPUDB_ACCESS_MSR,     \
	.layout = { .counters = 1, .width = (bits) }, .rate_bits = (most_bits), \
	.events = (const struct cpudb_event[])                                  \
	{                                                                       \
		{ .config = 1, __VA_ARGS__ },                                   \
		{                                                               \
		}                                                               \
	}

/* 2^27 counts a second is 2 kW in the finest unit. */
#define ENERGY(variable, id, address, meaning, more_flags, unit, always_on)                 \
	static const struct cpudb_box_type variable##_type = {                              \
		.never_rests = (always_on),                                                 \
		COUNTER(id, 32, 27, .metric = METRIC(id, "energy", "J", meaning),           \
			.flags = PCMON_METRIC_SENSITIVE | (more_flags), unit)               \
	};                                                                                  \
	const struct pcmon_msr_set pcmon_##variable = { { &variable##_type, probe_energy }, \
							address }

#define STATED_UNIT .probed_divisor = &counts_a_joule
#define DRAM_ENERGY(variable, more_flags, unit)                                               \
	ENERGY(variable, "dram_energy", 0x619,                                                \
	       "used by the socket's DRAM, which the package's leaves out", more_flags, unit, \
	       true)

/* The package, DRAM and the core that reads them always draw power. The graphics may be off. */
ENERGY(package_energy, "package_energy", 0x611, "used by the package", 0, STATED_UNIT, true);
ENERGY(pp0_energy, "pp0_energy", 0x639, "the cores' part of the package's", 0, STATED_UNIT, true);
ENERGY(pp1_energy, "pp1_energy", 0x641, "the graphics' part of the package's", 0, STATED_UNIT,
       false);
DRAM_ENERGY(dram_energy, 0, STATED_UNIT);
DRAM_ENERGY(dram_energy_unverified, PCMON_METRIC_UNVERIFIED, STATED_UNIT);
DRAM_ENERGY(dram_energy_fixed_unit, 0, .divisor = 1 << 16);

/* In ticks of the time stamp counter. */
#define RESIDENCY(state, address)                                                       \
	static const struct cpudb_box_type c##state##_type = { COUNTER(                 \
		"package_c" #state, 64, 38,                                             \
		.metric = METRIC("package_c" #state "_time", "package_cstate", "s",     \
				 "time that the package spent in idle state C" #state), \
		.probed_divisor = &ticks_a_second) };                                   \
	const struct pcmon_msr_set pcmon_package_c##state = {                           \
		{ &c##state##_type, probe_residency }, address                          \
	}

RESIDENCY(2, 0x60d);
RESIDENCY(3, 0x3f8);
RESIDENCY(6, 0x3f9);
RESIDENCY(7, 0x3fa);
RESIDENCY(8, 0x630);
RESIDENCY(10, 0x632);

static const struct cpudb_box_type thermal_type = {
	COUNTER("thermal", 64, 0, .flags = PCMON_METRIC_GAUGE,
		.metric = METRIC("thermal_headroom", "thermal", "degC",
				 "how far the package is below its temperature limit")),
	.gauge = GENMASK(22, 16),
	.gauge_valid = BIT(31),
};

const struct pcmon_msr_set pcmon_thermal_headroom = { { &thermal_type, probe_thermal }, 0x1b1 };
