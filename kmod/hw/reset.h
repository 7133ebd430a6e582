/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Takes over the counters that another program has left programmed or frozen. A reset of a whole
 * socket makes the three calls below in their order, and a reset of one box makes only the second.
 * They run in process context, under the machine's lock.
 */
#ifndef PCMON_RESET_H
#define PCMON_RESET_H

#include "box.h"

/**
 * struct pcmon_reset - the progress of a reset on one socket; the caller sets only @socket
 * @socket: The socket.
 * @any_running: Some box was running after it had been reset.
 * @any_still: Some box still stood still then.
 */
struct pcmon_reset {
	struct pcmon_socket *socket;
	bool any_running;
	bool any_still;
};

int pcmon_reset_unfreeze_socket(struct pcmon_reset *reset);
int pcmon_reset_box(struct pcmon_reset *reset, struct pcmon_box *box);
bool pcmon_reset_finish(const struct pcmon_reset *reset);

#endif
