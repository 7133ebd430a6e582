// SPDX-License-Identifier: GPL-2.0-only
/* Prints the self-test's description of the machine, its bus map, its comparisons and its result. */
#include <stdio.h>
#include <sys/utsname.h>

#include "model/unmapped.h"
#include "report.h"
#include "session/module.h"
#include "util/files.h"
#include "util/numbers.h"
#include "util/utf8.h"

#define REMARK_INDENT 6

const char *const direction_metrics[DIRECTIONS] = { "inbound_write", "inbound_read" };

const char *const verdict_words[VERDICTS] = {
	[VERDICT_AGREES] = "agrees",
	[VERDICT_DISAGREES] = "disagrees",
	[VERDICT_TOO_LITTLE] = "too little traffic",
	[VERDICT_UNEXPLAINED] = "too little traffic known to the kernel",
	[VERDICT_NOT_COUNTED] = "not counted",
};

static const char *const measurement_words[] = {
	[PCMON_MEASUREMENT_NONE] = "not measured",
	[PCMON_MEASUREMENT_CONFIRMED] = "confirmed",
	[PCMON_MEASUREMENT_CORRECTED] = "corrected",
	[PCMON_MEASUREMENT_FOUND] = "found",
	[PCMON_MEASUREMENT_ASLEEP] = "not measured: its device is suspended or does not answer",
	[PCMON_MEASUREMENT_BUSY] = "not measured: the counters are in use",
	[PCMON_MEASUREMENT_SILENT] = "not measured: no counter saw its config reads",
	[PCMON_MEASUREMENT_AMBIGUOUS] = "not measured: the answer was ambiguous",
};

const char *measurement_word(uint32_t measurement)
{
	return measurement_words[measurement < ARRAY_SIZE(measurement_words) ?
					 measurement :
					 PCMON_MEASUREMENT_NONE];
}

static void add_printable(struct text *text, const char *name)
{
	char *copy = printable_copy(name);

	text_printf(text, " %s", copy);
	free(copy);
}

static void print_line(struct text *line, size_t indent)
{
	struct text wrapped = { 0 };

	if (line->length) {
		text_wrap(&wrapped, text_string(line), 0, indent, LINE_WIDTH);
		fputs(text_string(&wrapped), stdout);
	}
	text_free(&wrapped);
	text_free(line);
}

void report_machine(const struct pcmon_info *info)
{
	/*
	 * The board and firmware matter because they assign the stacks' buses. Serial numbers are
	 * left out, since the output is meant to be published.
	 */
	static const char *const model[] = { "sys_vendor", "product_name", "bios_version" };
	struct utsname kernel = { 0 };
	struct text line = { 0 };
	char value[128];

	uname(&kernel);
	printf("Versions: pcmctl " PCMON_VERSION ", %s %s\n"
	       "Kernel:   %s %s\n"
	       "CPU:      %s (%s)\n",
	       info->capabilities & PCMON_CAN_SHARE ? "module" : "perf backend", info->version,
	       kernel.sysname, kernel.release, info->cpu_name, info->cpu_id);
	text_add(&line, "Board:   ");
	for (size_t i = 0; i < ARRAY_SIZE(model); i++)
		add_printable(&line,
			      read_sysfs_line("/sys/class/dmi/id", model[i], value, sizeof(value)) ?
				      value :
				      "unknown");
	print_line(&line, 0);
}

static void print_measurement(const struct pcmon_node *port)
{
	printf("  socket %u, stack %s, port %s: %s", port->socket, port->parent->name, port->name,
	       measurement_word(port->measurement));
	if (port->flags & PCMON_NODE_MEASURED)
		printf(" (%s%u, parts %#x)", port->parent->box_type, port->parent->index,
		       port->parts);
	putchar('\n');
}

/* A device has no node at all if the box of its stack is still unknown. */
static void print_unmapped(const struct pcmon_topology *topology)
{
	struct pcmon_node *nodes = NULL;
	size_t count = 0;

	if (topology_has_flags(topology, PCMON_NODE_UNMAPPED))
		count = unmapped_devices(topology, &nodes);
	for (size_t i = 0; i < count; i++)
		if (node_is_endpoint(&nodes[i]))
			printf("  device %04x:%02x:%02x.%u: not measured: it is on an unmapped stack\n",
			       nodes[i].pci_domain, nodes[i].pci_bus, nodes[i].pci_devfn >> 3,
			       nodes[i].pci_devfn & 7);
	free(nodes);
}

/* Whether the node is a port with a device. On-die ones count only if they can be measured. */
static bool has_map_to_check(const struct pcmon_node *node)
{
	return node->scope == PCMON_SCOPE_PORT && node->first_child &&
	       (node->measurement || !(node->flags & PCMON_NODE_ON_DIE));
}

size_t report_map(const struct pcmon_topology *topology)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);
	size_t ports = 0, measured = 0, corrected = 0;

	puts("Bus map, measured with config reads:");
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root)) {
		if (!has_map_to_check(node))
			continue;
		print_measurement(node);
		ports++;
		measured += !!(node->flags & PCMON_NODE_MEASURED);
		corrected += node->measurement == PCMON_MEASUREMENT_CORRECTED;
	}
	print_unmapped(topology);
	printf("Measured %zu of %zu ports.\n", measured, ports);
	if (corrected)
		printf("pcmon's table is wrong for %zu of them, and the measured map is used. Please report this.\n",
		       corrected);
	return measured;
}

static void add_location(struct text *line, const struct row *row)
{
	text_printf(line, "socket %d, stack %s", row->socket, row->stack);
	if (*row->port)
		text_printf(line, ", port %s", row->port);
}

static void print_heading(const struct row *row, const struct statistic *statistics)
{
	struct text line = { 0 };

	add_location(&line, row);
	text_char(&line, ':');
	for (; statistics; statistics = statistics->next)
		for (size_t i = 0; i < row->device_count; i++)
			if (strcmp(statistics->address, row->devices[i].address) == 0)
				add_printable(&line, basename(statistics->directory));
	print_line(&line, 0);
}

static void print_rate(const char *label, double rate, bool known, const char *mark)
{
	struct text figure = { 0 };

	if (known) {
		text_add(&figure, mark);
		text_quantity(&figure, rate, "B/s");
	}
	printf("  %s %10s", label, known ? text_string(&figure) : "n/a");
	text_free(&figure);
}

static void print_counted(const char *label, const struct pcmon_value *rate)
{
	print_rate(label, rate->value, rate->status < PCMON_STATUS_DISTURBED,
		   rate->status == PCMON_STATUS_ESTIMATED ? "~" : "");
}

static void add_suspect(struct text *line, const struct check *suspect)
{
	if (!suspect) {
		text_add(line, "No other port counted the missing bytes.");
		return;
	}
	text_add(line, "The missing bytes may be on ");
	add_location(line, suspect->row);
	text_add(line, ", which counted ");
	text_quantity(line, suspect->counted.value, "B/s");
	text_add(line, " where the kernel saw ");
	text_quantity(line, suspect->kernel, "B/s");
	text_char(line, '.');
}

static void print_check(const struct check *check, const struct check *checks, size_t count)
{
	const struct pcmon_value *counted = &check->counted;
	enum verdict verdict = check_verdict(check);
	struct text remark = { 0 };

	printf("  %-13s", direction_metrics[check->direction]);
	print_counted("pcmon", counted);
	print_rate("kernel", check->kernel, !check->statistics_failed, "");
	if (verdict == VERDICT_TOO_LITTLE || verdict == VERDICT_NOT_COUNTED)
		printf("%8s  %s\n", "", verdict_words[verdict]);
	else
		printf(" %6.0f%%  %s\n", 100 * counted->value / check->kernel,
		       verdict_words[verdict]);

	if (verdict == VERDICT_DISAGREES)
		add_suspect(&remark, check_find_suspect(check, checks, count));
	else if (verdict == VERDICT_UNEXPLAINED)
		text_add(
			&remark,
			"The rest bypasses the kernel (RDMA, DPDK, SPDK, a VM, a GPU on this port), or is miscounted.");
	else if (check->statistics_failed)
		text_add(&remark, "The kernel's statistics were reset or could not be read.");
	else if (verdict == VERDICT_NOT_COUNTED)
		text_printf(&remark, "The count is %s: %s.", pcmon_status_name(counted->status),
			    counted->reason ? counted->reason : "no reason is known");
	print_line(&remark, REMARK_INDENT);
}

static void print_pair(const struct pair *pair)
{
	const struct pcmon_value *worse =
		pair->perf.status > pair->module.status ? &pair->perf : &pair->module;
	struct text remark = { 0 };

	printf("  %-13s", pair->metric);
	print_counted("module", &pair->module);
	print_counted("perf", &pair->perf);
	printf("  %s\n", verdict_words[pair_verdict(pair)]);
	if (pair_verdict(pair) == VERDICT_NOT_COUNTED && worse->reason)
		text_printf(&remark, "Through %s, %s.",
			    worse == &pair->perf ? "perf" : "the module", worse->reason);
	print_line(&remark, REMARK_INDENT);
}

/* Whether no earlier pair is of the same place. */
static bool begins_place(const struct pairs *pairs, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (strcmp(pairs->items[i].place, pairs->items[index].place) == 0)
			return false;
	return true;
}

static void print_pairs(const struct pairs *pairs, size_t counts[VERDICTS])
{
	struct text line = { 0 };

	if (pairs->why_not.length) {
		text_printf(&line, "The module was not compared with Linux's own driver: %.*s.",
			    (int)pairs->why_not.length, pairs->why_not.data);
		putchar('\n');
	} else if (pairs->count) {
		puts("\nThe module and Linux's own driver, counting at the same time:");
	}
	print_line(&line, 0);
	for (size_t first = 0; first < pairs->count; first++) {
		counts[pair_verdict(&pairs->items[first])]++;
		if (!begins_place(pairs, first))
			continue;
		printf("%s\n", pairs->items[first].place);
		for (size_t i = first; i < pairs->count; i++)
			if (strcmp(pairs->items[i].place, pairs->items[first].place) == 0)
				print_pair(&pairs->items[i]);
	}
}

static int print_result(const size_t counts[VERDICTS], size_t total, size_t measured_ports)
{
	size_t agree = counts[VERDICT_AGREES], disagree = counts[VERDICT_DISAGREES];

	printf("\nResult: %zu agree, %zu disagree, %zu undecided. ", agree, disagree,
	       total - agree - disagree);
	if (disagree) {
		puts("Please report this, with all of the output.");
		return EXIT_DISAGREES;
	}
	if (agree) {
		puts("Nothing contradicts the kernel.");
		return EXIT_SUCCESS;
	}
	if (measured_ports && counts[VERDICT_TOO_LITTLE] == total) {
		puts("Only the bus map could be checked.");
		if (total)
			puts("To check the bytes too, run it again under a network or disk load.");
		return EXIT_SUCCESS;
	}
	puts(total ? "Run it again under a network or disk load." :
		     "No port has a network interface or a disk.");
	return EXIT_UNDECIDED;
}

int report_checks(const struct check *checks, size_t count, const struct statistic *statistics,
		  const struct pairs *pairs, size_t measured_ports)
{
	size_t counts[VERDICTS] = { 0 }, total = 0;

	for (const struct check *check = checks; check < checks + count; check++) {
		if (!check->has_statistics)
			continue;
		if (check->direction == TO_MEMORY)
			print_heading(check->row, statistics);
		print_check(check, checks, count);
		counts[check_verdict(check)]++;
		total++;
	}
	print_pairs(pairs, counts);
	return print_result(counts, total + pairs->count, measured_ports);
}
