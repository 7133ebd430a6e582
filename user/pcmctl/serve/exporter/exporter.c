// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl serve': its options, and the callbacks that it gives to the server.
 *
 * Each sample goes to metrics.c, which updates the Prometheus series in the registry (registry.c)
 * under the names that prom_names.c chooses. A scrape first has the counters read again
 * (scrape_reader.c), and then renders the registry as text.
 */
#include "exporter.h"
#include "formats/formats.h"
#include "formats/writer.h"
#include "metrics.h"
#include "scrape_reader.h"
#include "serve/server/freshness.h"
#include "serve/server/request.h"
#include "serve/server/server.h"
#include "session/raw_events.h"
#include "util/clock.h"
#include "util/message.h"
#include "util/options.h"
#include "util/parse.h"

#define DEFAULT_VIEWS "pcie,memory,power,devices"
#define DEFAULT_RESOLUTION_NS (10 * NS_PER_MS)
#define LEAST_TIME_NS (10 * NS_PER_MS) /* the shortest interval, timeout or peak window */
#define MINUTE_NS (60 * NS_PER_S)
#define JSON_TYPE "application/json"
#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

static const char help[] =
	"Usage: pcmctl serve [OPTIONS]\n\n"
	"Samples the machine and serves /metrics for Prometheus. A request with the header\n"
	"'Accept: application/json' gets the latest sample as JSON instead. /healthz answers while the\n"
	"server runs. On a host whose uncore it cannot count, it says why, serves the devices view, and\n"
	"keeps trying.\n\n"
	"Options:\n"
	"  -l, --listen ADDRESS   listen on this address: 0.0.0.0, ::, 192.0.2.7:9738 or [::1]:9738\n"
	"                         (default 127.0.0.1)\n"
	"  -p, --port PORT        listen on this port; 0 takes any free one (default 9738)\n"
	"      --tls-cert FILE    serve HTTPS with this certificate or chain, in PEM form (default: HTTP)\n"
	"      --tls-key FILE     the certificate's private key, in PEM form\n"
	"      --timeout TIME     the most time for a request and its reply, from 10ms to 1h (default 8s)\n"
	"      --views A,B        export these views of 'watch' (default " DEFAULT_VIEWS ")\n"
	"  -e, --event EVENT      export this event of 'pcmctl raw'; may be repeated. There are then no\n"
	"                         default views\n"
	"      --events-file FILE export the events in FILE, as 'pcmctl raw' reads it\n"
	"      --perfmon DIR      Intel's event lists (default $" PERFMON_VARIABLE ")\n"
	"  -i, --interval TIME    between samples, from 10ms to 1m (default 1s)\n"
	"      --split            count the chipset and accelerators by port\n"
	"      --resolution TIME  measure each port's peak rate over windows this long (default 10ms)\n"
	"      --peak-window TIME export the highest peak of this much recent time, from 10ms to 24h\n"
	"                         (default 60s)\n"
	"      --threshold RATE   count the time above this rate, such as 10GB/s, or above this share of\n"
	"                         the link's capacity (default 80%)\n"
	"      --no-peaks         measure no peaks, so that the counters are read less often\n"
	"      --backend NAME     module, perf, or auto: the module whenever it is loaded (default)\n"
	"  -h, --help             show this help\n";

/**
 * struct exporter - the state of 'pcmctl serve'
 * @server: The server's options and this file's callbacks.
 * @address: Holds the address that --listen gave.
 * @events: The raw events to export.
 * @no_peaks: --no-peaks was given.
 * @port_given: A port was given, by --port or --listen.
 * @obstacle: Why the uncore is not counted, if that is known.
 * @lacking_views: The lines of /metrics for the named views that this machine lacks.
 * @metrics: The Prometheus series.
 * @scrape_reader: Reads the counters at the moment of a scrape.
 * @next_reading_ns: Scrapes before this time reuse the last reading of the counters.
 * @exposition: The last text of /metrics, or NULL if a sample has made it out of date.
 * @writer: Renders each sample as JSON.
 * @json: The latest sample as JSON, or NULL if there is none or it is stale.
 */
struct exporter {
	struct server_options server;
	char address[64];
	struct raw_events events;
	bool no_peaks, port_given;

	struct obstacle obstacle;
	struct text lacking_views;
	struct metrics metrics;
	struct scrape_reader scrape_reader;
	uint64_t next_reading_ns;
	struct body *exposition;
	struct writer writer;
	struct body *json;
};

enum {
	OPTION_TLS_CERT = OPTION_FIRST_LONG,
	OPTION_TLS_KEY,
	OPTION_TIMEOUT,
	OPTION_VIEWS,
	OPTION_SPLIT,
	OPTION_RESOLUTION,
	OPTION_PEAK_WINDOW,
	OPTION_THRESHOLD,
	OPTION_NO_PEAKS,
};

static int take_port(struct exporter *exporter, const char *value)
{
	uint64_t port;

	if (!parse_unsigned(value, UINT16_MAX, &port))
		return fail_usage("a port is a number up to 65535, not '%s'", value);
	if (exporter->port_given && port != exporter->server.listen.port)
		return fail_usage("two ports are given, %u and %s", exporter->server.listen.port,
				  value);
	exporter->port_given = true;
	exporter->server.listen.port = port;
	return 0;
}

static int take_listen(struct exporter *exporter, const char *value)
{
	const char *port;

	if (exporter->server.listen.address)
		return fail_usage("give --listen once; :: stands for every address");
	if (!split_address(value, exporter->address, sizeof(exporter->address), &port))
		return fail_usage(
			"--listen takes an address such as 0.0.0.0, :: or [::1]:9738, not '%s'",
			value);
	exporter->server.listen.address = exporter->address;
	return port ? take_port(exporter, port) : 0;
}

static int take_option(void *context, int option, const char *value)
{
	struct exporter *exporter = context;
	struct listen_options *listen = &exporter->server.listen;
	struct session_options *session = &exporter->server.session;

	if (raw_events_take_option(&exporter->events, option, value))
		return 0;
	switch (option) {
	case 'l':
		return take_listen(exporter, value);
	case 'p':
		return take_port(exporter, value);
	case 'i':
		return take_time("--interval", value, LEAST_TIME_NS, MINUTE_NS,
				 &session->interval_ns);
	case OPTION_TIMEOUT:
		return take_time("--timeout", value, LEAST_TIME_NS, 60 * MINUTE_NS,
				 &listen->timeout_ns);
	case OPTION_PEAK_WINDOW:
		return take_time("--peak-window", value, LEAST_TIME_NS, MINUTE_NS * 60 * 24,
				 &exporter->metrics.peak_window_ns);
	case OPTION_RESOLUTION:
		return peak_columns_take_resolution(&session->peaks, value);
	case OPTION_THRESHOLD:
		return peak_columns_take_threshold(&session->peaks, value);
	case OPTION_TLS_CERT:
		listen->certificate = value;
		return 0;
	case OPTION_TLS_KEY:
		listen->key = value;
		return 0;
	case OPTION_VIEWS:
		if (session->views)
			return fail_usage("give --views once, with commas between the names");
		session->views = value;
		return 0;
	case OPTION_SPLIT:
		session->split = true;
		return 0;
	case OPTION_NO_PEAKS:
		exporter->no_peaks = true;
		return 0;
	case OPTION_WORD:
		return fail_usage("unexpected '%s': views are named with --views", value);
	default:
		return EXIT_USAGE;
	}
}

static void view_lacking(void *context, const char *view, const char *why)
{
	struct text *lines = &((struct exporter *)context)->lacking_views, labels = { 0 };

	if (!lines->length)
		text_add(lines,
			 "# HELP pcmon_view_unavailable Why a view that was named is not served.\n"
			 "# TYPE pcmon_view_unavailable gauge\n");
	labels_add(&labels, "view", view);
	labels_add(&labels, "message", why);
	text_printf(lines, "pcmon_view_unavailable{%s} 1\n", text_string(&labels));
	text_free(&labels);
}

/*
 * Checks the options against each other, and fills in the defaults. Default peaks are optional, so
 * that a machine that lacks them is still served. Those that the user asked for are not.
 */
static int apply_defaults(struct exporter *exporter)
{
	struct server_options *server = &exporter->server;
	struct peak_options *peaks = &server->session.peaks;
	uint64_t interval_ns = server->session.interval_ns;
	bool default_views = !server->session.views && !raw_events_given(&exporter->events);

	if (exporter->no_peaks && (peaks->resolution_ns || peaks->threshold ||
				   peaks->threshold_share || exporter->metrics.peak_window_ns))
		return fail_usage(
			"--no-peaks cannot be used with --resolution, --peak-window or --threshold");
	if (peaks->resolution_ns > interval_ns)
		return fail_usage("--resolution cannot be longer than the --interval");
	server->peaks_optional = !peaks->resolution_ns;
	/* The default views include energy, which only an administrator may read more often. */
	server->outlasts_errors = default_views && interval_ns % NS_PER_S == 0;
	if (default_views)
		server->session.views = DEFAULT_VIEWS;
	else
		server->view_lacking = view_lacking;
	if (server->peaks_optional && !exporter->no_peaks)
		peaks->resolution_ns = DEFAULT_RESOLUTION_NS;
	if (!exporter->metrics.peak_window_ns)
		exporter->metrics.peak_window_ns = MINUTE_NS;
	return 0;
}

static int parse_arguments(struct exporter *exporter, int argc, char **argv)
{
	static const struct option options[] = {
		{ "listen", required_argument, NULL, 'l' },
		{ "port", required_argument, NULL, 'p' },
		{ "tls-cert", required_argument, NULL, OPTION_TLS_CERT },
		{ "tls-key", required_argument, NULL, OPTION_TLS_KEY },
		{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
		{ "views", required_argument, NULL, OPTION_VIEWS },
		{ "interval", required_argument, NULL, 'i' },
		{ "split", no_argument, NULL, OPTION_SPLIT },
		{ "resolution", required_argument, NULL, OPTION_RESOLUTION },
		{ "peak-window", required_argument, NULL, OPTION_PEAK_WINDOW },
		{ "threshold", required_argument, NULL, OPTION_THRESHOLD },
		{ "no-peaks", no_argument, NULL, OPTION_NO_PEAKS },
		RAW_EVENT_OPTIONS,
		BACKEND_OPTION,
		{ 0 },
	};
	static const struct syntax syntax = {
		.options = options,
		.take = take_option,
		.takes_words = true,
		.help = help,
	};
	int status = parse_options(&syntax, argc, argv, exporter, NULL);

	if (!status)
		status = apply_defaults(exporter);
	if (status)
		return status;
	return raw_events_parse(&exporter->events);
}

static void opened(void *context, struct session *session)
{
	struct exporter *exporter = context;

	if (session_connection(session))
		scrape_reader_open(&exporter->scrape_reader, &exporter->server.session,
				   session_rows(session)->column_set, &exporter->metrics.totals);
}

static void forget_exposition(struct exporter *exporter)
{
	body_release(exporter->exposition);
	exporter->exposition = NULL;
}

static void take(void *context, struct session *session, const struct frame *frame)
{
	struct exporter *exporter = context;
	struct pcmon_sampler **samplers = NULL;
	struct pcmon *connection = session_connection(session);

	/* The module keeps these statistics itself, so reading them costs no register access. */
	if (connection)
		pcmon_get_samplers(connection, &samplers);
	metrics_take(&exporter->metrics, session_rows(session), session_sample(session), samplers);
	pcmon_list_free(samplers);
	scrape_reader_drain(&exporter->scrape_reader);
	forget_exposition(exporter);
	/* pcmon_up and the JSON stand for all the views, so a sample of the devices alone is none. */
	if (exporter->obstacle.kind) {
		exporter->metrics.up = false;
		return;
	}
	writer_render(&exporter->writer, frame);
	body_replace(&exporter->json, &exporter->writer.text);
}

static void mark_stale(void *context, bool closed)
{
	struct exporter *exporter = context;

	scrape_reader_drain(&exporter->scrape_reader);
	if (closed) {
		scrape_reader_close(&exporter->scrape_reader);
		exporter->lacking_views.length = 0;
	}
	metrics_mark_stale(&exporter->metrics, closed);
	forget_exposition(exporter);
	body_release(exporter->json);
	exporter->json = NULL;
	writer_release(&exporter->writer);
	exporter->writer = (struct writer){ .format = &json_format };
}

static void obstructed(void *context, const struct obstacle *obstacle)
{
	struct exporter *exporter = context;

	exporter->obstacle = *obstacle;
	forget_exposition(exporter);
}

static void add_obstacle(struct text *text, const struct obstacle *obstacle)
{
	struct text labels = { 0 };

	labels_add(&labels, "reason", obstacle_name(obstacle->kind));
	labels_add(&labels, "message", obstacle->message);
	text_printf(text,
		    "# HELP pcmon_uncore_unavailable Why only the series of devices are served.\n"
		    "# TYPE pcmon_uncore_unavailable gauge\n"
		    "pcmon_uncore_unavailable{%s} 1\n",
		    text_string(&labels));
	text_free(&labels);
}

static void render_exposition(struct exporter *exporter)
{
	const struct text *series = metrics_render(&exporter->metrics, monotonic_ns());
	struct text text = { 0 };

	if (!exporter->obstacle.kind && !exporter->lacking_views.length) {
		body_replace(&exporter->exposition, series);
		return;
	}
	text_bytes(&text, series->data, series->length);
	if (exporter->obstacle.kind)
		add_obstacle(&text, &exporter->obstacle);
	else
		text_add(&text, text_string(&exporter->lacking_views));
	body_replace(&exporter->exposition, &text);
	text_free(&text);
}

/* Returns a reference to the text of /metrics, with the counters as they are now. */
static struct body *scrape(struct exporter *exporter)
{
	if (monotonic_ns() >= exporter->next_reading_ns) {
		scrape_reader_sample(&exporter->scrape_reader);
		exporter->next_reading_ns = monotonic_ns() + REPLY_REUSE_NS;
		forget_exposition(exporter);
	}
	if (!exporter->exposition)
		render_exposition(exporter);
	return body_hold(exporter->exposition);
}

/* Replies with @message, and on a second line with the reason why the uncore is not counted. */
static void reply_with_obstacle(const struct exporter *exporter, struct reply *reply,
				unsigned int status, const char *message)
{
	struct text text = { 0 };

	text_add(&text, message);
	if (exporter->obstacle.kind)
		text_printf(&text, "\n%s: %s", obstacle_name(exporter->obstacle.kind),
			    exporter->obstacle.message);
	reply_with_message(reply, status, text_string(&text));
	text_free(&text);
}

static void answer(void *context, const struct request *request, struct reply *reply)
{
	struct exporter *exporter = context;
	bool is_root = strcmp(request->path, "/") == 0, json = prefers_json(request->accept);

	if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
		reply_with_message(reply, 405, "Only GET and HEAD are answered.");
	else if (strcmp(request->path, "/healthz") == 0)
		reply_with_obstacle(exporter, reply, 200, "ok"); /* A restart would cure nothing. */
	else if (!is_root && strcmp(request->path, "/metrics") != 0)
		reply_with_message(reply, 404, "There are only /metrics and /healthz.");
	else if (json && !exporter->json)
		reply_with_obstacle(exporter, reply, 503, "There is no sample.");
	else if (json)
		*reply = (struct reply){ .status = 200,
					 .content_type = JSON_TYPE,
					 .body = body_hold(exporter->json) };
	else if (is_root)
		reply_with_message(reply, 200, "pcmon " PCMON_VERSION ": see /metrics.");
	else
		*reply = (struct reply){ .status = 200,
					 .content_type = METRICS_TYPE,
					 .body = scrape(exporter) };
}

int exporter_run(int argc, char **argv)
{
	struct exporter exporter = {
		.server = { .listen.port = DEFAULT_PORT,
			    .session.interval_ns = NS_PER_S,
			    .context = &exporter,
			    .opened = opened,
			    .take = take,
			    .mark_stale = mark_stale,
			    .obstructed = obstructed,
			    .answer = answer },
	};
	int status = parse_arguments(&exporter, argc, argv);

	if (!status) {
		raw_events_add_to(&exporter.events, &exporter.server.session, false);
		mark_stale(&exporter, true);
		status = server_run(&exporter.server);
	}
	scrape_reader_close(&exporter.scrape_reader);
	body_release(exporter.exposition);
	body_release(exporter.json);
	writer_release(&exporter.writer);
	metrics_release(&exporter.metrics);
	text_free(&exporter.lacking_views);
	raw_events_release(&exporter.events);
	return status;
}
