// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "reconnect.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/parse.h"

#define RETRY_NS NS_PER_S
/* A frame is stale once two more should have come, and this much later. */
#define GRACE_NS NS_PER_S
/* A module that is unloading refuses subscriptions a moment before it stops answering. */
#define UNLOAD_US 250000

static const char no_module[] =
	"waiting for the pcmon kernel module: load it with 'sudo modprobe pcmon' (a container also needs the host's network)";
static const char no_room[] =
	"waiting for another reader to leave, since the module takes no more; 'pcmctl status' lists them";

/* What the module says before a feed is opened. */
struct survey {
	const char *obstacle; /* one that waiting can cure, or NULL */
	uint64_t instance;
	struct pcmon_metric **catalogue; /* NULL if the feed is going to say what is wrong */
};

static void survey_module(struct survey *survey)
{
	struct pcmon *connection;
	struct pcmon_info *info = NULL;
	int error = pcmon_connect(&connection);

	*survey = (struct survey){ 0 };
	if (!error)
		error = pcmon_get_info(connection, &info);
	if (error == -ENOENT || error == -ESHUTDOWN)
		survey->obstacle = no_module;
	if (!error) {
		survey->instance = info->instance;
		if (info->subscriptions >= info->max_subscriptions)
			survey->obstacle = no_room;
		if (info->support == PCMON_SUPPORT_OK)
			pcmon_get_metrics(connection, &survey->catalogue);
	}
	pcmon_info_free(info);
	pcmon_disconnect(connection);
}

/* Returns whether the view is to be sampled, and sets @peaks if it can have any. */
static bool keeps_view(const struct sampler *sampler, const struct view *view,
		       struct pcmon_metric *const *catalogue, bool *peaks)
{
	struct columns columns = { 0 };
	bool kept;

	view_make_columns(view, catalogue, &columns);
	kept = !columns.refusal || !sampler->options->views_optional;
	if (!kept)
		note("leaving out the %s view: %s", view->name, columns.refusal);
	for (size_t i = 0; i < columns.count; i++)
		*peaks |= columns.items[i].peaks &&
			  pcmon_metric_find(catalogue, columns.items[i].name);
	columns_release(&columns);
	return kept;
}

static void fit_to_machine(struct sampler *sampler, struct pcmon_metric *const *catalogue)
{
	const char *rest = sampler->options->feed.views;
	bool peaks = false;
	char name[64];

	sampler->fitted = sampler->options->feed;
	sampler->fitted.resident = true;
	sampler->views.length = 0;
	while (catalogue && next_item(&rest, name, sizeof(name)))
		if (keeps_view(sampler, view_find(name), catalogue, &peaks))
			text_add_item(&sampler->views, ",", name);
	if (sampler->views.length)
		sampler->fitted.views = text_string(&sampler->views);
	if (!peaks && sampler->options->peaks_optional)
		sampler->fitted.peaks = (struct peak_options){ 0 };
}

static void close_feed(struct sampler *sampler)
{
	if (sampler->feed)
		feed_close(sampler->feed);
	sampler->feed = NULL;
	sampler->due_ns = monotonic_ns() + RETRY_NS;
}

/* Whether a feed failed to open only because the module was going, or had just filled up. */
static bool lost_a_race(uint64_t instance)
{
	struct survey survey;

	usleep(UNLOAD_US);
	survey_module(&survey);
	pcmon_list_free(survey.catalogue);
	return survey.obstacle || survey.instance != instance;
}

static int open_feed(struct sampler *sampler)
{
	struct survey survey = { 0 };
	int status;

	if (sampler->needs_module)
		survey_module(&survey);
	if (survey.obstacle != sampler->obstacle)
		note("%s", survey.obstacle ?: "the module is ready");
	sampler->obstacle = survey.obstacle;
	if (!survey.obstacle)
		fit_to_machine(sampler, survey.catalogue);
	pcmon_list_free(survey.catalogue);
	sampler->due_ns = monotonic_ns() + RETRY_NS;
	if (survey.obstacle)
		return 0;

	status = feed_open(&sampler->fitted, &sampler->feed);
	if (!status) {
		if (sampler->options->opened)
			sampler->options->opened(sampler->options->context, sampler->feed);
		sampler->due_ns = UINT64_MAX;
		return 0;
	}
	close_feed(sampler);
	return sampler->needs_module && lost_a_race(survey.instance) ? 0 : status;
}

/* One sample at most, so that requests are answered between those of a backlog. */
static void read_feed(struct sampler *sampler)
{
	const struct server_options *options = sampler->options;
	const struct pcmon_sample *sample;

	if (feed_read(sampler->feed, &sample)) {
		options->lose(options->context, true);
		close_feed(sampler);
	} else if (sample) {
		sampler->due_ns = sample->end_ns + 2 * sample->period_ns + GRACE_NS;
		options->take(options->context, sampler->feed, feed_frame(sampler->feed, false));
	}
	if (sampler->feed && monotonic_ns() >= sampler->due_ns) {
		options->lose(options->context, false);
		sampler->due_ns = UINT64_MAX;
	}
}

int sampler_work(struct sampler *sampler)
{
	if (!sampler->feed)
		return open_feed(sampler);
	read_feed(sampler);
	return 0;
}

int sampler_fd(const struct sampler *sampler)
{
	return sampler->feed ? feed_fd(sampler->feed) : -1;
}

uint64_t sampler_due_ns(const struct sampler *sampler)
{
	return sampler->feed && feed_buffered(sampler->feed) ? 0 : sampler->due_ns;
}

int sampler_init(struct sampler *sampler, const struct server_options *options)
{
	struct plan plan = { 0 };
	int status = plan_choose_views(&plan, options->feed.views);

	*sampler = (struct sampler){ .options = options, .needs_module = plan_needs_module(&plan) };
	plan_release(&plan);
	return status;
}

void sampler_release(struct sampler *sampler)
{
	close_feed(sampler);
	text_free(&sampler->views);
}
