/* SPDX-License-Identifier: GPL-2.0-only */
/* The probe for boxes whose MSRs are the same on all CPUs of a model. */
#ifndef PCMON_MSR_BOXES_H
#define PCMON_MSR_BOXES_H

#include "cpudb/box_probe.h"
#include "hw/socket.h"

int pcmon_msr_boxes_probe(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

#endif
