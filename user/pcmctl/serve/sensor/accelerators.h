/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts events on all the accelerators of one kind. Their drivers own the registers, so DSA and IAA
 * are read through the idxd driver's perf PMUs, and QAT through its telemetry.
 */
#ifndef PCMCTL_SERVE_SENSOR_ACCELERATORS_H
#define PCMCTL_SERVE_SENSOR_ACCELERATORS_H

#include "accelerator_events.h"
#include "host/percpu_group.h"
#include "host/qat_telemetry.h"

/* One device, which has either a @group or @telemetry. A value is NaN while it is unknown. */
struct accelerator {
	struct percpu_group group;
	struct qat_telemetry telemetry;
	double values[MAX_ACCELERATOR_EVENTS];
};

/* Zero it, which gives no devices. @read_ns is when their values were last read. */
struct accelerators {
	struct accelerator_events events;
	struct accelerator *devices;
	size_t count;
	uint64_t read_ns;
};

/*
 * Starts counting on the devices of the kind @name. @file is the event file that the user named, or
 * NULL. Returns 0 or an exit status. Close them in either case.
 */
int accelerators_open(struct accelerators *accelerators, const char *name, const char *file);
/* Sets each device's values: the rates since the last read, or the latest levels. */
void accelerators_read(struct accelerators *accelerators);
void accelerators_close(struct accelerators *accelerators);

#endif
