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

bool view_offers(const char *view, const char *metric, struct pcmon_metric *const *catalogue)
{
	struct columns columns = { 0 };
	const struct column *column;
	bool offered;

	view_make_columns(view_find(view), catalogue, &columns);
	column = columns_find(&columns, metric);
	offered = !columns.why_not && column && !column->hidden;
	columns_release(&columns);
	return offered;
}
