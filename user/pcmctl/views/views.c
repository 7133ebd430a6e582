// SPDX-License-Identifier: GPL-2.0-only
/* The list of views, in the order in which the help shows them. */
#include "views.h"

const struct view *const views[] = {
	&pcie_view, &devices_view, &iio_view, &queue_view, &latency_view, &ddio_view,
	&numa_view, &memory_view,  &upi_view, &power_view, &cpu_view,	  NULL,
};

const struct view *view_find(const char *name)
{
	for (const struct view *const *view = views; *view; view++)
		if (strcmp((*view)->name, name) == 0)
			return *view;
	return NULL;
}
