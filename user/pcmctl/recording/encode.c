// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encodes every chunk except the samples, which encode_sample.c does. These chunks are rare, so
 * speed does not matter here.
 */
#include "encode.h"
#include "util/memory.h"
#include "util/utf8.h"

static void add8(struct text *text, unsigned int number)
{
	text_char(text, (char)number);
}

static void add16(struct text *text, size_t number)
{
	store16(text_extend(text, 2), (uint16_t)number);
}

static void add32(struct text *text, uint32_t number)
{
	store32(text_extend(text, 4), number);
}

static void add64(struct text *text, uint64_t number)
{
	store64(text_extend(text, 8), number);
}

static void add_string(struct text *text, const char *string)
{
	size_t length = string ? utf8_fit_bytes(string, MAX_STRING_SIZE) : 0;

	add16(text, length);
	text_bytes(text, string ?: "", length);
}

/* Reserves a chunk's head, and returns the offset of its payload for end_chunk(). */
static size_t begin_chunk(struct text *text)
{
	add32(text, 0);
	return text->length;
}

static void end_chunk(struct encoder *encoder, struct text *text, enum chunk_type type,
		      size_t payload)
{
	encoder->too_large |= text->length - payload > MAX_PAYLOAD_SIZE;
	store32(text->data + payload - HEAD_SIZE, chunk_head(type, text->length - payload));
	add32(text, 0);
}

uint16_t encode_phrase(struct encoder *encoder, const char *phrase)
{
	size_t payload;

	if (!phrase)
		return 0;
	for (size_t i = 0; i < encoder->phrase_count; i++)
		if (strcmp(encoder->known_phrases[i], phrase) == 0)
			return (uint16_t)(i + 1);
	if (encoder->phrase_count == MAX_PHRASES) {
		encoder->too_large = true;
		return 0;
	}
	encoder->known_phrases =
		reallocate(encoder->known_phrases, encoder->phrase_count + 1, sizeof(void *));
	encoder->known_phrases[encoder->phrase_count++] = format_string("%s", phrase);
	payload = begin_chunk(&encoder->phrases);
	add_string(&encoder->phrases, phrase);
	end_chunk(encoder, &encoder->phrases, CHUNK_PHRASE, payload);
	return (uint16_t)encoder->phrase_count;
}

void encode_info(struct encoder *encoder, struct text *text, const struct recording_info *info)
{
	size_t payload = begin_chunk(text);

	for (size_t i = 0; i < ARRAY_SIZE(info_number_offsets); i++)
		add64(text, MEMBER(uint64_t, info, info_number_offsets[i]));
	for (size_t i = 0; i < ARRAY_SIZE(info_string_offsets); i++)
		add_string(text, MEMBER(const char *, info, info_string_offsets[i]));
	add_string(text, info->backend);
	end_chunk(encoder, text, CHUNK_INFO, payload);
}

void encode_fields(struct encoder *encoder, struct text *text, const struct frame *frame)
{
	size_t payload = begin_chunk(text);

	encoder->too_large |= frame->field_count > MAX_FIELDS;
	add16(text, frame->field_count);
	for (size_t i = 0; i < frame->field_count; i++) {
		const struct field *field = &frame->fields[i];

		add_string(text, field->name);
		add_string(text, field->rate_unit);
		add_string(text, field->total_unit);
		add_string(text, field->section);
		add_string(text, field->heading);
		add_string(text, field->line);
		add8(text, field->decimals);
		text_char(text, field->bar);
		add8(text, field->shown);
	}
	end_chunk(encoder, text, CHUNK_FIELDS, payload);
}

static void add_device(struct text *text, const struct device *device)
{
	add_string(text, device->address);
	add_string(text, device->name);
	add_string(text, device->kernel_names);
	add_string(text, device->driver);
}

static void add_node(struct text *text, const struct pcmon_node *node)
{
	struct device device = { 0 };

	add64(text, node->present);
	for (size_t i = 0; i < ARRAY_SIZE(node_number_offsets); i++)
		add32(text, MEMBER(uint32_t, node, node_number_offsets[i]));
	add_string(text, node->name);
	add_string(text, node->box_type);
	if (node_is_endpoint(node))
		device_describe(&device, node, SYSFS_PCI_DEVICES);
	add_device(text, &device);
	device_release(&device);
}

static void encode_topology(struct encoder *encoder, const struct pcmon_topology *topology)
{
	const struct pcmon_node *root = topology ? pcmon_topology_root(topology) : NULL;
	struct text *text = &encoder->chunks;
	size_t payload = begin_chunk(text), count = 0;

	add16(text, 0);
	for (const struct pcmon_node *node = root; node && (node = pcmon_node_next(node, root));
	     count++)
		add_node(text, node);
	store16(text->data + payload, (uint16_t)count);
	encoder->too_large |= count > MAX_ITEMS;
	end_chunk(encoder, text, CHUNK_TOPOLOGY, payload);
}

static void add_row(struct encoder *encoder, const struct frame *frame, size_t position)
{
	const struct row *row = frame->rows[position];
	struct text *text = &encoder->chunks;
	size_t parent = position;

	while (parent && frame->rows[parent - 1] != row->parent)
		parent--;
	add16(text, parent);
	add16(text, encode_phrase(encoder, row->scope));
	add_string(text, row->name);
	add_string(text, row->stack);
	add_string(text, row->port);
	add32(text, (uint32_t)row->socket);
	add32(text, row->node);
	add32(text, row->flags);
	add8(text, (row->whole ? TRAIT_WHOLE : 0) | (row->inputs_only ? TRAIT_INPUTS_ONLY : 0));
	add32(text, row->link.speed);
	add32(text, row->link.width);
	add64(text, bits_of(&row->link.capacity));
	add16(text, row->device_count);
	for (size_t i = 0; i < row->device_count; i++)
		add_device(text, &row->devices[i]);
	for (size_t i = 0; i < frame->field_count; i++)
		add8(text, row->cells[i].present);
}

void encode_layout(struct encoder *encoder, const struct frame *frame)
{
	size_t payload, devices = 0;

	encode_topology(encoder, frame->topology);
	payload = begin_chunk(&encoder->chunks);
	add16(&encoder->chunks, frame->row_count);
	for (size_t i = 0; i < frame->row_count; i++) {
		add_row(encoder, frame, i);
		devices += frame->rows[i]->device_count;
	}
	end_chunk(encoder, &encoder->chunks, CHUNK_LAYOUT, payload);
	encoder->too_large |= frame->row_count > MAX_ITEMS || devices > MAX_ITEMS ||
			      frame->row_count * frame->field_count > MAX_CELLS;

	slots_lay_out(&encoder->slots, frame);
	encoder->rows = frame->rows;
	encoder->layout = frame->layout;
	encoder->shown = reallocate(encoder->shown, frame->row_count, sizeof(bool));
	encoder->max_sample_size =
		HEAD_SIZE + SAMPLE_ROWS + frame->row_count + CRC_SIZE +
		(size_t)(encoder->slots.end - encoder->slots.first) * MAX_CELL_SIZE;
	encoder->continuable = false;
}

void encode_snapshot(struct encoder *encoder, struct text *text, const struct snapshot *snapshot)
{
	size_t payload = begin_chunk(text);

	add64(text, snapshot->time_ns);
	add16(text, snapshot->count);
	for (size_t n = 0; n < snapshot->count; n++) {
		const struct function_state *function = &snapshot->functions[n];

		for (size_t i = 0; i < ARRAY_SIZE(function_word_offsets); i++)
			add32(text, MEMBER(uint32_t, function, function_word_offsets[i]));
		for (size_t i = 0; i < ARRAY_SIZE(function_long_offsets); i++)
			add64(text, bits_of(&MEMBER(double, function, function_long_offsets[i])));
		add_string(text, function->iommu);
		add_device(text, &function->device);
	}
	end_chunk(encoder, text, CHUNK_SNAPSHOT, payload);
}

void encode_command(struct encoder *encoder, struct text *text,
		    const struct recorded_command *command)
{
	size_t payload = begin_chunk(text);

	add8(text, command->end);
	add8(text, command->code);
	add32(text, command->omitted);
	add16(text, command->word_count);
	for (size_t i = 0; i < command->word_count; i++)
		add_string(text, command->words[i]);
	end_chunk(encoder, text, CHUNK_COMMAND, payload);
}

void encode_firing(struct encoder *encoder, uint64_t time_ns)
{
	size_t payload = begin_chunk(&encoder->chunks);

	add64(&encoder->chunks, time_ns);
	end_chunk(encoder, &encoder->chunks, CHUNK_FIRING, payload);
}

void encode_end(struct encoder *encoder, uint64_t frames)
{
	size_t payload = begin_chunk(&encoder->chunks);

	add64(&encoder->chunks, frames);
	end_chunk(encoder, &encoder->chunks, CHUNK_END, payload);
}

void encoder_release(struct encoder *encoder)
{
	text_free(&encoder->chunks);
	text_free(&encoder->phrases);
	for (size_t i = 0; i < encoder->phrase_count; i++)
		free(encoder->known_phrases[i]);
	free(encoder->known_phrases);
	free(encoder->slots.first);
	free(encoder->shown);
}
