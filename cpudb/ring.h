/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * The boxes on the uncore's ring, from Sandy Bridge to Broadwell. They have only raw events.
 *
 *	r2pcie	the ring's port to PCIe
 *	irp	behind that port, where the devices' requests wait for their cache lines
 *	r3qpi	the ring's port to a QPI link
 *	sbox	a bridge between two rings, from Haswell on
 */
#ifndef CPUDB_RING_H
#define CPUDB_RING_H

#include "box_probe.h"

extern const struct cpudb_box_type cpudb_sandy_bridge_r2pcie, cpudb_ivy_bridge_r2pcie;
extern const struct cpudb_box_type cpudb_haswell_r2pcie, cpudb_broadwell_r2pcie;

extern const struct cpudb_box_type cpudb_ivy_bridge_irp, cpudb_haswell_irp, cpudb_broadwell_irp;

extern const struct cpudb_box_type cpudb_sandy_bridge_r3qpi, cpudb_ivy_bridge_r3qpi;
extern const struct cpudb_box_type cpudb_haswell_r3qpi, cpudb_broadwell_r3qpi;

extern const struct cpudb_box_probe cpudb_haswell_sbox, cpudb_broadwell_sbox;

#endif
