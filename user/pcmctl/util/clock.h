/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock that the module's samples use too. */
#ifndef PCMCTL_UTIL_CLOCK_H
#define PCMCTL_UTIL_CLOCK_H

#include "base.h"

uint64_t monotonic_ns(void);

#endif
