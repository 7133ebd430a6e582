/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of processors with which pcm-raw's -edp starts. */
#ifndef PCMCTL_COMPAT_PCM_RAW_TOPOLOGY_H
#define PCMCTL_COMPAT_PCM_RAW_TOPOLOGY_H

#include "host/cpus.h"
#include "util/text.h"

/* Appends the tables for @cpus. @devices is SYSFS_DEVICES except in tests. */
void pcm_raw_add_topology(struct text *text, const struct cpus *cpus, const char *devices);

#endif
