// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of a session. See session.h for its interface.
 *
 * session_prepare() chooses the fields (column_set.c). session_start() opens the providers and
 * subscribes to the module (subscribe.c), or starts a timer if only providers are needed.
 * session_read() takes a sample, follows changes of the topology, the links and the devices' names,
 * and lays out the rows again if necessary. session_frame() fills them (rows.c).
 */
#include <errno.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "budget_notes.h"
#include "module.h"
#include "rows.h"
#include "session.h"
#include "subscribe.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/message.h"

/*
 * A driver names a device shortly after it appears, so after a change of the topology the names are
 * checked every NEW_NAME_CHECK_NS, for NAMING_NS. An administrator may rename a device at any time,
 * so a resident session also checks every RENAME_CHECK_NS.
 */
#define NEW_NAME_CHECK_NS (200 * NS_PER_MS)
#define NAMING_NS (2 * NS_PER_S)
#define RENAME_CHECK_NS (30 * NS_PER_S)

struct link_changes {
	struct pcmon_link_change *items;
	size_t count;
};

/**
 * struct session - the state of one run of counting
 * @options: What the caller asked for.
 * @column_set: The views and their fields.
 * @rows: The frame, and the mapping from series to its cells.
 * @open_views: The providers of the views below this index are open.
 * @connection: The connection to the module. It and the next three are NULL if no view needs one.
 * @info: The module's description of the machine.
 * @catalogue: The module's list of metrics.
 * @topology: The current topology.
 * @old_topology: The previous topology. The frame points to it until the rows are laid out again.
 * @name_check_ns: When the devices' names are next checked.
 * @naming_until_ns: Until this time, a new device may still be waiting for its names.
 * @own_selection: The storage for @selection, unless the caller provides it.
 * @selection: The nodes that the filter matched.
 * @has_ports: Some metric is counted for each port.
 * @links: The latest change of each link that has been applied.
 * @new_links: The link changes that have arrived and are not yet applied.
 * @subscription: The subscription, or NULL if the module counts nothing.
 * @timer: Without a subscription, a timerfd that expires once an interval. Otherwise -1.
 * @timer_sample: The sample that is made up for each expiry of @timer. It has no series.
 * @timer_sample_requested: The caller has requested a sample, and there is no subscription to ask.
 * @sample: The latest sample, or NULL.
 * @layout: The layout number of the sample that the rows were laid out for, or 0 if they are stale.
 * @skipped: How many samples were dropped because they had nodes that no longer exist.
 * @wall_offset_ns: The wall clock minus the monotonic clock.
 * @wall_clock_ns: The monotonic time at which @wall_offset_ns was last updated.
 * @noted_flags: The sample flags that have been seen, and so have had their note.
 */
struct session {
	const struct session_options *options;
	struct column_set column_set;
	struct rows rows;
	size_t open_views;

	struct pcmon *connection;
	struct pcmon_info *info;
	struct pcmon_metric **catalogue;
	struct pcmon_topology *topology;
	struct pcmon_topology *old_topology;
	uint64_t name_check_ns;
	uint64_t naming_until_ns;
	struct node_selection own_selection, *selection;
	bool has_ports;

	struct link_changes links, new_links;

	struct pcmon_subscription *subscription;
	int timer;
	struct pcmon_sample timer_sample;
	bool timer_sample_requested;

	const struct pcmon_sample *sample;
	uint64_t layout;
	uint64_t skipped;
	uint64_t wall_offset_ns, wall_clock_ns;
	uint32_t noted_flags;
};

static int describe_machine(struct session *session)
{
	int status = connect_module(&session->connection, &session->info), error;

	if (status)
		return status;
	pcmon_defer_map(session->connection); /* choose_nodes() measures the ports that it needs */
	error = pcmon_get_metrics(session->connection, &session->catalogue);
	if (error >= 0)
		error = pcmon_get_topology(session->connection, &session->topology);
	session->rows.frame.machine = session->info->cpu_name;
	session->rows.frame.backend = session->info->backend;
	session->name_check_ns =
		session->options->long_running ? monotonic_ns() + RENAME_CHECK_NS : UINT64_MAX;
	return error < 0 ? fail_library(error) : 0;
}

static int start_timer(struct session *session)
{
	const struct timespec period = {
		.tv_sec = (time_t)(session->options->interval_ns / NS_PER_S),
		.tv_nsec = (long)(session->options->interval_ns % NS_PER_S),
	};
	const struct itimerspec setting = { .it_interval = period, .it_value = period };

	session->timer_sample =
		(struct pcmon_sample){ .layout = 1, .period_ns = session->options->interval_ns };
	session->timer_sample.origin_ns = monotonic_ns();
	session->timer_sample.end_ns = session->timer_sample.origin_ns;
	session->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (session->timer < 0 || timerfd_settime(session->timer, 0, &setting, NULL))
		return fail("cannot start a timer: %s", strerror(errno));
	return 0;
}

static int open_providers(struct session *session)
{
	struct frame *frame = &session->rows.frame;
	int status = 0;

	for (size_t i = 0; i < session->column_set.view_count && !status; i++) {
		const struct provider *provider = session->column_set.views[i]->provider;

		if (!provider)
			continue;
		status = provider->open(session->column_set.views[i], &session->options->filter,
					&session->rows.providers[i]);
		if (status)
			break;
		session->open_views = i + 1;
		if (provider->prepare)
			status = provider->prepare(session->rows.providers[i], frame);
	}
	return status;
}

static void add_link_change(struct link_changes *changes, const struct pcmon_link_change *change)
{
	changes->items = reallocate(changes->items, changes->count + 1, sizeof(*change));
	changes->items[changes->count++] = *change;
}

static void queue_link_change(void *context, const struct pcmon_link_change *change)
{
	struct session *session = context;

	add_link_change(&session->new_links, change);
}

/* Has the ports measured on the sockets of @selection, or on all if it is empty. */
static int measure_ports(struct session *session, const struct node_selection *selection)
{
	int error = selection->count ? 0 : measure_map(session->connection, 0, &session->topology);

	for (size_t i = 0; !error && i < selection->count; i++)
		if (!i || selection->sockets[i] != selection->sockets[i - 1])
			error = measure_map(session->connection, selection->sockets[i],
					    &session->topology);
	return error ? fail_library(error) : 0;
}

/* Has the ports measured on every socket on which --device may match. */
static int measure_for_devices(struct session *session)
{
	struct filter sockets = session->options->filter;
	struct node_selection selection = { 0 };
	int status;

	sockets.device_count = 0;
	status = filter_resolve(&sockets, session->topology, &selection);
	if (!status)
		status = measure_ports(session, &selection);
	node_selection_release(&selection);
	return status;
}

/*
 * Resolves the filter, and has the ports measured. A device on an unmapped stack has no node until
 * then. Otherwise the filter comes first, so that a wrong name costs no write to a register.
 */
static int choose_nodes(struct session *session)
{
	const struct filter *filter = &session->options->filter;
	bool early =
		filter->device_count && topology_has_flags(session->topology, PCMON_NODE_UNMAPPED);
	int status = early ? measure_for_devices(session) : 0;

	if (!status && !session->selection->count)
		status = filter_resolve(filter, session->topology, session->selection);
	if (!status && !early && session->has_ports)
		status = measure_ports(session, session->selection);
	return status;
}

static int start_subscription(struct session *session)
{
	struct subscription_spec spec = {
		.options = session->options,
		.column_set = &session->column_set,
		.selection = session->selection,
		.ports = &session->rows.ports,
		.link_handler = session->has_ports ? queue_link_change : NULL,
		.context = session,
		.revision = session->info->revision,
	};
	int status = subscribe_check_times(session->options, session->info);

	if (!status)
		status = choose_nodes(session);
	spec.topology = session->topology; /* choose_nodes() may have replaced it */
	if (status)
		return status;
	/* The subscription's first thresholds are computed from the ports' links. */
	if (session->has_ports)
		ports_follow(&session->rows.ports, session->topology, session->selection, 0, 0);
	session->rows.previous_generation = pcmon_topology_generation(session->topology);
	status = subscribe(&spec, &session->subscription);
	if (!status)
		note_backend(session->info);
	return status;
}

static bool a_provider_takes_devices(const struct column_set *column_set)
{
	for (size_t i = 0; i < column_set->view_count; i++)
		if (column_set->views[i]->provider && column_set->views[i]->provider->takes_devices)
			return true;
	return false;
}

/*
 * Starts what produces the samples: a subscription if the module counts anything, and otherwise a
 * timer.
 */
static int start_sampling(struct session *session)
{
	if (session->column_set.request_count)
		return start_subscription(session);
	if (!session->open_views && session->column_set.view_count)
		return fail(
			"this CPU has no counters for that; 'pcmctl list' shows what it can count");
	if (session->options->filter.device_count &&
	    !a_provider_takes_devices(&session->column_set))
		return fail_usage(
			"--device narrows only the metrics of devices, and none is chosen");
	return start_timer(session);
}

/*
 * Loads the devices' model names. Parsing pci.ids is the slowest part of starting, so it is done
 * only if the names are used: by the rows of ports, or by a recording.
 */
static void load_names(const struct session *session)
{
	if ((session->has_ports || session->options->recording) && session->topology)
		device_names_load(session->topology, NULL);
}

int session_start(struct session *session)
{
	int status;

	if (session->options->start_last)
		load_names(session);
	status = open_providers(session);
	if (status)
		return status;
	status = start_sampling(session);
	if (status)
		return status;

	for (size_t i = 0; i < session->open_views; i++) {
		const struct provider *provider = session->column_set.views[i]->provider;

		if (provider && provider->start)
			provider->start(session->rows.providers[i]);
	}
	/* Counting has started, so the time that this takes is hidden in the first interval. */
	if (!session->options->start_last) {
		load_names(session);
		ports_name_models(&session->rows.ports);
	}
	for (size_t i = 0; i < session->column_set.view_count; i++)
		if (session->column_set.columns[i].remark)
			note("%s", session->column_set.columns[i].remark);
	return 0;
}

static int check_interval(const struct session_options *options,
			  const struct column_set *column_set)
{
	if (options->interval_ns >= MIN_INTERVAL_NS ||
	    (options->recording && !options->peaks.resolution_ns &&
	     !column_set_has_providers(column_set)))
		return 0;
	return fail_usage(
		"the shortest --interval is 1ms; 'pcmctl record' goes down to 20us, but not with per-core counters or --resolution");
}

int session_prepare(const struct session_options *options, struct session **opened)
{
	struct session *session = allocate(1, sizeof(*session));
	int status;

	*opened = session;
	session->options = options;
	session->noted_flags = options->peaks.may_be_coarse ? PCMON_SAMPLE_COARSE_PEAKS : 0;
	session->timer = -1;
	session->selection = options->selection ? options->selection : &session->own_selection;
	session->rows = (struct rows){
		.column_set = &session->column_set,
		.filter = &options->filter,
		.split = options->split,
		.threshold_share = peak_columns_threshold_share(&options->peaks),
		.frame.machine = "",
	};
	if (options->runtime_view)
		session->column_set.views[session->column_set.view_count++] = options->runtime_view;
	status = column_set_choose_views(&session->column_set, options->views);
	if (!status && options->recording && options->runtime_view)
		status = column_set_check_recorded_names(options->runtime_view);
	if (!status)
		status = check_interval(options, &session->column_set);
	if (!status && column_set_needs_module(&session->column_set))
		status = describe_machine(session);
	session->column_set.without_on_demand = options->interval_ns < MIN_INTERVAL_NS ||
						(session->info && session->info->revision < 2);
	if (!status)
		status = column_set_choose_fields(&session->column_set, options->metrics,
						  session->catalogue);
	if (!status && options->peaks.resolution_ns)
		status = peak_columns_add_fields(&session->column_set);
	for (size_t i = 0; i < session->column_set.request_count; i++)
		session->has_ports |= session->column_set.bindings[session->column_set.requested[i]]
					      .metric->scope == PCMON_SCOPE_PORT;
	session->rows.frame.fields = session->column_set.fields;
	session->rows.frame.field_count = session->column_set.field_count;
	return status;
}

int session_open(const struct session_options *options, struct session **opened)
{
	int status = session_prepare(options, opened);

	if (status)
		return status;
	return session_start(*opened);
}

void session_close(struct session *session)
{
	pcmon_subscription_free(session->subscription);
	if (session->timer >= 0)
		close(session->timer);
	for (size_t i = 0; i < session->open_views; i++)
		if (session->column_set.views[i]->provider)
			session->column_set.views[i]->provider->close(session->rows.providers[i]);
	rows_release(&session->rows);
	column_set_release(&session->column_set);
	device_names_free();
	node_selection_release(&session->own_selection);
	free(session->links.items);
	free(session->new_links.items);
	pcmon_topology_free(session->old_topology);
	pcmon_topology_free(session->topology);
	pcmon_list_free(session->catalogue);
	pcmon_info_free(session->info);
	pcmon_disconnect(session->connection);
	free(session);
}

int session_fd(const struct session *session)
{
	return session->subscription ? pcmon_subscription_fd(session->subscription) :
				       session->timer;
}

bool session_buffered(const struct session *session)
{
	return session->subscription ? pcmon_subscription_buffered(session->subscription) :
				       session->timer_sample_requested;
}

int session_request_sample(struct session *session)
{
	int error = session->subscription ?
			    pcmon_subscription_request_sample(session->subscription) :
			    0;

	session->timer_sample_requested = !session->subscription;
	return error ? fail_library(error) : 0;
}

const struct pcmon_sample *session_sample(const struct session *session)
{
	return session->sample;
}

const struct rows *session_rows(const struct session *session)
{
	return &session->rows;
}

struct pcmon *session_connection(const struct session *session)
{
	return session->connection;
}

/* Returns the timer's sample, or NULL if the timer has not expired and no sample was requested. */
static const struct pcmon_sample *read_timer(struct session *session)
{
	uint64_t expiries = 1;

	if (read(session->timer, &expiries, sizeof(expiries)) < 0 &&
	    !session->timer_sample_requested)
		return NULL;
	session->timer_sample.sequence += expiries;
	session->timer_sample.lost = expiries - 1;
	session->timer_sample.start_ns = session->timer_sample.end_ns;
	session->timer_sample.end_ns = monotonic_ns();
	session->timer_sample.requested = session->timer_sample_requested;
	session->timer_sample_requested = false;
	return &session->timer_sample;
}

static int set_thresholds(struct session *session)
{
	int error = 0;

	if (session->column_set.threshold && session->rows.threshold_share)
		error = peak_columns_set_thresholds(&session->options->peaks, &session->rows.ports,
						    session->subscription);
	return error ? fail_library(error) : 0;
}

/* Replaces the topology with @fresh. The change happened between @since_ns and @time_ns. */
static int adopt_topology(struct session *session, struct pcmon_topology *fresh, uint64_t since_ns,
			  uint64_t time_ns)
{
	if (session->topology == session->rows.frame.topology)
		session->old_topology = session->topology;
	else
		pcmon_topology_free(session->topology);
	session->topology = fresh;
	session->layout = 0;
	load_names(session);
	if (!session->has_ports)
		return 0;
	/*
	 * The new topology may show link states that are newer than the samples read so far. Put
	 * back the states that the session knows. The newer ones will arrive as link changes, with
	 * their times.
	 */
	for (size_t i = 0; i < session->links.count; i++)
		pcmon_topology_apply_link(fresh, &session->links.items[i]);
	ports_follow(&session->rows.ports, fresh, session->selection, since_ns, time_ns);
	return set_thresholds(session);
}

/* Fetches the topology if it is older than @generation. */
static int follow_topology(struct session *session, uint32_t generation, uint64_t since_ns,
			   uint64_t time_ns)
{
	struct pcmon_topology *fresh;
	int error;

	if ((int32_t)(generation - pcmon_topology_generation(session->topology)) <= 0)
		return 0;
	error = pcmon_get_topology(session->connection, &fresh);
	if (error)
		return fail_library(error);
	session->name_check_ns = time_ns + NEW_NAME_CHECK_NS;
	session->naming_until_ns = time_ns + NAMING_NS;
	return adopt_topology(session, fresh, since_ns, time_ns);
}

/* Adopts a fresh topology if a device's driver or kernel names have changed. */
static int check_names(struct session *session, uint64_t now_ns)
{
	struct pcmon_topology *fresh;
	int error = pcmon_get_topology(session->connection, &fresh);

	if (error)
		return fail_library(error);
	if (now_ns < session->naming_until_ns)
		session->name_check_ns = now_ns + NEW_NAME_CHECK_NS;
	else
		session->name_check_ns =
			session->options->long_running ? now_ns + RENAME_CHECK_NS : UINT64_MAX;
	/* A topology of a newer generation is not adopted until its first sample arrives. */
	if (pcmon_topology_generation(fresh) == pcmon_topology_generation(session->topology) &&
	    (!session->layout || rows_names_differ(&session->rows, fresh)))
		return adopt_topology(session, fresh, now_ns, now_ns);
	pcmon_topology_free(fresh);
	return 0;
}

static void remember_link(struct link_changes *links, const struct pcmon_link_change *change)
{
	for (size_t i = 0; i < links->count; i++) {
		if (links->items[i].node == change->node) {
			links->items[i] = *change;
			return;
		}
	}
	add_link_change(links, change);
}

/* Applies the link changes that have arrived to the topology, the ports and the thresholds. */
static int follow_links(struct session *session)
{
	for (size_t i = 0; i < session->new_links.count; i++) {
		const struct pcmon_link_change *change = &session->new_links.items[i];
		const struct pcmon_node *node;
		int status;

		remember_link(&session->links, change);
		status = follow_topology(session, change->generation, change->since_ns,
					 change->time_ns);
		if (status)
			return status;
		pcmon_topology_apply_link(session->topology, change);
		node = pcmon_topology_find(session->topology, change->node);
		ports_follow_link(&session->rows.ports, node, change->since_ns, change->time_ns);
	}
	session->new_links.count = 0;
	return set_thresholds(session);
}

static int read_subscription(struct session *session)
{
	int result = pcmon_subscription_read(session->subscription, 0, &session->sample);
	const struct pcmon_sample *sample = session->sample;
	int status = 0;

	if (result == -ESHUTDOWN && session->options->long_running)
		return fail("%s", pcmon_last_error());
	if (result < 0)
		return fail_library(result);
	if (session->new_links.count)
		status = follow_links(session);
	if (status || !result)
		return status;
	if (sample->flags & ~session->noted_flags)
		note_slowing(sample, session->info, &session->noted_flags);
	status = follow_topology(session, sample->generation, sample->start_ns, sample->end_ns);
	if (!status && sample->end_ns >= session->name_check_ns)
		status = check_names(session, sample->end_ns);
	return status;
}

static bool lay_out(struct session *session)
{
	bool complete = rows_lay_out(&session->rows, session->topology, session->sample);

	pcmon_topology_free(session->old_topology);
	session->old_topology = NULL;
	return complete;
}

static int sample_providers(struct session *session)
{
	int status = 0;

	for (size_t i = 0; i < session->open_views && !status; i++) {
		const struct provider *provider = session->column_set.views[i]->provider;

		if (!provider)
			continue;
		status = provider->sample(session->rows.providers[i]);
		if (provider->rows_changed && provider->rows_changed(session->rows.providers[i]))
			session->layout = 0;
	}
	return status;
}

int session_read(struct session *session, const struct pcmon_sample **sample)
{
	int status = 0;

	*sample = NULL;
	if (session->sample && session->layout)
		session->skipped = 0;
	session->sample = session->subscription ? NULL : read_timer(session);
	if (session->subscription)
		status = read_subscription(session);
	if (session->sample && !status)
		status = sample_providers(session);
	if (status || !session->sample)
		return status;

	if (session->layout != session->sample->layout && !lay_out(session)) {
		/* The sample has nodes that were removed before the topology was fetched. */
		session->layout = 0;
		session->skipped += session->sample->lost + 1;
		return session->sample->requested ? session_request_sample(session) : 0;
	}
	session->layout = session->sample->layout;
	*sample = session->sample;
	return 0;
}

/*
 * Returns the wall clock minus the monotonic clock. The coarse clocks need no system call, and
 * within one kernel tick they differ by exactly that offset. The loop retries if a tick intervenes.
 */
static uint64_t wall_clock_offset_ns(void)
{
	struct timespec before, wall, after;

	do {
		clock_gettime(CLOCK_MONOTONIC_COARSE, &before);
		clock_gettime(CLOCK_REALTIME_COARSE, &wall);
		clock_gettime(CLOCK_MONOTONIC_COARSE, &after);
	} while (before.tv_nsec != after.tv_nsec);
	return (wall.tv_sec - after.tv_sec) * NS_PER_S + wall.tv_nsec - after.tv_nsec;
}

const struct frame *session_frame(struct session *session, bool totals)
{
	struct frame *frame = &session->rows.frame;

	rows_fill(&session->rows, session->sample, totals);
	if (frame->end_ns - session->wall_clock_ns >= NS_PER_MS) {
		session->wall_clock_ns = frame->end_ns;
		session->wall_offset_ns = wall_clock_offset_ns();
	}
	frame->unix_ns = frame->end_ns + session->wall_offset_ns;
	if (!totals)
		frame->lost += session->skipped;
	return frame;
}
