/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes snapshots of the live machine. It only reads, and wakes no suspended device. */
#ifndef PCMCTL_MODEL_HOST_WATCH_H
#define PCMCTL_MODEL_HOST_WATCH_H

#include "host/endpoints.h"
#include "snapshot.h"

/**
 * struct host_watch - what is kept between snapshots
 * @endpoints: The endpoints. Set its members sysfs and with_gpus, and zero all else.
 * @devices: The names of each endpoint, or NULL before the first snapshot.
 * @settings: The settings of each function of the tree. They are read once.
 * @fingerprint: The result of pci_fingerprint() at the last scan.
 */
struct host_watch {
	struct endpoints endpoints;
	struct device *devices;
	struct pci_settings *settings;
	uint64_t fingerprint;
};

/* Fills @snapshot, which must be zeroed. The first one has no rates. */
void host_watch_take(struct host_watch *watch, struct snapshot *snapshot);
void host_watch_release(struct host_watch *watch);

#endif
