/* SPDX-License-Identifier: GPL-2.0-only */
/* What the IIO boxes see. Callers hold the socket's lock. */
#ifndef XEONSIM_IIO_H
#define XEONSIM_IIO_H

#include "box.h"

struct sim_device;

/* Derives the devices' parts and the free-running boxes' state from the choices. */
void sim_iio_apply_choices(struct sim_socket *socket);
/* For a socket whose devices have no flows. */
void sim_iio_reset(struct sim_socket *socket);
/* Gives a device a new flow from now on. Its total goes on from that of the old one. */
void sim_iio_set_flow(struct sim_device *device, enum sim_traffic traffic, struct sim_flow flow);
/* Sets how long each line of the device's inbound reads stays in the completion buffer. */
void sim_iio_set_wait(struct sim_device *device, u64 ns);
/* The total of a free-running bandwidth counter, under any option but `exact`. */
u64 sim_iio_inexact_total(const struct sim_box *box, struct sim_counter *counter);

#endif
