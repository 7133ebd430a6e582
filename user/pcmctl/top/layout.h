/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays the model out on a canvas of any size. */
#ifndef PCMCTL_TOP_LAYOUT_H
#define PCMCTL_TOP_LAYOUT_H

#include "canvas.h"
#include "controls.h"

/* Sorts the model and fits the scrolling. @notice is a message for the user, or NULL. */
void layout_draw(struct canvas *canvas, struct top_model *model, struct controls *controls,
		 const char *notice);

#endif
