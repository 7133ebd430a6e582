/* SPDX-License-Identifier: GPL-2.0-only */
/* CLOCK_MONOTONIC in nanoseconds. The module's samples are timed by the same clock. */
#ifndef PCMCTL_UTIL_CLOCK_H
#define PCMCTL_UTIL_CLOCK_H

#include "base.h"

uint64_t monotonic_ns(void);

#endif
