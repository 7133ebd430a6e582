// SPDX-License-Identifier: GPL-2.0-only
/* Formats values with their marks, and words the footnotes; see marks.h. */
#include "marks.h"
#include "util/memory.h"
#include "util/numbers.h"

static void remember_note(struct marks *marks, const char *mark, const char *word,
			  const char *reason)
{
	struct footnote *note = marks->notes;

	while (note < marks->notes + marks->note_count && strcmp(note->mark, mark) != 0)
		note++;
	if (note == marks->notes + marks->note_count)
		marks->notes[marks->note_count++] = (struct footnote){ .mark = mark, .word = word };
	if (!reason || note->reason_count == MAX_REASONS)
		return;
	for (size_t i = 0; i < note->reason_count; i++)
		if (strcmp(note->reasons[i], reason) == 0)
			return;
	note->reasons[note->reason_count++] = reason;
}

void marks_add_value(struct marks *marks, struct text *text, const struct field *field,
		     const struct pcmon_value *value, const char *unit, size_t width)
{
	static const char *const symbols[] = {
		[PCMON_STATUS_EXACT] = " ",
		[PCMON_STATUS_ESTIMATED] = "~",
		[PCMON_STATUS_DISTURBED] = "!",
		[PCMON_STATUS_UNAVAILABLE] = "n/a",
	};
	bool available = value->status != PCMON_STATUS_UNAVAILABLE;
	struct text *cell = &marks->cell;

	cell->length = 0;
	if (value->status != PCMON_STATUS_EXACT)
		remember_note(marks, symbols[value->status], pcmon_status_name(value->status),
			      value->reason);
	if (is_marked_unverified(value)) {
		remember_note(marks, "?", "unverified",
			      "its encoding or its mapping rests on a guess");
		text_char(cell, '?');
	}
	if (available && field_is_ratio(field))
		text_printf(cell, "%.*f%%", value->value < 9.9995, 100 * value->value);
	else if (available && field_is_factor(field))
		text_printf(cell, "%.*f", value->value > 0 && value->value < 0.1 ? 4 : 2,
			    value->value);
	else if (available && value->value > 0 && strcmp(unit, "s") == 0)
		text_duration(cell, (uint64_t)(value->value * NS_PER_S));
	else if (available)
		text_quantity(cell, value->value, unit);
	text_add(cell, available ? symbols[value->status] : "n/a ");
	text_char(text, ' ');
	text_align_right(text, text_string(cell), width - 1);
}

void marks_add_flag_names(const struct marks *marks, struct text *text)
{
	const char *before = "* ";

	for (size_t bit = 0; row_flag_texts[bit].name; bit++) {
		if (!(marks->row_flags >> bit & 1))
			continue;
		text_printf(text, "%s%s", before, row_flag_texts[bit].name);
		before = ", ";
	}
}

/* Where the lines of the footnotes go. */
struct page {
	struct text *text;
	size_t margin, indent, width;
};

static void add_line(const struct page *page, const char *mark, const char *word,
		     const char *reason)
{
	char *words = format_string("%s%s%s", word, reason ? ": " : "", reason ?: "");

	text_printf(page->text, "%*s%s", (int)page->margin, "", mark);
	text_wrap(page->text, words, page->margin + strlen(mark), page->indent, page->width);
	free(words);
}

void marks_add_footnotes(const struct marks *marks, struct text *text, size_t margin, size_t indent,
			 size_t width)
{
	const struct page page = {
		.text = text, .margin = margin, .indent = indent, .width = width
	};
	const char *flag_mark = "*";

	for (size_t i = 0; i < marks->note_count; i++) {
		const struct footnote *note = &marks->notes[i];

		add_line(&page, note->mark, note->word, note->reasons[0]);
		for (size_t reason = 1; reason < note->reason_count; reason++)
			add_line(&page, "", "or", note->reasons[reason]);
	}
	for (size_t bit = 0; row_flag_texts[bit].name; bit++) {
		if (!(marks->row_flags >> bit & 1))
			continue;
		add_line(&page, flag_mark, row_flag_texts[bit].name, row_flag_texts[bit].meaning);
		flag_mark = "";
	}
}

void marks_release(struct marks *marks)
{
	text_free(&marks->cell);
}
