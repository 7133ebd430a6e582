// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens the server's session, reads it, and opens another if it ends. While something keeps it from
 * counting the uncore (probe.c), it tries again from time to time. Meanwhile, a front end that asks
 * for it gets a session with only the devices view, which needs no driver and no permission.
 */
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
/* Opening a session interrupts the fallback session, so one that failed is seldom tried again. */
#define ERROR_RETRY_NS (300 * NS_PER_S)
#define MODULE_STATE "/sys/module/pcmon/initstate"
#define FALLBACK_VIEW "devices"

/* How long to wait before the next probe. Each may make the kernel run modprobe. */
static uint64_t retry_delay_ns(enum obstacle_kind kind)
{
	switch (kind) {
	case OBSTACLE_UNSUPPORTED_CPU:
	case OBSTACLE_VIRTUAL_MACHINE:
		return 60 * NS_PER_S;
	case OBSTACLE_NO_REGISTERS:
	case OBSTACLE_NO_PERMISSION:
		return 5 * NS_PER_S;
	default:
		return RETRY_NS;
	}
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
static void fit_to_machine(struct reconnect *reconnect, const struct probe *probe)
{
	struct pcmon_metric *const *catalogue = probe->catalogue;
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
	if (!(peaks && probe->capabilities & PCMON_CAN_FIND_PEAKS) &&
	    reconnect->options->peaks_optional)
		reconnect->fitted.peaks = (struct peak_options){ 0 };
}

static void close_session(struct reconnect *reconnect)
{
	if (reconnect->session)
		session_close(reconnect->session);
	reconnect->session = NULL;
	reconnect->due_ns = monotonic_ns() + RETRY_NS;
}

static void end_session(struct reconnect *reconnect)
{
	if (reconnect->session)
		reconnect->options->mark_stale(reconnect->options->context, true);
	close_session(reconnect);
}

/* Opens a session with the options in @reconnect->fitted. */
static int open_session(struct reconnect *reconnect)
{
	int status = session_open(&reconnect->fitted, &reconnect->session);

	if (status) {
		close_session(reconnect);
		return status;
	}
	if (reconnect->options->opened)
		reconnect->options->opened(reconnect->options->context, reconnect->session);
	reconnect->due_ns = UINT64_MAX;
	return 0;
}

static void report(struct reconnect *reconnect, const struct obstacle *obstacle)
{
	if (strcmp(obstacle->message, reconnect->obstacle.message) == 0)
		return;
	note("%s%s", obstacle->kind ? obstacle->message : "the counters are ready",
	     obstacle->kind && reconnect->has_fallback ? "; serving only the devices view" : "");
	reconnect->obstacle = *obstacle;
	if (reconnect->options->obstructed)
		reconnect->options->obstructed(reconnect->options->context, obstacle);
}

/* Plans the next probe, and until then samples the devices if they are wanted. */
static int wait_out(struct reconnect *reconnect, const struct obstacle *obstacle)
{
	report(reconnect, obstacle);
	reconnect->probe_ns = monotonic_ns() + retry_delay_ns(obstacle->kind);
	if (reconnect->session)
		return 0;
	reconnect->due_ns = reconnect->probe_ns;
	if (!reconnect->has_fallback)
		return 0;
	reconnect->fitted = (struct session_options){
		.views = FALLBACK_VIEW,
		.interval_ns = reconnect->options->session.interval_ns,
		.long_running = true,
	};
	return open_session(reconnect);
}

/* Whether the server waits for the probe's obstacle to go. If not, opening a session reports it. */
static bool waits_for(const struct reconnect *reconnect, const struct probe *probe)
{
	enum obstacle_kind kind = probe->obstacle.kind;

	if (reconnect->options->obstructed)
		return kind != OBSTACLE_NONE;
	return kind == OBSTACLE_NO_DRIVER || kind == OBSTACLE_NO_SUBSCRIPTION;
}

/*
 * Decides what follows a session that failed to open with @status. The module may just have been
 * unloaded or reloaded, or another reader may have taken the last subscription.
 */
static int handle_failure(struct reconnect *reconnect, uint64_t instance, int status)
{
	const struct server_options *options = reconnect->options;
	struct probe probe;

	usleep(UNLOAD_US);
	probe_run(&probe);
	if (options->obstructed)
		probe_try_permission(&probe);
	probe_release(&probe);
	if (waits_for(reconnect, &probe))
		return wait_out(reconnect, &probe.obstacle);
	if (probe.instance != instance)
		return 0;
	if (!options->outlasts_errors || status == EXIT_USAGE)
		return status;
	reconnect->failed_instance = instance;
	reconnect->failed_until_ns = monotonic_ns() + ERROR_RETRY_NS;
	obstacle_set(&probe.obstacle, OBSTACLE_ERROR, "%s", last_failure());
	return wait_out(reconnect, &probe.obstacle);
}

static void look_for_obstacle(const struct reconnect *reconnect, struct probe *probe)
{
	probe_run(probe);
	if (reconnect->options->obstructed)
		probe_check_cpu(probe);
	if (reconnect->obstacle.kind == OBSTACLE_NO_PERMISSION)
		probe_try_permission(probe);
	if (!probe->obstacle.kind && reconnect->obstacle.kind == OBSTACLE_ERROR &&
	    probe->instance == reconnect->failed_instance &&
	    monotonic_ns() < reconnect->failed_until_ns)
		probe->obstacle = reconnect->obstacle;
}

/* Opens the session that the front end asked for, in place of the fallback, if that can be done. */
static int try_to_count(struct reconnect *reconnect)
{
	struct probe probe = { 0 };
	int status;

	if (reconnect->needs_module)
		look_for_obstacle(reconnect, &probe);
	if (waits_for(reconnect, &probe)) {
		probe_release(&probe);
		return wait_out(reconnect, &probe.obstacle);
	}
	end_session(reconnect);
	fit_to_machine(reconnect, &probe);
	reconnect->awaits_module = probe.catalogue && !(probe.capabilities & PCMON_CAN_SHARE);
	probe_release(&probe);
	status = open_session(reconnect);
	if (!status)
		report(reconnect, &probe.obstacle);
	else if (reconnect->needs_module)
		status = handle_failure(reconnect, probe.instance, status);
	return status;
}

/*
 * Reads at most one sample, so that requests are still answered during a backlog. Returns whether
 * there was one.
 */
static bool read_session(struct reconnect *reconnect)
{
	const struct server_options *options = reconnect->options;
	const struct pcmon_sample *sample;

	if (session_read(reconnect->session, &sample)) {
		end_session(reconnect);
		return false;
	}
	if (sample) {
		reconnect->due_ns = sample->end_ns + 2 * sample->period_ns + GRACE_NS;
		options->take(options->context, reconnect->session,
			      session_frame(reconnect->session, false));
	}
	if (monotonic_ns() >= reconnect->due_ns) {
		options->mark_stale(options->context, false);
		reconnect->due_ns = UINT64_MAX;
	}
	return sample;
}

/*
 * A session through perf gives way once the module is loaded and may be read. It would otherwise
 * keep the counters from the module's readers.
 */
static bool can_use_module(struct reconnect *reconnect)
{
	struct probe probe;

	if (!reconnect->awaits_module || monotonic_ns() < reconnect->probe_ns ||
	    access(MODULE_STATE, F_OK))
		return false;
	reconnect->probe_ns = monotonic_ns() + retry_delay_ns(OBSTACLE_NO_PERMISSION);
	probe_run(&probe);
	if (probe.capabilities & PCMON_CAN_SHARE)
		probe_try_permission(&probe);
	probe_release(&probe);
	return probe.capabilities & PCMON_CAN_SHARE && !probe.obstacle.kind;
}

int reconnect_work(struct reconnect *reconnect)
{
	if (!reconnect->session)
		return try_to_count(reconnect);
	/*
	 * The fallback session is replaced just after a sample, when that loses the fewest bytes.
	 * The margin keeps a probe from missing the sample that comes at nearly the same time.
	 */
	if (read_session(reconnect) &&
	    (reconnect->obstacle.kind ? monotonic_ns() + RETRY_NS / 10 >= reconnect->probe_ns :
					can_use_module(reconnect)))
		return try_to_count(reconnect);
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
	for (size_t i = 0; options->obstructed && i < column_set.view_count; i++)
		reconnect->has_fallback |= column_set.views[i] == view_find(FALLBACK_VIEW);
	column_set_release(&column_set);
	return status;
}

void reconnect_release(struct reconnect *reconnect)
{
	close_session(reconnect);
	text_free(&reconnect->views);
}
