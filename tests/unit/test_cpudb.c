// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks that the tables in cpudb/ are consistent, to catch the slips made while adding a CPU or a
 * metric. Whether their values match the hardware is tested against the virtual Xeon.
 */
#include <criterion/criterion.h>
#include <pcmon.h> /* must not collide with the headers of cpudb/ */

#include "cpudb/box_probe.h"
#include "cpudb/cxl.h"
#include "cpudb/format.h"
#include "cpudb/imc.h"
#include "cpudb/models.h"
#include "math/bus_map.h"
#include "events/units.h"

#define MOST_METRICS 128
#define MOST_COUNTERS 4

typedef void check_function(const struct cpudb_model *model, const struct cpudb_box_probe *probe);

static void check_each_probe(check_function *check)
{
	for (const struct cpudb_cpuid *id = cpudb_cpuids; id->model; id++)
		for (size_t i = 0; id->model->probes[i]; i++)
			check(id->model, id->model->probes[i]);
}

Test(cpudb, each_entry_of_the_list_is_the_one_that_its_numbers_find)
{
	for (const struct cpudb_cpuid *id = cpudb_cpuids; id->model; id++) {
		cr_expect_eq(cpudb_find_model(id->family, id->number, id->first_stepping),
			     id->model, "%s", id->model->name);
		cr_expect_not_null(cpudb_find_model(id->family, id->number, 0),
				   "%s lacks stepping 0", id->model->name);
		for (const struct cpudb_cpuid *other = cpudb_cpuids; other < id; other++)
			cr_expect(other->family != id->family || other->number != id->number ||
					  other->first_stepping != id->first_stepping,
				  "model %#x is listed twice", id->number);
	}
}

Test(cpudb, the_family_and_the_stepping_matter)
{
	cr_expect_str_eq(cpudb_find_model(6, 0x55, 1)->name, "Skylake-SP");
	cr_expect_str_eq(cpudb_find_model(6, 0x55, 11)->name,
			 "Skylake-SP, Cascade Lake or Cooper Lake");
	cr_expect_null(cpudb_find_model(15, 0x55, 4));
	cr_expect_null(cpudb_find_model(6, 0x155, 4));
	cr_expect_null(cpudb_find_model(6, 0, 0));
}

Test(cpudb, each_model_has_a_name_and_a_core)
{
	for (const struct cpudb_cpuid *id = cpudb_cpuids; id->model; id++) {
		const struct cpudb_model *model = id->model;

		cr_assert_not_null(model->name);
		cr_expect(model->core.cache_events && model->core.idle_states, "%s", model->name);
		cr_expect_null(model->probes[CPUDB_MAX_PROBES], "%s has too many probes",
			       model->name);
	}
}

/* The catalogue adds up adjacent events of one metric, and finds a metric by its name. */
static void check_names(const struct cpudb_model *model, bool has_nvdimms)
{
	const struct cpudb_box_probe *const *probes = model->probes;
	const char *names[MOST_METRICS];
	size_t count = 0;

	for (size_t i = 0; probes[i]; i++) {
		const struct cpudb_event *event = probes[i]->type->events;

		for (size_t j = 0; j < i; j++)
			cr_expect_str_neq(probes[j]->type->name, probes[i]->type->name);
		for (; event && event->metric; event++) {
			if (event[1].metric == event->metric ||
			    !cpudb_event_suits(event, has_nvdimms))
				continue;
			for (size_t j = 0; j < count; j++)
				cr_expect_str_neq(names[j], event->metric->name, "%s has %s twice",
						  model->name, names[j]);
			cr_assert_lt(count, MOST_METRICS);
			names[count++] = event->metric->name;
		}
	}
}

Test(cpudb, a_model_has_each_metric_name_and_each_type_name_once)
{
	for (const struct cpudb_cpuid *id = cpudb_cpuids; id->model; id++) {
		check_names(id->model, false);
		check_names(id->model, true);
	}
}

static void check_metrics(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	cr_assert(probe->type->events, "%s: %s", model->name, probe->type->name);
	for (const struct cpudb_event *event = probe->type->events; event->metric; event++) {
		const struct cpudb_metric *metric = event->metric;

		cr_assert(metric->name && metric->group && metric->unit && metric->description);
		cr_expect(metric->scope != PCMON_SCOPE_PORT || probe->type->parts,
			  "%s: %s has no parts to count", model->name, metric->name);
		if (event[1].metric != metric)
			continue;
		cr_expect(event[1].scale == event->scale && event[1].divisor == event->divisor,
			  "%s: the events of %s differ in scale", model->name, metric->name);
		/*
		 * A series has one span for all its events, so they must be counted together. A
		 * latency is the ratio of two series with the same span, which cancels out. A sum
		 * of more events than counters can only be approximate.
		 */
		cr_expect(event->group_id && (event[1].group_id == event->group_id ||
					      strcmp(metric->group, "latency") == 0 ||
					      event->flags & PCMON_METRIC_APPROXIMATE),
			  "%s: the events of %s are not one group", model->name, metric->name);
	}
}

Test(cpudb, metrics_are_complete_and_their_events_share_a_scale_and_a_group)
{
	check_each_probe(check_metrics);
}

static unsigned int usable_counters(const struct cpudb_box_type *type,
				    const struct cpudb_event *event)
{
	const struct cpudb_constraint *limit = type->constraints;
	unsigned int counters = (1U << type->layout.counters) - 1;

	if (event->counters)
		counters &= event->counters;
	for (; limit && limit->counters; limit++)
		if ((event->config & limit->mask) == limit->config)
			counters &= limit->counters;
	return counters;
}

static void check_event(const struct cpudb_model *model, const struct cpudb_box_type *type,
			const struct cpudb_event *event, const char *name)
{
	cr_expect(event->config || type->clock == type->enable, "%s: %s has no config", model->name,
		  name);
	cr_expect(usable_counters(type, event), "%s: %s fits no counter", model->name, name);
	cr_expect(!(event->filter & ~event->filter_mask),
		  "%s: %s sets filter bits outside its mask", model->name, name);
	cr_expect(!(event->config & (type->enable | type->owner_bit)),
		  "%s: %s sets a bit that is the module's", model->name, name);
	if (!type->raw_config)
		return;
	cr_expect(!(event->config & ~type->raw_config), "%s: %s sets unknown control bits",
		  model->name, name);
	cr_expect(!(event->filter & ~type->raw_filter), "%s: %s sets unknown filter bits",
		  model->name, name);
}

static void check_events(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	for (const struct cpudb_event *event = probe->type->events; event->metric; event++) {
		check_event(model, event->counted_on ?: probe->type, event, event->metric->name);
		if (event->detector)
			check_event(model, probe->type, event->detector, "a detector");
	}
}

Test(cpudb, each_event_fits_the_counters_and_the_registers_of_its_type)
{
	check_each_probe(check_events);
}

static void check_registers(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	const struct cpudb_box_type *type = probe->type;
	const struct cpudb_layout *layout = &type->layout;
	uint64_t parts = (uint64_t)type->parts << type->parts_shift;

	cr_expect(layout->counters && layout->counters <= MOST_COUNTERS, "%s: %s", model->name,
		  type->name);
	cr_expect(type->gauge || (type->rate_bits && type->rate_bits < layout->width),
		  "%s: a %s counter can wrap within a second", model->name, type->name);
	cr_expect(!(type->raw_config & type->enable) && !(type->owner_bit & parts),
		  "%s: the bits of a %s control overlap", model->name, type->name);
	cr_expect(!type->clock || (type->clock & type->enable) == type->enable,
		  "%s: the clock of %s is not enabled", model->name, type->name);
	cr_expect(!type->raw_filter == !layout->filters[0] &&
			  !(type->raw_filter >> 32) == !layout->filters[1],
		  "%s: the filter bits of %s do not match its registers", model->name, type->name);
	cr_expect(!layout->control_bytes || type->perf_pmu, "%s: %s", model->name, type->name);
	cr_expect(!layout->control_bytes || type->freeze || strcmp(type->name, "ubox") == 0,
		  "%s: %s has no freeze bit", model->name, type->name);
}

Test(cpudb, the_registers_of_each_type_agree_with_each_other)
{
	check_each_probe(check_registers);
}

static void check_bank(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	const struct cpudb_box_type *type = probe->type, *bank = type->second_bank;

	cr_expect(!cpudb_is_bank(type), "%s: %s", model->name, type->name);
	if (!bank)
		return;
	cr_expect(cpudb_is_bank(bank) && !bank->second_bank && bank->events, "%s: %s", model->name,
		  type->name);
	cr_expect(strcmp(bank->name, type->name) == 0 && bank->access == type->access &&
			  bank->freeze == type->freeze,
		  "%s: the banks of %s differ", model->name, type->name);
}

Test(cpudb, a_second_bank_is_reached_and_frozen_like_its_box)
{
	check_each_probe(check_bank);
}

Test(cpudb, an_event_gets_the_counters_of_its_bank)
{
	const struct cpudb_event fixed = { .config = CPUDB_FIXED_CONFIG };
	const struct cpudb_event received = { .config = 0x1041, .counters = 0xf0 };
	const struct cpudb_event misplaced = { .config = 0x1041, .counters = 0x0f };
	const struct cpudb_event sent = { .config = 0x1002, .counters = 0x0f };
	const struct cpudb_box_type *cxlcm = &cpudb_granite_rapids_cxlcm;

	cr_expect_eq(cpudb_event_counters(&cpudb_pci_imc, &fixed), 0x1);
	cr_expect(cpudb_is_on_second_bank(cxlcm, &received) &&
		  !cpudb_is_on_second_bank(cxlcm, &sent));
	cr_expect_eq(cpudb_event_counters(cxlcm, &received), 0xf);
	cr_expect_eq(cpudb_event_counters(cxlcm, &misplaced), 0);
	cr_expect_eq(cpudb_event_counters(cxlcm, &sent), 0xf);
}

static void check_format(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	const struct cpudb_box_type *type = probe->type;
	struct unit unit = {};

	cr_assert(!type->raw_config == !type->format, "%s: %s", model->name, type->name);
	if (!type->format)
		return;
	unit.fields = type->format->fields;
	for (const struct cpudb_bit_field *field = unit.fields; field && field->name; field++)
		cr_expect(
			!(field->mask & ~(field->in_filter ? type->raw_filter : type->raw_config)),
			"%s: the module would refuse %s of %s", model->name, field->name,
			type->name);
	for (const struct cpudb_term_rule *rule = type->format->rules; rule && rule->field; rule++)
		cr_expect(!(rule->config & ~rule->mask), "%s: a rule for %s matches nothing",
			  model->name, rule->field);
	cr_expect_eq(unit_filter_bits(&unit), type->raw_filter,
		     "%s: some filter bits of %s have no name", model->name, type->name);
}

Test(cpudb, the_named_fields_are_those_that_the_module_accepts)
{
	check_each_probe(check_format);
}

static void check_stacks(const struct cpudb_model *model, const struct cpudb_box_probe *probe,
			 const struct cpudb_iio_stack *stacks)
{
	for (const struct cpudb_iio_stack *stack = stacks; stack && stack->name; stack++) {
		const struct cpudb_port_map *map = stack->port_map;
		unsigned int parts =
			((1U << map->ports) - 1) << map->first_part | map->guessed_parts;

		for (const struct cpudb_on_die *rule = map->on_die; rule && rule->name; rule++)
			parts |= rule->parts;
		for (const struct cpudb_on_die *rule = map->unplaced; rule && rule->name; rule++)
			parts |= rule->parts;
		cr_expect(!(parts & ~probe->type->parts), "%s: %s uses parts that do not exist",
			  model->name, stack->name);
		cr_expect(cpudb_box_msr(probe->iio.boxes, stack->box),
			  "%s: the box of %s has no MSRs", model->name, stack->name);
		for (const struct cpudb_iio_stack *other = stacks; other < stack; other++) {
			cr_expect_neq(other->box, stack->box, "%s: %s and %s share a box",
				      model->name, other->name, stack->name);
			cr_expect_eq(other->id == stack->id, !strcmp(other->name, stack->name),
				     "%s: %s and %s mix up names and ids", model->name, other->name,
				     stack->name);
		}
	}
}

static void check_iio(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	if (probe->type->scope != PCMON_SCOPE_STACK)
		return;
	cr_assert(probe->iio.usual_ports && probe->iio.config_reads, "%s cannot be measured",
		  model->name);
	cr_expect(probe->iio.usual_ports->ports && probe->iio.config_reads->config);
	cr_expect(!cpudb_box_msr(probe->iio.boxes, PCMON_SEARCH_BOXES),
		  "%s has more IIO boxes than a search can watch", model->name);
	check_stacks(model, probe, probe->iio.stacks);
	for (size_t die = 0; probe->iio.stacks_by_die && die < CPUDB_DIE_KINDS; die++)
		check_stacks(model, probe, probe->iio.stacks_by_die->stacks[die]);
}

Test(cpudb, stacks_use_only_the_boxes_and_parts_that_exist)
{
	check_each_probe(check_iio);
}

static void check_irp(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	const struct cpudb_box_probe *iio = model->probes[0];

	if (probe->method != CPUDB_PROBE_IRP)
		return;
	cr_assert_eq(iio->type->scope, PCMON_SCOPE_STACK, "%s", model->name);
	for (unsigned int index = 0; index <= PCMON_SEARCH_BOXES; index++)
		cr_expect_eq(!cpudb_box_msr(probe->irp_boxes, index),
			     !cpudb_box_msr(iio->iio.boxes, index), "%s: box %u", model->name,
			     index);
}

Test(cpudb, each_iio_box_has_an_irp)
{
	check_each_probe(check_irp);
}

static bool has_parameters(const struct cpudb_box_probe *probe)
{
	enum cpudb_access access = probe->type->access;

	switch (probe->method) {
	case CPUDB_PROBE_IIO_BUS_MSR:
		return access == CPUDB_ACCESS_MSR && probe->iio.boxes && probe->iio.stacks &&
		       probe->ubox;
	case CPUDB_PROBE_IIO_MESH2IIO:
	case CPUDB_PROBE_IIO_MSM:
		return access == CPUDB_ACCESS_MSR && probe->iio.boxes;
	case CPUDB_PROBE_IRP:
		return access == CPUDB_ACCESS_MSR && probe->irp_boxes;
	case CPUDB_PROBE_CHA:
		return access == CPUDB_ACCESS_MSR && probe->cha.boxes &&
		       probe->cha.boxes->count <= CPUDB_MAX_RANGE_BOXES;
	case CPUDB_PROBE_IMC:
	case CPUDB_PROBE_HBM:
		return access == CPUDB_ACCESS_MMIO &&
		       (probe->imc.bar_device ? probe->imc.channels > 0 : probe->imc.discovered);
	case CPUDB_PROBE_MCHBAR:
		return access == CPUDB_ACCESS_MMIO && probe->mchbar.controllers;
	case CPUDB_PROBE_PCI_FUNCTIONS:
	case CPUDB_PROBE_QPI:
	case CPUDB_PROBE_UPI:
		return access == CPUDB_ACCESS_PCI && probe->pci.locations &&
		       probe->type->layout.box;
	case CPUDB_PROBE_MSR_BOXES:
		return access == CPUDB_ACCESS_MSR && cpudb_box_msr(probe->msr_boxes, 0);
	case CPUDB_PROBE_DISCOVERED:
		return probe->unit && (access == CPUDB_ACCESS_MMIO || probe->type->layout.control);
	case CPUDB_PROBE_ENERGY:
	case CPUDB_PROBE_RESIDENCY:
	case CPUDB_PROBE_THERMAL:
		return access == CPUDB_ACCESS_MSR && probe->msr;
	case CPUDB_PROBE_METHODS:
		break;
	}
	return false;
}

static void check_method(const struct cpudb_model *model, const struct cpudb_box_probe *probe)
{
	cr_expect(has_parameters(probe), "%s: %s", model->name, probe->type->name);
}

Test(cpudb, each_probe_has_what_its_method_needs)
{
	check_each_probe(check_method);
}

Test(cpudb, pcmctl_offers_raw_events_on_the_boxes_that_the_module_looks_for)
{
	const struct cpu_id snow_ridge = { .intel = true, .family = 6, .model = 0x86 };
	const struct cpu_id ice_lake_d = { .intel = true, .family = 6, .model = 0x6c };
	const struct cpu_id desktop = { .intel = true, .family = 6, .model = 0x9e };

	cr_expect_not_null(unit_find(&snow_ridge, "iio"));
	cr_expect_null(unit_find(&snow_ridge, "imc"));
	cr_expect_not_null(unit_find(&ice_lake_d, "upi"));
	cr_expect_null(unit_find(&desktop, "cha"));
	cr_expect_eq(unit_find(&desktop, "cpu"), &core_unit);
}
