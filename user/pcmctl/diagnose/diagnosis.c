// SPDX-License-Identifier: GPL-2.0-only
/* Cuts the frames into windows, and applies each rule to each subject that the user asks about. */
#include <stdio.h>

#include "diagnosis.h"
#include "util/memory.h"
#include "util/message.h"

#define WINDOW_S 0.95
#define SLIVER_S 0.2

/* A link, a device, a stack or a socket. Either @function or @place is set. */
struct subject {
	const struct seen_function *function;
	const struct place *place;
};

/* The state of judging one window. */
struct pass {
	struct diagnosis *diagnosis;
	const struct observation *observation;
	bool *chosen; /* for each function */
};

/* An address also stands for all that is below it. */
static bool has_name(const struct snapshot *snapshot, const struct function_state *state,
		     const char *name, enum choice_kind kind)
{
	struct pci_address wanted, numbers;

	if (!parse_pci_address(name, &wanted))
		return *name && device_has_name(&state->device, kind, name);
	for (; state; state = snapshot_parent(snapshot, state))
		if (parse_pci_address(state->device.address, &numbers) &&
		    memcmp(&numbers, &wanted, sizeof(wanted)) == 0)
			return true;
	return false;
}

/* Marks the functions that @name matches, as a kernel name, or else a driver, or else a model. */
static bool choose(const struct snapshot *snapshot, const char *name, bool *chosen)
{
	bool found = false;

	for (enum choice_kind kind = CHOICE_DEVICE; kind <= CHOICE_MODEL && !found; kind++) {
		for (size_t i = 0; i < snapshot->count; i++) {
			if (has_name(snapshot, &snapshot->functions[i], name, kind)) {
				chosen[i] = true;
				found = true;
			}
		}
	}
	return found;
}

int diagnosis_check_filter(const struct diagnosis *diagnosis, const struct snapshot *snapshot)
{
	const struct filter *filter = diagnosis->filter;
	bool *chosen = allocate(snapshot->count, sizeof(bool));
	int status = 0;

	for (size_t i = 0; filter && i < filter->device_count && !status; i++)
		if (!choose(snapshot, filter->devices[i], chosen))
			status = fail(
				"no device matches '%s'; %s", filter->devices[i],
				diagnosis->observation.is_recorded ?
					"'pcmctl diagnose FILE -f json' lists those of the recording" :
					"'pcmctl watch devices' shows what there is");
	free(chosen);
	return status;
}

/* With --socket, only that socket's ports are counted, so a device without a place is elsewhere. */
static bool *choose_functions(const struct diagnosis *diagnosis)
{
	const struct snapshot *snapshot = diagnosis->observation.host.latest;
	size_t names = diagnosis->filter ? diagnosis->filter->device_count : 0;
	bool *chosen = allocate(snapshot->count, sizeof(bool));

	for (size_t i = 0; i < names; i++)
		choose(snapshot, diagnosis->filter->devices[i], chosen);
	if (!names)
		memset(chosen, true, snapshot->count);
	for (size_t i = 0;
	     diagnosis->filter && diagnosis->filter->socket_count && i < snapshot->count; i++)
		chosen[i] &= diagnosis->observation.functions[i].place != NULL;
	return chosen;
}

static bool subject_has(const struct subject *subject, const struct seen_function *endpoint)
{
	return is_endpoint(endpoint) &&
	       (!subject->place || place_is_within(endpoint->place, subject->place));
}

/* A link is called by the first device below it, since users do not know their ports' addresses. */
static void name_subject(const struct subject *subject, char *name, size_t size)
{
	if (subject->function)
		snprintf(name, size, "%s",
			 subject->function[starts_link(subject->function)].state->device.address);
	else if (subject->place->scope == PCMON_SCOPE_STACK)
		snprintf(name, size, "socket%d/%s", subject->place->socket, subject->place->name);
	else
		snprintf(name, size, "%s", subject->place->name);
}

static void apply(const struct observation *observation, const struct rule *rule,
		  const struct subject *subject, struct verdict *verdict)
{
	if (subject->function)
		(rule->check_link ?: rule->check_device)(observation, subject->function, verdict);
	else if (!lacks_figure(verdict, observation, subject->place, rule->needs))
		(rule->check_stack ?: rule->check_socket)(observation, subject->place, verdict);
}

static void judge(const struct pass *pass, const struct rule *rule, const struct subject *subject)
{
	const struct observation *observation = pass->observation;
	const struct seen_function *first = subject->function ?: observation->functions;
	const struct seen_function *end = subject->function ? first->end : observation->end;
	const struct filter *filter = pass->diagnosis->filter;
	/* A socket's memory can be saturated although no port is known to belong to it. */
	bool is_chosen = rule->check_socket && !(filter && filter->device_count);
	struct verdict verdict = { 0 };
	char name[CASE_NAME_SIZE];
	struct open_case *open_case;

	for (const struct seen_function *function = first; function < end; function++)
		is_chosen |= pass->chosen[function - observation->functions] &&
			     subject_has(subject, function);
	if (!is_chosen)
		return;
	apply(observation, rule, subject, &verdict);
	name_subject(subject, name, sizeof(name));
	open_case = cases_find(&pass->diagnosis->cases, rule, name);
	for (const struct seen_function *function = first;
	     function < end && verdict.may_drop_packets && !observation->host.outlasts_frames;
	     function++)
		if (subject_has(subject, function) && is_dropping(observation, function))
			case_note_drops(open_case, function->state->device.address, &verdict);
	case_take(&pass->diagnosis->cases, open_case, &verdict, observation->window->seconds);
}

static void judge_places(const struct pass *pass, const struct rule *rule)
{
	const struct window *window = pass->observation->window;
	int scope = rule->check_stack ? PCMON_SCOPE_STACK : PCMON_SCOPE_SOCKET;
	struct verdict verdict = { 0 };
	bool any = false;

	for (const struct place *place = window->places; place < window->places + window->count;
	     place++) {
		if (place->scope == scope && place->tallies[rule->needs].present) {
			judge(pass, rule, &(struct subject){ .place = place });
			any = true;
		}
	}
	if (any)
		return;
	lacks_figure(&verdict, pass->observation, NULL, rule->needs);
	case_take(&pass->diagnosis->cases, cases_find(&pass->diagnosis->cases, rule, ""), &verdict,
		  window->seconds);
}

static void judge_window(struct diagnosis *diagnosis)
{
	struct observation *observation = &diagnosis->observation;
	struct pass pass = { diagnosis, observation, NULL };

	observation->window = &diagnosis->window;
	observation_join(observation);
	pass.chosen = choose_functions(diagnosis);
	cases_begin_window(&diagnosis->cases, diagnosis->window.seconds);
	diagnosis->endpoint_count = 0;
	for_each_function(function, observation)
		diagnosis->endpoint_count +=
			is_endpoint(function) && pass.chosen[function - observation->functions];
	for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++) {
		if (rule->check_stack || rule->check_socket)
			judge_places(&pass, rule);
		for_each_function(function, observation)
			if ((rule->check_link && starts_link(function)) ||
			    (rule->check_device && is_endpoint(function)))
				judge(&pass, rule, &(struct subject){ .function = function });
	}
	free(observation->functions);
	free(pass.chosen);
}

void diagnosis_end_window(struct diagnosis *diagnosis)
{
	double seconds = diagnosis->window.seconds;

	if (seconds >= SLIVER_S || (seconds > 0 && !diagnosis->cases.windows))
		judge_window(diagnosis);
	window_restart(&diagnosis->window);
}

bool diagnosis_ends_before(const struct diagnosis *diagnosis, const struct frame *frame)
{
	return diagnosis->window.seconds > 0 && !window_fits(&diagnosis->window, frame);
}

bool diagnosis_add_frame(struct diagnosis *diagnosis, const struct frame *frame)
{
	if (!frame->totals && frame->end_ns > frame->start_ns)
		window_add(&diagnosis->window, frame);
	return diagnosis->window.seconds >= WINDOW_S;
}

void diagnosis_conclude(const struct diagnosis *diagnosis, struct findings *findings)
{
	cases_conclude(&diagnosis->cases, findings);
	findings->endpoint_count = diagnosis->endpoint_count;
}

void diagnosis_release(struct diagnosis *diagnosis)
{
	window_release(&diagnosis->window);
	cases_release(&diagnosis->cases);
}
