/* SPDX-License-Identifier: GPL-2.0-only */
/* The output formats of pcmctl regions. */
#ifndef PCMCTL_REGIONS_RANKING_H
#define PCMCTL_REGIONS_RANKING_H

#include "analysis.h"
#include "util/text.h"

/*
 * Appends the analysis of one region, whose name @region must be printable. If @text is empty, the
 * format's header comes first.
 */
typedef void ranking_format(struct text *text, const struct calls *calls, const char *region,
			    const struct analysis *analysis);

enum {
	RANKING_TABLE,
	RANKING_CSV,
	RANKING_JSON,
	RANKING_FORMATS,
};
#define RANKING_FORMAT_NAMES "table, csv, json"
extern ranking_format *const ranking_formats[RANKING_FORMATS];

#endif
