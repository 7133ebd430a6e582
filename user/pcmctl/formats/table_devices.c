// SPDX-License-Identifier: GPL-2.0-only
/* Lists or names the devices of a table's row; see table_devices.h. */
#include "model/weak_links.h"
#include "table_devices.h"
#include "util/memory.h"
#include "util/utf8.h"

/* Up to this many cards of one model get a line each, which shows their kernel names. */
#define MAX_NAMED_CARDS 8
/* The most lines that list the devices of a port, and of a whole stack such as the chipset's. */
#define PORT_DEVICE_LINES 10
#define STACK_DEVICE_LINES 4
#define MIN_MODEL_WIDTH 10 /* In fewer columns, the start of a model's name tells nothing. */

static bool is_on_same_bus(const struct device *a, const struct device *b)
{
	const char *slot = strrchr(a->address, ':');

	return slot && strncmp(a->address, b->address, slot - a->address + 1) == 0;
}

/*
 * Returns how many devices, from the first on, share one line. They are neighbours of the same
 * model, such as the functions of one card.
 */
static size_t count_alike(const struct device *devices, size_t count)
{
	size_t model = 1, alike = 1;

	while (model < count && strcmp(devices[model].name, devices->name) == 0)
		model++;
	if (model > MAX_NAMED_CARDS)
		return model;
	while (alike < model &&
	       (!*devices[alike].kernel_names || is_on_same_bus(devices, &devices[alike])))
		alike++;
	return alike;
}

static void add_device_line(struct table *table, const struct row *row, const struct device *first,
			    size_t count)
{
	const char *last_names = count > 1 ? first[count - 1].kernel_names : "";
	const struct pcmon_node *weak = weak_link_of(table->frame, row, first);
	struct text *line = &table->cell;
	struct device all = *first;

	all.kernel_names =
		format_string("%s%s%s", first->kernel_names, *last_names ? ".." : "", last_names);
	line->length = 0;
	text_printf(line, "      %s ", first->address);
	if (weak) {
		text_add(line, "* ");
		text_link(line, weak->link_speed, weak->link_width);
		text_add(line, "  ");
	}
	if (count > 1)
		text_printf(line, "and %zu more: ", count - 1);
	text_device(line, &all);
	free(all.kernel_names);
	table_add_fitted(table->text, text_string(line), table->width);
	table_end_line(table->text);
}

/* The same from the row's device at @first on, but a device with a weak link starts a line. */
static size_t count_for_line(const struct table *table, const struct row *row, size_t first)
{
	const struct device *devices = &row->devices[first];
	size_t alike = count_alike(devices, row->device_count - first), count = 1;
	bool weak = weak_link_of(table->frame, row, devices);

	while (count < alike && !weak_link_of(table->frame, row, &devices[count]) &&
	       (!weak || is_on_same_bus(devices, &devices[count])))
		count++;
	return count;
}

/* If the devices do not all fit, those that have a kernel name or a weak link are preferred. */
static bool is_preferred(const struct table *table, const struct row *row, size_t device)
{
	return *row->devices[device].kernel_names ||
	       weak_link_of(table->frame, row, &row->devices[device]);
}

void table_list_devices(struct table *table, const struct row *row)
{
	size_t room = *row->port ? PORT_DEVICE_LINES : STACK_DEVICE_LINES;
	size_t lines = 0, preferred = 0, left_out = 0, alike;

	for (size_t i = 0; i < row->device_count; i += alike, lines++) {
		alike = count_for_line(table, row, i);
		preferred += is_preferred(table, row, i);
	}
	if (lines > room)
		room--;
	for (size_t i = 0; i < row->device_count; i += alike) {
		bool prefer = is_preferred(table, row, i);

		alike = count_for_line(table, row, i);
		preferred -= prefer;
		if (room > (prefer ? 0 : preferred)) {
			add_device_line(table, row, &row->devices[i], alike);
			room--;
		} else {
			left_out += alike;
		}
	}
	if (left_out)
		text_printf(table->text, "      and %zu more: see 'pcmctl topology'\n", left_out);
}

void table_name_devices(const struct table *table, const struct row *row, struct text *label)
{
	size_t count = row->device_count, first = 0, named = 1;

	while (first < count && !weak_link_of(table->frame, row, &row->devices[first]))
		first++;
	if (first == count)
		first = 0;
	text_printf(label, " %s", device_label(&row->devices[first]));
	if (count == 1 && utf8_width(text_string(label)) + MIN_MODEL_WIDTH < table->label_width)
		text_printf(label, " %s", row->devices->name);
	for (size_t i = 0; i < count; i++) {
		const char *name = device_label(&row->devices[i]);
		size_t after = named + 1 < count ? strlen(" +99") : 0;

		if (i == first)
			continue;
		if (utf8_width(text_string(label)) + strlen(", ") + utf8_width(name) + after >=
		    table->label_width)
			break;
		text_printf(label, ", %s", name);
		named++;
	}
	if (named < count)
		text_printf(label, " +%zu", count - named);
}
