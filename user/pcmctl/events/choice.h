/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses one event as the user wrote it. */
#ifndef PCMCTL_EVENTS_CHOICE_H
#define PCMCTL_EVENTS_CHOICE_H

#include "event.h"

#define MAX_ENCODINGS 3

/**
 * struct choice - one event as the user wrote it, which becomes one column
 * @label: The value of its name= term, or else Intel's name with any modifiers, or else its fields.
 * @name: The label, made unique: a repeated label gains "#2", "#3" and so on.
 * @written_unit: The unit as it was written before a slash, if it was and is short. Otherwise empty.
 * @unnamed: The label is made from its fields.
 * @unknown: It was refused because the CPU lacks its name, or because pcmon lacks that name's unit.
 * @why_uncounted: If it is not NULL, the event keeps its place but is not counted, for this reason.
 * @group: The number of its group, from 1. It is 0 if the event is scheduled on its own.
 * @file: 0 if it is from the command line. Otherwise a number that rises with each event file.
 * @events: Its encodings. A hybrid CPU has one for each kind of core. Several on a box are added up.
 * @event_count: How many those are.
 */
struct choice {
	char *label;
	char *name;
	char written_unit[8];
	bool unnamed, unknown;
	char *why_uncounted;
	unsigned int group;
	unsigned int file;
	struct event events[MAX_ENCODINGS];
	size_t event_count;
};

/**
 * struct choice_context - what the meaning of an event depends on
 * @perfmon: The CPU model and Intel's lists, which are read when a name needs them.
 * @like_pcm: See struct event_options.
 * @earlier: The choices from which an event that is given by fields may inherit a filter.
 * @earlier_count: How many those are.
 */
struct choice_context {
	struct perfmon *perfmon;
	bool like_pcm;
	const struct choice *earlier;
	size_t earlier_count;
};

/*
 * Fills the events and the label of @choice, which starts zeroed, and overwrites @word. The caller
 * frees its strings, even after a failure.
 */
bool choice_parse(const struct choice_context *context, struct choice *choice, char *word,
		  struct text *why);

#endif
