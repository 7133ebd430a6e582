/* SPDX-License-Identifier: GPL-2.0-only */
/* The output formats of pcmctl regions. */
#ifndef PCMCTL_REGIONS_RANKING_H
#define PCMCTL_REGIONS_RANKING_H

#include "analysis.h"
#include "text.h"

/* Adds one region. An empty @text gets the format's header first. */
typedef void ranking_format(struct text *text, const struct calls *calls, const char *region,
			    const struct analysis *analysis);

/* NULL if there is none of that name. */
ranking_format *ranking_find_format(const char *name);

#endif
