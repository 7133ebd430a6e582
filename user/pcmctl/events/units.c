// SPDX-License-Identifier: GPL-2.0-only
/* Looks up units and fields by name. The core's fields are here, and the boxes' are in cpudb/. */
#include <ctype.h>
#include <strings.h>

#include "cpudb/cpudb.h"
#include "cpudb/rows.h"
#include "units.h"

/* Linux numbers the channels of Ice Lake as if each controller had this many. */
#define NUMBERED_CHANNELS 3

/* One table serves the cores of all CPU models. */
static const struct cpudb_bit_field core_fields[] = {
	{ LONG_UMASK_FIELD(BITS(47, 40)) },
	{ CONTROL_FIELD("umask_ext", BITS(47, 40)) },
	{ CONTROL_FIELD("any", ONE_BIT(21)) },
	{ CONTROL_FIELD("in_tx", ONE_BIT(32)) },
	{ CONTROL_FIELD("in_tx_cp", ONE_BIT(33)) },
	{ CONTROL_FIELD("eq", ONE_BIT(36)) },
	{ FILTER0_FIELD("offcore_rsp", BITS(63, 0)) },
	{ FILTER0_FIELD("frontend", BITS(23, 0)) },
	{},
};

static const struct cpudb_term_rule core_rules[] = {
	{ REQUIRED_FOR("offcore_rsp", 0xb7, 0x01) },
	{ OPTIONAL_FOR("offcore_rsp", 0xb7, 0x02) },
	{ REQUIRED_FOR("offcore_rsp", 0xbb, 0x01) },
	{ REQUIRED_FOR("offcore_rsp", 0x2a, 0x01) },
	{ REQUIRED_FOR("offcore_rsp", 0x2b, 0x01) },
	{ OPTIONAL_FOR("frontend", 0xc6, 0) },
	{ OPTIONAL_FOR("frontend", 0xad, 0x40) },
	{ OPTIONAL_FOR("frontend", 0xc2, 0x04) },
	{},
};

const struct unit core_unit = {
	.name = "core",
	.enable = ONE_BIT(22),
	.fields = core_fields,
	.rules = core_rules,
};

struct alias {
	const char *other, *name;
};

/* A box can be called by any of these names, whichever of them its CPU model uses. */
static const struct alias unit_aliases[] = {
	{ .other = "cbo", .name = "cha" },    { .other = "cbox", .name = "cha" },
	{ .other = "qpi", .name = "upi" },    { .other = "xpi", .name = "upi" },
	{ .other = "qpi ll", .name = "upi" }, { .other = "upi ll", .name = "upi" },
	{ .other = "b2cmi", .name = "m2m" },  { .other = "b2upi", .name = "m3upi" },
	{ .other = "sbo", .name = "sbox" },   { .other = "mdf_sbo", .name = "mdf" },
	{ .other = "mchbm", .name = "hbm" },  { .other = "cpu", .name = "core" },
	{ .other = "", .name = "core" },      {},
};

/* The other names that PCM and perf have for some fields. */
static const struct alias field_aliases[] = {
	{ .other = "c", .name = "thresh" },    { .other = "cmask", .name = "thresh" },
	{ .other = "t", .name = "thresh" },    { .other = "e", .name = "edge" },
	{ .other = "i", .name = "inv" },       { .other = "u", .name = "umask" },
	{ .other = "amt", .name = "any" },     { .other = "tx", .name = "in_tx" },
	{ .other = "cp", .name = "in_tx_cp" }, { .other = "ocr_msr_val", .name = "offcore_rsp" },
	{ .other = "opc0", .name = "opc" },    {},
};

/* Takes a hyphen and a number below 256 from the start of @rest. */
static bool take_number(const char **rest, int base, unsigned int *number)
{
	char *end;
	unsigned long value;

	if ((*rest)[0] != '-' || !isxdigit((unsigned char)(*rest)[1]))
		return false;
	value = strtoul(*rest + 1, &end, base);
	*number = (unsigned int)value;
	*rest = end;
	return value <= UINT8_MAX;
}

bool cpu_id_parse(const char *string, struct cpu_id *id)
{
	const char *rest = strchr(string, '-');

	*id = (struct cpu_id){ .intel = !strncasecmp(string, "GenuineIntel-", 13) };
	return rest && take_number(&rest, 10, &id->family) && take_number(&rest, 16, &id->model) &&
	       (!*rest || (take_number(&rest, 16, &id->stepping) && !*rest));
}

/* Returns the usual form of a name: without @prefix, and with any alias replaced. */
static const char *resolve(const struct alias *alias, const char *name, const char *prefix)
{
	if (strncasecmp(name, prefix, strlen(prefix)) == 0)
		name += strlen(prefix);
	for (; alias->other; alias++)
		if (strcasecmp(alias->other, name) == 0)
			return alias->name;
	return name;
}

static struct unit unit_of_box(const struct cpudb_box_probe *probe)
{
	const struct cpudb_box_type *type = probe->type;
	struct unit unit = {
		.name = type->name,
		.type = type,
		.enable = type->enable,
		.events = type->events,
		.clock = type->clock,
		.fields = type->format->fields,
		.rules = type->format->rules,
		.filters_queue = type->format->filters_queue,
		.separate_filters = type->format->separate_filters,
		.match_hint = type->format->match_hint,
	};

	if (probe->method == CPUDB_PROBE_IMC && !probe->imc.discovered)
		unit.channels = probe->imc.channels;
	memcpy(unit.match_events, type->format->match_events, sizeof(unit.match_events));
	return unit;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct unit *)a)->name, ((const struct unit *)b)->name);
}

/* Returns the CPU's box types that take raw events, sorted by name. A NULL name ends the list. */
static const struct unit *boxes_of(const struct cpu_id *cpu)
{
	static struct unit units[CPUDB_MAX_PROBES + 1];
	const struct cpudb_model *model = cpu_model_of(cpu);
	size_t count = 0;

	for (size_t i = 0; model && model->probes[i]; i++)
		if (model->probes[i]->type->raw_config)
			units[count++] = unit_of_box(model->probes[i]);
	qsort(units, count, sizeof(*units), compare_names);
	units[count].name = NULL;
	return units;
}

const struct unit *unit_find(const struct cpu_id *cpu, const char *name)
{
	name = resolve(unit_aliases, name, "uncore_");
	if (strcasecmp(name, core_unit.name) == 0)
		return &core_unit;
	for (const struct unit *unit = boxes_of(cpu); unit->name; unit++)
		if (strcasecmp(resolve(unit_aliases, unit->name, ""), name) == 0)
			return unit;
	return NULL;
}

void unit_explain_missing(const struct cpu_id *cpu, const char *name, struct text *why)
{
	text_printf(why, "pcmon programs no '%s' counters on this CPU, only those of: core", name);
	for (const struct unit *unit = boxes_of(cpu); unit->name; unit++)
		text_printf(why, ", %s", unit->name);
}

bool unit_find_box(const struct unit *unit, uint64_t number, unsigned int *index)
{
	if (unit == &core_unit || number > UINT16_MAX)
		return false;
	*index = (unsigned int)number;
	if (!unit->channels)
		return true;
	*index = *index / NUMBERED_CHANNELS * unit->channels + *index % NUMBERED_CHANNELS;
	return number % NUMBERED_CHANNELS < unit->channels;
}

const struct cpudb_bit_field *unit_field_at(const struct unit *unit, size_t index)
{
	size_t own = 0;

	while (unit->fields && unit->fields[own].name)
		own++;
	if (index < own)
		return &unit->fields[index];
	for (const struct cpudb_bit_field *field = cpudb_common_fields; field->name; field++)
		if (own++ == index)
			return field;
	return NULL;
}

const struct cpudb_bit_field *unit_field(const struct unit *unit, const char *name)
{
	const struct cpudb_bit_field *field;

	name = resolve(field_aliases, name, "filter_");
	for (size_t i = 0; (field = unit_field_at(unit, i)); i++)
		if (strcasecmp(field->name, name) == 0)
			break;
	return field;
}

uint64_t unit_filter_bits(const struct unit *unit)
{
	const struct cpudb_bit_field *field;
	uint64_t bits = 0;

	for (size_t i = 0; (field = unit_field_at(unit, i)); i++)
		bits |= field->in_filter ? field->mask : 0;
	return bits;
}
