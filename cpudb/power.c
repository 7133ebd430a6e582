// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/*
 * The metrics, box types and MSRs of a package's energy, idle states and temperature. They are the
 * same on every CPU that has them, except for the units of DRAM's and the platform's energy.
 */

#include "power.h"
#include "rows.h"

/* These boxes have no control register, but an event's config must not be 0. */
#define ONLY_EVENT 1

/* An energy counter advances about once a millisecond. */
#define LONGEST_REST_MS 50

/* What the types of all energy counters share. 2^27 counts a second is 2 kW in the finest unit. */
#define ENERGY_BOX(box_name, event)                                                               \
	.name = (box_name), .perf_pmu = "power", .perf_event = (event), .scope = PCMON_SCOPE_BOX, \
	.access = CPUDB_ACCESS_MSR, .layout = { .counters = 1, .width = 32 }, .rate_bits = 27

static const struct cpudb_metric package_energy = {
	.name = "package_energy",
	.group = "energy",
	.unit = "J",
	.description = "used by the package",
	.scope = PCMON_SCOPE_SOCKET,
};

static const struct cpudb_event package_energy_events[] = {
	{ .metric = &package_energy,
	  .config = ONLY_EVENT,
	  .flags = PCMON_METRIC_SENSITIVE,
	  .probed_divisor = CPUDB_DIVISOR_ENERGY_UNIT },
	{},
};

static const struct cpudb_box_type package_energy_box = {
	ENERGY_BOX("package_energy", "energy-pkg"),
	.longest_rest_ms = LONGEST_REST_MS,
	.events = package_energy_events,
};

const struct cpudb_box_probe cpudb_package_energy = {
	.type = &package_energy_box,
	.method = CPUDB_PROBE_ENERGY,
	.msr = 0x611,
};

static const struct cpudb_metric pp0_energy = {
	.name = "pp0_energy",
	.group = "energy",
	.unit = "J",
	.description = "the cores' part of the package's",
	.scope = PCMON_SCOPE_SOCKET,
};

static const struct cpudb_event pp0_energy_events[] = {
	{ .metric = &pp0_energy,
	  .config = ONLY_EVENT,
	  .flags = PCMON_METRIC_SENSITIVE,
	  .probed_divisor = CPUDB_DIVISOR_ENERGY_UNIT },
	{},
};

static const struct cpudb_box_type pp0_energy_box = {
	ENERGY_BOX("pp0_energy", "energy-cores"),
	.longest_rest_ms = LONGEST_REST_MS,
	.events = pp0_energy_events,
};

const struct cpudb_box_probe cpudb_pp0_energy = {
	.type = &pp0_energy_box,
	.method = CPUDB_PROBE_ENERGY,
	.msr = 0x639,
};

static const struct cpudb_metric pp1_energy = {
	.name = "pp1_energy",
	.group = "energy",
	.unit = "J",
	.description = "the graphics' part of the package's",
	.scope = PCMON_SCOPE_SOCKET,
};

static const struct cpudb_event pp1_energy_events[] = {
	{ .metric = &pp1_energy,
	  .config = ONLY_EVENT,
	  .flags = PCMON_METRIC_SENSITIVE,
	  .probed_divisor = CPUDB_DIVISOR_ENERGY_UNIT },
	{},
};

/* The graphics can be switched off, so this is the one energy counter that may stand still. */
static const struct cpudb_box_type pp1_energy_box = {
	ENERGY_BOX("pp1_energy", "energy-gpu"),
	.events = pp1_energy_events,
};

const struct cpudb_box_probe cpudb_pp1_energy = {
	.type = &pp1_energy_box,
	.method = CPUDB_PROBE_ENERGY,
	.msr = 0x641,
};

#define DRAM_ENERGY_MSR 0x619

static const struct cpudb_metric dram_energy = {
	.name = "dram_energy",
	.group = "energy",
	.unit = "J",
	.description = "used by the socket's DRAM, which the package's leaves out",
	.scope = PCMON_SCOPE_SOCKET,
};

static const struct cpudb_event dram_energy_events[] = {
	{ .metric = &dram_energy,
	  .config = ONLY_EVENT,
	  .flags = PCMON_METRIC_SENSITIVE,
	  .probed_divisor = CPUDB_DIVISOR_ENERGY_UNIT },
	{},
};

static const struct cpudb_box_type dram_energy_box = {
	ENERGY_BOX("dram_energy", "energy-ram"),
	.longest_rest_ms = LONGEST_REST_MS,
	.events = dram_energy_events,
};

const struct cpudb_box_probe cpudb_dram_energy = {
	.type = &dram_energy_box,
	.method = CPUDB_PROBE_ENERGY,
	.msr = DRAM_ENERGY_MSR,
};

static const struct cpudb_event dram_energy_unverified_events[] = {
	{ .metric = &dram_energy,
	  .config = ONLY_EVENT,
	  .flags = PCMON_METRIC_SENSITIVE | PCMON_METRIC_UNVERIFIED,
	  .probed_divisor = CPUDB_DIVISOR_ENERGY_UNIT },
	{},
};

static const struct cpudb_box_type dram_energy_unverified_box = {
	ENERGY_BOX("dram_energy", "energy-ram"),
	.longest_rest_ms = LONGEST_REST_MS,
	.events = dram_energy_unverified_events,
};

const struct cpudb_box_probe cpudb_dram_energy_unverified = {
	.type = &dram_energy_unverified_box,
	.method = CPUDB_PROBE_ENERGY,
	.msr = DRAM_ENERGY_MSR,
};

static const struct cpudb_event dram_energy_fixed_unit_events[] = {
	{ .metric = &dram_energy,
	  .config = ONLY_EVENT,
	  .flags = PCMON_METRIC_SENSITIVE,
	  .divisor = 1 << 16 },
	{},
};

static const struct cpudb_box_type dram_energy_fixed_unit_box = {
	ENERGY_BOX("dram_energy", "energy-ram"),
	.longest_rest_ms = LONGEST_REST_MS,
	.events = dram_energy_fixed_unit_events,
};

const struct cpudb_box_probe cpudb_dram_energy_fixed_unit = {
	.type = &dram_energy_fixed_unit_box,
	.method = CPUDB_PROBE_ENERGY,
	.msr = DRAM_ENERGY_MSR,
};

static const struct cpudb_metric platform_energy = {
	.name = "platform_energy",
	.group = "energy",
	.unit = "J",
	.description = "used by the whole machine, as its board reports to one socket",
	.scope = PCMON_SCOPE_SOCKET,
};

/*
 * Defines the event, the box type and the probe of the platform's energy in one unit. The board feeds
 * this counter, at a pace that no source gives.
 */
#define PLATFORM_ENERGY(variant, unit, more_flags)                \
	static const struct cpudb_event variant##_events[] = {    \
		{ .metric = &platform_energy,                     \
		  .config = ONLY_EVENT,                           \
		  .flags = PCMON_METRIC_SENSITIVE | (more_flags), \
		  .probed_divisor = (unit) },                     \
		{},                                               \
	};                                                        \
	static const struct cpudb_box_type variant##_box = {      \
		ENERGY_BOX("platform_energy", "energy-psys"),     \
		.longest_rest_ms = 500,                           \
		.once_in_machine = true,                          \
		.events = variant##_events,                       \
	};                                                        \
	const struct cpudb_box_probe cpudb_##variant = {          \
		.type = &variant##_box,                           \
		.method = CPUDB_PROBE_ENERGY,                     \
		.msr = 0x64d,                                     \
	}

PLATFORM_ENERGY(platform_energy, CPUDB_DIVISOR_ENERGY_UNIT, 0);
PLATFORM_ENERGY(platform_energy_unverified, CPUDB_DIVISOR_ENERGY_UNIT, PCMON_METRIC_UNVERIFIED);
PLATFORM_ENERGY(platform_energy_in_joules, CPUDB_DIVISOR_IN_TABLE, 0);

/*
 * Defines the metric, the event, the box type and the probe for the time that a package spends in
 * one idle state. The MSR counts ticks of the time stamp counter.
 */
#define PACKAGE_IDLE_STATE(state, address)                                           \
	static const struct cpudb_metric c##state##_time = {                         \
		.name = "package_c" #state "_time",                                  \
		.group = "package_cstate",                                           \
		.unit = "s",                                                         \
		.description = "time that the package spent in idle state C" #state, \
		.scope = PCMON_SCOPE_SOCKET,                                         \
	};                                                                           \
	static const struct cpudb_event c##state##_events[] = {                      \
		{ .metric = &c##state##_time,                                        \
		  .config = ONLY_EVENT,                                              \
		  .probed_divisor = CPUDB_DIVISOR_TSC_RATE },                        \
		{},                                                                  \
	};                                                                           \
	static const struct cpudb_box_type c##state##_box = {                        \
		.name = "package_c" #state,                                          \
		.perf_pmu = "cstate_pkg",                                            \
		.perf_event = "c" #state "-residency",                               \
		.scope = PCMON_SCOPE_BOX,                                            \
		.access = CPUDB_ACCESS_MSR,                                          \
		.layout = { .counters = 1, .width = 64 },                            \
		.rate_bits = USUAL_RATE_BITS,                                        \
		.events = c##state##_events,                                         \
	};                                                                           \
	const struct cpudb_box_probe cpudb_package_c##state = {                      \
		.type = &c##state##_box,                                             \
		.method = CPUDB_PROBE_RESIDENCY,                                     \
		.msr = (address),                                                    \
	}

PACKAGE_IDLE_STATE(2, 0x60d);
PACKAGE_IDLE_STATE(3, 0x3f8);
PACKAGE_IDLE_STATE(6, 0x3f9);
PACKAGE_IDLE_STATE(7, 0x3fa);
PACKAGE_IDLE_STATE(8, 0x630);
PACKAGE_IDLE_STATE(10, 0x632);

static const struct cpudb_metric thermal_headroom = {
	.name = "thermal_headroom",
	.group = "thermal",
	.unit = "degC",
	.description = "how far the package is below its temperature limit",
	.scope = PCMON_SCOPE_SOCKET,
};

static const struct cpudb_event thermal_events[] = {
	{ .metric = &thermal_headroom, .config = ONLY_EVENT, .flags = PCMON_METRIC_GAUGE },
	{},
};

/* Linux has no PMU for the temperature. */
static const struct cpudb_box_type thermal_box = {
	.name = "thermal",
	.scope = PCMON_SCOPE_BOX,
	.access = CPUDB_ACCESS_MSR,
	.layout = { .counters = 1, .width = 64 },
	.gauge = CPUDB_BITS(22, 16),
	.gauge_valid = CPUDB_BIT(31),
	.events = thermal_events,
};

const struct cpudb_box_probe cpudb_thermal_headroom = {
	.type = &thermal_box,
	.method = CPUDB_PROBE_THERMAL,
	.msr = 0x1b1,
};
