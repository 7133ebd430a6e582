// SPDX-License-Identifier: GPL-2.0-only
/* The power view: each socket's power, energy, package C-states, thermal headroom and uncore clock. */
#include "model/view.h"
#include "util/memory.h"
#include "views.h"

#define STATES "package idle states"
#define TIME_SUFFIX "_time"

static void derive_joules(const struct derivation *from, struct pcmon_value *joules)
{
	derive_sum(from, joules);
	if (!from->frame->totals)
		joules->value *= frame_seconds(from->frame);
}

/* Gives a socket's rate, such as the share of the time in a C-state, or the mean of all sockets'. */
static void derive_mean_rate(const struct derivation *from, struct pcmon_value *rate)
{
	size_t position = 0, sockets = 0;
	struct derivation socket;
	double sum = 0;

	for (; derivation_next(from, PCMON_SCOPE_SOCKET, &position, &socket); sockets++)
		sum += derivation_rate(&socket, 0);
	derive_sum(from, rate);
	rate->value = sum / (double)sockets;
}

static void derive_gigahertz(const struct derivation *from, struct pcmon_value *gigahertz)
{
	derive_mean_rate(from, gigahertz);
	gigahertz->value /= 1e9;
}

static void derive_rest(const struct derivation *from, struct pcmon_value *rest)
{
	derive_sum(from, rest);
	rest->value = rest->value > 1 ? 0 : 1 - rest->value;
}

static struct column share_column(const char *name, const char *heading, const char *description)
{
	return (struct column){ .name = name,
				.heading = heading,
				.section = STATES,
				.description = description,
				.unit = UNIT_RATIO,
				.decimals = 6 };
}

/*
 * Adds the column for a C-state's share, and returns its name: "package_c6" for the metric
 * "package_c6_time".
 */
static const char *add_state(struct columns *columns, const struct pcmon_metric *time)
{
	int length = (int)(strlen(time->name) - strlen(TIME_SUFFIX));
	const char *name = columns_keep(columns, format_string("%.*s", length, time->name));
	const char *heading = columns_keep(
		columns, format_string("package\nC%s", name + strcspn(name, "0123456789")));
	struct column share = share_column(
		name, heading, "the share of the time that the package spent in that state");

	share.inputs[0] = time->name;
	share.derive = derive_mean_rate;
	columns_add(columns, &share);
	return name;
}

/*
 * Adds a column for each C-state that the module counts, and before them package_c0, which is the
 * remainder.
 */
static void add_states(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	struct column awake =
		share_column("package_c0", "package\nC0",
			     "the share of the time that the package spent in no idle state");
	size_t position = columns->count;

	awake.derive = derive_rest;
	for (; *catalogue; catalogue++) {
		const char *name;

		if (strcmp((*catalogue)->group, "package_cstate") != 0)
			continue;
		if (columns->count == position)
			columns_add(columns, &awake);
		name = add_state(columns, *catalogue);
		column_add_input(&columns->items[position], name);
	}
}

/* On some CPUs the clock needs a counter of each cache slice, so it is in the background. */
static const struct column clock_columns[] = {
	{
		.name = "uncore_frequency",
		.heading = "uncore\nclock",
		.section = "uncore",
		.description = "the mean clock of the mesh and the last-level cache",
		.unit = "GHz",
		.decimals = 6,
		.inputs = { "uncore_clock" },
		.derive = derive_gigahertz,
	},
	{ .name = "uncore_clock", .hidden = true, .mode = PCMON_MODE_BACKGROUND },
};

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	bool has_platform = pcmon_metric_find(catalogue, "platform_energy");

	/* Most boards do not report the platform's energy. */
	for (size_t i = 0; i < columns->count; i++)
		if (strncmp(columns->items[i].name, "platform_", strlen("platform_")) == 0)
			columns->items[i].hidden = !has_platform;
	add_states(columns, catalogue);
	if (!pcmon_metric_find(catalogue, "uncore_clock"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(clock_columns); i++)
		columns_add(columns, &clock_columns[i]);
}

#define WATTS(domain, title)                                                                  \
	.name = domain "_energy", .heading = title "\npower", .unit = "W", .total_unit = "J", \
	.decimals = 6
#define JOULES(domain, title)                                                                     \
	.name = domain "_joules", .heading = title "\nenergy", .section = "energy in the sample", \
	.description = domain "_energy over the sample's span", .unit = "J", .decimals = 6,       \
	.inputs = { domain "_energy" }, .derive = derive_joules

static const struct column columns[] = {
	{ WATTS("package", "package") },
	{ WATTS("dram", "DRAM") },
	{ WATTS("pp0", "cores") },
	{ WATTS("pp1", "graphics") },
	{ WATTS("platform", "platform") },
	{ .name = "thermal_headroom", .heading = "thermal\nheadroom", .unit = "degC" },
	{ JOULES("package", "package") },
	{ JOULES("dram", "DRAM") },
	{ JOULES("pp0", "cores") },
	{ JOULES("pp1", "graphics") },
	{ JOULES("platform", "platform") },
};

const struct view power_view = {
	.name = "power",
	.summary = "each socket's power, energy, idle states, thermal headroom and uncore clock",
	.help = "Energy is a known side channel, so an interval other than whole seconds needs CAP_SYS_ADMIN.\n",
	.columns = columns,
	.column_count = ARRAY_SIZE(columns),
	.adapt = adapt,
};
