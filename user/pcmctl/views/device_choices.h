/* SPDX-License-Identifier: GPL-2.0-only */
/* Which endpoints --device chooses in the devices view. model/filter.h does the same for ports. */
#ifndef PCMCTL_VIEWS_DEVICE_CHOICES_H
#define PCMCTL_VIEWS_DEVICE_CHOICES_H

#include "host/endpoints.h"
#include "model/filter.h"

/*
 * The matches of the arguments. A choice's @port is unused. One of CHOICE_PORT has the address of
 * a bridge in its @device.
 */
struct device_choices {
	struct device_choice *items;
	size_t count;
};

/*
 * Matches each argument against @endpoints, which @devices describes in the same order. Returns 0
 * or an exit status. @choices starts zeroed, and must be released even after a failure.
 */
int device_choices_resolve(struct device_choices *choices, const struct filter *filter,
			   const struct endpoints *endpoints, const struct device *devices);
/* Whether a device is chosen. Without --device, all are. */
bool device_choices_have(const struct device_choices *choices, const struct pci_function *function,
			 const struct device *device);
void device_choices_release(struct device_choices *choices);

#endif
