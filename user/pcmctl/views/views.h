/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of views. To add a view, write a file in this folder and list it here and in views.c. */
#ifndef PCMCTL_VIEWS_VIEWS_H
#define PCMCTL_VIEWS_VIEWS_H

#include "model/view.h"

extern const struct view pcie_view, devices_view, iio_view, queue_view, latency_view;
extern const struct view ddio_view, numa_view;
extern const struct view memory_view, upi_view, power_view, cpu_view;

/* All views that a user can name. The list ends with NULL. */
extern const struct view *const views[];

/* Returns the view of that name, or NULL. */
const struct view *view_find(const char *name);
/* Whether the view of that name shows @metric on a machine with this @catalogue. */
bool view_offers(const char *view, const char *metric, struct pcmon_metric *const *catalogue);

#endif
