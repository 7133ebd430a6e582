/* SPDX-License-Identifier: GPL-2.0-only */
/* One table file each. */
#ifndef PCMON_GENERATIONS_H
#define PCMON_GENERATIONS_H

#include "hardware.h"

extern const struct pcmon_generation pcmon_skx;
extern const struct pcmon_generation pcmon_icx;

#endif
