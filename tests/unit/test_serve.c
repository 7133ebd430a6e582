// SPDX-License-Identifier: GPL-2.0-only
/* Tests the exporter's text for given samples, the parsing of requests, and connection timeouts. */
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <unistd.h>

#include "fixtures.h"
#include "serve/exporter/metrics.h"
#include "serve/exporter/prom_names.h"
#include "serve/server/clients.h"
#include "serve/server/request.h"

#define PORT_LABELS "{socket=\"0\",stack=\"PCIe0\",port=\"A\",direction=\"inbound\",op=\"write\"} "
#define PORT_BYTES "\npcmon_pcie_port_bytes_total" PORT_LABELS
#define assert_has(string) cr_assert(strstr(rendered(), string), "%s", rendered())
#define assert_lacks(string) cr_assert_null(strstr(rendered(), string), "%s", rendered())

enum {
	PORT = 3,
	EMPTY_PORT,
	REST,
	CHANNEL_0,
	CHANNEL_1
};

static const struct pcmon_node nodes[] = {
	{ NODE(1, 0, SOCKET), .name = "socket0" },
	{ NODE(2, 1, STACK), .name = "PCIe0", .parts = 0xf },
	{ NODE(PORT, 2, PORT), .name = "A" },
	{ NODE(EMPTY_PORT, 2, PORT), .name = "B", .flags = PCMON_NODE_EMPTY },
	{ NODE(REST, 2, PORT), .name = "unattributed", .flags = PCMON_NODE_UNATTRIBUTED },
	{ NODE(CHANNEL_0, 1, CHANNEL), .name = "channel0" },
	{ NODE(CHANNEL_1, 1, CHANNEL), .name = "channel1" },
};

static struct pcmon_metric port_metric = { .name = "inbound_write",
					   .unit = "B",
					   .scope = PCMON_SCOPE_PORT,
					   .scale_numerator = 4,
					   .scale_denominator = 1 };
static struct pcmon_metric channel_metric = { .name = "memory_read",
					      .unit = "B",
					      .scope = PCMON_SCOPE_CHANNEL,
					      .scale_numerator = 64,
					      .scale_denominator = 1 };
static struct pcmon_metric *catalogue[] = { &port_metric, &channel_metric, NULL };

static struct pcmon_series port = { .node = PORT, .counters = 1 };
static struct pcmon_series rest = { .node = REST, .counters = 1 };
static struct pcmon_series channels[] = { { .node = CHANNEL_0, .request = 1, .counters = 1 },
					  { .node = CHANNEL_1, .request = 1, .counters = 1 } };
static struct pcmon_series *all[] = { &rest, &channels[0], &channels[1], &port };
static struct pcmon_sample sample = { .series = (const struct pcmon_series **)all,
				      .series_count = ARRAY_SIZE(all),
				      .period_ns = SECOND };
static struct pcmon_topology *topology;
static struct column_set column_set;
static struct filter filter;
static struct rows rows = { .column_set = &column_set, .filter = &filter };
static struct metrics metrics;

static void set_up(void)
{
	topology = make_topology(nodes, ARRAY_SIZE(nodes));
	cr_assert_eq(column_set_choose_views(&column_set, "pcie,memory"), 0);
	cr_assert_eq(column_set_choose_fields(&column_set, "inbound_write,memory_read", catalogue),
		     0);
	cr_assert(rows_lay_out(&rows, topology, &sample));
}

static void tear_down(void)
{
	metrics_release(&metrics);
	rows_release(&rows);
	column_set_release(&column_set);
	pcmon_topology_free(topology);
}

TestSuite(exposition, .init = set_up, .fini = tear_down);

/* Advances the sample by one second, in which the port gains @counts. */
static void advance_second(uint64_t counts)
{
	sample.start_ns = sample.end_ns;
	sample.end_ns += SECOND;
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		all[i]->before = all[i]->now;
		all[i]->unscheduled_before_ns = all[i]->unscheduled_ns;
		all[i]->now.wanted_ns += SECOND;
		all[i]->now.counted_ns += SECOND;
		all[i]->age_ns += SECOND;
	}
	port.now.estimate += counts;
}

static void take(void)
{
	rows_fill(&rows, &sample, false);
	metrics_take(&metrics, &rows, &sample, NULL);
}

static void take_next(uint64_t counts)
{
	advance_second(counts);
	take();
}

static const char *scrape_after(uint64_t delay_ns)
{
	metrics_render(&metrics, sample.end_ns + delay_ns);
	return text_string(&metrics.text);
}

/* Returns a scrape made just before the next sample, when none of the latest is held back. */
static const char *rendered(void)
{
	return scrape_after(SECOND);
}

static void restart_port(void)
{
	port = (struct pcmon_series){ .node = PORT, .counters = 1 };
	cr_assert(rows_lay_out(&rows, topology, &sample));
}

Test(exposition, counts_beyond_a_double_stay_exact_and_have_no_timestamp)
{
	take_next(UINT64_C(1) << 60);
	take_next(1);
	assert_has(PORT_BYTES "4611686018427387908\n");
	assert_has("\npcmon_pcie_port_coverage_ratio" PORT_LABELS "1.0\n");
	assert_has("\npcmon_up 1\n");
	assert_lacks("pcmon_value_inexact{");
}

Test(exposition, a_skipped_sample_loses_nothing)
{
	take_next(1);
	advance_second(10);
	cr_assert(rows_lay_out(&rows, topology, &sample));
	take_next(100);
	assert_has(PORT_BYTES "444\n");
}

Test(exposition, a_counter_of_the_session_rises_evenly_between_samples)
{
	take_next(100);
	take_next(10);
	cr_assert(strstr(scrape_after(0), PORT_BYTES "400\n"));
	cr_assert(strstr(scrape_after(SECOND / 4), PORT_BYTES "410\n"));
	cr_assert(strstr(scrape_after(5 * SECOND), PORT_BYTES "440\n"));
}

Test(exposition, counts_read_at_a_scrape_are_served_at_once_and_only_once)
{
	const size_t fields[] = { column_set.requested[0], column_set.requested[1] };

	metrics.totals.scrape_reader = true;
	advance_second(10);
	totals_take_at_scrape(&metrics.totals, &sample, fields);
	take();
	advance_second(1);
	totals_take_at_scrape(&metrics.totals, &sample, fields);
	take();
	cr_assert(strstr(scrape_after(0), PORT_BYTES "44\n"));
	assert_has(PORT_BYTES "44\n");
}

Test(exposition, a_waiting_estimate_is_extended_to_the_scrape_and_repaid_later)
{
	const size_t fields[] = { column_set.requested[0], column_set.requested[1] };

	metrics.totals.scrape_reader = true;
	take_next(0);
	sample.requested = true;
	/* The port gains 100 a second, but its estimate ends a quarter of a second early. */
	advance_second(75);
	port.now.wanted_ns -= SECOND / 4;
	port.now.counted_ns -= SECOND / 2;
	totals_take_at_scrape(&metrics.totals, &sample, fields);
	cr_assert(strstr(scrape_after(0), PORT_BYTES "400\n"));

	/* The traffic had stopped in that quarter. */
	advance_second(0);
	port.now.wanted_ns += SECOND / 4;
	totals_take_at_scrape(&metrics.totals, &sample, fields);
	cr_assert(strstr(scrape_after(0), PORT_BYTES "400\n"));
	advance_second(125);
	totals_take_at_scrape(&metrics.totals, &sample, fields);
	cr_assert(strstr(scrape_after(0), PORT_BYTES "800\n"));
}

Test(exposition, a_series_that_starts_afresh_adds_to_its_total)
{
	take_next(10);
	restart_port();
	take_next(100);
	assert_has(PORT_BYTES "440\n");

	sample.series_count--;
	restart_port();
	take_next(0);
	assert_lacks("port=\"A\"");
	sample.series_count++;
	restart_port();
	take_next(1);
	assert_has(PORT_BYTES "444\n");
}

Test(exposition, a_counter_that_comes_after_the_first_scrape_starts_at_zero)
{
	sample.series_count--;
	restart_port();
	take_next(0);
	assert_lacks("port=\"A\"");
	sample.series_count++;
	restart_port();
	take_next(10);
	cr_assert(strstr(rendered(), PORT_BYTES "0\n"));
	assert_has(PORT_BYTES "40\n");
}

Test(exposition, an_empty_port_has_a_counter_at_zero)
{
	take_next(1);
	assert_has("port=\"B\",direction=\"inbound\",op=\"write\"} 0\n");
}

Test(exposition, what_is_stale_is_absent_until_samples_come_again)
{
	take_next(10);
	assert_has(PORT_BYTES "40\n");
	metrics_mark_stale(&metrics, false);
	assert_has("\npcmon_up 0\n");
	assert_lacks("bytes");
	take_next(1);
	assert_has(PORT_BYTES "44\n");
	metrics_mark_stale(&metrics, true);
	restart_port();
	take_next(100);
	assert_has(PORT_BYTES "444\n");
}

Test(exposition, a_last_rise_stays_for_75_seconds_from_the_first_scrape_that_has_it)
{
	take_next(10);
	assert_has(PORT_BYTES "40\n");
	take_next(1);
	metrics_mark_stale(&metrics, true);
	cr_assert(strstr(scrape_after(1000 * SECOND), PORT_BYTES "44\n"));
	cr_assert(strstr(scrape_after(1074 * SECOND), PORT_BYTES "44\n"));
	cr_assert(strstr(scrape_after(1074 * SECOND),
			 "_bytes_total\",status=\"unavailable\",socket="));
	cr_assert_null(strstr(scrape_after(1075 * SECOND), "bytes"));
}

Test(exposition, channels_are_summed_and_a_partial_sum_is_absent)
{
	advance_second(0);
	channels[0].now.estimate = 1;
	channels[1].now.estimate = 2;
	take();
	assert_has("\npcmon_memory_bytes_total{socket=\"0\",op=\"read\"} 192\n");
	advance_second(0);
	channels[1].now.counted_ns -= SECOND;
	take();
	assert_lacks("\npcmon_memory_bytes_total");
	assert_has("{metric=\"pcmon_memory_bytes_total\",status=\"unavailable\"} 1.0\n");
}

Test(exposition, a_disturbance_is_counted_and_marked)
{
	advance_second(10);
	port.now.counted_ns -= SECOND / 4;
	port.now.disturbed_ns += SECOND / 4;
	take();
	assert_has("\npcmon_pcie_port_disturbed_seconds_total" PORT_LABELS "0.25\n");
	assert_has("_inexact{metric=\"pcmon_pcie_port_bytes_total\",status=\"disturbed\",socket=");
	take_next(0);
	assert_lacks("pcmon_value_inexact{");
}

Test(exposition, only_another_programs_time_is_disturbed_without_being_a_fault)
{
	advance_second(10);
	port.now.counted_ns -= SECOND / 2;
	port.now.disturbed_ns += SECOND / 2;
	port.unscheduled_ns = SECOND / 8;
	port.disturbance = PCMON_REASON_REPROGRAMMED;
	take();
	advance_second(10);
	port.now.counted_ns -= SECOND / 4;
	port.now.disturbed_ns += SECOND / 4;
	port.disturbance = PCMON_REASON_REGISTER_FAULT;
	take();
	assert_has("\npcmon_pcie_port_unscheduled_seconds_total" PORT_LABELS "0.125\n");
	assert_has("\npcmon_pcie_port_disturbed_seconds_total" PORT_LABELS "0.625\n");
	assert_has("\npcmon_pcie_port_fault_seconds_total" PORT_LABELS "0.25\n");
	assert_has("\npcmon_pcie_port_estimated_seconds_total" PORT_LABELS "0.0\n");
}

Test(exposition, all_the_time_of_a_tracked_event_is_estimated)
{
	advance_second(10);
	port.now.counted_ns -= 100;
	take();
	assert_has("\npcmon_pcie_port_estimated_seconds_total" PORT_LABELS "1.0\n");
}

Test(exposition, estimated_time_is_still_there_once_samples_are_exact_again)
{
	advance_second(10);
	port.now.counted_ns -= SECOND / 4;
	take();
	take_next(10);
	assert_has("\npcmon_pcie_port_estimated_seconds_total" PORT_LABELS "0.25\n");
	assert_has("{metric=\"pcmon_pcie_port_bytes_total\",status=\"estimated\"} 1.0\n");
	assert_lacks("pcmon_value_inexact{");
}

Test(exposition, an_unattributed_port_is_a_plain_zero_until_it_has_traffic)
{
	advance_second(0);
	rest.now.counted_ns -= SECOND / 2;
	take();
	assert_has("port=\"unattributed\",direction=\"inbound\",op=\"write\"} 0\n");
	assert_lacks("coverage_ratio{socket=\"0\",stack=\"PCIe0\",port=\"unattributed\"");
	assert_lacks("pcmon_value_inexact{");
	advance_second(0);
	rest.now.estimate = 5;
	take();
	take_next(0);
	assert_has("port=\"unattributed\",direction=\"inbound\",op=\"write\"} 20\n");
	assert_has("coverage_ratio{socket=\"0\",stack=\"PCIe0\",port=\"unattributed\"");
}

Test(exposition, the_first_bytes_of_an_unattributed_port_are_marked_if_a_scrape_finds_them)
{
	const size_t fields[] = { column_set.requested[0], column_set.requested[1] };

	metrics.totals.scrape_reader = true;
	take_next(0);
	assert_lacks("pcmon_value_inexact{");
	advance_second(0);
	rest.now.estimate = 5;
	rest.now.counted_ns -= SECOND / 2;
	totals_take_at_scrape(&metrics.totals, &sample, fields);
	assert_has("status=\"estimated\",socket=\"0\",stack=\"PCIe0\",port=\"unattributed\"");
	assert_has("port=\"unattributed\",direction=\"inbound\",op=\"write\"} 20\n");
	assert_has("port=\"unattributed\",direction=\"inbound\",op=\"write\"} 0.5\n");
}

Test(exposition, estimated_bytes_of_a_port_that_was_empty_are_marked_in_their_first_scrape)
{
	sample.series_count--;
	restart_port();
	take_next(0);
	assert_lacks("pcmon_value_inexact{");
	sample.series_count++;
	port = (struct pcmon_series){ .node = EMPTY_PORT, .counters = 1 };
	cr_assert(rows_lay_out(&rows, topology, &sample));
	advance_second(10);
	port.now.counted_ns -= SECOND / 4;
	take();
	take_next(0);
	assert_has("status=\"estimated\",socket=\"0\",stack=\"PCIe0\",port=\"B\"");
	assert_has("port=\"B\",direction=\"inbound\",op=\"write\"} 40\n");
	assert_has("port=\"B\",direction=\"inbound\",op=\"write\"} 0.25\n");
	take_next(0);
	assert_lacks("pcmon_value_inexact{");
}

Test(prom_name, every_column_of_the_cpu_view_has_a_series_of_its_own)
{
	struct registry registry = { 0 };

	cr_assert_eq(column_set_choose_views(&column_set, "cpu"), 0);
	cr_assert_eq(column_set_choose_fields(&column_set, NULL, NULL), 0);
	for (size_t i = 0; i < column_set.field_count; i++) {
		struct prom_name prom_name;
		struct prom_series *prom_series;

		if (!column_set.fields[i].shown)
			continue;
		prom_name_choose(&prom_name, &column_set, i);
		cr_assert_neq(prom_name.aggregation, AGGREGATE_NONE);
		prom_series = registry_series(&registry, &prom_name.family,
					      text_string(&prom_name.labels), false);
		cr_assert_not(prom_series->fresh, "%s", prom_name.family.name);
		prom_series->fresh = true;
		if (strcmp(column_set.fields[i].name, "phys_ipc_percent") == 0) {
			cr_assert_str_eq(prom_name.family.name, "pcmon_cpu_phys_ipc_ratio");
			cr_assert_eq(prom_name.scale, 0.01);
		}
		prom_name_release(&prom_name);
	}
	registry_release(&registry);
	column_set_release(&column_set);
}

Test(registry, a_peak_and_its_status_last_for_the_window)
{
	const struct family_def family = { .name = "peak", .help = "" };
	const struct pcmon_value low = { .value = 1 };
	const struct pcmon_value high = { .value = 9, .status = PCMON_STATUS_ESTIMATED };
	struct registry registry = { 0 };
	struct prom_series *prom_series = registry_series(&registry, &family, "", false);

	prom_series_add_peak(prom_series, &high, 100 * SECOND, 60 * SECOND);
	for (uint64_t second = 101; second < 170; second++) {
		registry_begin_sample(&registry);
		prom_series_add_peak(prom_series, &low, second * SECOND, 60 * SECOND);
		cr_assert_eq(prom_series->value, second <= 160 ? 9 : 1);
		cr_assert_eq(prom_series->quality.status, second <= 160 ? high.status : low.status);
	}
	prom_series_add_peak(prom_series, &high, 170 * SECOND, 60 * SECOND);
	prom_series_add_peak(prom_series, &low, 5000 * SECOND, 60 * SECOND);
	cr_assert_eq(prom_series->value, 1);
	registry_release(&registry);
}

Test(registry, labels_are_escaped)
{
	struct text labels = { 0 };

	labels_add(&labels, "a", "\"\\\n");
	labels_add(&labels, "b", "");
	cr_assert_str_eq(text_string(&labels), "a=\"\\\"\\\\\\n\",b=\"\"");
	text_free(&labels);
}

Test(request, json_must_be_preferred)
{
	cr_assert(prefers_json("application/json"));
	cr_assert(prefers_json("Application/JSON; charset=utf-8, text/plain, */*"));
	cr_assert(prefers_json("text/plain;version=0.0.4;q=0.3, application/json; q=0.5"));
	cr_assert_not(prefers_json(""));
	cr_assert_not(prefers_json("*/*"));
	cr_assert_not(prefers_json("application/json;q=0"));
	cr_assert_not(prefers_json("application/json-seq"));
	cr_assert_not(prefers_json("application/json;q=0.5,text/plain"));
}

Test(request, addresses_are_split_from_ports)
{
	static const char *const cases[][3] = {
		{ "192.0.2.7", "192.0.2.7", NULL },
		{ "192.0.2.7:80", "192.0.2.7", "80" },
		{ "::1", "::1", NULL },
		{ "[::1]", "::1", NULL },
		{ "[::1]:80", "::1", "80" },
		{ ":80", "::", "80" },
	};
	const char *port_text;
	char address[16];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		cr_assert(split_address(cases[i][0], address, sizeof(address), &port_text));
		cr_assert_str_eq(address, cases[i][1]);
		cr_assert_str_eq(port_text ?: "none", cases[i][2] ?: "none");
	}
	cr_assert_not(split_address("", address, sizeof(address), &port_text));
	cr_assert_not(split_address("[::1]80", address, sizeof(address), &port_text));
	cr_assert_not(split_address("2001:db8:0:0:0:0:0:1", address, sizeof(address), &port_text));
}

Test(clients, only_a_finished_reply_moves_the_deadline)
{
	struct clients clients = { .timeout_ns = 8 * SECOND };
	const struct sockaddr_in peer = { .sin_family = AF_INET };
	int ends[2];
	char byte;

	cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
	clients_add(&clients, ends, ends[0], (const struct sockaddr *)&peer, 0);
	clients_renew(&clients, ends, 5 * SECOND);
	cr_assert_eq(clients_due_ns(&clients), 13 * SECOND);
	clients_expire(&clients, 12 * SECOND);
	cr_assert_eq(read(ends[1], &byte, 1), -1);
	clients_expire(&clients, 13 * SECOND);
	cr_assert_eq(read(ends[1], &byte, 1), 0);
	cr_assert_eq(clients_due_ns(&clients), UINT64_MAX);
}
