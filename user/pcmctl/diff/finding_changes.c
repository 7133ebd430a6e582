// SPDX-License-Identifier: GPL-2.0-only
/* Pairs the findings of two recordings by their rule and their devices. */
#include "finding_changes.h"
#include "util/memory.h"
#include "util/parse.h"

static bool is_same(const struct finding *before, const struct finding *after,
		    const struct device_changes *devices)
{
	if (strcmp(before->id, after->id) != 0)
		return false;
	for (size_t b = 0; b < before->device_count; b++) {
		const char *address =
			device_changes_other_address(devices, BEFORE, before->devices[b].address);

		for (size_t a = 0; a < after->device_count; a++)
			if (strcmp(address, after->devices[a].address) == 0)
				return true;
	}
	return !before->device_count && !after->device_count;
}

/*
 * Whether the @other recording could not have had a finding of @side. A finding does not name its
 * stack or socket, so any of those that went unchecked may be its own.
 */
static bool was_unchecked(const struct finding *finding, enum side_index side,
			  const struct findings *other, const struct device_changes *devices)
{
	for (size_t i = 0; i < other->unchecked_count; i++) {
		const struct text *places = &other->unchecked[i].places;

		if (strcmp(other->unchecked[i].id, finding->id) != 0)
			continue;
		if (!places->length || strstr(places->data, "socket"))
			return true;
		for (size_t d = 0; d < finding->device_count; d++)
			if (has_word(places->data,
				     device_changes_other_address(devices, side,
								  finding->devices[d].address)))
				return true;
	}
	return false;
}

static enum finding_fate fate_of_pair(const struct finding *before, const struct finding *after)
{
	if (before->severity == after->severity)
		return FINDING_STAYED;
	return after->severity > before->severity ? FINDING_WORSE : FINDING_BETTER;
}

/* Inserts after all findings of the same fate, which keeps the order of their ranks. */
static void add_change(struct finding_changes *changes, enum finding_fate fate,
		       const struct finding *finding)
{
	size_t at = changes->count++;

	for (; at && changes->items[at - 1].fate > fate; at--)
		changes->items[at] = changes->items[at - 1];
	changes->items[at] = (struct finding_change){ fate, finding };
	changes->tally[fate]++;
}

void finding_changes_find(struct finding_changes *changes, const struct findings *before,
			  const struct findings *after, const struct device_changes *devices)
{
	bool *is_paired = allocate(before->count, sizeof(bool));

	changes->items = allocate(before->count + after->count, sizeof(*changes->items));
	for (size_t a = 0; a < after->count; a++) {
		const struct finding *finding = &after->items[a];
		size_t b = 0;

		while (b < before->count &&
		       (is_paired[b] || !is_same(&before->items[b], finding, devices)))
			b++;
		if (b < before->count) {
			is_paired[b] = true;
			add_change(changes, fate_of_pair(&before->items[b], finding), finding);
		} else if (was_unchecked(finding, AFTER, before, devices)) {
			add_change(changes, FINDING_UNCHECKED_BEFORE, finding);
		} else {
			add_change(changes, FINDING_APPEARED, finding);
		}
	}
	for (size_t b = 0; b < before->count; b++) {
		const struct finding *finding = &before->items[b];

		if (is_paired[b])
			continue;
		if (was_unchecked(finding, BEFORE, after, devices))
			add_change(changes, FINDING_UNCHECKED_AFTER, finding);
		else
			add_change(changes, FINDING_WENT, finding);
	}
	free(is_paired);
}
