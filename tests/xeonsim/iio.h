/* SPDX-License-Identifier: GPL-2.0-only */
/* What the IIO boxes see. Callers hold the socket's lock. */
#ifndef XEONSIM_IIO_H
#define XEONSIM_IIO_H

#include "box.h"

/* Derives the devices' parts and the free-running boxes' state from the choices. */
void sim_iio_apply_choices(struct sim_socket *socket);
/* Must be called before a device's flow changes. */
void sim_iio_settle(struct sim_socket *socket);
/* The total of a free-running bandwidth counter, under any option but `exact`. */
u64 sim_iio_inexact_total(const struct sim_box *box, struct sim_counter *counter);

#endif
