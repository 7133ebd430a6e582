// SPDX-License-Identifier: GPL-2.0-only
/* Turns key presses into changes of top's settings. */
#include "controls.h"

/* The intervals that + and - step through. */
static const uint64_t intervals_ms[] = { 10,   20,   50,   100,	  200,	 500,
					 1000, 2000, 5000, 10000, 30000, 60000 };

static uint64_t longer_interval(uint64_t ns)
{
	for (size_t i = 0; i < ARRAY_SIZE(intervals_ms); i++)
		if (intervals_ms[i] * NS_PER_MS > ns)
			return intervals_ms[i] * NS_PER_MS;
	return ns;
}

static uint64_t shorter_interval(uint64_t ns)
{
	for (size_t i = ARRAY_SIZE(intervals_ms); i--;)
		if (intervals_ms[i] * NS_PER_MS < ns)
			return intervals_ms[i] * NS_PER_MS;
	return ns;
}

static void keep_in_range(struct scroll *scroll)
{
	if (scroll->first > scroll->last)
		scroll->first = scroll->last;
	if (scroll->first < 0)
		scroll->first = 0;
}

void scroll_fit(struct scroll *scroll, int page, int count)
{
	scroll->page = page > 0 ? page : 0;
	scroll->count = count;
	scroll->last = count - scroll->page;
	keep_in_range(scroll);
}

static void scroll_press(struct scroll *scroll, int key)
{
	if (key == PRESS_UP || key == PRESS_DOWN)
		scroll->first += key == PRESS_UP ? -1 : 1;
	else if (key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN)
		scroll->first += key == PRESS_PAGE_UP ? -scroll->page : scroll->page;
	else if (key == PRESS_HOME || key == PRESS_END)
		scroll->first = key == PRESS_HOME ? 0 : scroll->count;
	keep_in_range(scroll);
}

void controls_press(struct controls *controls, int key)
{
	switch (key) {
	case 's':
	case 'S':
		controls->order = (controls->order + (key == 's' ? 1 : ORDERS - 1)) % ORDERS;
		controls->links.first = 0;
		break;
	case 'd':
		controls->devices = !controls->devices;
		break;
	case 'p':
	case ' ':
		controls->paused = !controls->paused;
		break;
	case '+':
	case '=':
		controls->interval_ns = longer_interval(controls->interval_ns);
		break;
	case '-':
		controls->interval_ns = shorter_interval(controls->interval_ns);
		break;
	case 'h':
	case '?':
		controls->help = !controls->help;
		controls->help_lines.first = 0;
		break;
	case ESCAPE:
		controls->help = false;
		break;
	case 'q':
	case 'Q':
		controls->quit = true;
		break;
	default:
		scroll_press(controls->help ? &controls->help_lines : &controls->links, key);
	}
}
