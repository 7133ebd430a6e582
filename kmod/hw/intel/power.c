// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks which of a package's energy, idle-state and temperature MSRs work, and adds a box for
 * each. It also reads the units in which they count.
 */

#include <linux/bitfield.h>
#include <asm/tsc.h>

#include "hw/inventory.h"
#include "power.h"

#define MSR_ENERGY_UNIT 0x606
#define ENERGY_UNIT_BITS GENMASK(12, 8)

/* Indexed by enum cpudb_probed_divisor. The values are the same on all sockets of a machine. */
static u64 divisors[CPUDB_DIVISORS];

u64 pcmon_probed_divisor(enum cpudb_probed_divisor divisor)
{
	return divisors[divisor];
}

/*
 * Adds the box for one MSR. @count is the MSR's present value if it is a counter, and otherwise 0.
 */
static int add_box(struct pcmon_socket *socket, const struct cpudb_box_probe *probe, u64 count)
{
	struct pcmon_box *box = pcmon_box_add(socket, probe->type, 0, probe->msr);

	if (!box)
		return -ENOMEM;
	strscpy(box->name, probe->type->name, sizeof(box->name));
	box->guessed = true;
	box->never_zero = count;
	box->checks.last_count = count;
	return 0;
}

/*
 * Returns n where a joule is 2^n counts, or 0 if that cannot be read. Every supported CPU has it.
 */
static unsigned int energy_unit_bits(struct pcmon_socket *socket)
{
	u64 unit;

	if (pcmon_socket_read_msr(socket, MSR_ENERGY_UNIT, &unit))
		return 0;
	return FIELD_GET(ENERGY_UNIT_BITS, unit);
}

/* An energy counter that reads 0 has never counted, which means that the CPU lacks it. */
int pcmon_energy_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	unsigned int bits = energy_unit_bits(socket);
	u64 count;

	if (probe->type->once_in_machine && pcmon_machine_has_type(probe->type))
		return 0;
	if (!bits || pcmon_socket_read_msr(socket, probe->msr, &count) || !lower_32_bits(count))
		return 0;
	divisors[CPUDB_DIVISOR_ENERGY_UNIT] = BIT_ULL(bits);
	return add_box(socket, probe, count);
}

/*
 * An idle state that was never entered reads 0. That is accepted if the energy unit can be read,
 * which shows that the package's MSRs work.
 */
int pcmon_residency_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	u64 count;

	divisors[CPUDB_DIVISOR_TSC_RATE] = tsc_khz * 1000ULL;
	if (!tsc_khz || pcmon_socket_read_msr(socket, probe->msr, &count) ||
	    (!count && !energy_unit_bits(socket)))
		return 0;
	return add_box(socket, probe, count);
}

int pcmon_thermal_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe)
{
	return add_box(socket, probe, 0);
}
