/* SPDX-License-Identifier: GPL-2.0-only */
/* What top asks of its session. */
#ifndef PCMCTL_TOP_REQUEST_H
#define PCMCTL_TOP_REQUEST_H

#include "util/text.h"

/* Lists, with commas, the views and metrics of the figures that this machine does not refuse. */
int top_request(struct text *view_names, struct text *metrics);

#endif
