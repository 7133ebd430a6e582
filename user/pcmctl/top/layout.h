/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays out top's whole screen on a canvas of any size. */
#ifndef PCMCTL_TOP_LAYOUT_H
#define PCMCTL_TOP_LAYOUT_H

#include "canvas.h"
#include "controls.h"

/*
 * Draws the model on a blank canvas. It also sorts the model's links, and keeps the scroll
 * positions in @controls within range. @notice is a message for the user, or NULL.
 */
void layout_draw(struct canvas *canvas, struct top_model *model, struct controls *controls,
		 const char *notice);

#endif
