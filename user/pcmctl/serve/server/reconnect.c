// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens the server's session, reads it, and opens another if it ends. While something keeps it from
 * counting the uncore (probe.c), it tries again from time to time. Meanwhile, a front end that asks
 * for it gets a session with only the devices view, which needs no driver and no permission.
 */
#include <unistd.h>

#include "reconnect.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/message.h"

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
 * Adds @view to the session's views, unless this machine lacks it. Returns whether it has a column
 * with peaks.
 */
static bool fit_view(struct reconnect *reconnect, const struct view *view,
		     struct pcmon_metric *const *catalogue)
{
	struct columns columns = { 0 };
	bool peaks = false;

	view_make_columns(view, catalogue, &columns);
	if (columns.why_not) {
		note("leaving out the %s view: %s", view->name, columns.why_not);
		reconnect->lacking[reconnect->lacking_count++] =
			(struct lacking_view){ view->name, format_string("%s", columns.why_not) };
	} else {
		text_add_item(&reconnect->views, ",", view->name);
	}
	for (size_t i = 0; i < columns.count; i++)
		peaks |= columns.items[i].peaks &&
			 pcmon_metric_find(catalogue, columns.items[i].name);
	columns_release(&columns);
	return peaks;
}

/*
 * Makes the session's options, leaving out the views and the optional peaks that this machine lacks.
 * If no view is left, the session only keeps time.
 */
static void fit_to_machine(struct reconnect *reconnect, const struct probe *probe)
{
	bool peaks = false;

	reconnect->fitted = reconnect->options->session;
	reconnect->fitted.long_running = true;
	reconnect->views.length = 0;
	for (size_t i = 0; probe->catalogue && i < reconnect->wanted.view_count; i++)
		if (reconnect->wanted.views[i] != reconnect->fitted.runtime_view)
			peaks |= fit_view(reconnect, reconnect->wanted.views[i], probe->catalogue);
	if (probe->catalogue)
		reconnect->fitted.views =
			reconnect->views.length ? text_string(&reconnect->views) : NULL;
	if (!(peaks && probe->capabilities & PCMON_CAN_FIND_PEAKS) &&
	    reconnect->options->peaks_optional)
		reconnect->fitted.peaks = (struct peak_options){ 0 };
}

static void close_session(struct reconnect *reconnect)
{
	if (reconnect->session)
		session_close(reconnect->session);
	reconnect->session = NULL;
	while (reconnect->lacking_count)
		free(reconnect->lacking[--reconnect->lacking_count].why);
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
	const struct server_options *options = reconnect->options;
	int status = session_open(&reconnect->fitted, &reconnect->session);

	if (status) {
		close_session(reconnect);
		return status;
	}
	if (options->opened)
		options->opened(options->context, reconnect->session);
	for (size_t i = 0; options->view_lacking && i < reconnect->lacking_count; i++)
		options->view_lacking(options->context, reconnect->lacking[i].name,
				      reconnect->lacking[i].why);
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
	struct column_set *wanted = &reconnect->wanted;
	int status;

	*reconnect = (struct reconnect){ .options = options };
	if (options->session.runtime_view)
		wanted->views[wanted->view_count++] = options->session.runtime_view;
	status = column_set_choose_views(wanted, options->session.views);
	reconnect->needs_module = column_set_needs_module(wanted);
	for (size_t i = 0; options->obstructed && i < wanted->view_count; i++)
		reconnect->has_fallback |= wanted->views[i] == view_find(FALLBACK_VIEW);
	return status;
}

void reconnect_release(struct reconnect *reconnect)
{
	close_session(reconnect);
	column_set_release(&reconnect->wanted);
	text_free(&reconnect->views);
}
