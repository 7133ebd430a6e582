/* SPDX-License-Identifier: GPL-2.0-only */
/* The formats of 'pcmctl diff'. Each appends the whole of its output to @text. */
#ifndef PCMCTL_DIFF_FORMATS_H
#define PCMCTL_DIFF_FORMATS_H

#include "comparison.h"

void diff_as_text(struct text *text, const struct comparison *comparison);
void diff_as_json(struct text *text, const struct comparison *comparison);
void diff_as_html(struct text *text, const struct comparison *comparison);

#endif
