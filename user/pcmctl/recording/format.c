// SPDX-License-Identifier: GPL-2.0-only
/* The tables and the slots that the encoder and the decoder share. */
#include "format.h"
#include "util/memory.h"

/* These constants are stored in files as they are, so changing one would change the format. */
_Static_assert(PCMON_STATUS_EXACT == 0 && PCMON_STATUS_ESTIMATED == 1 &&
		       PCMON_STATUS_DISTURBED == 2 && PCMON_STATUS_UNAVAILABLE == 3,
	       "statuses");
_Static_assert(PCMON_VALUE_UNVERIFIED == 1 && PCMON_VALUE_WITH_PEERS == 2, "a value's flags");
_Static_assert(PCMON_SAMPLE_SLOWED == 1, "a sample's flags");
_Static_assert(ROW_UNVERIFIED == 1 && ROW_UNMAPPED == 2 && ROW_UNATTRIBUTED == 4 &&
		       ROW_LINK_DEGRADED == 8 && ROW_LINK_NARROW_UPSTREAM == 16 &&
		       ROW_EFFICIENT_CORE == 32,
	       "a row's flags");

#define INFO(member) offsetof(struct recording_info, member)
#define NODE(member) offsetof(struct pcmon_node, member)

const size_t info_string_offsets[] = {
	INFO(version), INFO(machine), INFO(cpu_id),  INFO(host),
	INFO(kernel),  INFO(views),   INFO(trigger),
};

const size_t info_number_offsets[] = {
	INFO(interval_ns), INFO(trigger_ns), INFO(before_ns), INFO(after_ns), INFO(wall_offset_ns),
};

const size_t node_number_offsets[] = {
	NODE(id),	    NODE(parent_id),	  NODE(generation),
	NODE(scope),	    NODE(flags),	  NODE(socket),
	NODE(index),	    NODE(parts),	  NODE(pci_domain),
	NODE(pci_bus),	    NODE(pci_devfn),	  NODE(pci_vendor),
	NODE(pci_device),   NODE(pci_class),	  NODE(link_speed),
	NODE(link_width),   NODE(link_max_speed), NODE(link_max_width),
	NODE(link_payload),
};

#define FUNCTION(member) offsetof(struct function_state, member)

const size_t function_word_offsets[] = {
	FUNCTION(parent),
	FUNCTION(flags),
	FUNCTION(class),
	FUNCTION(numa_node),
	FUNCTION(link.speed),
	FUNCTION(link.width),
	FUNCTION(best.speed),
	FUNCTION(best.width),
	FUNCTION(settings.sizes),
	FUNCTION(settings.payload),
	FUNCTION(settings.max_payload),
	FUNCTION(settings.read_request),
	FUNCTION(settings.tags),
	FUNCTION(settings.acs),
	FUNCTION(settings.redirects),
	FUNCTION(aer.state),
	FUNCTION(has_drops),
};

const size_t function_long_offsets[] = {
	FUNCTION(aer.errors[AER_CORRECTABLE]),	FUNCTION(aer.errors[AER_NONFATAL]),
	FUNCTION(aer.errors[AER_FATAL]),	FUNCTION(drops.packets[DROPS_MISSED]),
	FUNCTION(drops.packets[DROPS_FIFO]),	FUNCTION(drops.packets[DROPS_OVER]),
	FUNCTION(drops.packets[DROPS_DROPPED]), FUNCTION(rates[TO_MEMORY]),
	FUNCTION(rates[FROM_MEMORY]),		FUNCTION(line_rate),
};

void slots_lay_out(struct slots *slots, const struct frame *frame)
{
	static const double zero;
	const double **above = allocate(frame->field_count, sizeof(void *));

	slots->first = reallocate(slots->first, frame->row_count * frame->field_count,
				  sizeof(struct slot));
	slots->end = slots->first;
	for (size_t r = 0; r < frame->row_count; r++) {
		for (size_t i = 0; i < frame->field_count; i++) {
			struct cell *cell = &frame->rows[r]->cells[i];

			if (!cell->present)
				continue;
			slots->end->cell = cell;
			slots->end->above = above[i] ?: &zero;
			above[i] = &slots->end++->last.value;
		}
	}
	free(above);
	slots_reset(slots);
}

void slots_reset(const struct slots *slots)
{
	for (struct slot *slot = slots->first, *end = slots->end; slot < end; slot++)
		slot->last = (struct pcmon_value)PCMON_VALUE_ZERO;
}
