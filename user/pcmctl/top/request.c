// SPDX-License-Identifier: GPL-2.0-only
/* Finds out which of top's figures this machine can count. */
#include "model.h"
#include "model/view.h"
#include "request.h"
#include "session/module.h"
#include "views/views.h"

static bool is_offered(const struct figure_metric *wanted, struct pcmon_metric *const *catalogue)
{
	struct columns columns = { 0 };
	bool offered;

	view_make_columns(view_find(wanted->view), catalogue, &columns);
	offered = !columns.why_not && columns_find(&columns, wanted->metric);
	columns_release(&columns);
	return offered;
}

int top_request(struct text *view_names, struct text *metrics)
{
	struct pcmon_metric **catalogue = NULL;
	int status = fetch_catalogue(&catalogue);

	for (int figure = 0; figure < FIGURES && !status; figure++) {
		const struct figure_metric *wanted = &figure_metrics[figure];

		if (!is_offered(wanted, catalogue))
			continue;
		text_add_item(view_names, ",", wanted->view);
		text_add_item(metrics, ",", wanted->metric);
	}
	pcmon_list_free(catalogue);
	return status;
}
