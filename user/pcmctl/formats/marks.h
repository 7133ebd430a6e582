/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Prints a value with the marks of its status (~, !, ? and n/a), and collects one footnote for each
 * mark. The table format and 'pcmctl top' both use it.
 */
#ifndef PCMCTL_FORMATS_MARKS_H
#define PCMCTL_FORMATS_MARKS_H

#include "model/frame.h"

#define MARK_KINDS 4
#define MAX_REASONS 8

/**
 * struct footnote - what one mark stands for
 * @mark: The mark.
 * @word: The status that it means.
 * @reasons: The distinct reasons of the values that have it. Any beyond MAX_REASONS are dropped.
 * @reason_count: How many those are.
 */
struct footnote {
	const char *mark, *word;
	const char *reasons[MAX_REASONS];
	size_t reason_count;
};

/**
 * struct marks - the marks that a screen has so far; it starts zeroed
 * @notes: Their footnotes, in the order in which the marks first appeared.
 * @note_count: How many those are.
 * @row_flags: Each enum row_flag that a drawn row has. They share the mark '*'.
 * @cell: Scratch space.
 */
struct marks {
	struct footnote notes[MARK_KINDS];
	size_t note_count;
	uint32_t row_flags;
	struct text cell;
};

/* Returns the flags for which a row gets a '*'. An unverified row has '?' on its values instead. */
static inline uint32_t marked_flags(uint32_t row_flags)
{
	return row_flags & ~ROW_UNVERIFIED;
}

/* Whether the value is printed with a '?' before it. */
static inline bool is_marked_unverified(const struct pcmon_value *value)
{
	return value->status != PCMON_STATUS_UNAVAILABLE && (value->flags & PCMON_VALUE_UNVERIFIED);
}

/*
 * Appends a value and its marks, aligned to the right of @width columns. At least one space comes
 * first, even if the value is too wide for that.
 */
void marks_add_value(struct marks *marks, struct text *text, const struct field *field,
		     const struct pcmon_value *value, const char *unit, size_t width);
/* Appends '*' and the names of the rows' flags, or nothing if no row has one. */
void marks_add_flag_names(const struct marks *marks, struct text *text);
/*
 * Appends the footnotes, with each reason on a line of its own. The marks start at the column
 * @margin, and the words at @indent.
 */
void marks_add_footnotes(const struct marks *marks, struct text *text, size_t margin, size_t indent,
			 size_t width);
void marks_release(struct marks *marks);

#endif
