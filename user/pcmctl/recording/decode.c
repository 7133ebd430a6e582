// SPDX-License-Identifier: GPL-2.0-only
/* Decodes the payload of each type of chunk. It is the reverse of encode.c and encode_sample.c. */
#include <ctype.h>
#include <math.h>

#include "decode.h"
#include "util/memory.h"
#include "util/utf8.h"

/* The highest capacity that a file may claim for a link, in B/s. It is far beyond any real one. */
#define MAX_CAPACITY 1e18

/*
 * Takes a string, and returns a printable copy for the caller to free. Line breaks are escaped
 * unless @keep_newlines is set, which only a field's heading needs.
 */
static char *take_printable(struct payload *payload, bool keep_newlines)
{
	size_t length = take16(payload);
	char *string;

	if (!payload_require(payload, length <= MAX_STRING_SIZE) || !payload_has(payload, length))
		length = 0;
	string = printable_bytes(payload->at, length, keep_newlines);
	payload->at += length;
	return string;
}

static char *take_string(struct payload *payload)
{
	return take_printable(payload, false);
}

static void take_array(struct payload *payload, char *array, size_t size)
{
	char *string = take_string(payload);

	utf8_copy(array, size, string);
	free(string);
}

static char *null_if_empty(char *string)
{
	if (*string)
		return string;
	free(string);
	return NULL;
}

/*
 * Takes a count of items, which may be at most @max. Every item takes at least a byte, so a count
 * beyond the rest of the payload is refused too. A small file thus cannot demand much memory.
 */
static size_t take_count(struct payload *payload, size_t max)
{
	size_t count = take16(payload);

	return payload_require(payload, count <= max) && payload_has(payload, count) ? count : 0;
}

void decoder_init(struct decoder *decoder)
{
	*decoder = (struct decoder){ .info.backend = allocate(1, 1) };
	for (size_t i = 0; i < ARRAY_SIZE(info_string_offsets); i++)
		MEMBER(char *, &decoder->info, info_string_offsets[i]) = allocate(1, 1);
}

/* A time that is not after the latest one is known from an earlier pass. */
static void add_firing(struct firings *firings, uint64_t ns)
{
	uint64_t latest_ns = firings->count ? firings->times_ns[firings->count - 1] : 0;

	if (ns <= latest_ns || firings->count == MAX_FIRINGS)
		return;
	firings->times_ns = reallocate(firings->times_ns, firings->count + 1, sizeof(ns));
	firings->times_ns[firings->count++] = ns;
}

void decode_firing(struct decoder *decoder, struct payload *payload)
{
	add_firing(&decoder->firings, take64(payload));
}

void decode_info(struct decoder *decoder, struct payload *payload)
{
	for (size_t i = 0; i < ARRAY_SIZE(info_number_offsets); i++)
		MEMBER(uint64_t, &decoder->info, info_number_offsets[i]) = take64(payload);
	for (size_t i = 0; i < ARRAY_SIZE(info_string_offsets); i++) {
		char **string = &MEMBER(char *, &decoder->info, info_string_offsets[i]);

		free(*string);
		*string = take_string(payload);
	}
	free((char *)decoder->info.backend);
	/* Before version 1.2 there was only the module, without which the CPU had no name. */
	if (payload->at == payload->end)
		decoder->info.backend = format_string("%s", *decoder->info.machine ? "module" : "");
	else
		decoder->info.backend = take_string(payload);
	decoder->frame.machine = decoder->info.machine;
	decoder->frame.backend = decoder->info.backend;
	add_firing(&decoder->firings, decoder->info.trigger_ns);
}

void decode_fields(struct decoder *decoder, struct payload *payload)
{
	size_t count = take_count(payload, MAX_FIELDS);

	decoder->fields = allocate(count, sizeof(struct field));
	decoder->frame.fields = decoder->fields;
	decoder->frame.field_count = count;
	for (struct field *field = decoder->fields; count--; field++) {
		uint8_t bar;

		field->name = take_string(payload);
		take_array(payload, field->rate_unit, sizeof(field->rate_unit));
		take_array(payload, field->total_unit, sizeof(field->total_unit));
		field->section = take_string(payload);
		field->heading = null_if_empty(take_printable(payload, true));
		field->line = null_if_empty(take_string(payload));
		field->decimals = take8(payload);
		bar = take8(payload);
		field->bar = (char)bar;
		field->shown = take8(payload);
		payload_require(payload, *field->name && field->decimals <= MAX_DECIMALS &&
						 (!bar || isprint(bar)) &&
						 (field->heading || !field->line));
	}
}

void decode_phrase(struct decoder *decoder, struct payload *payload)
{
	if (!payload_require(payload, decoder->phrase_count < MAX_PHRASES) ||
	    decoder->phrase_count++ < decoder->phrases_kept)
		return;
	decoder->phrases = reallocate(decoder->phrases, decoder->phrase_count, sizeof(void *));
	decoder->phrases[decoder->phrases_kept++] = take_string(payload);
}

static void take_device(struct payload *payload, struct device *device)
{
	take_array(payload, device->address, sizeof(device->address));
	payload_require(payload, !device->address[strspn(device->address, "0123456789abcdef:.")]);
	device->name = take_string(payload);
	device->kernel_names = take_string(payload);
	device->driver = take_string(payload);
}

static void free_nodes(struct decoder *decoder)
{
	for (size_t i = 0; i < decoder->node_count; i++) {
		free((char *)decoder->nodes[i].node.name);
		free((char *)decoder->nodes[i].node.box_type);
		device_release(&decoder->nodes[i].device);
	}
	free(decoder->nodes);
	decoder->nodes = NULL;
	decoder->node_count = 0;
}

void decode_topology(struct decoder *decoder, struct payload *payload)
{
	size_t count = take_count(payload, MAX_ITEMS);

	free_nodes(decoder);
	decoder->nodes = allocate(count, sizeof(struct recording_node));
	while (decoder->node_count < count && !payload->bad) {
		struct recording_node *item = &decoder->nodes[decoder->node_count++];

		item->node.present = take64(payload);
		for (size_t i = 0; i < ARRAY_SIZE(node_number_offsets); i++)
			MEMBER(uint32_t, &item->node, node_number_offsets[i]) = take32(payload);
		item->node.name = take_string(payload);
		item->node.box_type = take_string(payload);
		take_device(payload, &item->device);
	}
}

static bool is_rate(double rate)
{
	return rate >= 0 && rate <= MAX_CAPACITY;
}

static void take_function(struct payload *payload, struct function_state *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(function_word_offsets); i++)
		MEMBER(uint32_t, function, function_word_offsets[i]) = take32(payload);
	for (size_t i = 0; i < ARRAY_SIZE(function_long_offsets); i++) {
		uint64_t bits = take64(payload);

		memcpy((char *)function + function_long_offsets[i], &bits, sizeof(bits));
	}
	take_array(payload, function->iommu, sizeof(function->iommu));
	take_device(payload, &function->device);
	for (size_t way = 0; way < DIRECTIONS; way++)
		payload_require(payload,
				isnan(function->rates[way]) || is_rate(function->rates[way]));
	payload_require(payload, is_rate(function->line_rate));
}

/* The first chunk comes before any layout. Each later one replaces the last snapshot. */
void decode_snapshot(struct decoder *decoder, struct payload *payload)
{
	struct recording_snapshots *snapshots = &decoder->snapshots;
	struct snapshot *snapshot = decoder->has_layout ? &snapshots->last : &snapshots->first;
	size_t count;

	snapshot_release(snapshot);
	snapshot->time_ns = take64(payload);
	count = take_count(payload, MAX_FUNCTIONS);
	while (snapshot->count < count && !payload->bad)
		take_function(payload, snapshot_add(snapshot, NO_PARENT));
	if (!payload_require(payload, !payload->bad && snapshot_finish(snapshot) &&
					      snapshot->time_ns >= snapshots->first.time_ns))
		snapshot_release(snapshot);
}

/* Another pass meets the first chunk again, which must not replace the one that has the end. */
void decode_command(struct decoder *decoder, struct payload *payload)
{
	struct recorded_command *command = &decoder->command;
	uint8_t end;

	if (command->end != COMMAND_END_UNKNOWN)
		return;
	recorded_command_release(command);
	end = take8(payload);
	command->end = end <= COMMAND_KILLED ? end : COMMAND_END_UNKNOWN;
	command->code = take8(payload);
	command->omitted = take32(payload);
	command->word_count = take_count(payload, MAX_COMMAND_WORDS);
	command->words = allocate(command->word_count, sizeof(void *));
	for (size_t i = 0; i < command->word_count; i++)
		command->words[i] = take_string(payload);
	payload_require(payload, command->word_count);
}

static void take_row(const struct decoder *decoder, struct payload *payload, struct row *row,
		     size_t max_devices)
{
	const struct frame *frame = &decoder->frame;
	size_t parent = take16(payload);
	uint8_t traits;

	if (parent && payload_require(payload, parent <= frame->row_count))
		row->parent = frame->rows[parent - 1];
	row->scope = take_phrase(decoder, payload);
	take_array(payload, row->name, sizeof(row->name));
	take_array(payload, row->stack, sizeof(row->stack));
	take_array(payload, row->port, sizeof(row->port));
	row->socket = (int32_t)take32(payload);
	row->node = take32(payload);
	row->flags = take32(payload) & ROW_ALL_FLAGS;
	traits = take8(payload);
	row->whole = traits & TRAIT_WHOLE;
	row->inputs_only = traits & TRAIT_INPUTS_ONLY;
	row->link.speed = take32(payload);
	row->link.width = take32(payload);
	row->link.capacity = take_double(payload);
	payload_require(payload, row->scope && row->socket >= NO_SOCKET &&
					 row->link.capacity >= 0 &&
					 row->link.capacity <= MAX_CAPACITY);

	row->device_count = take_count(payload, max_devices);
	if (row->device_count)
		row->devices = allocate(row->device_count, sizeof(struct device));
	for (size_t i = 0; i < row->device_count; i++)
		take_device(payload, &row->devices[i]);
	for (size_t i = 0; i < frame->field_count; i++)
		if (take8(payload))
			cell_enable(&row->cells[i]);
}

void decode_layout(struct decoder *decoder, struct payload *payload)
{
	struct frame *frame = &decoder->frame;
	size_t count = take_count(payload, MAX_CELLS / (frame->field_count ?: 1));
	size_t devices = 0;

	frame_clear(frame);
	frame->rows = allocate(count, sizeof(void *));
	while (frame->row_count < count && !payload->bad) {
		struct row *row =
			allocate(1, sizeof(*row) + frame->field_count * sizeof(struct cell));

		take_row(decoder, payload, row, MAX_ITEMS - devices);
		devices += row->device_count;
		frame->rows[frame->row_count++] = row;
	}
	slots_lay_out(&decoder->slots, frame);
	decoder->has_layout = true;
	decoder->continuable = false;
}

void decoder_rewind(struct decoder *decoder)
{
	free_nodes(decoder);
	decoder->phrase_count = 0;
	decoder->has_layout = false;
	decoder->continuable = false;
	decoder->rates_end_ns = 0;
	decoder->snapshots.frames_ns = 0;
}

void decoder_release(struct decoder *decoder)
{
	for (size_t i = 0; i < ARRAY_SIZE(info_string_offsets); i++)
		free(MEMBER(char *, &decoder->info, info_string_offsets[i]));
	free((char *)decoder->info.backend);
	for (size_t i = 0; i < decoder->frame.field_count; i++) {
		free((char *)decoder->fields[i].name);
		free((char *)decoder->fields[i].section);
		free((char *)decoder->fields[i].heading);
		free((char *)decoder->fields[i].line);
	}
	free(decoder->fields);
	for (size_t i = 0; i < decoder->phrases_kept; i++)
		free(decoder->phrases[i]);
	free(decoder->phrases);
	free(decoder->firings.times_ns);
	free_nodes(decoder);
	snapshot_release(&decoder->snapshots.first);
	snapshot_release(&decoder->snapshots.last);
	recorded_command_release(&decoder->command);
	frame_clear(&decoder->frame);
	free(decoder->slots.first);
}

/* ---- Samples ---- */

static void take_quality(const struct decoder *decoder, struct payload *payload, uint8_t tag,
			 struct pcmon_value *value)
{
	if (tag & CELL_COVERAGE)
		value->coverage = take_double(payload);
	if (tag & CELL_STATE) {
		uint8_t status = take8(payload);

		/* A status that a later minor version has added is treated as unavailable. */
		value->status =
			status < PCMON_STATUS_UNAVAILABLE ? status : PCMON_STATUS_UNAVAILABLE;
		value->flags = take32(payload);
		value->reason = take_phrase(decoder, payload);
	}
	payload_require(payload,
			tag < 2 * CELL_STATE && value->coverage >= 0 && value->coverage <= 1);
}

static void take_spans(const struct decoder *decoder, struct payload *payload)
{
	for (struct slot *slot = decoder->slots.first; slot < decoder->slots.end; slot++)
		if (slot_is_multiplexed(slot))
			slot->cell->span_ns = (uint64_t)take32(payload) * SPAN_UNIT_NS;
}

static void take_cells(const struct decoder *decoder, struct payload *payload)
{
	bool multiplexed = false;

	for (struct slot *slot = decoder->slots.first; slot < decoder->slots.end; slot++) {
		struct pcmon_value *value = &slot->cell->value;
		uint8_t tag = take8(payload);
		double number = slot->last.value;

		if (tag & CELL_VALUE)
			number = take_double(payload);
		else if (tag & CELL_AS_ABOVE)
			number = *slot->above;
		if (tag >= CELL_COVERAGE)
			take_quality(decoder, payload, tag, &slot->last);
		*value = slot->last;
		slot->cell->span_ns = 0;
		multiplexed |= slot_is_multiplexed(slot);
		slot->last.value = number;
		value->value = slot->last.status == PCMON_STATUS_UNAVAILABLE ? NAN : number;
		if (!isfinite(number))
			pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
					    "what was recorded is not a number");
	}
	/* A sample of version 1.0 ends after its cells, without spans. */
	if (multiplexed && payload->at < payload->end)
		take_spans(decoder, payload);
}

/*
 * Checks the sample's times, and takes its cells. A sample of rates that overlaps the previous one
 * is refused, so the users of a recording can rely on the order of time.
 */
static void finish_sample(struct decoder *decoder, struct payload *payload)
{
	const struct frame *frame = &decoder->frame;

	payload_require(payload, frame->start_ns <= frame->end_ns && frame->end_ns <= INT64_MAX);
	decoder->continuable = !frame->totals;
	if (!frame->totals) {
		payload_require(payload, frame->start_ns >= decoder->rates_end_ns);
		decoder->rates_end_ns = frame->end_ns;
		decoder->snapshots.frames_ns += frame->end_ns - frame->start_ns;
	}
	take_cells(decoder, payload);
}

void decode_sample(struct decoder *decoder, struct payload *payload)
{
	struct frame *frame = &decoder->frame;
	uint8_t kind;

	if (!payload_require(payload, decoder->has_layout))
		return;
	frame->start_ns = take64(payload);
	frame->end_ns = take64(payload);
	frame->unix_ns = take64(payload);
	frame->lost = take64(payload);
	frame->flags = take32(payload);
	kind = take8(payload);
	frame->totals = kind & SAMPLE_TOTALS;
	if (kind & SAMPLE_STANDALONE)
		slots_reset(&decoder->slots);
	for (size_t i = 0; i < frame->row_count; i++)
		frame->rows[i]->shown = take8(payload);
	finish_sample(decoder, payload);
}

void decode_next_sample(struct decoder *decoder, struct payload *payload)
{
	struct frame *frame = &decoder->frame;
	uint32_t duration_ns = take32(payload);

	if (!payload_require(payload, decoder->continuable))
		return;
	frame->start_ns = frame->end_ns;
	frame->end_ns += duration_ns;
	frame->unix_ns += duration_ns;
	frame->lost = 0;
	finish_sample(decoder, payload);
}
