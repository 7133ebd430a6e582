// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "feed.h"
#include "module.h"
#include "rows.h"
#include "subscribe.h"

/* Links retrain without notice, so they are read again: sooner if the figures look wrong. */
#define LINK_CHECK_NS (30 * NS_PER_S)
#define SUSPECT_LINK_CHECK_NS NS_PER_S
/* A degraded link that carries this share of its capacity is likely to speed up. */
#define BUSY_SHARE 0.01

struct feed {
	const struct feed_options *options;
	struct plan plan;
	struct rows rows;
	size_t open_views; /* up to the last whose source is open */

	struct pcmon *connection;
	struct pcmon_info *info;
	struct pcmon_metric **catalogue;
	struct pcmon_topology *topology;
	uint64_t topology_ns; /* when it was last checked */
	bool names_stale; /* a device has come, and its driver may not have named it yet */
	bool suspect_link;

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
	feed->topology_ns = monotonic_ns();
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
		status = source->open(feed->options, &feed->rows.sources[i]);
		if (status)
			break;
		feed->open_views = i + 1;
		if (source->prepare)
			status = source->prepare(feed->rows.sources[i], frame);
	}
	return status;
}

/* With the module's subscription if anything needs one, and with a timer if only sources do. */
static int set_pace(struct feed *feed)
{
	if (feed->plan.request_count)
		return subscribe(feed->options, &feed->plan, feed->info, feed->topology,
				 &feed->subscription);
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
	bool wanted = feed->options->recording;

	for (size_t i = 0; i < feed->plan.request_count; i++)
		wanted |= feed->plan.recipes[feed->plan.requested[i]].metric->scope ==
			  PCMON_SCOPE_PORT;
	if (wanted && feed->topology)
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
	load_names(feed);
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
	feed->rows = (struct rows){
		.plan = &feed->plan,
		.filter = &options->filter,
		.split = options->split,
		.frame.machine = "",
	};
	if (options->made)
		feed->plan.views[feed->plan.view_count++] = options->made;
	status = plan_choose_views(&feed->plan, options->views) ?:
			 check_interval(options, &feed->plan);
	if (!status && plan_needs_module(&feed->plan))
		status = describe_machine(feed);
	if (!status)
		status = plan_choose_fields(&feed->plan, options->metrics, feed->catalogue);
	if (!status && options->peaks.resolution_ns)
		status = peaks_add_fields(&feed->plan);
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

static bool is_outdated(const struct feed *feed, const struct pcmon_topology *fresh)
{
	return feed->names_stale || rows_links_differ(&feed->rows, fresh) ||
	       (feed->options->resident && rows_names_differ(&feed->rows, fresh));
}

static int follow_topology(struct feed *feed, const struct pcmon_sample *sample)
{
	uint32_t generation = pcmon_topology_generation(feed->topology);
	bool changed = (int32_t)(sample->generation - generation) > 0;
	uint64_t pause_ns =
		feed->suspect_link || feed->names_stale ? SUSPECT_LINK_CHECK_NS : LINK_CHECK_NS;
	struct pcmon_topology *fresh;
	int error;

	if (!changed && sample->end_ns < feed->topology_ns + pause_ns)
		return 0;
	error = pcmon_get_topology(feed->connection, &fresh);
	if (error)
		return fail_library(error);
	feed->topology_ns = sample->end_ns;
	/* A more recent generation waits for the first sample that belongs to it. */
	if (!changed &&
	    (pcmon_topology_generation(fresh) != generation || !is_outdated(feed, fresh))) {
		pcmon_topology_free(fresh);
		return 0;
	}
	pcmon_topology_free(feed->topology);
	feed->topology = fresh;
	feed->names_stale = changed;
	feed->layout = 0;
	load_names(feed);
	if (feed->plan.threshold)
		error = peaks_set_thresholds(&feed->options->peaks, fresh, feed->subscription);
	return error ? fail_library(error) : 0;
}

static int read_subscription(struct feed *feed)
{
	int result = pcmon_subscription_read(feed->subscription, 0, &feed->sample);

	if (result == -ESHUTDOWN && feed->options->resident)
		return fail("%s", pcmon_last_error());
	if (result <= 0)
		return result ? fail_library(result) : 0;
	while (feed->sample->flags & ~feed->told &
	       (PCMON_SAMPLE_SLOWED | PCMON_SAMPLE_COARSE_PEAKS))
		note_slowing(feed->sample, feed->info, &feed->told);
	feed->rows.lost_series |= feed->sample->vanished != 0;
	return follow_topology(feed, feed->sample);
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

	if (feed->layout != feed->sample->layout &&
	    !rows_lay_out(&feed->rows, feed->topology, feed->sample)) {
		/* Its nodes were gone before they could be fetched. */
		feed->layout = 0;
		feed->skipped += feed->sample->lost + 1;
		return feed->sample->requested ? feed_request_sample(feed) : 0;
	}
	feed->layout = feed->sample->layout;
	*sample = feed->sample;
	return 0;
}

/* Looks at the shares of links' capacity, which are the ratios on rows that have a link. */
static bool has_suspect_link(const struct frame *frame, const struct plan *plan)
{
	for (size_t i = 0; plan->derived_count && i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];
		double limit = row->flags & ROW_LINK_DEGRADED ? BUSY_SHARE : 1;

		for (size_t d = 0; row->link.capacity > 0 && d < plan->derived_count; d++) {
			size_t field = plan->derived[d];

			if (row->cells[field].value.value > limit &&
			    field_is_ratio(&frame->fields[field]))
				return true;
		}
	}
	return false;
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
	if (!totals) {
		frame->lost += feed->skipped;
		feed->suspect_link = has_suspect_link(frame, &feed->plan);
	}
	return frame;
}
