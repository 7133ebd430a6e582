/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the machine's CPUs and devices, and follows them as they come and go. */
#ifndef PCMON_HOTPLUG_H
#define PCMON_HOTPLUG_H

int pcmon_hotplug_init(void);
void pcmon_hotplug_exit(void);

#endif
