/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads what a perf PMU says about itself in sysfs: its type, its fields and its named events.
 *
 * pcmctl compiles the files of this folder into itself, so they use nothing else of the library.
 * They report a failure only as a negative errno, and leave its wording to the caller.
 *
 * In every function, @root is the folder that holds the PMUs, and @pmu is a name such as "cpu".
 */
#ifndef PCMON_PERF_PMU_H
#define PCMON_PERF_PMU_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#define PERF_PMU_ROOT "/sys/bus/event_source/devices"
#define PERF_PMU_LINE_SIZE 256

/* The term that perf_pmu_apply_terms() could not apply, for the caller's message. */
struct perf_pmu_term {
	char field[PERF_PMU_LINE_SIZE];
	char value[PERF_PMU_LINE_SIZE];
};

/* Reads the PMU's perf_event_attr.type. Fails with -ENOENT if there is no such PMU. */
int perf_pmu_type(const char *root, const char *pmu, uint32_t *type);
/* Whether the PMU counts a whole socket or core, and so cannot follow a thread. */
bool perf_pmu_has_cpumask(const char *root, const char *pmu);

/*
 * Puts @value in the bits of @attr that the PMU's format gives to @field. The fields "config",
 * "config1" and "config2" are whole words. Fails with -ENOENT if there is no such field, -ENOTSUP
 * if it lies outside those three words, and -ERANGE if @value does not fit.
 */
int perf_pmu_set_field(const char *root, const char *pmu, const char *field, uint64_t value,
		       struct perf_event_attr *attr);
/*
 * Applies a list such as "event=0x3c,umask=1,any" to @attr, and overwrites @terms in doing so. A
 * term is FIELD=VALUE, FIELD alone for the value 1, or the name of one of the PMU's events. Fails
 * as above, or with -EINVAL if a value is not a number. @failed then holds the term.
 */
int perf_pmu_apply_terms(const char *root, const char *pmu, char *terms,
			 struct perf_event_attr *attr, struct perf_pmu_term *failed);
/*
 * Clears @attr and fills it for an event that the PMU names, such as "tsc" of "msr". Fails with
 * -ENOENT if there is no such PMU or event.
 */
int perf_pmu_named_event(const char *root, const char *pmu, const char *event,
			 struct perf_event_attr *attr);

/* Parses a whole string: as hexadecimal if @hex is set or after "0x", and otherwise as decimal. */
bool perf_pmu_parse_number(const char *string, bool hex, uint64_t *number);

#endif
