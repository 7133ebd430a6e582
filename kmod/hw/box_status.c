// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a box's control registers, before its next schedule is made or when a client asks for the
 * status.
 */

#include "box_status.h"
#include "freeze.h"
#include "registers.h"
#include "self_check.h"

struct status_call {
	struct pcmon_box *box;
	struct pcmon_box_status status;
};

static void status_here(void *data)
{
	struct status_call *call = data;
	struct pcmon_box_status *status = &call->status;
	struct pcmon_box *box = call->box;
	unsigned int n;
	u64 count;

	/*
	 * The two tests below write a control register. A request for the status must not do that
	 * by itself, so they only confirm what a running subscription has already found.
	 */
	if (box->socket->freeze.frozen)
		pcmon_freeze_test(box->socket);
	status->reason = pcmon_box_trouble(box, true);
	if (!status->reason && box->checks.in_doubt && pcmon_self_check_test(box) == PCMON_STILL)
		status->reason = PCMON_REASON_NO_CLOCK;
	if (!box->layout.control_bytes && pcmon_read_count(box, 0, &count))
		status->reason = PCMON_REASON_REGISTER_FAULT;
	for (n = 0; n < box->layout.counters; n++) {
		u64 control;

		if (pcmon_read_control(box, n, &control)) {
			status->reason = PCMON_REASON_REGISTER_FAULT;
		} else if (control && control == box->counters[n].control) {
			status->held |= BIT(n);
			status->hw_events[n] = box->counters[n].hw_event;
		} else if (!pcmon_is_idle(box, control)) {
			status->foreign |= BIT(n);
		}
	}
}

struct pcmon_box_status pcmon_box_status(struct pcmon_box *box)
{
	struct status_call call = { .box = box, .status.reason = PCMON_REASON_OFFLINE };

	if (!box->socket->offline)
		pcmon_socket_call(box->socket, status_here, &call);
	return call.status;
}
