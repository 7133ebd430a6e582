/* SPDX-License-Identifier: GPL-2.0-only */
/* The settings of top that the user changes with keys. */
#ifndef PCMCTL_TOP_CONTROLS_H
#define PCMCTL_TOP_CONTROLS_H

#include "model.h"

#define TOP_MIN_INTERVAL_NS (10 * NS_PER_MS)
#define ESCAPE 27

/* terminal_key() reports the arrows and the paging keys as these letters. */
enum {
	PRESS_UP = 'k',
	PRESS_DOWN = 'j',
	PRESS_PAGE_UP = 'b',
	PRESS_PAGE_DOWN = 'f',
	PRESS_HOME = 'g',
	PRESS_END = 'G',
};

/**
 * struct scroll - the position in a list that may be longer than the screen
 * @first: The index of the item at the top.
 * @page: How many items fitted when the list was last drawn.
 * @count: How many items it had then.
 * @last: The highest @first, with which the list ends on the screen.
 */
struct scroll {
	int first;
	int page, count, last;
};

/**
 * struct controls - what the user has chosen
 * @interval_ns: The time between samples.
 * @order: How the links are sorted.
 * @paused: New samples are not shown.
 * @help: The help is shown in place of the figures.
 * @devices: Each device behind a port has a line of its own.
 * @quit: The user has asked to quit.
 * @links: The position in the list of links.
 * @help_lines: The position in the help.
 */
struct controls {
	uint64_t interval_ns;
	enum order order;
	bool paused, help, devices, quit;
	struct scroll links, help_lines;
};

/* Applies one key. A key that has no meaning is ignored. */
void controls_press(struct controls *controls, int key);
/* Records that @page of @count items fit on the screen, and moves scroll->first back into range. */
void scroll_fit(struct scroll *scroll, int page, int count);

#endif
