// SPDX-License-Identifier: GPL-2.0-only
/* pcmon counts by port, and pcm-iio prints parts. This maps the ports back to parts. */
#include <math.h>

#include "cells.h"
#include "host/pci.h"
#include "pcm_iio_names.h"
#include "pcm_iio_parts.h"

struct source {
	struct pcm_run *run;
	const struct frame *frame;
};

static double value_at(struct source *source, const struct pcmon_node *node, const char *metric)
{
	return pcm_value(source->run, source->frame, frame_find_row(source->frame, node->id),
			 metric);
}

/*
 * Returns the node on whose parts a port's bytes are shown. A port that has just been removed has
 * no parts, since they have passed to the stack's unattributed port.
 */
static const struct pcmon_node *owner_of_parts(const struct pcmon_node *port)
{
	for (const struct pcmon_node *other = port->parent->first_child; other && !port->parts;
	     other = other->next_sibling)
		if ((other->flags & PCMON_NODE_UNATTRIBUTED) && other->parts)
			return other;
	return port;
}

/*
 * Returns which of a stack's parts without a known device is the likeliest to have had their bytes.
 * That is one whose root port has a link, or else one without a root port. An empty slot has none.
 */
static unsigned int likeliest_part(const struct pcmon_node *stack, uint32_t parts)
{
	uint32_t with_link = 0, without_port = 0;

	for (uint32_t left = parts; left; left &= left - 1) {
		const struct pcmon_node *port = iio_root_port(stack, __builtin_ctz(left));

		if (!port)
			without_port |= left & -left;
		else if (pci_port_has_link(SYSFS_ROOT, port->name))
			with_link |= left & -left;
	}
	return __builtin_ctz(with_link ?: without_port ?: parts);
}

/*
 * Returns how much of @node's value belongs on the line of @part. The value of several parts that
 * are counted together goes on one of them, so that the stack's lines add up.
 */
static double share_of_part(struct source *source, const struct pcmon_node *node, unsigned int part,
			    const char *metric)
{
	bool unmapped = node->flags & PCMON_NODE_UNMAPPED;
	const struct pcmon_node *owner = unmapped ? node : owner_of_parts(node);
	uint32_t parts = unmapped ? UINT32_MAX : owner->parts;
	unsigned int first = parts ? __builtin_ctz(parts) : 0;
	double value;

	if (part != first && !(parts >> part & 1))
		return 0;
	value = value_at(source, node, metric);
	if (!(value > 0))
		return value;
	if (!parts) {
		pcm_explain(source->run,
			    "a device moved bytes while Linux did not list it, on an unknown part");
		return 0;
	}
	if (!(owner->flags & (PCMON_NODE_UNATTRIBUTED | PCMON_NODE_UNMAPPED)) ||
	    parts == 1U << first)
		return part == first ? value : 0;

	/*
	 * Any of these parts could have carried the traffic, so the others are unknown and not 0.
	 */
	if (unmapped) {
		pcm_explain(
			source->run,
			"a stack whose bus is unknown is counted whole, and shown on its Part0");
		return part == first ? value : NAN;
	}
	pcm_explain(
		source->run,
		"a stack's parts with no known device are counted together, and shown on one of them");
	return part == likeliest_part(owner->parent, parts) ? value : NAN;
}

/* Returns a part's value, summed over the stack's ports, or NaN if it is not known. */
static double part_value(struct source *source, const struct pcmon_node *stack, unsigned int part,
			 const char *metric)
{
	bool counted = false, uncertain = false;
	double sum = 0;

	if (stack->flags & PCMON_NODE_UNMAPPED)
		return share_of_part(source, stack, part, metric);
	for (const struct pcmon_node *port = stack->first_child; port; port = port->next_sibling) {
		double share;

		if (port->scope != PCMON_SCOPE_PORT || !frame_find_row(source->frame, port->id))
			continue;
		counted |= port->parts >> part & 1;
		share = share_of_part(source, port, part, metric);
		/* After a device is removed, its part also belongs to the unattributed port. */
		if (isnan(share) && value_at(source, port, metric) > 0)
			uncertain = true;
		else
			sum += share;
	}
	return sum > 0 || (counted && !uncertain) ? sum : NAN;
}

double iio_part_value(struct pcm_run *run, const struct frame *frame,
		      const struct pcmon_node *stack, unsigned int part, const char *metric)
{
	return part_value(&(struct source){ .run = run, .frame = frame }, stack, part, metric);
}
