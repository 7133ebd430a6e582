/* SPDX-License-Identifier: GPL-2.0-only */
/* What each CPU model's IIO and IRP counters can count, and where. */
#ifndef XEONSIM_IIO_EVENTS_H
#define XEONSIM_IIO_EVENTS_H

#include "box.h"

#define SIM_IIO_HZ 500000000 /* Ice Lake's; the model's choice for later CPUs */

extern const struct sim_event sim_skx_iio_events[], sim_icx_iio_events[], sim_spr_iio_events[],
	sim_gnr_iio_events[];
extern const struct sim_event sim_skx_irp_events[], sim_spr_irp_events[];
extern const struct sim_constraint sim_icx_iio_constraints[], sim_spr_iio_constraints[],
	sim_gnr_iio_constraints[];

/* Peer traffic as an event of a free-running counter. */
#define SIM_FREE_PEER(kind, count_bytes)                                                        \
	{                                                                                       \
		.traffic = kind, .bytes = count_bytes, .choice = SIM_CHOICE_FREE_RUNNING_PEERS, \
		.option = SIM_PEERS_COUNTED                                                     \
	}

/* For the free-running counters from Ice Lake on. */
extern const struct sim_event sim_iio_in_events[], sim_iio_out_events[];

#endif
