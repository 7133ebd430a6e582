// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl status': prints the module's samplers, subscribers and boxes. The print_ functions write
 * the tables, and the add_ functions write the same facts as JSON.
 */
#include <inttypes.h>
#include <stdio.h>

#include "commands.h"
#include "query.h"
#include "session/module.h"
#include "util/json.h"
#include "util/numbers.h"
#include "util/utf8.h"

static const char help[] =
	"Usage: pcmctl status [OPTIONS]\n\n"
	"Shows what the module's sampling has cost on each socket, which programs subscribe, and which\n"
	"counters pcmon or another program is using. A box that has more than one event set is\n"
	"multiplexed. It needs the same permission as 'pcmctl watch'.\n"
	"\n" QUERY_OPTIONS_HELP;

struct status {
	struct pcmon_sampler **samplers;
	struct pcmon_subscriber **subscribers;
	struct pcmon_box **boxes;
	struct pcmon_topology *topology;
};

/* Prints a duration, or '-' for 0, right-aligned to @width. */
static void print_duration(uint64_t ns, int width)
{
	struct text text = { 0 };

	text_duration(&text, ns);
	printf("%*s", width, ns ? text_string(&text) : "-");
	text_free(&text);
}

static const char *state_of(const struct pcmon_sampler *sampler)
{
	if (!PCMON_HAS(sampler, PCMON_A_SAMPLER_CPU))
		return "offline";
	return PCMON_HAS(sampler, PCMON_A_SAMPLER_RUNNING) ? "running" : "idle";
}

static void print_samplers(struct pcmon_sampler **samplers)
{
	puts("\nSamplers, since the module was loaded\n"
	     "  socket  CPU  state      active  CPU use      calls    accesses  most a call  longest call   slice");
	for (; *samplers; samplers++) {
		const struct pcmon_sampler *sampler = *samplers;

		printf("  %6u  ", sampler->socket);
		if (PCMON_HAS(sampler, PCMON_A_SAMPLER_CPU))
			printf("%3u  %-7s", sampler->cpu, state_of(sampler));
		else
			printf("  -  %s", state_of(sampler));
		print_duration(sampler->active_ns, 10);
		printf(" %7.3f%% %10" PRIu64 " %11" PRIu64 " %12u",
		       sampler->active_ns ?
			       100 * (double)sampler->busy_ns / (double)sampler->active_ns :
			       0,
		       sampler->calls, sampler->accesses, sampler->most_accesses);
		print_duration(sampler->longest_call_ns, 14);
		print_duration(sampler->slice_ns, 8);
		putchar('\n');
	}
}

static void print_metrics(const char *names)
{
	struct text words = { 0 }, lines = { 0 };

	for (; *names; names++) {
		text_char(&words, *names);
		text_add(&words, *names == ',' ? " " : "");
	}
	text_wrap(&lines, text_string(&words), 0, 11, LINE_WIDTH);
	fputs(text_string(&lines), stdout);
	text_free(&words);
	text_free(&lines);
}

static void print_subscribers(struct pcmon_subscriber **subscribers, const struct pcmon_info *info)
{
	printf("\nSubscribers: %u of at most %u\n", info->subscriptions, info->max_subscriptions);
	if (*subscribers)
		puts("      PID  command          interval    period       sent    lost");
	for (; *subscribers; subscribers++) {
		const struct pcmon_subscriber *subscriber = *subscribers;
		char *command = printable_copy(subscriber->command);

		/* printf() pads by bytes, so add the bytes of UTF-8 that take up no column. */
		printf("  %7u  %-*s", subscriber->pid,
		       (int)(15 + strlen(command) - utf8_width(command)), command);
		free(command);
		print_duration(subscriber->interval_ns, 10);
		print_duration(subscriber->period_ns, 10);
		printf(" %10" PRIu64 " %7" PRIu64 "\n", subscriber->sent, subscriber->lost);
		if (*subscriber->metrics)
			print_metrics(subscriber->metrics);
		if (subscriber->resolution_ns) {
			fputs("           with peaks over ", stdout);
			print_duration(subscriber->resolution_ns, 0);
			putchar('\n');
		}
	}
}

/*
 * Returns whether two boxes, such as two slices of a cache, are in the same state and can share a
 * line.
 */
static bool are_alike(const struct pcmon_box *box, const struct pcmon_box *other,
		      const struct pcmon_topology *topology)
{
	const struct pcmon_node *node = pcmon_topology_find(topology, box->node);
	const struct pcmon_node *other_node = pcmon_topology_find(topology, other->node);

	return node->scope == PCMON_SCOPE_BOX && other_node && node->parent == other_node->parent &&
	       strcmp(box->type, other->type) == 0 && box->counters == other->counters &&
	       __builtin_popcount(box->held) == __builtin_popcount(other->held) &&
	       __builtin_popcount(box->foreign) == __builtin_popcount(other->foreign) &&
	       box->events == other->events && box->groups == other->groups &&
	       box->reason == other->reason;
}

/*
 * Returns how many boxes share the line of the box at @position, itself included. Returns 0 if an
 * earlier box is in the same state, since that one's line covers this box.
 */
static size_t count_alike(struct pcmon_box **boxes, size_t position,
			  const struct pcmon_topology *topology)
{
	size_t count = 1;

	for (size_t i = 0; boxes[i]; i++) {
		if (i == position || !are_alike(boxes[position], boxes[i], topology))
			continue;
		if (i < position)
			return 0;
		count++;
	}
	return count;
}

static void print_boxes(struct pcmon_box **boxes, const struct pcmon_topology *topology)
{
	bool any = false, taken = false;

	for (size_t i = 0; boxes[i]; i++) {
		const struct pcmon_box *box = boxes[i];
		const struct pcmon_node *node = pcmon_topology_find(topology, box->node);
		size_t alike = node ? count_alike(boxes, i, topology) : 0;
		char name[40];

		if (!alike || !(box->held || box->foreign || box->events || box->reason))
			continue;
		if (alike > 1)
			snprintf(name, sizeof(name), "each of %zu", alike);
		else
			snprintf(name, sizeof(name), "%s", node->name);
		if (!any)
			puts("\nCounters in use\n"
			     "  socket  type    box           counters  pcmon  others  events  event sets");
		any = true;
		taken |= box_is_taken(box);
		printf("  %6u  %-7s %-13s %8u %6d %7d %7u %11u%s%s\n", node->socket, box->type,
		       name, box->counters, __builtin_popcount(box->held),
		       __builtin_popcount(box->foreign), box->events, box->groups,
		       box->reason ? "  " : "", box->reason ? pcmon_reason_text(box->reason) : "");
	}
	if (!any)
		puts("\nCounters in use: none");
	if (taken)
		puts("If the other program is gone, 'sudo pcmctl reset' takes over what it left.");
}

static void print_status(const struct status *status, const struct pcmon_info *info)
{
	printf("pcmon %s on %s (%s), with a budget of %u%% of one CPU a socket\n", info->version,
	       info->cpu_name, info->cpu_id, info->budget_percent);
	print_samplers(status->samplers);
	print_subscribers(status->subscribers, info);
	print_boxes(status->boxes, status->topology);
}

static void add_sampler(struct text *text, const struct pcmon_sampler *sampler)
{
	json_open(text, NULL, '{');
	json_put_unsigned(text, "socket", sampler->socket);
	if (PCMON_HAS(sampler, PCMON_A_SAMPLER_CPU))
		json_put_unsigned(text, "cpu", sampler->cpu);
	json_put_string(text, "state", state_of(sampler));
	json_put_unsigned(text, "active_ns", sampler->active_ns);
	json_put_unsigned(text, "busy_ns", sampler->busy_ns);
	json_put_unsigned(text, "calls", sampler->calls);
	json_put_unsigned(text, "accesses", sampler->accesses);
	json_put_unsigned(text, "most_accesses", sampler->most_accesses);
	json_put_unsigned(text, "longest_call_ns", sampler->longest_call_ns);
	json_put_unsigned(text, "slice_ns", sampler->slice_ns);
	json_close(text, '}');
}

static void add_subscriber(struct text *text, const struct pcmon_subscriber *subscriber)
{
	char *command = printable_copy(subscriber->command);

	json_open(text, NULL, '{');
	json_put_unsigned(text, "pid", subscriber->pid);
	json_put_string(text, "command", command);
	json_put_unsigned(text, "interval_ns", subscriber->interval_ns);
	json_put_unsigned(text, "period_ns", subscriber->period_ns);
	if (subscriber->resolution_ns)
		json_put_unsigned(text, "resolution_ns", subscriber->resolution_ns);
	json_put_unsigned(text, "sent", subscriber->sent);
	json_put_unsigned(text, "lost", subscriber->lost);
	json_put_words(text, "metrics", subscriber->metrics, ',');
	json_close(text, '}');
	free(command);
}

static void add_box(struct text *text, const struct pcmon_box *box, const struct pcmon_node *node)
{
	if (!node)
		return;
	json_open(text, NULL, '{');
	json_put_unsigned(text, "socket", node->socket);
	json_put_string(text, "type", box->type);
	json_put_string(text, "name", node->name);
	json_put_unsigned(text, "counters", box->counters);
	json_put_unsigned(text, "held", __builtin_popcount(box->held));
	json_put_unsigned(text, "foreign", __builtin_popcount(box->foreign));
	json_put_unsigned(text, "events", box->events);
	json_put_unsigned(text, "turns", box->groups);
	if (box->reason)
		json_put_string(text, "reason", pcmon_reason_text(box->reason));
	json_close(text, '}');
}

static void add_status(struct text *text, const struct status *status,
		       const struct pcmon_info *info)
{
	json_put_unsigned(text, "budget_percent", info->budget_percent);
	json_put_unsigned(text, "subscriptions", info->subscriptions);
	json_put_unsigned(text, "max_subscriptions", info->max_subscriptions);
	json_open(text, "samplers", '[');
	for (struct pcmon_sampler **sampler = status->samplers; *sampler; sampler++)
		add_sampler(text, *sampler);
	json_close(text, ']');
	json_open(text, "subscribers", '[');
	for (struct pcmon_subscriber **subscriber = status->subscribers; *subscriber; subscriber++)
		add_subscriber(text, *subscriber);
	json_close(text, ']');
	json_open(text, "boxes", '[');
	for (struct pcmon_box **box = status->boxes; *box; box++)
		add_box(text, *box, pcmon_topology_find(status->topology, (*box)->node));
	json_close(text, ']');
}

static int answer(struct query *query)
{
	struct pcmon *connection = query->connection;
	struct status status = { 0 };
	int result = pcmon_get_samplers(connection, &status.samplers);

	if (result >= 0)
		result = pcmon_get_subscribers(connection, &status.subscribers);
	if (result >= 0)
		result = pcmon_get_boxes(connection, &status.boxes);
	if (result >= 0)
		result = pcmon_get_topology(connection, &status.topology);
	if (result >= 0 && query->json)
		add_status(&query->object, &status, query->info);
	else if (result >= 0)
		print_status(&status, query->info);

	pcmon_list_free(status.samplers);
	pcmon_list_free(status.subscribers);
	pcmon_list_free(status.boxes);
	pcmon_topology_free(status.topology);
	return result < 0 ? fail_library(result) : 0;
}

static int run(int argc, char **argv)
{
	return query_run(argc, argv, help, answer);
}

const struct command status_command = {
	.name = "status",
	.summary = "show the subscribers, the counters held and the sampler's own cost",
	.run = run,
};
