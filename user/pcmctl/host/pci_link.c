// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the links and the error counts of the tree in pci.h, and judges a function's path.
 *
 * Linux wakes a function, or the bridge above it, to read its link. So a link's state is read from
 * its upper port, and only while that is awake.
 */
#include <errno.h>
#include <stdio.h>

#include "pci.h"
#include "util/files.h"
#include "util/memory.h"

#define MAX_LANES 32
#define MAX_GT_PER_S 1000
#define MAX_AER_FILE_BYTES 4096

#define NO_LINK "it has no PCIe link"

/* A bridge may be suspended in D0, and kernels before 5.11 have no power_state. */
static bool is_itself_awake(const struct pci_function *function)
{
	char state[16], status[16];

	read_sysfs_line(function->directory, "power_state", state, sizeof(state));
	if (*state && strcmp(state, "D0") != 0 && strcmp(state, "unknown") != 0)
		return false;
	if (!read_sysfs_line(function->directory, "power/runtime_status", status, sizeof(status)))
		return *state;
	return has_word("active unsupported", status);
}

bool pci_is_awake(const struct pci_function *function)
{
	while (function && is_itself_awake(function))
		function = function->parent;
	return !function;
}

/* The files hold a speed such as "16.0 GT/s PCIe" or "Unknown", and a number of lanes. */
static struct link_mode read_mode(const struct pci_function *function, const char *speed_file,
				  const char *width_file)
{
	char line[64], *unit;
	uint64_t width;
	double speed;

	read_sysfs_line(function->directory, speed_file, line, sizeof(line));
	unit = strstr(line, " GT/s");
	if (!unit)
		return (struct link_mode){ 0 };
	*unit = '\0';
	if (!parse_quantity(line, &speed) || speed < 1 || speed > MAX_GT_PER_S)
		return (struct link_mode){ 0 };
	read_sysfs_line(function->directory, width_file, line, sizeof(line));
	if (!parse_unsigned(line, MAX_LANES, &width) || !width)
		return (struct link_mode){ 0 };
	return (struct link_mode){ .speed = (uint32_t)(speed * 1000), .width = width };
}

static struct link_mode read_maximum(const struct pci_function *function)
{
	return read_mode(function, "max_link_speed", "max_link_width");
}

static void read_link(struct pci_link *link)
{
	const struct pci_function *port = link->port;

	link->now = (struct link_mode){ 0 };
	link->why_unknown = "a port on its path is suspended, and reading the link would wake it";
	if (!pci_is_awake(port))
		return;
	link->now = read_mode(port, "current_link_speed", "current_link_width");
	link->why_unknown = NULL;
	if (!link->now.width)
		link->why_unknown =
			port->is_bridge ? "a link on its path is down, or unreadable" : NO_LINK;
	else if (!link->upper_max.width)
		link->upper_max = read_maximum(port);
}

bool pci_port_has_link(const char *sysfs, const char *address)
{
	struct pci_function port = {
		.directory = format_string("%s/" PCI_DEVICES "/%s", sysfs, address),
	};
	bool up = pci_is_awake(&port) &&
		  read_mode(&port, "current_link_speed", "current_link_width").width;

	free(port.directory);
	return up;
}

/* Whether the function can say what the lower end of its link supports. */
static bool ends_its_link(const struct pci_function *function)
{
	return function->link && !function->is_virtual &&
	       (!function->parent || function->parent->faces_down);
}

void pci_tree_read_links(struct pci_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++) {
		struct pci_function *function = tree->functions[i];
		struct pci_link *link = function->link;

		if (function->faces_down || link == &function->reported_link)
			read_link(&function->reported_link);
		if (ends_its_link(function) && link->now.width && !link->lower_max.width &&
		    pci_is_awake(function)) {
			link->lower_max = read_maximum(function);
			link->payload = pci_read_settings(function->directory).payload;
		}
	}
}

/* Reads the line "TOTAL_ERR_... COUNT" of one of the AER files. Returns 0 or an errno. */
static int read_total(const struct pci_function *function, const char *name, uint64_t *total)
{
	char *path = format_string("%s/%s", function->directory, name), *line = NULL, *count = NULL;
	struct text text = { 0 };
	int error = text_read_file(&text, path, MAX_AER_FILE_BYTES);

	if (!error)
		line = strstr(text.data, "TOTAL_ERR_");
	if (line) {
		*strchrnul(line, '\n') = '\0';
		count = strrchr(line, ' ');
	}
	if (!error && !(count && parse_unsigned(count + 1, INT64_MAX, total)))
		error = EINVAL;
	text_free(&text);
	free(path);
	return error;
}

static void read_errors(struct pci_function *function)
{
	static const char *const files[AER_SEVERITIES] = {
		[AER_CORRECTABLE] = "aer_dev_correctable",
		[AER_NONFATAL] = "aer_dev_nonfatal",
		[AER_FATAL] = "aer_dev_fatal",
	};

	function->aer.state = READING_DONE;
	for (size_t i = 0; i < AER_SEVERITIES && function->aer.state == READING_DONE; i++) {
		int error = read_total(function, files[i], &function->aer.errors[i]);

		if (error)
			function->aer.state =
				error == ENOENT && !i ? READING_ABSENT : READING_FAILED;
	}
}

void pci_tree_read_errors(struct pci_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		if (tree->functions[i]->aer.state != READING_ABSENT)
			read_errors(tree->functions[i]);
}

static uint32_t lesser(uint32_t a, uint32_t b)
{
	return a < b ? a : b;
}

struct link_mode pci_link_best(const struct pci_link *link)
{
	return (struct link_mode){ .speed = lesser(link->upper_max.speed, link->lower_max.speed),
				   .width = lesser(link->upper_max.width, link->lower_max.width) };
}

double pci_link_capacity(const struct pci_link *link, struct link_mode mode)
{
	return pcmon_link_capacity(mode.speed, mode.width, link->payload ?: USUAL_PAYLOAD);
}

/* Adds the flags of @hop, which is on the path of a device whose own link is @own. */
static void judge_hop(struct pci_path *path, const struct pci_link *hop, const struct pci_link *own)
{
	double capacity = pci_link_capacity(hop, hop->now);
	struct link_mode best = pci_link_best(hop);

	/* Without the upper port, a narrow slot cannot be told from lost lanes. */
	if (!hop->port->is_bridge || !best.width)
		return;
	if (hop->now.width < best.width)
		path->flags |= PCMON_LINK_DEGRADED;
	if (hop->now.speed < best.speed) {
		path->flags |= PCMON_LINK_SLOW;
		if (!path->slow_capacity || capacity < path->slow_capacity)
			path->slow_capacity = capacity;
	}
	if (best.speed * best.width < own->lower_max.speed * own->lower_max.width)
		path->flags |= PCMON_LINK_NARROW_UPSTREAM;
}

static void add_errors(struct aer_counts *sum, const struct aer_counts *term)
{
	if (term->state == READING_ABSENT || sum->state == READING_FAILED)
		return;
	sum->state = term->state;
	for (size_t i = 0; i < AER_SEVERITIES; i++)
		sum->errors[i] += term->errors[i];
}

void pci_path_describe(struct pci_path *path, const struct pci_function *function)
{
	*path = (struct pci_path){ .why_unknown = function->link ? NULL : NO_LINK,
				   .aer.state = READING_ABSENT };
	for (const struct pci_link *hop = function->link; hop; hop = hop->above) {
		if (hop->why_unknown) {
			path->why_unknown = hop->why_unknown;
			continue;
		}
		judge_hop(path, hop, function->link);
		if (!path->narrowest ||
		    pci_link_capacity(hop, hop->now) <
			    pci_link_capacity(path->narrowest, path->narrowest->now))
			path->narrowest = hop;
	}
	if (path->why_unknown)
		path->narrowest = NULL;
	for (; function; function = function->parent)
		add_errors(&path->aer, &function->aer);
}
