// SPDX-License-Identifier: GPL-2.0-only
/*
 * This is the only code that writes a box control, a socket's global control, or a counter control
 * that is not ours. It runs only when an administrator asks for a reset.
 */

#include <linux/timekeeping.h>

#include "box_status.h"
#include "box_update.h"
#include "freeze.h"
#include "probe.h"
#include "registers.h"
#include "reset.h"
#include "self_check.h"

struct reset_call {
	struct pcmon_box *box;
	struct pcmon_box_status status;
	enum pcmon_test_result result; /* whether the box runs afterwards */
	int err;
};

struct unfreeze_call {
	struct pcmon_socket *socket;
	u32 msrs[PCMON_MAX_GLOBAL_CONTROLS];
	int msr_count;
};

static int unfreeze_box(const struct pcmon_box *box)
{
	const struct pcmon_access *access = box->access;
	u64 control;
	int err;

	if (!box->type->freeze)
		return 0;
	err = access->read(box, 0, sizeof(u32), &control);
	if (err)
		return err;
	return access->write(box, 0, sizeof(u32), control & ~box->type->freeze);
}

static void reset_box_here(void *data)
{
	struct reset_call *call = data;
	struct pcmon_box *box = call->box;
	unsigned int n;
	u64 control;

	/*
	 * This sample discards what was counted during a freeze, while the freeze can still be
	 * seen.
	 */
	pcmon_box_sample(box, ktime_get_ns());
	for (n = 0; n < box->layout.counters; n++) {
		if ((call->status.foreign & BIT(n)) && !pcmon_read_control(box, n, &control) &&
		    control != box->counters[n].control) {
			call->err |= pcmon_write_control(box, n, 0);
			box->foreign &= ~BIT(n);
		}
	}

	/*
	 * The freeze bit does not read back on every CPU, so a stopped clock is reason enough to
	 * clear it.
	 */
	call->result = pcmon_self_check_test(box);
	if (call->result == PCMON_STILL || pcmon_read_box_state(box) == PCMON_REASON_FROZEN) {
		call->err |= unfreeze_box(box);
		call->result = pcmon_self_check_test(box);
	}
	box->checks.still_after_reset = call->result == PCMON_STILL;
	pcmon_box_sample(box, ktime_get_ns());
}

static int reset_bank(struct pcmon_reset *reset, struct pcmon_box *box)
{
	struct reset_call call = { .box = box, .status = pcmon_box_status(box) };

	if (!pcmon_can_freeze(box) || call.status.reason == PCMON_REASON_OFFLINE)
		return 0;
	pcmon_socket_call(box->socket, reset_box_here, &call);
	if (call.status.foreign || call.status.reason)
		pcmon_box_request_schedule(box);
	if (pcmon_stops_with_socket(box)) {
		reset->any_running |= call.result == PCMON_RUNNING;
		reset->any_still |= call.result == PCMON_STILL;
	}
	return call.err;
}

/* Clears the controls that other programs have set, and unfreezes the box. */
int pcmon_reset_box(struct pcmon_reset *reset, struct pcmon_box *box)
{
	int err = reset_bank(reset, box);
	int second_err = box->second_bank ? reset_bank(reset, box->second_bank) : 0;

	return err ? err : second_err;
}

static void unfreeze_socket_here(void *data)
{
	struct unfreeze_call *call = data;
	int i;

	/* The test discards what was counted during a freeze, while the freeze can still be seen. */
	pcmon_freeze_test(call->socket);
	for (i = 0; i < call->msr_count; i++)
		wrmsrq_safe(call->msrs[i], pcmon_machine.cpu_model->unfreeze.value);
}

/* A freeze of the socket cannot always be seen, so this writes the global controls in any case. */
int pcmon_reset_unfreeze_socket(struct pcmon_reset *reset)
{
	struct unfreeze_call call = { .socket = reset->socket };

	call.msr_count = pcmon_find_global_controls(call.socket, call.msrs);
	if (call.msr_count < 0)
		return call.msr_count;
	pcmon_socket_call(call.socket, unfreeze_socket_here, &call);
	return 0;
}

/* Every freeze has been lifted, so a clock that stands still now is dead or gated. */
static void ignore_clock_here(void *data)
{
	struct pcmon_box *box = data;

	box->checks.clock_is_dead = true;
	box->checks.in_doubt = false;
}

static void test_freeze_here(void *socket)
{
	pcmon_freeze_test(socket);
}

/* Returns whether the socket's counters run, now that it and all its boxes have been reset. */
bool pcmon_reset_finish(const struct pcmon_reset *reset)
{
	struct pcmon_box *box;

	if (reset->any_still && !reset->any_running)
		return false;
	pcmon_for_each_box(box, reset->socket)
		if (box->checks.still_after_reset)
			pcmon_socket_call(reset->socket, ignore_clock_here, box);
	pcmon_socket_call(reset->socket, test_freeze_here, reset->socket);
	return true;
}
