/* SPDX-License-Identifier: GPL-2.0-only */
/* The provider of the devices view. */
#ifndef PCMCTL_VIEWS_DEVICES_H
#define PCMCTL_VIEWS_DEVICES_H

#include "model/view.h"

extern const struct provider device_provider;

/* Does the work of the provider's open(), with @sysfs in place of /sys. */
int device_provider_open(const struct view *view, const struct filter *filter, const char *sysfs,
			 void **state);

#endif
