/* SPDX-License-Identifier: GPL-2.0-only */
/* The devices that came or went between two recordings, and the links and settings that changed. */
#ifndef PCMCTL_DIFF_DEVICE_CHANGES_H
#define PCMCTL_DIFF_DEVICE_CHANGES_H

#include "side.h"

/**
 * struct device_change - one difference between the machines
 * @device: The endpoint, as the later recording that has it knows it.
 * @what: "came", "went", or the property that changed, such as "link" or "read_request".
 * @bridge: The address of the port that has the property, or NULL if it is the endpoint's own.
 * @values: The property on each side, in words. Both are NULL if the device came or went.
 */
struct device_change {
	const struct device *device;
	const char *what, *bridge;
	char *values[SIDES];
};

/**
 * struct device_changes - all differences; it starts zeroed
 * @items: The differences, with the devices that came or went first.
 * @count: How many those are.
 * @snapshots: The machine on each side.
 * @partners: For each side, the same endpoint on the other side for each function, or NULL.
 * @caveat: A sentence that says what could not be compared, or NULL.
 */
struct device_changes {
	struct device_change *items;
	size_t count;
	const struct snapshot *snapshots[SIDES];
	const struct function_state **partners[SIDES];
	const char *caveat;
};

/* The result points into the snapshots. */
void device_changes_find(struct device_changes *changes, const struct snapshot *before,
			 const struct snapshot *after);
/* Returns the address that an endpoint has on the other side. That is @address if it has none. */
const char *device_changes_other_address(const struct device_changes *changes, enum side_index side,
					 const char *address);
void device_changes_release(struct device_changes *changes);

#endif
