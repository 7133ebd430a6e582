// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shortens a table until it fits. Blocks are first put side by side, then the folds are applied in
 * their order, and then only the busiest rows keep a line. Cutting is the last resort.
 */
#include "table_fit.h"
#include "table_page.h"

#define MIN_PANE_WIDTH 80

/* Whether the table fits in some number of panes. If so, @text has it in the fewest. */
static bool fits(struct text *text, const struct frame *frame, struct table_layout *layout)
{
	size_t most = (layout->width + PANE_GAP) / (MIN_PANE_WIDTH + PANE_GAP);

	for (layout->panes = 1;; layout->panes++) {
		if (table_draw(text, frame, layout) <= layout->height)
			return true;
		if (layout->panes >= most)
			return false;
	}
}

/*
 * Adds folds until the table fits, and returns whether it does. The last fold may have made earlier
 * ones needless, as that of the CPUs often does, so those are then taken back where possible.
 */
static bool fold(struct text *text, const struct frame *frame, struct table_layout *layout)
{
	uint32_t last = 0;

	while (!fits(text, frame, layout)) {
		if (layout->folds == FOLD_ALL)
			return false;
		last = layout->folds + 1;
		layout->folds |= last;
	}
	if (last <= 1)
		return true;
	while (last >>= 1) {
		layout->folds &= ~last;
		if (!fits(text, frame, layout))
			layout->folds |= last;
	}
	return fits(text, frame, layout);
}

/* Finds the highest limit on rows with which the table fits, and returns whether there is one. */
static bool limit(struct text *text, const struct frame *frame, struct table_layout *layout)
{
	size_t low = 0, high = layout->height;

	while (low < high) {
		layout->row_limit = (low + high + 1) / 2;
		if (fits(text, frame, layout))
			low = layout->row_limit;
		else
			high = layout->row_limit - 1;
	}
	layout->row_limit = low;
	return fits(text, frame, layout);
}

static void cut(struct text *text, const struct frame *frame, struct table_layout *layout)
{
	size_t shown = layout->height - 1, lines;
	const char *end;

	layout->height = NO_LIMIT;
	lines = table_draw(text, frame, layout);
	end = text_string(text);
	for (size_t i = 0; i < shown; i++)
		end += strcspn(end, "\n") + 1;
	text_end_at(text, end);
	text_printf(text, "(%zu more lines: try --metrics)\n", lines - shown);
}

void table_fit(struct text *text, const struct frame *frame, size_t width, size_t height)
{
	struct table_layout layout = { .width = width, .height = height, .row_limit = NO_LIMIT };

	if (!fold(text, frame, &layout) && !limit(text, frame, &layout))
		cut(text, frame, &layout);
}
