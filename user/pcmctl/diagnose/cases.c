// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the cases, decides which of them are findings, and ranks those. */
#include <math.h>
#include <stdio.h>

#include "cases.h"
#include "util/memory.h"

/* A case that held for this part of its time has lasted, even if never twice in a row. */
#define MOST_OF_THE_TIME 0.6

/* Findings are sorted by this first, then by the order of the rules, and then by weight. */
enum rank {
	RANK_PROBLEM,
	RANK_CAME_WITH_DROPS, /* it would be a note, but its NIC dropped packets meanwhile */
	RANK_EFFECT,
	RANK_NOTE,
	RANK_NONE,
};

struct ranked_case {
	enum rank rank;
	const struct rule *rule;
	const struct open_case *open_case;
};

void cases_begin_window(struct cases *cases, double seconds)
{
	cases->windows++;
	cases->seconds += seconds;
}

/* Subjects come in the same order in every window, so the search begins after the last one found. */
struct open_case *cases_find(struct cases *cases, const struct rule *rule, const char *name)
{
	struct case_list *list = &cases->of_rule[rule - rules];
	struct open_case *found;

	for (size_t tried = 0; tried < list->count; tried++) {
		found = &list->items[list->next++ % list->count];
		if (strcmp(found->name, name) == 0)
			return found;
	}
	list->items = reallocate(list->items, list->count + 1, sizeof(*found));
	found = &list->items[list->count++];
	*found = (struct open_case){ 0 };
	snprintf(found->name, sizeof(found->name), "%s", name);
	return found;
}

void case_note_drops(struct open_case *open_case, const char *address,
		     const struct verdict *verdict)
{
	if (!has_word(text_string(&open_case->dropping), address))
		text_add_item(&open_case->dropping, " ", address);
	text_string(&open_case->dropping);
	for (size_t i = 0; i < verdict->device_count; i++)
		open_case->blames_dropping |= strcmp(verdict->devices[i].address, address) == 0;
}

static bool is_worse(const struct verdict *verdict, const struct verdict *other)
{
	if (verdict->severity != other->severity)
		return verdict->severity > other->severity;
	return verdict->weight >= other->weight;
}

void case_take(const struct cases *cases, struct open_case *open_case, struct verdict *verdict,
	       double seconds)
{
	open_case->seconds += seconds;
	if (isnan(verdict->weight))
		verdict->weight = 0;
	if (verdict->severity) {
		open_case->held_seconds += seconds;
		open_case->has_lasted |=
			open_case->last_held && open_case->last_held + 1 == cases->windows;
		open_case->last_held = cases->windows;
	} else if (verdict->unchecked.length) {
		open_case->unchecked_seconds += seconds;
		open_case->unchecked.length = 0;
		text_add(&open_case->unchecked, text_string(&verdict->unchecked));
		text_string(&open_case->unchecked);
	}
	if (!verdict->severity || !is_worse(verdict, &open_case->worst)) {
		verdict_release(verdict);
		return;
	}
	verdict_release(&open_case->worst);
	open_case->worst = *verdict;
}

static enum rank rank_of(const struct rule *rule, const struct open_case *open_case)
{
	const struct verdict *verdict = &open_case->worst;
	bool has_lasted = rule->is_event || open_case->has_lasted ||
			  open_case->held_seconds > MOST_OF_THE_TIME * open_case->seconds;

	if (!verdict->severity || (!has_lasted && verdict->by_own_counts))
		return RANK_NONE;
	if (verdict->severity == SEVERITY_PROBLEM && has_lasted)
		return verdict->is_effect ? RANK_EFFECT : RANK_PROBLEM;
	return open_case->blames_dropping ? RANK_CAME_WITH_DROPS : RANK_NOTE;
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked_case *a = left, *b = right;
	double a_weight = a->open_case->worst.weight, b_weight = b->open_case->worst.weight;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->rule != b->rule)
		return a->rule < b->rule ? -1 : 1;
	if (a_weight != b_weight)
		return a_weight > b_weight ? -1 : 1;
	return strcmp(a->open_case->name, b->open_case->name);
}

static char *copy_text(const struct text *text)
{
	return format_string("%.*s", (int)text->length, text->data ?: "");
}

/* Says which problems held in the windows in which the NIC dropped packets. */
static void explain_drops(struct finding *finding, struct text *evidence,
			  const struct ranked_case *ranked, size_t count, const char *address)
{
	struct text ids = { 0 }, numbers = { 0 };

	for (size_t i = 0; i < count && ranked[i].rank < RANK_NOTE; i++) {
		if (!has_word(ranked[i].open_case->dropping.data ?: "", address))
			continue;
		if (!has_word(text_string(&ids), ranked[i].rule->id))
			text_add_item(&ids, " ", ranked[i].rule->id);
		text_printf(&numbers, "%s%s (finding %zu)", numbers.length ? ", " : "",
			    ranked[i].rule->id, i + 1);
	}
	if (ids.length) {
		text_printf(evidence, "\nThe drops came with %s.", text_string(&numbers));
		free(finding->advice);
		finding->advice =
			format_string("Mend what came with the drops, and then look again.");
	} else {
		text_add(evidence,
			 "\nNothing else that was checked is known to have come with the drops.");
	}
	finding->came_with = copy_text(&ids);
	text_free(&ids);
	text_free(&numbers);
}

static void make_finding(struct finding *finding, const struct cases *cases,
			 const struct ranked_case *ranked, size_t count, size_t position)
{
	const struct open_case *open_case = ranked[position].open_case;
	const struct rule *rule = ranked[position].rule;
	const struct verdict *verdict = &open_case->worst;
	struct text evidence = { 0 };

	*finding = (struct finding){
		.id = rule->id,
		.severity = ranked[position].rank == RANK_NOTE ? SEVERITY_NOTE : SEVERITY_PROBLEM,
		.summary = copy_text(&verdict->summary),
		.advice = verdict->advice.length ? copy_text(&verdict->advice) :
						   format_string("%s", rule->advice),
		.devices = allocate(verdict->device_count, sizeof(struct device)),
		.device_count = verdict->device_count,
		.is_current = open_case->last_held == cases->windows,
	};
	for (size_t i = 0; i < verdict->device_count; i++)
		device_copy(&finding->devices[i], &verdict->devices[i]);
	text_bytes(&evidence, verdict->evidence.data, verdict->evidence.length);
	if (!rule->is_event && open_case->held_seconds < 0.9 * cases->seconds)
		text_printf(&evidence,
			    "\nThis held for %.3g s of %.3g s. The figures are the worst second's.",
			    open_case->held_seconds, cases->seconds);
	if (rule == DROPS_RULE)
		explain_drops(finding, &evidence, ranked, count, open_case->name);
	else if (open_case->blames_dropping)
		text_add(&evidence, "\nPackets were dropped at the same time.");
	finding->evidence = copy_text(&evidence);
	text_free(&evidence);
}

static bool is_unchecked(const struct rule *rule, const struct open_case *open_case)
{
	return rank_of(rule, open_case) == RANK_NONE &&
	       open_case->unchecked_seconds > open_case->seconds / 2;
}

/* If one reason holds for all of a rule's subjects, they are not listed. */
static void list_unchecked(const struct rule *rule, const struct case_list *list,
			   struct findings *findings)
{
	const struct open_case *first = list->items, *end = first ? first + list->count : NULL;
	bool is_everywhere = true;

	for (const struct open_case *each = first; each < end && is_everywhere; each++)
		is_everywhere = is_unchecked(rule, each) &&
				strcmp(each->unchecked.data, first->unchecked.data) == 0;
	for (const struct open_case *each = first; each < end; each++)
		if (is_unchecked(rule, each))
			findings_add_unchecked(findings, rule->id, each->unchecked.data,
					       is_everywhere || !*each->name ? NULL : each->name);
}

void cases_conclude(const struct cases *cases, struct findings *findings)
{
	struct ranked_case *ranked = allocate(0, sizeof(*ranked));
	size_t count = 0;

	for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++) {
		const struct case_list *list = &cases->of_rule[rule - rules];

		for (size_t i = 0; i < list->count; i++) {
			const struct open_case *open_case = &list->items[i];
			enum rank rank = rank_of(rule, open_case);

			if (rank != RANK_NONE) {
				ranked = reallocate(ranked, count + 1, sizeof(*ranked));
				ranked[count++] = (struct ranked_case){ rank, rule, open_case };
			}
		}
		list_unchecked(rule, list, findings);
	}
	qsort(ranked, count, sizeof(*ranked), compare_ranked);
	findings->items = allocate(count, sizeof(*findings->items));
	for (; findings->count < count; findings->count++)
		make_finding(&findings->items[findings->count], cases, ranked, count,
			     findings->count);
	findings->span_ns = (uint64_t)(cases->seconds * NS_PER_S);
	free(ranked);
}

void cases_release(struct cases *cases)
{
	for (struct case_list *list = cases->of_rule; list < cases->of_rule + RULE_COUNT; list++) {
		for (size_t i = 0; i < list->count; i++) {
			verdict_release(&list->items[i].worst);
			text_free(&list->items[i].unchecked);
			text_free(&list->items[i].dropping);
		}
		free(list->items);
	}
}
