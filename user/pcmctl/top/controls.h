/* SPDX-License-Identifier: GPL-2.0-only */
/* What the keys change. */
#ifndef PCMCTL_TOP_CONTROLS_H
#define PCMCTL_TOP_CONTROLS_H

#include "model.h"

#define TOP_MIN_INTERVAL_NS (10 * NS_PER_MS)
#define ESCAPE 27

/* The terminal gives its arrows and paging keys as these letters. */
enum {
	PRESS_UP = 'k',
	PRESS_DOWN = 'j',
	PRESS_PAGE_UP = 'b',
	PRESS_PAGE_DOWN = 'f',
	PRESS_HOME = 'g',
	PRESS_END = 'G',
};

struct scroll {
	int first; /* the item at the top */
	int page, count; /* the items that fit and that there are, when it was last drawn */
};

struct controls {
	uint64_t interval_ns;
	enum order order;
	bool paused, help, quit;
	struct scroll links, help_lines;
};

void controls_press(struct controls *controls, int key);
/* Keeps the page within the items. */
void scroll_fit(struct scroll *scroll, int page, int count);

#endif
