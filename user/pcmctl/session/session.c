// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "module.h"
#include "rows.h"
#include "session.h"
#include "subscribe.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/message.h"

/* Drivers name a device a moment after it has come, and an administrator may rename it later. */
#define NEW_NAME_CHECK_NS (200 * NS_PER_MS)
#define NAMING_NS (2 * NS_PER_S)
#define RENAME_CHECK_NS (30 * NS_PER_S)

struct link_changes {
	struct pcmon_link_change *items;
	size_t count;
};

struct feed {
	const struct feed_options *options;
	struct plan plan;
	struct rows rows;
	size_t open_views; /* up to the last whose source is open */

	struct pcmon *connection;
	struct pcmon_info *info;
	struct pcmon_metric **catalogue;
	struct pcmon_topology *topology;
	struct pcmon_topology *retired; /* the one before it, until the rows are laid out again */
	uint64_t name_check_ns; /* when the devices' names are next checked */
	uint64_t naming_until_ns; /* until then a new device may still get its names */
	struct node_selection own_selection, *selection;
	bool has_ports; /* some of its metrics are counted by port */

	/* The latest change of each link, and those that have come but are not yet taken in. */
	struct link_changes links, new_links;

	struct pcmon_subscription *subscription;
	int timer; /* sets the pace where there is no subscription */
	struct pcmon_sample tick; /* the timer's sample, which has no series */
	bool tick_requested;

	const struct pcmon_sample *sample;
	uint64_t layout; /* of the sample that the rows were laid out for; 0 for none */
	uint64_t skipped; /* samples that were too old for the topology */
	uint64_t wall_offset_ns, wall_clock_ns; /* and when that was read */
	uint32_t told; /* the sample flags that the user has heard of */
};

static int describe_machine(struct feed *feed)
{
	int status = connect_module(&feed->connection, &feed->info), error;

	if (status)
		return status;
	error = pcmon_get_metrics(feed->connection, &feed->catalogue);
	if (error >= 0)
		error = pcmon_get_topology(feed->connection, &feed->topology);
	feed->rows.frame.machine = feed->info->cpu_name;
	feed->name_check_ns =
		feed->options->resident ? monotonic_ns() + RENAME_CHECK_NS : UINT64_MAX;
	return error < 0 ? fail_library(error) : 0;
}

static int start_timer(struct feed *feed)
{
	const struct timespec period = { (time_t)(feed->options->interval_ns / NS_PER_S),
					 (long)(feed->options->interval_ns % NS_PER_S) };
	const struct itimerspec setting = { period, period };

	feed->tick = (struct pcmon_sample){ .layout = 1, .period_ns = feed->options->interval_ns };
	feed->tick.origin_ns = monotonic_ns();
	feed->tick.end_ns = feed->tick.origin_ns;
	feed->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (feed->timer < 0 || timerfd_settime(feed->timer, 0, &setting, NULL))
		return fail("cannot start a timer: %s", strerror(errno));
	return 0;
}

static int open_sources(struct feed *feed)
{
	struct frame *frame = &feed->rows.frame;
	int status = 0;

	for (size_t i = 0; i < feed->plan.view_count && !status; i++) {
		const struct source *source = feed->plan.views[i]->source;

		if (!source)
			continue;
		status = source->open(feed->plan.views[i], &feed->options->filter, &feed->rows.sources[i]);
		if (status)
			break;
		feed->open_views = i + 1;
		if (source->prepare)
			status = source->prepare(feed->rows.sources[i], frame);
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
	struct feed *feed = context;

	add_link_change(&feed->new_links, change);
}

static int start_subscription(struct feed *feed)
{
	struct order order = {
		.options = feed->options,
		.plan = &feed->plan,
		.selection = feed->selection,
		.ports = &feed->rows.ports,
		.link_handler = feed->has_ports ? queue_link_change : NULL,
		.context = feed,
	};
	int status = subscribe_check_times(feed->options, feed->info);

	if (!status && !feed->selection->count)
		status = filter_resolve(&feed->options->filter, feed->topology, feed->selection);
	if (status)
		return status;
	/* The first thresholds need the links. */
	if (feed->has_ports)
		ports_follow(&feed->rows.ports, feed->topology, feed->selection, 0, 0);
	feed->rows.previous_generation = pcmon_topology_generation(feed->topology);
	return subscribe(&order, &feed->subscription);
}

/* With the module's subscription if anything needs one, and with a timer if only sources do. */
static int set_pace(struct feed *feed)
{
	if (feed->plan.request_count)
		return start_subscription(feed);
	if (!feed->open_views)
		return fail(
			"this CPU has no counters for that; 'pcmctl list' shows what it can count");
	if (feed->options->filter.device_count)
		return fail_usage(
			"--device narrows only the metrics of devices, and none is chosen");
	return start_timer(feed);
}

/* Parsing pci.ids is the slow part of starting. Only ports' rows and recordings have the names. */
static void load_names(const struct feed *feed)
{
	if ((feed->has_ports || feed->options->recording) && feed->topology)
		device_names_load(feed->topology, NULL);
}

int feed_start(struct feed *feed)
{
	int status;

	if (feed->options->start_last)
		load_names(feed);
	status = open_sources(feed) ?: set_pace(feed);
	if (status)
		return status;

	for (size_t i = 0; i < feed->open_views; i++) {
		const struct source *source = feed->plan.views[i]->source;

		if (source && source->start)
			source->start(feed->rows.sources[i]);
	}
	/* Here it overlaps the first interval. */
	if (!feed->options->start_last) {
		load_names(feed);
		ports_name_models(&feed->rows.ports);
	}
	for (size_t i = 0; i < feed->plan.view_count; i++)
		if (feed->plan.columns[i].remark)
			note("%s", feed->plan.columns[i].remark);
	return 0;
}

static int check_interval(const struct feed_options *options, const struct plan *plan)
{
	if (options->interval_ns >= MIN_INTERVAL_NS ||
	    (options->recording && !options->peaks.resolution_ns && !plan_has_sources(plan)))
		return 0;
	return fail_usage(
		"the shortest --interval is 1ms; 'pcmctl record' goes down to 20us, but not with per-core counters or --resolution");
}

int feed_plan(const struct feed_options *options, struct feed **opened)
{
	struct feed *feed = allocate(1, sizeof(*feed));
	int status;

	*opened = feed;
	feed->options = options;
	feed->timer = -1;
	feed->selection = options->selection ? options->selection : &feed->own_selection;
	feed->rows = (struct rows){
		.plan = &feed->plan,
		.filter = &options->filter,
		.split = options->split,
		.threshold_share = peaks_threshold_share(&options->peaks),
		.frame.machine = "",
	};
	if (options->made)
		feed->plan.views[feed->plan.view_count++] = options->made;
	status = plan_choose_views(&feed->plan, options->views) ?:
			 check_interval(options, &feed->plan);
	if (!status && plan_needs_module(&feed->plan))
		status = describe_machine(feed);
	feed->plan.without_on_demand =
		options->interval_ns < MIN_INTERVAL_NS || (feed->info && feed->info->revision < 2);
	if (!status)
		status = plan_choose_fields(&feed->plan, options->metrics, feed->catalogue);
	if (!status && options->peaks.resolution_ns)
		status = peaks_add_fields(&feed->plan);
	for (size_t i = 0; i < feed->plan.request_count; i++)
		feed->has_ports |= feed->plan.recipes[feed->plan.requested[i]].metric->scope ==
				   PCMON_SCOPE_PORT;
	feed->rows.frame.fields = feed->plan.fields;
	feed->rows.frame.field_count = feed->plan.field_count;
	return status;
}

int feed_open(const struct feed_options *options, struct feed **opened)
{
	return feed_plan(options, opened) ?: feed_start(*opened);
}

void feed_close(struct feed *feed)
{
	pcmon_subscription_free(feed->subscription);
	if (feed->timer >= 0)
		close(feed->timer);
	for (size_t i = 0; i < feed->open_views; i++)
		if (feed->plan.views[i]->source)
			feed->plan.views[i]->source->close(feed->rows.sources[i]);
	rows_release(&feed->rows);
	plan_release(&feed->plan);
	device_names_free();
	node_selection_release(&feed->own_selection);
	free(feed->links.items);
	free(feed->new_links.items);
	pcmon_topology_free(feed->retired);
	pcmon_topology_free(feed->topology);
	pcmon_list_free(feed->catalogue);
	pcmon_info_free(feed->info);
	pcmon_disconnect(feed->connection);
	free(feed);
}

int feed_fd(const struct feed *feed)
{
	return feed->subscription ? pcmon_subscription_fd(feed->subscription) : feed->timer;
}

bool feed_buffered(const struct feed *feed)
{
	return feed->subscription ? pcmon_subscription_buffered(feed->subscription) :
				    feed->tick_requested;
}

int feed_request_sample(struct feed *feed)
{
	int error = feed->subscription ? pcmon_subscription_request_sample(feed->subscription) : 0;

	feed->tick_requested = !feed->subscription;
	return error ? fail_library(error) : 0;
}

const struct pcmon_sample *feed_sample(const struct feed *feed)
{
	return feed->sample;
}

const struct rows *feed_rows(const struct feed *feed)
{
	return &feed->rows;
}

struct pcmon *feed_connection(const struct feed *feed)
{
	return feed->connection;
}

static const struct pcmon_sample *read_tick(struct feed *feed)
{
	uint64_t expiries = 1;

	if (read(feed->timer, &expiries, sizeof(expiries)) < 0 && !feed->tick_requested)
		return NULL;
	feed->tick.sequence += expiries;
	feed->tick.lost = expiries - 1;
	feed->tick.start_ns = feed->tick.end_ns;
	feed->tick.end_ns = monotonic_ns();
	feed->tick.requested = feed->tick_requested;
	feed->tick_requested = false;
	return &feed->tick;
}

static int set_thresholds(struct feed *feed)
{
	int error = 0;

	if (feed->plan.threshold && feed->rows.threshold_share)
		error = peaks_set_thresholds(&feed->options->peaks, &feed->rows.ports,
					     feed->subscription);
	return error ? fail_library(error) : 0;
}

/* Takes over a topology, which differs by what has happened between the two times. */
static int adopt_topology(struct feed *feed, struct pcmon_topology *fresh, uint64_t since_ns,
			  uint64_t time_ns)
{
	if (feed->topology == feed->rows.frame.topology)
		feed->retired = feed->topology;
	else
		pcmon_topology_free(feed->topology);
	feed->topology = fresh;
	feed->layout = 0;
	load_names(feed);
	if (!feed->has_ports)
		return 0;
	/* Its links may be ahead of the samples. Their changes are on the way, with their times. */
	for (size_t i = 0; i < feed->links.count; i++)
		pcmon_topology_apply_link(fresh, &feed->links.items[i]);
	ports_follow(&feed->rows.ports, fresh, feed->selection, since_ns, time_ns);
	return set_thresholds(feed);
}

/* Fetches the topology if it is older than @generation. */
static int follow_topology(struct feed *feed, uint32_t generation, uint64_t since_ns,
			   uint64_t time_ns)
{
	struct pcmon_topology *fresh;
	int error;

	if ((int32_t)(generation - pcmon_topology_generation(feed->topology)) <= 0)
		return 0;
	error = pcmon_get_topology(feed->connection, &fresh);
	if (error)
		return fail_library(error);
	feed->name_check_ns = time_ns + NEW_NAME_CHECK_NS;
	feed->naming_until_ns = time_ns + NAMING_NS;
	return adopt_topology(feed, fresh, since_ns, time_ns);
}

static int check_names(struct feed *feed, uint64_t now_ns)
{
	struct pcmon_topology *fresh;
	int error = pcmon_get_topology(feed->connection, &fresh);

	if (error)
		return fail_library(error);
	if (now_ns < feed->naming_until_ns)
		feed->name_check_ns = now_ns + NEW_NAME_CHECK_NS;
	else
		feed->name_check_ns =
			feed->options->resident ? now_ns + RENAME_CHECK_NS : UINT64_MAX;
	/* A more recent generation waits for the first sample that belongs to it. */
	if (pcmon_topology_generation(fresh) == pcmon_topology_generation(feed->topology) &&
	    (!feed->layout || rows_names_differ(&feed->rows, fresh)))
		return adopt_topology(feed, fresh, now_ns, now_ns);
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

static int follow_links(struct feed *feed)
{
	for (size_t i = 0; i < feed->new_links.count; i++) {
		const struct pcmon_link_change *change = &feed->new_links.items[i];
		const struct pcmon_node *node;
		int status;

		remember_link(&feed->links, change);
		status = follow_topology(feed, change->generation, change->since_ns,
					 change->time_ns);
		if (status)
			return status;
		pcmon_topology_apply_link(feed->topology, change);
		node = pcmon_topology_find(feed->topology, change->node);
		ports_follow_link(&feed->rows.ports, node, change->since_ns, change->time_ns);
	}
	feed->new_links.count = 0;
	return set_thresholds(feed);
}

static int read_subscription(struct feed *feed)
{
	int result = pcmon_subscription_read(feed->subscription, 0, &feed->sample), status = 0;
	const struct pcmon_sample *sample = feed->sample;

	if (result == -ESHUTDOWN && feed->options->resident)
		return fail("%s", pcmon_last_error());
	if (result < 0)
		return fail_library(result);
	if (feed->new_links.count)
		status = follow_links(feed);
	if (status || !result)
		return status;
	while (sample->flags & ~feed->told & (PCMON_SAMPLE_SLOWED | PCMON_SAMPLE_COARSE_PEAKS))
		note_slowing(sample, feed->info, &feed->told);
	status = follow_topology(feed, sample->generation, sample->start_ns, sample->end_ns);
	if (!status && sample->end_ns >= feed->name_check_ns)
		status = check_names(feed, sample->end_ns);
	return status;
}

static bool lay_out(struct feed *feed)
{
	bool complete = rows_lay_out(&feed->rows, feed->topology, feed->sample);

	pcmon_topology_free(feed->retired);
	feed->retired = NULL;
	return complete;
}

int feed_read(struct feed *feed, const struct pcmon_sample **sample)
{
	int status = 0;

	*sample = NULL;
	if (feed->sample && feed->layout)
		feed->skipped = 0;
	feed->sample = feed->subscription ? NULL : read_tick(feed);
	if (feed->subscription)
		status = read_subscription(feed);
	for (size_t i = 0; i < feed->open_views && feed->sample && !status; i++)
		if (feed->plan.views[i]->source)
			status = feed->plan.views[i]->source->sample(feed->rows.sources[i]);
	if (status || !feed->sample)
		return status;

	if (feed->layout != feed->sample->layout && !lay_out(feed)) {
		/* Its nodes were gone before they could be fetched. */
		feed->layout = 0;
		feed->skipped += feed->sample->lost + 1;
		return feed->sample->requested ? feed_request_sample(feed) : 0;
	}
	feed->layout = feed->sample->layout;
	*sample = feed->sample;
	return 0;
}

/* The coarse clocks need no system call, and differ by exactly the offset within one tick. */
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

const struct frame *feed_frame(struct feed *feed, bool totals)
{
	struct frame *frame = &feed->rows.frame;

	rows_fill(&feed->rows, feed->sample, totals);
	if (frame->end_ns - feed->wall_clock_ns >= NS_PER_MS) {
		feed->wall_clock_ns = frame->end_ns;
		feed->wall_offset_ns = wall_clock_offset_ns();
	}
	frame->unix_ns = frame->end_ns + feed->wall_offset_ns;
	if (!totals)
		frame->lost += feed->skipped;
	return frame;
}
