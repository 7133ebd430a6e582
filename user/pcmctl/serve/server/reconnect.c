// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens the server's session, reads it, and opens another if it ends. While the module is missing
 * or has no free subscription, it tries again once a second.
 */
#include <errno.h>
#include <unistd.h>

#include "reconnect.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/parse.h"

#define RETRY_NS NS_PER_S
/* A frame is stale once two more samples should have arrived, plus this margin. */
#define GRACE_NS NS_PER_S
/* While the module unloads, it refuses subscriptions for a moment before it stops answering. */
#define UNLOAD_US 250000

static const char no_module[] =
	"waiting for the pcmon kernel module: load it with 'sudo modprobe pcmon'";
static const char no_room[] =
	"waiting for another reader to leave, since all subscriptions are taken; 'pcmctl status' lists them";

/**
 * struct module_probe - what the module says before a session is opened
 * @wait_reason: The message that says why the server must wait, or NULL if it need not.
 * @instance: Identifies this load of the module.
 * @catalogue: The module's metrics. It is NULL after an error, which opening the session
 *	will report.
 */
struct module_probe {
	const char *wait_reason;
	uint64_t instance;
	struct pcmon_metric **catalogue;
};

static void probe_module(struct module_probe *probe)
{
	struct pcmon *connection;
	struct pcmon_info *info = NULL;
	int error = pcmon_connect(&connection);

	*probe = (struct module_probe){ 0 };
	if (!error)
		error = pcmon_get_info(connection, &info);
	if (error == -ENOENT || error == -ESHUTDOWN)
		probe->wait_reason = no_module;
	if (!error) {
		probe->instance = info->instance;
		if (info->subscriptions >= info->max_subscriptions)
			probe->wait_reason = no_room;
		if (info->support == PCMON_SUPPORT_OK)
			pcmon_get_metrics(connection, &probe->catalogue);
	}
	pcmon_info_free(info);
	pcmon_disconnect(connection);
}

/*
 * Returns whether @view is to be sampled on this machine. Sets *@peaks if it has a column with
 * peaks.
 */
static bool keeps_view(const struct reconnect *reconnect, const struct view *view,
		       struct pcmon_metric *const *catalogue, bool *peaks)
{
	struct columns columns = { 0 };
	bool kept;

	view_make_columns(view, catalogue, &columns);
	kept = !columns.why_not || !reconnect->options->views_optional;
	if (!kept)
		note("leaving out the %s view: %s", view->name, columns.why_not);
	for (size_t i = 0; i < columns.count; i++)
		*peaks |= columns.items[i].peaks &&
			  pcmon_metric_find(catalogue, columns.items[i].name);
	columns_release(&columns);
	return kept;
}

/* Makes the session's options, leaving out the optional views and peaks that this machine lacks. */
static void fit_to_machine(struct reconnect *reconnect, struct pcmon_metric *const *catalogue)
{
	const char *rest = reconnect->options->session.views;
	bool peaks = false;
	char name[64];

	reconnect->fitted = reconnect->options->session;
	reconnect->fitted.long_running = true;
	reconnect->views.length = 0;
	while (catalogue && next_item(&rest, name, sizeof(name)))
		if (keeps_view(reconnect, view_find(name), catalogue, &peaks))
			text_add_item(&reconnect->views, ",", name);
	if (reconnect->views.length)
		reconnect->fitted.views = text_string(&reconnect->views);
	if (!peaks && reconnect->options->peaks_optional)
		reconnect->fitted.peaks = (struct peak_options){ 0 };
}

static void close_session(struct reconnect *reconnect)
{
	if (reconnect->session)
		session_close(reconnect->session);
	reconnect->session = NULL;
	reconnect->due_ns = monotonic_ns() + RETRY_NS;
}

/*
 * Returns whether a session failed to open only because the module was being unloaded, or because
 * another reader had just taken the last subscription. In both cases the server should wait.
 */
static bool lost_a_race(uint64_t instance)
{
	struct module_probe probe;

	usleep(UNLOAD_US);
	probe_module(&probe);
	pcmon_list_free(probe.catalogue);
	return probe.wait_reason || probe.instance != instance;
}

static int open_session(struct reconnect *reconnect)
{
	struct module_probe probe = { 0 };
	int status;

	if (reconnect->needs_module)
		probe_module(&probe);
	if (probe.wait_reason != reconnect->wait_reason)
		note("%s", probe.wait_reason ?: "the module is ready");
	reconnect->wait_reason = probe.wait_reason;
	if (!probe.wait_reason)
		fit_to_machine(reconnect, probe.catalogue);
	pcmon_list_free(probe.catalogue);
	reconnect->due_ns = monotonic_ns() + RETRY_NS;
	if (probe.wait_reason)
		return 0;

	status = session_open(&reconnect->fitted, &reconnect->session);
	if (!status) {
		if (reconnect->options->opened)
			reconnect->options->opened(reconnect->options->context, reconnect->session);
		reconnect->due_ns = UINT64_MAX;
		return 0;
	}
	close_session(reconnect);
	return reconnect->needs_module && lost_a_race(probe.instance) ? 0 : status;
}

/* Reads at most one sample, so that requests are still answered during a backlog. */
static void read_session(struct reconnect *reconnect)
{
	const struct server_options *options = reconnect->options;
	const struct pcmon_sample *sample;

	if (session_read(reconnect->session, &sample)) {
		options->mark_stale(options->context, true);
		close_session(reconnect);
	} else if (sample) {
		reconnect->due_ns = sample->end_ns + 2 * sample->period_ns + GRACE_NS;
		options->take(options->context, reconnect->session,
			      session_frame(reconnect->session, false));
	}
	if (reconnect->session && monotonic_ns() >= reconnect->due_ns) {
		options->mark_stale(options->context, false);
		reconnect->due_ns = UINT64_MAX;
	}
}

int reconnect_work(struct reconnect *reconnect)
{
	if (!reconnect->session)
		return open_session(reconnect);
	read_session(reconnect);
	return 0;
}

int reconnect_fd(const struct reconnect *reconnect)
{
	return reconnect->session ? session_fd(reconnect->session) : -1;
}

uint64_t reconnect_due_ns(const struct reconnect *reconnect)
{
	return reconnect->session && session_buffered(reconnect->session) ? 0 : reconnect->due_ns;
}

int reconnect_init(struct reconnect *reconnect, const struct server_options *options)
{
	struct column_set column_set = { 0 };
	int status = column_set_choose_views(&column_set, options->session.views);

	*reconnect = (struct reconnect){ .options = options,
					 .needs_module = column_set_needs_module(&column_set) };
	column_set_release(&column_set);
	return status;
}

void reconnect_release(struct reconnect *reconnect)
{
	close_session(reconnect);
	text_free(&reconnect->views);
}
