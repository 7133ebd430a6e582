/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measures which box and part count each port; math/bus_map.h explains how. The answers go into the
 * stacks' records, from which the next rescan takes them. All of this runs under the machine's lock.
 */
#ifndef PCMON_MEASURE_H
#define PCMON_MEASURE_H

#include <linux/pci.h>

#include "hw/socket.h"

/*
 * Stops or restarts a socket's sampler. A measurement normally uses idle counters only. If readers
 * have left too few, and the occasion is a rare one, it borrows some of theirs in such a pause.
 */
typedef void pcmon_pause_fn(struct pcmon_socket *socket, bool paused);

/*
 * Measures each port of the socket that has a device. Unless @again is set, it leaves out the ports
 * that have an answer or have recently failed to give one. It sets @changed if any record may have
 * changed, even if it then fails.
 */
int pcmon_measure_ports(const struct pcmon_socket *socket, bool again, pcmon_pause_fn *pause,
			bool *changed);

/*
 * Call this when Linux has added a function. If its port has no answer yet and stacks are being
 * counted, the port is measured at once. Returns whether its record may have changed.
 */
bool pcmon_measure_added(struct pci_dev *dev, pcmon_pause_fn *pause);

/* Has the ports that gave no answer tried again when counting next starts. */
void pcmon_measure_retry_soon(void);

#endif
