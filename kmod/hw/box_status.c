// SPDX-License-Identifier: GPL-2.0-only
/* Reads who has which of a box's counters, for its next plan and for the status. */

#include "machine.h"
#include "registers.h"

struct survey_call {
	struct pcmon_box *box;
	struct pcmon_box_survey survey;
};

static void survey_here(void *data)
{
	struct survey_call *call = data;
	struct pcmon_box_survey *survey = &call->survey;
	struct pcmon_box *box = call->box;
	struct pcmon_sampler *sampler = &box->socket->sampler;
	unsigned int n;
	u64 count;

	/* These tests write a control, so they are made only to confirm what a reader has met. */
	if (sampler->pulse.stopped)
		pcmon_pulse_take(sampler);
	survey->reason = pcmon_read_box_trouble(box);
	if (!survey->reason && box->checks.in_doubt && pcmon_checks_test_box(box) == PCMON_STILL)
		survey->reason = PCMON_REASON_NO_CLOCK;
	if (!box->layout.control_bytes && pcmon_read_count(box, 0, &count))
		survey->reason = PCMON_REASON_REGISTER_FAULT;
	for (n = 0; n < box->layout.counters; n++) {
		u64 control;

		if (pcmon_read_control(box, n, &control)) {
			survey->reason = PCMON_REASON_REGISTER_FAULT;
		} else if (control && control == box->counters[n].control) {
			survey->held |= BIT(n);
			survey->sources[n] = box->counters[n].source;
		} else if (!pcmon_is_idle(box, control)) {
			survey->foreign |= BIT(n);
		}
	}
}

struct pcmon_box_survey pcmon_box_survey(struct pcmon_box *box)
{
	struct survey_call call = { .box = box, .survey.reason = PCMON_REASON_OFFLINE };

	if (!box->socket->sampler.offline)
		pcmon_sampler_call(&box->socket->sampler, survey_here, &call);
	return call.survey;
}
