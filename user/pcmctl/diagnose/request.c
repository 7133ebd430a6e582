// SPDX-License-Identifier: GPL-2.0-only
/* Asks the module what it can count. A diagnosis goes on without it, and says what that leaves out. */
#include <errno.h>

#include "request.h"
#include "session/module.h"
#include "views/pcie.h"
#include "views/views.h"
#include "window.h"

/* Windows of a whole millisecond would cut every burst of a round period at the same point. */
#define RESOLUTION_NS (NS_PER_MS * 97 / 100)

/* Returns the number of other readers, or -1 after it has said why the module is of no use. */
static int ask_module(struct pcmon_metric ***catalogue, uint32_t *capabilities,
		      struct text *why_not)
{
	struct pcmon_subscriber **readers = NULL;
	struct module_error module_error;
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	int result = pcmon_connect(&connection);

	if (!result)
		result = pcmon_get_info(connection, &info);
	if (!result && find_module_error(info, &module_error))
		text_add(why_not, module_error.cause);
	else if (!result)
		result = pcmon_get_metrics(connection, catalogue);
	*capabilities = info ? info->capabilities : 0;
	/*
	 * Both calls need a reader's permission. Where readers share no counters, there is no sparing
	 * another's exact bytes, so this one acts as the only reader.
	 */
	if (result >= 0 && !why_not->length)
		result = *capabilities & PCMON_CAN_SHARE ?
				 pcmon_get_subscribers(connection, &readers) :
				 pcmon_measure_map(connection, 0, false);

	if (result == -ENOENT)
		text_add(why_not, "the module is not loaded; load it with 'sudo modprobe pcmon'");
	else if (result == -EPERM || result == -EACCES)
		text_add(why_not, "the counters need permission; run it with sudo");
	else if (result < 0)
		text_add(why_not, pcmon_last_error());
	pcmon_list_free(readers);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return why_not->length ? -1 : result;
}

void counter_request_make(struct counter_request *request, struct session_options *options)
{
	struct pcmon_metric **catalogue = NULL;
	uint32_t capabilities;
	int readers = ask_module(&catalogue, &capabilities, &request->why_not);

	for (size_t i = 0; i < FIGURES && readers >= 0; i++) {
		const struct figure_source *source = &figure_sources[i];

		if (source->is_implied || !view_offers(source->view, source->metric, catalogue))
			continue;
		/* Without ports, the pcie view would only repeat the ddio view. */
		if (strcmp(source->view, "pcie") == 0 && !has_port_counters(catalogue))
			continue;
		text_add_item(&request->views, ",", source->view);
		text_add_item(&request->metrics, ",", source->metric);
	}
	if (request->views.length) {
		options->views = text_string(&request->views);
		options->metrics = text_string(&request->metrics);
		options->is_only_reader = !readers;
	}
	if (request->views.length && has_port_counters(catalogue) &&
	    capabilities & PCMON_CAN_FIND_PEAKS)
		options->peaks = (struct peak_options){ .resolution_ns = RESOLUTION_NS,
							.threshold_share = FULL_SHARE,
							.may_be_coarse = true };
	pcmon_list_free(catalogue);
}

void counter_request_release(struct counter_request *request)
{
	text_free(&request->views);
	text_free(&request->metrics);
	text_free(&request->why_not);
}
