/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Parses PCM's opCode files, which define the events of pcm-iio and of the accelerators. Each line
 * is one event, as KEY=VALUE items with commas between them.
 */
#ifndef PCMCTL_EVENTS_OPCODE_FILE_H
#define PCMCTL_EVENTS_OPCODE_FILE_H

#include "util/text.h"

#define MAX_OPCODE_FILE (1 << 20)

/**
 * struct opcode_line - the items that every such file has
 * @heading: The hname, or NULL. It lasts only as long as the call that gets it.
 * @label: The same for the vname.
 * @counter: The ctr.
 * @scale: The multiplier over the divider.
 */
struct opcode_line {
	const char *heading, *label;
	uint64_t counter;
	double scale;
};

/**
 * struct opcode_reader - what one kind of file adds to the syntax
 * @take_item: Takes an item whose key is none of those in struct opcode_line.
 * @take_line: Takes the event, after all the items of its line.
 * @context: The first argument of both.
 *
 * On failure, each returns false and appends the reason to @why.
 */
struct opcode_reader {
	bool (*take_item)(void *context, const char *key, const char *value, struct text *why);
	bool (*take_line)(void *context, const struct opcode_line *line, struct text *why);
	void *context;
};

/* On failure it returns false, and appends "NAME:LINE: reason" to @why. */
bool opcode_file_parse(const struct opcode_reader *reader, const char *name,
		       const struct text *content, struct text *why);
/* Parses the value of an item. As in PCM, a leading 0 makes the number octal. */
bool opcode_take_number(const char *key, const char *value, uint64_t *number, struct text *why);

#endif
