// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

#include "units.h"

#define ENABLE ONE_BIT(22)
#define TID_ENABLE ONE_BIT(19)
#define SPR_TID_ENABLE ONE_BIT(16)
#define MAX_UNITS 4

/* clang-format off */
#define CONTROL(field, bits) { .name = (field), .mask = (bits) }
#define FILTER0(field, bits) { .name = (field), .mask = (bits), .in_filter = true }
#define FILTER1(field, bits) FILTER0(field, (bits) << 32)
#define TID(bits, enable) \
	{ .name = "tid", .mask = (bits), .in_filter = true, .enables = (enable) }, \
	CONTROL("tid_en", enable)
#define EXTENDED(field, bits, more) { .name = (field), .mask = (bits) | (more), .extension = (more) }
/* As in perf, "umask" takes the extension above its own eight bits. */
#define WIDE_UMASK(bits) EXTENDED("umask", UMASK_BITS, bits), CONTROL("umask_ext", bits)
#define FIELDS(...) .fields = (const struct bit_field[]){ __VA_ARGS__, { 0 } }
#define REQUEST_KINDS \
	FILTER1("c6", ONE_BIT(29)), FILTER1("nc", ONE_BIT(30)), FILTER1("isoc", ONE_BIT(31))
#define RING_FILTER1 FILTER1("nid", BITS(15, 0)), FILTER1("opc", BITS(28, 20)), REQUEST_KINDS
#define ICX_IIO_FIELDS FIELDS(CONTROL("thresh", BITS(35, 24)), CONTROL("ch_mask", BITS(47, 36)), \
	CONTROL("fc_mask", BITS(50, 48)), CONTROL("umask_ext", BITS(50, 32)))

/* A rule is for the events of a code that have all of some bits in their umask. */
#define RULE(name, code, umask, need) \
	{ .field = (name), .config = (code) | (umask) << 8, .mask = CODE_BITS | (umask) << 8, \
	  .needed = (need) }
#define TAKES(name, code, umask) RULE(name, code, umask, false)
#define NEEDS(name, code, umask) RULE(name, code, umask, true)
#define TID_RULE(enable) { .field = "tid", .config = (enable), .mask = (enable) }
#define RING_QUEUE_RULES(code) NEEDS("opc", code, 0x01), NEEDS("nid", code, 0x40), \
	TAKES("c6", code, 0x01), TAKES("nc", code, 0x01), TAKES("isoc", code, 0x01)
#define SKX_QUEUE_RULES(code) TAKES("rem", code, 0), TAKES("loc", code, 0), \
	TAKES("all_op", code, 0), TAKES("nm", code, 0), TAKES("not_nm", code, 0), \
	TAKES("opc", code, 0), TAKES("opc1", code, 0), TAKES("c6", code, 0), TAKES("nc", code, 0), \
	TAKES("isoc", code, 0)
#define PAYLOAD_RULES(code) NEEDS("ch_mask", code, 0), NEEDS("fc_mask", code, 0)

/* Which event takes which filter is as in Linux's uncore driver and in Intel's lists. */
static const struct term_rule core_rules[] = {
	NEEDS("offcore_rsp", 0xb7, 0x01), TAKES("offcore_rsp", 0xb7, 0x02),
	NEEDS("offcore_rsp", 0xbb, 0x01), NEEDS("offcore_rsp", 0x2a, 0x01),
	NEEDS("offcore_rsp", 0x2b, 0x01), TAKES("frontend", 0xc6, 0), TAKES("frontend", 0xad, 0x40),
	TAKES("frontend", 0xc2, 0x04), { 0 },
};
static const struct term_rule cbo_rules[] = {
	TID_RULE(TID_ENABLE), NEEDS("state", 0x34, 0), NEEDS("nid", 0x34, 0x40),
	RING_QUEUE_RULES(0x35), RING_QUEUE_RULES(0x36), NEEDS("nid", 0x37, 0x40),
	TAKES("nid", 0x28, 0x40), TAKES("nid", 0x29, 0x40), TAKES("nid", 0x2a, 0x40),
	TAKES("nid", 0x32, 0x40), TAKES("nid", 0x33, 0x40), TAKES("nid", 0x33, 0x80),
	TAKES("link", 0x31, 0x10), TAKES("link", 0x35, 0x01), { 0 },
};
static const struct term_rule skx_cha_rules[] = {
	TID_RULE(TID_ENABLE), NEEDS("state", 0x34, 0), SKX_QUEUE_RULES(0x35), SKX_QUEUE_RULES(0x36),
	TAKES("tid", 0x38, 0), TAKES("link", 0x38, 0), TAKES("link", 0x3b, 0), { 0 },
};
static const struct term_rule icx_cha_rules[] = { TID_RULE(TID_ENABLE), { 0 } };
static const struct term_rule spr_cha_rules[] = { TID_RULE(SPR_TID_ENABLE), { 0 } };
static const struct term_rule iio_rules[] = {
	PAYLOAD_RULES(0x83), PAYLOAD_RULES(0x84), PAYLOAD_RULES(0xc0), PAYLOAD_RULES(0xc1), { 0 },
};

static const struct bit_field common_fields[] = {
	CONTROL("event", BITS(7, 0)), CONTROL("umask", BITS(15, 8)), CONTROL("edge", ONE_BIT(18)),
	CONTROL("inv", ONE_BIT(23)), CONTROL("thresh", BITS(31, 24)),
};

const struct unit core_unit = { .name = "core", .enable = ENABLE, .rules = core_rules, FIELDS(
	WIDE_UMASK(BITS(47, 40)), CONTROL("any", ONE_BIT(21)), CONTROL("in_tx", ONE_BIT(32)),
	CONTROL("in_tx_cp", ONE_BIT(33)), CONTROL("eq", ONE_BIT(36)),
	FILTER0("offcore_rsp", BITS(63, 0)), FILTER0("frontend", BITS(23, 0))) };

static const struct unit snb_cbo = { .name = "cbo", .enable = ENABLE, .rules = cbo_rules, FIELDS(
	TID(BITS(4, 0), TID_ENABLE), FILTER0("nid", BITS(17, 10)), FILTER0("state", BITS(22, 18)),
	FILTER0("opc", BITS(31, 23))) };
static const struct unit ivb_cbo = { .name = "cbo", .enable = ENABLE, .rules = cbo_rules, FIELDS(
	TID(BITS(4, 0), TID_ENABLE), FILTER0("link", BITS(8, 5)), FILTER0("state", BITS(22, 17)),
	RING_FILTER1) };
static const struct unit hsx_cbo = { .name = "cbo", .enable = ENABLE, .rules = cbo_rules, FIELDS(
	TID(BITS(5, 0), TID_ENABLE), FILTER0("link", BITS(9, 6)), FILTER0("state", BITS(23, 17)),
	RING_FILTER1) };
static const struct unit skx_cha = { .name = "cha", .enable = ENABLE, .filters_queue = true,
	.rules = skx_cha_rules, FIELDS(
	TID(BITS(8, 0), TID_ENABLE), FILTER0("link", BITS(12, 9)), FILTER0("state", BITS(26, 17)),
	FILTER1("rem", ONE_BIT(0)), FILTER1("loc", ONE_BIT(1)), FILTER1("all_op", ONE_BIT(3)),
	FILTER1("nm", ONE_BIT(4)), FILTER1("not_nm", ONE_BIT(5)), FILTER1("opc", BITS(18, 9)),
	FILTER1("opc1", BITS(28, 19)), REQUEST_KINDS) };
static const struct unit icx_cha = { .name = "cha", .enable = ENABLE, .rules = icx_cha_rules, FIELDS(
	WIDE_UMASK(BITS(57, 32)), TID(BITS(8, 0), TID_ENABLE)) };
static const struct unit spr_cha = { .name = "cha", .rules = spr_cha_rules, FIELDS(
	WIDE_UMASK(BITS(63, 32)), TID(BITS(9, 0), SPR_TID_ENABLE)) };

static const struct unit skx_iio = { .name = "iio", .enable = ENABLE, .rules = iio_rules,
	.match_events = { 0x02, 0x03, 0x21 }, FIELDS(
	CONTROL("thresh", BITS(35, 24)), CONTROL("ch_mask", BITS(43, 36)),
	CONTROL("fc_mask", BITS(46, 44))) };
static const struct unit icx_iio = { .name = "iio", .enable = ENABLE, .rules = iio_rules,
	.match_events = { 0x02, 0x03 }, ICX_IIO_FIELDS };
static const struct unit spr_iio = { .name = "iio", .rules = iio_rules,
	.match_events = { 0x02, 0x03 }, ICX_IIO_FIELDS };

static const struct unit imc = { .name = "imc", .enable = ENABLE };
static const struct unit spr_imc = { .name = "imc" };

static const struct unit qpi = { .name = "qpi", .enable = ENABLE, .match_events = { 0x38 },
	.match_hint = "; use perf, as in uncore_qpi/event=0x138,match0=N,mask0=N/", FIELDS(
	EXTENDED("event", CODE_BITS, ONE_BIT(21)), CONTROL("event_ext", ONE_BIT(21))) };
static const struct unit skx_upi = { .name = "upi", .enable = ENABLE, FIELDS(
	WIDE_UMASK(BITS(43, 32) | BITS(55, 45))) };
static const struct unit icx_upi = { .name = "upi", .enable = ENABLE, FIELDS(
	WIDE_UMASK(BITS(55, 32))) };
static const struct unit spr_upi = { .name = "upi", FIELDS(WIDE_UMASK(BITS(55, 32))) };

static const struct generation {
	uint8_t models[6]; /* of family 6; ends with 0 */
	const struct unit *units[MAX_UNITS + 1];
} generations[] = {
	{ { 0x2d }, { &snb_cbo, &imc, &qpi } },
	{ { 0x3e }, { &ivb_cbo, &imc, &qpi } },
	{ { 0x3f, 0x4f }, { &hsx_cbo, &imc, &qpi } },
	{ { 0x56 }, { &hsx_cbo, &imc } },
	{ { 0x55 }, { &skx_cha, &skx_iio, &imc, &skx_upi } },
	{ { 0x6a }, { &icx_cha, &icx_iio, &imc, &icx_upi } },
	{ { 0x6c, 0x86 }, { &icx_cha, &icx_iio, &imc } },
	{ { 0x8f, 0xcf, 0xad, 0xaf }, { &spr_cha, &spr_iio, &spr_imc, &spr_upi } },
	{ { 0xae }, { &spr_cha, &spr_iio, &spr_imc } },
};

struct alias {
	const char *other, *name;
};

/* Names that stand for the same box, whichever of them this generation calls it by. */
static const struct alias unit_aliases[] = {
	{ "cbo", "cha" }, { "cbox", "cha" }, { "qpi", "upi" }, { "xpi", "upi" },
	{ "qpi ll", "upi" }, { "upi ll", "upi" }, { "cpu", "core" }, { "", "core" }, { 0 },
};

/* Those of PCM and perf. */
static const struct alias field_aliases[] = {
	{ "c", "thresh" }, { "cmask", "thresh" }, { "t", "thresh" }, { "e", "edge" },
	{ "i", "inv" }, { "u", "umask" }, { "amt", "any" }, { "tx", "in_tx" },
	{ "cp", "in_tx_cp" }, { "ocr_msr_val", "offcore_rsp" }, { "opc0", "opc" }, { 0 },
};
/* clang-format on */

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

static const char *resolve(const struct alias *alias, const char *name, const char *prefix)
{
	if (strncasecmp(name, prefix, strlen(prefix)) == 0)
		name += strlen(prefix);
	for (; alias->other; alias++)
		if (strcasecmp(alias->other, name) == 0)
			return alias->name;
	return name;
}

static const struct unit *const *boxes_of(const struct cpu_id *cpu)
{
	static const struct unit *const none[] = { NULL };

	for (size_t i = 0; i < ARRAY_SIZE(generations) && cpu->intel && cpu->family == 6; i++)
		for (const uint8_t *model = generations[i].models; *model; model++)
			if (*model == cpu->model)
				return generations[i].units;
	return none;
}

const struct unit *unit_find(const struct cpu_id *cpu, const char *name)
{
	name = resolve(unit_aliases, name, "uncore_");
	if (strcasecmp(name, core_unit.name) == 0)
		return &core_unit;
	for (const struct unit *const *unit = boxes_of(cpu); *unit; unit++)
		if (strcasecmp(resolve(unit_aliases, (*unit)->name, ""), name) == 0)
			return *unit;
	return NULL;
}

void unit_explain_missing(const struct cpu_id *cpu, const char *name, struct text *why)
{
	text_printf(why, "pcmon programs no '%s' counters on this CPU, only those of: core", name);
	for (const struct unit *const *unit = boxes_of(cpu); *unit; unit++)
		text_printf(why, ", %s", (*unit)->name);
}

const struct bit_field *unit_field_at(const struct unit *unit, size_t index)
{
	size_t own = 0;

	while (unit->fields && unit->fields[own].name)
		own++;
	if (index < own)
		return &unit->fields[index];
	return index - own < ARRAY_SIZE(common_fields) ? &common_fields[index - own] : NULL;
}

const struct bit_field *unit_field(const struct unit *unit, const char *name)
{
	const struct bit_field *field;

	name = resolve(field_aliases, name, "filter_");
	for (size_t i = 0; (field = unit_field_at(unit, i)); i++)
		if (strcasecmp(field->name, name) == 0)
			break;
	return field;
}

uint64_t unit_filter_bits(const struct unit *unit)
{
	const struct bit_field *field;
	uint64_t bits = 0;

	for (size_t i = 0; (field = unit_field_at(unit, i)); i++)
		bits |= field->in_filter ? field->mask : 0;
	return bits;
}
