/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the layout share while they draw one screen. */
#ifndef PCMCTL_TOP_PAGE_H
#define PCMCTL_TOP_PAGE_H

#include "canvas.h"
#include "controls.h"
#include "formats/table.h"

struct page {
	struct canvas *canvas;
	const struct top_model *model;
	struct controls *controls;
	struct table marks; /* words the values as watch does, and collects their reasons */
	struct text text;
};

/* Aligned to the right, with its marks. @unit may be UNIT_RATIO. An absent cell is blank. */
void page_value(struct page *page, int y, int x, int width, const struct cell *cell,
		const char *unit);
/* Aligned with such a value. */
void page_heading(struct page *page, int y, int x, int width, const char *heading);

#endif
