// SPDX-License-Identifier: GPL-2.0-only
/* Adds the rows of logical CPUs, and sums their values. See cpu_rows.h. */
#include <stdio.h>

#include "cpu_rows.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"

/*
 * If the counters' span differs from the sample's by more than this, and by more than a tenth of
 * the sample, their values are marked as estimates.
 */
#define LATE_NS (20 * NS_PER_MS)

struct presence {
	bool was_offline, is_offline; /* at the sample's start and end */
};

int cpu_rows_open(struct cpu_rows *rows)
{
	int status = cpus_read(&rows->cpus, SYSFS_DEVICES);

	rows->presences = allocate(rows->cpus.count, sizeof(*rows->presences));
	return status;
}

void cpu_rows_release(struct cpu_rows *rows)
{
	cpus_release(&rows->cpus);
	free(rows->presences);
}

void cpu_rows_start(struct cpu_rows *rows)
{
	rows->origin_ns = monotonic_ns();
	rows->end_ns = rows->origin_ns;
}

void cpu_rows_sample(struct cpu_rows *rows)
{
	char online[CPU_LIST_BYTES];
	size_t known = 0;

	rows->start_ns = rows->end_ns;
	rows->end_ns = monotonic_ns();
	if (!read_sysfs_line(SYSFS_DEVICES, ONLINE_CPUS, online, sizeof(online)))
		return;
	for (size_t i = 0; i < rows->cpus.count; i++) {
		struct presence *presence = &rows->presences[i];

		presence->was_offline = presence->is_offline;
		presence->is_offline = !cpu_list_has(online, rows->cpus.items[i].number);
		known += !presence->is_offline;
	}
	rows->has_uncounted_cpu = cpu_list_count(online) > known;
	rows->had_uncounted_cpu |= rows->has_uncounted_cpu;
}

static struct row *socket_row(struct frame *frame, unsigned int socket)
{
	char name[32];
	struct row *row;

	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->socket == (int)socket &&
		    row_is(frame->rows[i], PCMON_SCOPE_SOCKET))
			return frame->rows[i];
	snprintf(name, sizeof(name), "socket%u", socket);
	row = frame_add_row(frame, frame->rows[0], pcmon_scope_name(PCMON_SCOPE_SOCKET), name);
	row->socket = (int)socket;
	return row;
}

static struct row *find_cpu_row(const struct frame *frame, const struct cpu *cpu)
{
	char name[32];

	snprintf(name, sizeof(name), CORE_ROW_PREFIX "%u", cpu->number);
	for (size_t i = 0; i < frame->row_count; i++)
		if (strcmp(frame->rows[i]->name, name) == 0)
			return frame->rows[i];
	return NULL;
}

static struct row *cpu_row_below(struct frame *frame, struct row *parent, const struct cpu *cpu)
{
	struct row *row = find_cpu_row(frame, cpu);
	char name[32];

	if (row)
		return row;
	snprintf(name, sizeof(name), CORE_ROW_PREFIX "%u", cpu->number);
	row = frame_add_row(frame, parent, CORE_SCOPE, name);
	if (cpu->kind >= CORE_EFFICIENT)
		row->flags = ROW_EFFICIENT_CORE;
	return row;
}

struct row *cpu_row(struct frame *frame, const struct cpu *cpu)
{
	return cpu_row_below(frame, socket_row(frame, cpu->socket), cpu);
}

/* Some kernels number the dies across sockets, so a die is named by its position in its socket. */
struct row *cpu_row_in_die(const struct cpu_rows *rows, struct frame *frame, const struct cpu *cpu)
{
	struct row *socket = socket_row(frame, cpu->socket), *row = find_cpu_row(frame, cpu);
	unsigned int dies = 0;
	char name[32];

	if (row)
		return row;
	for (const struct cpu *other = rows->cpus.items; other < cpu; other++)
		if (other->socket == cpu->socket && other->die == cpu->die)
			return cpu_row_below(frame, cpu_row(frame, other)->parent, cpu);
	for (size_t i = 0; i < frame->row_count; i++)
		dies += frame->rows[i]->parent == socket && row_is_die(frame->rows[i]);
	snprintf(name, sizeof(name), DIE_SCOPE "%u", dies);
	return cpu_row_below(frame, frame_add_row(frame, socket, DIE_SCOPE, name), cpu);
}

/*
 * Whether the counters were read long after the frame's times. That happens when pcmctl falls
 * behind: the module's samples wait in a queue, but the perf counters keep running.
 */
static bool was_read_late(const struct cpu_rows *rows, const struct frame *frame)
{
	uint64_t start_ns = frame->totals ? rows->origin_ns : rows->start_ns;
	uint64_t lag_ns = llabs((int64_t)(start_ns - frame->start_ns)) +
			  llabs((int64_t)(rows->end_ns - frame->end_ns));

	return lag_ns > LATE_NS && lag_ns > (frame->end_ns - frame->start_ns) / 10;
}

void cpu_rows_add_up(const struct cpu_rows *rows, const struct frame *frame, const struct cpu *cpu,
		     struct row *row, int field)
{
	const struct presence *presence = &rows->presences[cpu - rows->cpus.items];
	struct pcmon_value *value = &row->cells[field].value;

	if (was_read_late(rows, frame))
		pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED,
				    "it was read late, so it covers a slightly different time");
	/*
	 * A CPU that was offline for the whole sample did no work, so the sums are complete without
	 * it.
	 */
	if (!frame->totals && presence->was_offline && presence->is_offline)
		return;

	while ((row = row->parent)) {
		pcmon_value_add(&row->cells[field].value, value);
		if (frame->totals ? rows->had_uncounted_cpu : rows->has_uncounted_cpu)
			pcmon_value_degrade(
				&row->cells[field].value, PCMON_STATUS_DISTURBED,
				"a CPU that came online after the start is not counted");
	}
}
