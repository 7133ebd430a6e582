// SPDX-License-Identifier: GPL-2.0-only
/*
 * The routes of pcm-sensor-server. It chooses a format from the Accept header as PCM does, and
 * caches the replies.
 */
#include <ctype.h>

#include "dashboard.h"
#include "history.h"
#include "json.h"
#include "prometheus.h"
#include "serve/server/freshness.h"
#include "serve/server/reply.h"
#include "site.h"
#include "util/clock.h"

#define PER_SECOND "/persecond"
#define JSON_TYPE "application/json"
#define PROMETHEUS_TYPE "text/plain; version=0.0.4"

enum {
	BAD_REQUEST = 400,
	NOT_FOUND = 404,
	NOT_ACCEPTABLE = 406,
	NOT_IMPLEMENTED = 501,
	UNAVAILABLE = 503,
};

static const struct {
	const char *type;
	void (*print)(struct text *text, const struct sensor_history *history,
		      unsigned int seconds);
} formats[SENSOR_FORMATS] = {
	[SENSOR_JSON] = { .type = JSON_TYPE, .print = sensor_print_json },
	[SENSOR_PROMETHEUS] = { .type = PROMETHEUS_TYPE, .print = sensor_print_prometheus },
};

static const char home_page[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><title>pcmctl compat pcm-sensor-server</title>\n"
	"<p><a href=\"/metrics\">/metrics</a> has running totals for Prometheus.\n"
	"<p>With <code>Accept: " JSON_TYPE "</code> or <code>Accept: " PROMETHEUS_TYPE "</code>,\n"
	"/ has the totals, /persecond the last second, and /persecond/N the last N, up to 30.\n"
	"<p>Grafana can import <a href=\"/dashboard/prometheus\">/dashboard/prometheus</a> or\n"
	"<a href=\"/dashboard/influxdb\">/dashboard/influxdb</a>.\n</html>\n";

/* Three rising bars. Browsers go by the media type, although the icon's path ends in ".ico". */
static const char icon[] =
	"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 16 16\">"
	"<path fill=\"#27c\" d=\"M1 15h4V9H1zm5 0h4V5H6zm5 0h4V1h-4z\"/></svg>\n";

static void forget_bodies(struct sensor_site *site)
{
	for (size_t format = 0; format < SENSOR_FORMATS; format++)
		for (size_t seconds = 0; seconds < ARRAY_SIZE(site->bodies[format]); seconds++)
			body_release(site->bodies[format][seconds]);
	memset(site->bodies, 0, sizeof(site->bodies));
}

void sensor_site_take(void *context, struct session *session UNUSED, const struct frame *frame)
{
	struct sensor_site *site = context;

	accelerators_read(&site->accelerators);
	sensor_history_take(&site->history, frame);
	site->fresh = true;
	site->bodies_expire_ns = 0;
}

void sensor_site_mark_stale(void *context, bool closed UNUSED)
{
	((struct sensor_site *)context)->fresh = false;
}

void sensor_site_release(struct sensor_site *site)
{
	forget_bodies(site);
	sensor_history_release(&site->history);
	accelerators_close(&site->accelerators);
	text_free(&site->text);
}

/*
 * Returns whether the first item of @accept is @type, ignoring case, white space and a q= weight.
 */
static bool starts_with_type(const char *accept, const char *type)
{
	for (;; accept++, type++) {
		accept += strspn(accept, " \t");
		type += *type == ' ';
		if (!*type)
			break;
		if (tolower((unsigned char)*accept) != *type)
			return false;
	}
	if (*accept == ';')
		return strncasecmp(accept + 1 + strspn(accept + 1, " \t"), "q=", 2) == 0;
	return !*accept || *accept == ',';
}

/*
 * Returns the format of the first item that names one, whatever its weight, or else SENSOR_FORMATS.
 */
static enum sensor_format negotiate(const char *accept)
{
	for (; *accept; accept += strcspn(accept, ","), accept += *accept == ',')
		for (enum sensor_format format = 0; format < SENSOR_FORMATS; format++)
			if (starts_with_type(accept, formats[format].type))
				return format;
	return SENSOR_FORMATS;
}

/* Drops the cached replies once they are too old, and recomputes what the totals hold back. */
static void bring_up_to_date(struct sensor_site *site)
{
	struct sensor_history *history = &site->history;
	uint64_t now_ns = monotonic_ns();

	if (now_ns < site->bodies_expire_ns)
		return;
	forget_bodies(site);
	site->bodies_expire_ns = now_ns + REPLY_REUSE_NS;
	history->held_back = share_held_back(history->start_ns, history->end_ns, now_ns);
}

static void answer_with_data(struct sensor_site *site, enum sensor_format format,
			     unsigned int seconds, struct reply *reply)
{
	struct body **kept = &site->bodies[format][seconds > 1 ? 2 : seconds];

	if (!site->fresh) {
		reply_with_message(reply, UNAVAILABLE,
				   "no samples are coming: see 'pcmctl status'");
		return;
	}
	if (!sensor_history_covers(&site->history, seconds)) {
		reply_with_message(reply, UNAVAILABLE,
				   "the samples do not reach that far back yet");
		return;
	}
	bring_up_to_date(site);
	reply->content_type = formats[format].type;
	if (!*kept || (seconds > 1 && seconds != site->long_seconds[format])) {
		site->text.length = 0;
		formats[format].print(&site->text, &site->history, seconds);
		body_replace(kept, &site->text);
	}
	if (seconds > 1)
		site->long_seconds[format] = seconds;
	reply->body = body_hold(*kept);
}

/*
 * Parses what follows PER_SECOND in a path: nothing, "/", "/N" or "/N/". Returns the seconds, or 0
 * if @tail is anything else or is out of range.
 */
static unsigned int parse_seconds(const char *tail)
{
	unsigned long seconds;
	char *end;

	if (!*tail || !*++tail)
		return 1;
	if (!isdigit((unsigned char)*tail))
		return 0;
	seconds = strtoul(tail, &end, 10);
	return seconds <= SENSOR_MAX_SECONDS && (!*end || strcmp(end, "/") == 0) ? seconds : 0;
}

static void answer_per_second(struct sensor_site *site, const struct request *request,
			      struct reply *reply)
{
	unsigned int seconds = parse_seconds(request->path + strlen(PER_SECOND));
	enum sensor_format format = negotiate(request->accept);

	if (!seconds)
		reply_with_message(reply, BAD_REQUEST, PER_SECOND "/N takes from 1 to 30 seconds");
	else if (format == SENSOR_FORMATS)
		reply_with_message(reply, NOT_ACCEPTABLE,
				   "Accept must name " JSON_TYPE " or " PROMETHEUS_TYPE);
	else
		answer_with_data(site, format, seconds, reply);
}

static void answer_home(struct sensor_site *site, const struct request *request,
			struct reply *reply)
{
	enum sensor_format format = negotiate(request->accept);

	if (format != SENSOR_FORMATS) {
		answer_with_data(site, format, SENSOR_TOTALS, reply);
		return;
	}
	reply->content_type = "text/html";
	reply->body = body_new(home_page, strlen(home_page));
}

static void answer_dashboard(struct sensor_site *site, const char *path, struct reply *reply)
{
	const struct sensor_dashboard *dashboard = sensor_dashboard_find(path);

	if (!dashboard) {
		reply_with_message(
			reply, NOT_FOUND,
			"the dashboards are /dashboard/influxdb, /dashboard/prometheus and /dashboard/prometheus/default");
	} else if (!site->history.samples) {
		reply_with_message(reply, UNAVAILABLE,
				   "the first sample has not come yet: see 'pcmctl status'");
	} else {
		site->text.length = 0;
		sensor_print_dashboard(&site->text, &site->history, dashboard);
		reply->content_type = JSON_TYPE;
		reply->body = body_new(site->text.data, site->text.length);
	}
}

static void answer_icon(struct reply *reply)
{
	reply->content_type = "image/svg+xml";
	reply->body = body_new(icon, strlen(icon));
}

static bool is_under(const char *path, const char *top)
{
	size_t length = strlen(top);

	return strncmp(path, top, length) == 0 && (!path[length] || path[length] == '/');
}

void sensor_site_answer(void *context, const struct request *request, struct reply *reply)
{
	if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
		reply_with_message(reply, NOT_IMPLEMENTED, "only GET and HEAD are served");
	else if (strcmp(request->path, "/metrics") == 0)
		answer_with_data(context, SENSOR_PROMETHEUS, SENSOR_TOTALS, reply);
	else if (strcmp(request->path, "/") == 0)
		answer_home(context, request, reply);
	else if (strcmp(request->path, "/favicon.ico") == 0)
		answer_icon(reply);
	else if (is_under(request->path, PER_SECOND))
		answer_per_second(context, request, reply);
	else if (is_under(request->path, "/dashboard"))
		answer_dashboard(context, request->path, reply);
	else
		reply_with_message(reply, NOT_FOUND,
				   "the routes are /metrics, /, /persecond/N and /dashboard");
}
