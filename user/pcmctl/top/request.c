// SPDX-License-Identifier: GPL-2.0-only
/* Finds out which of top's figures this machine can count. */
#include "model.h"
#include "request.h"
#include "session/module.h"
#include "views/views.h"

int top_request(struct text *view_names, struct text *metrics)
{
	struct pcmon_metric **catalogue = NULL;
	int status = fetch_catalogue(&catalogue);

	for (int figure = 0; figure < FIGURES && !status; figure++) {
		const struct figure_metric *wanted = &figure_metrics[figure];

		if (!view_offers(wanted->view, wanted->metric, catalogue))
			continue;
		text_add_item(view_names, ",", wanted->view);
		text_add_item(metrics, ",", wanted->metric);
	}
	/* The diagnosis weighs the hit ratios by these bytes, which need no further counter. */
	if (!status && view_offers("ddio", "ddio_write", catalogue))
		text_add_item(metrics, ",", "ddio_write");
	pcmon_list_free(catalogue);
	return status;
}
