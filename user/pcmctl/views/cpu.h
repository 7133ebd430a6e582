/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The cpu view in three steps. Each logical CPU counts events. Weighted sums of those are its
 * terms, which add up over a socket and the system. Each metric is a term, or a ratio of terms.
 */
#ifndef PCMCTL_VIEWS_CPU_H
#define PCMCTL_VIEWS_CPU_H

#include "cpu_models.h"
#include "host/cpus.h"
#include "model/view.h"

#define CORE_ROW_PREFIX "cpu" /* and the CPU's number make a row's name */

/* The column of each. */
extern const char *const cpu_term_names[CPU_TERMS];

extern const struct provider cpu_provider;

#endif
