// SPDX-License-Identifier: GPL-2.0-only
/* Copies the links and sockets out of each frame, keeps their history, and sorts the links. */
#include <math.h>
#include <stdio.h>

#include "model.h"
#include "model/weak_links.h"
#include "util/memory.h"
#include "util/utf8.h"

const struct figure_metric figure_metrics[FIGURES] = {
	[FIGURE_TO_HOST] = { .view = "pcie", .metric = "inbound_write" },
	[FIGURE_TO_DEVICE] = { .view = "pcie", .metric = "inbound_read" },
	[FIGURE_USE_TO_HOST] = { .view = "pcie", .metric = "link_to_host" },
	[FIGURE_USE_TO_DEVICE] = { .view = "pcie", .metric = "link_to_device" },
	[FIGURE_IOTLB_MISSES] = { .view = "iio", .metric = "iotlb_miss" },
	[FIGURE_WRITE_HITS] = { .view = "ddio", .metric = "ddio_write_hit_ratio" },
	[FIGURE_READ_HITS] = { .view = "ddio", .metric = "ddio_read_hit_ratio" },
	[FIGURE_MEMORY_WRITE] = { .view = "memory", .metric = "memory_write" },
	[FIGURE_MEMORY_READ] = { .view = "memory", .metric = "memory_read" },
};

const char *const order_names[ORDERS] = {
	[ORDER_USE] = "link use",
	[ORDER_BYTES] = "bytes",
	[ORDER_TO_HOST] = "bytes to host",
	[ORDER_TO_DEVICE] = "bytes to device",
	[ORDER_IOTLB_MISSES] = "IOTLB misses",
	[ORDER_LOCATION] = "place",
};

static struct cell cell_of(const struct frame *frame, const struct row *row, enum figure figure)
{
	int field = frame_find_field(frame, figure_metrics[figure].metric);

	return row && field >= 0 ? row->cells[field] : (struct cell){ 0 };
}

static void copy_figures(struct cell *figures, const struct frame *frame, const struct row *row)
{
	for (int figure = 0; figure < FIGURES; figure++)
		figures[figure] = cell_of(frame, row, figure);
}

/* Whether the row has DMA bytes, and no row below it has. */
static bool is_link(const struct frame *frame, const struct row *row)
{
	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->parent == row &&
		    cell_of(frame, frame->rows[i], FIGURE_TO_HOST).present)
			return false;
	return row->socket != NO_SOCKET && cell_of(frame, row, FIGURE_TO_HOST).present;
}

/*
 * Adds a device's model in a short form. The vendor loses a suffix such as "Corporation". Where a
 * product's name follows the chip's code in brackets, only the product's name is kept.
 */
static void add_device_model(struct text *text, const char *name)
{
	static const char *const suffixes[] = { " Corporation ",	   " Technologies ",
						" Electronics Co Ltd ",	   ", Inc. ",
						" Inc. and subsidiaries ", " Technology Inc " };
	const char *product = strrchr(name, '[');

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *suffix = strstr(name, suffixes[i]);

		if (!suffix)
			continue;
		text_printf(text, " %.*s ", (int)(suffix - name), name);
		if (product && name[strlen(name) - 1] == ']')
			text_bytes(text, product + 1, strlen(product) - 2);
		else
			text_add(text, suffix + strlen(suffixes[i]));
		return;
	}
	text_printf(text, " %s", name);
}

/* Appends an entry to link->behind. @device is NULL for a bridge, and @weak for a sound link. */
static void add_behind(struct top_link *link, const struct row *row, const struct device *device,
		       const struct pcmon_node *weak)
{
	struct top_device *entry;
	struct text text = { 0 };

	link->behind = reallocate(link->behind, link->behind_count + 1, sizeof(*entry));
	entry = &link->behind[link->behind_count++];
	if (device)
		text_add(&text, device_label(device));
	else
		text_weak_device(&text, row, weak);
	utf8_copy(entry->label, sizeof(entry->label), text_string(&text));

	text.length = 0;
	if (device && *device->kernel_names)
		text_printf(&text, " %s", short_address(device->address));
	if (device)
		add_device_model(&text, device->name);
	utf8_copy(entry->description, sizeof(entry->description), text_string(&text));

	text.length = 0;
	if (weak)
		text_weak_link(&text, weak);
	utf8_copy(entry->weak_link, sizeof(entry->weak_link), text_string(&text));
	text_free(&text);
}

static void list_behind(struct top_link *link, const struct frame *frame, const struct row *row)
{
	const struct pcmon_node *weak = weak_link_next(frame, row, NULL);
	bool weak_behind_switch =
		weak && (!node_is_endpoint(weak) || weak->parent->scope != PCMON_SCOPE_PORT);

	if (!*row->port || (row->device_count < 2 && !weak_behind_switch))
		return;
	for (; weak; weak = weak_link_next(frame, row, weak))
		if (!node_is_endpoint(weak))
			add_behind(link, row, NULL, weak);
	for (size_t i = 0; i < row->device_count; i++) {
		weak = weak_link_of(frame, row, &row->devices[i]);
		if (weak)
			add_behind(link, row, &row->devices[i], weak);
	}
	for (size_t i = 0; i < row->device_count; i++)
		if (!weak_link_of(frame, row, &row->devices[i]))
			add_behind(link, row, &row->devices[i], NULL);
}

/*
 * Fills link->devices. A single device is shown with its model, and several only by name. Those of
 * a port are just counted, because link->behind lists them.
 */
static void name_devices(struct top_link *link, const struct row *row)
{
	bool counted_only = *row->port && row->device_count > 1;
	struct text names = { 0 };

	if (row->device_count > 1)
		text_printf(&names, "%zu devices%s", row->device_count, counted_only ? "" : ": ");
	for (size_t i = 0;
	     !counted_only && i < row->device_count && names.length < sizeof(link->devices); i++)
		text_printf(&names, "%s%s", i ? ", " : "", device_label(&row->devices[i]));
	if (row->device_count == 1)
		add_device_model(&names, row->devices[0].name);
	else if (!row->device_count)
		text_add(&names, *row->stack ? row->name : "all devices of the socket");
	utf8_copy(link->devices, sizeof(link->devices), text_string(&names));
	text_free(&names);
}

static void push_history(double *history, double rate)
{
	memmove(history + 1, history, (HISTORY_LENGTH - 1) * sizeof(*history));
	history[0] = rate;
}

/* Returns one of the link's figures, or NaN if it is absent or unavailable. */
static double figure_value(const struct top_link *link, int figure)
{
	return link->figures[figure].present ? link->figures[figure].value.value : NAN;
}

/*
 * Copies the history of the same link in the previous sample. A new link gets an unknown history.
 */
static void inherit_history(struct top_link *link, const struct top_model *model)
{
	for (size_t i = 0; i < model->link_count; i++) {
		const struct top_link *old = &model->links[i];

		if (old->socket == link->socket && strcmp(old->name, link->name) == 0 &&
		    strcmp(old->stack, link->stack) == 0 &&
		    (old->link.capacity > 0) == (link->link.capacity > 0)) {
			memcpy(link->history, old->history, sizeof(link->history));
			return;
		}
	}
	for (int direction = 0; direction < DIRECTIONS; direction++)
		for (size_t age = 0; age < HISTORY_LENGTH; age++)
			link->history[direction][age] = NAN;
}

static void take_link(struct top_link *link, const struct top_model *model,
		      const struct frame *frame, const struct row *row)
{
	link->socket = row->socket;
	memcpy(link->name, row->name, sizeof(link->name));
	memcpy(link->stack, row->stack, sizeof(link->stack));
	memcpy(link->port, row->port, sizeof(link->port));
	link->flags = row->flags;
	link->link = row->link;
	link->shown = row->shown;
	name_devices(link, row);
	list_behind(link, frame, row);
	copy_figures(link->figures, frame, row);
	if (!link->figures[FIGURE_IOTLB_MISSES].present)
		link->figures[FIGURE_IOTLB_MISSES] =
			cell_of(frame, row->parent, FIGURE_IOTLB_MISSES);
	inherit_history(link, model);
	for (int direction = 0; direction < DIRECTIONS; direction++)
		push_history(link->history[direction],
			     figure_value(link, (row->link.capacity > 0 ? FIGURE_USE_TO_HOST :
									  FIGURE_TO_HOST) +
							direction));
}

static void free_links(struct top_model *model)
{
	for (size_t i = 0; i < model->link_count; i++)
		free(model->links[i].behind);
	free(model->links);
}

static void take_links(struct top_model *model, const struct frame *frame)
{
	struct top_link *links;
	size_t count = 0;

	for (size_t i = 0; i < frame->row_count; i++)
		count += is_link(frame, frame->rows[i]);
	links = allocate(count, sizeof(*links));
	count = 0;
	model->shown_count = 0;
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];
		struct top_link *link = &links[count];

		if (!is_link(frame, row))
			continue;
		take_link(link, model, frame, row);
		link->position = count++;
		model->shown_count += link->shown;
	}
	free_links(model);
	model->links = links;
	model->link_count = count;
}

static void take_socket(struct top_model *model, const struct frame *frame, const struct row *row)
{
	struct top_socket *socket;

	model->sockets = reallocate(model->sockets, model->socket_count + 1, sizeof(*socket));
	socket = &model->sockets[model->socket_count++];
	socket->socket = row->socket;
	copy_figures(socket->figures, frame, row);
}

void top_model_take(struct top_model *model, const struct frame *frame)
{
	utf8_copy(model->machine, sizeof(model->machine), frame->machine);
	model->backend = frame->backend;
	model->sampled = true;
	model->span_ns = frame->end_ns - frame->start_ns;
	model->lost = frame->lost;
	model->flags = frame->flags;
	take_links(model, frame);

	model->socket_count = 0;
	model->sum = (struct top_socket){ .socket = NO_SOCKET };
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct row *row = frame->rows[i];

		if (row->socket == NO_SOCKET)
			copy_figures(model->sum.figures, frame, row);
		else if (row_is(row, PCMON_SCOPE_SOCKET))
			take_socket(model, frame, row);
	}
}

void top_model_interrupt(struct top_model *model)
{
	for (size_t i = 0; i < model->link_count; i++)
		for (int direction = 0; direction < DIRECTIONS; direction++)
			if (!isnan(model->links[i].history[direction][0]))
				push_history(model->links[i].history[direction], NAN);
}

/* Returns the number to sort a link by, highest first. An unknown figure sorts below zero. */
static double sort_key(const struct top_link *link, enum order order)
{
	double to_host = figure_value(link, FIGURE_TO_HOST),
	       to_device = figure_value(link, FIGURE_TO_DEVICE);
	double use_to_host = figure_value(link, FIGURE_USE_TO_HOST);
	double use_to_device = figure_value(link, FIGURE_USE_TO_DEVICE);
	const double keys[ORDERS] = {
		[ORDER_USE] = use_to_host > use_to_device || isnan(use_to_device) ? use_to_host :
										    use_to_device,
		[ORDER_BYTES] = (isnan(to_host) ? 0 : to_host) + (isnan(to_device) ? 0 : to_device),
		[ORDER_TO_HOST] = to_host,
		[ORDER_TO_DEVICE] = to_device,
		[ORDER_IOTLB_MISSES] = figure_value(link, FIGURE_IOTLB_MISSES),
		[ORDER_LOCATION] = -(double)link->position,
	};

	if (order == ORDER_BYTES && isnan(to_host) && isnan(to_device))
		return -1;
	/*
	 * A link of unknown capacity ties with the idle links, so the tie-break by bytes places it.
	 */
	if (order == ORDER_USE && isnan(keys[order]))
		return 0;
	return isnan(keys[order]) ? -1 : keys[order];
}

static int compare_links(const void *first, const void *second, void *chosen)
{
	const enum order orders[] = { *(enum order *)chosen, ORDER_BYTES, ORDER_LOCATION };
	const struct top_link *a = first, *b = second;

	if (a->shown != b->shown)
		return b->shown - a->shown;
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		double difference = sort_key(a, orders[i]) - sort_key(b, orders[i]);

		if (difference != 0)
			return difference > 0 ? -1 : 1;
	}
	return 0;
}

void top_model_sort(struct top_model *model, enum order order)
{
	if (model->link_count)
		qsort_r(model->links, model->link_count, sizeof(*model->links), compare_links,
			&order);
}

void top_model_release(struct top_model *model)
{
	findings_release(&model->findings);
	free_links(model);
	free(model->sockets);
}
