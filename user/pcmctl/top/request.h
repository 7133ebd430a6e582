/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the views and metrics that top's session asks for. */
#ifndef PCMCTL_TOP_REQUEST_H
#define PCMCTL_TOP_REQUEST_H

#include "util/text.h"

/*
 * Fills two comma-separated lists with the view and the metric of each figure that this machine
 * offers. Returns an exit status.
 */
int top_request(struct text *view_names, struct text *metrics);

#endif
