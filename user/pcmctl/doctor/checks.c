// SPDX-License-Identifier: GPL-2.0-only
/*
 * The checks of 'pcmctl doctor', in order: the module and its version, the CPU, the permission,
 * other programs on the counters, and access to core events.
 */
#include <errno.h>
#include <stdio.h>

#include "checks.h"
#include "diagnosis.h"
#include "missing_module.h"
#include "session/module.h"
#include "util/files.h"
#include "util/text.h"

#define MOST_BOXES_NAMED 8

/* Returns false if pcmon cannot work on this machine. Without a driver, @info is NULL. */
static bool check_machine(struct diagnosis *diagnosis, const struct pcmon_info *info)
{
	struct module_error module_error;

	if (info ? find_module_error(info, &module_error) : guess_module_error(&module_error)) {
		diagnosis_add(diagnosis, VERDICT_PROBLEM, module_error.hint, "%s",
			      module_error.cause);
		return false;
	}
	if (info)
		diagnosis_add(diagnosis, VERDICT_OK, NULL, "the CPU is supported: %s (%s)",
			      info->cpu_name, info->cpu_id);
	return true;
}

static void check_versions(struct diagnosis *diagnosis, const struct pcmon_info *info)
{
	bool same = strcmp(info->version, PCMON_VERSION) == 0 &&
		    strcmp(pcmon_version(), PCMON_VERSION) == 0;
	bool too_old = info->revision < PCMON_REVISION ||
		       strverscmp(info->version, PCMON_VERSION) < 0 ||
		       strverscmp(pcmon_version(), PCMON_VERSION) < 0;
	char installed[64];
	bool needs_reload = installed_module_field("version", installed, sizeof(installed)) &&
			    strcmp(installed, info->version) != 0;

	if (same)
		diagnosis_add(diagnosis, VERDICT_OK, NULL,
			      "the module is loaded, and all parts are version %s", info->version);
	else
		diagnosis_add(diagnosis, too_old ? VERDICT_PROBLEM : VERDICT_NOTE,
			      needs_reload ? NULL : "install the same release of each",
			      "the versions do not match: module %s, libpcmon %s, pcmctl %s",
			      info->version, pcmon_version(), PCMON_VERSION);
	if (needs_reload)
		diagnosis_add(diagnosis, VERDICT_NOTE,
			      "run 'sudo modprobe -r pcmon && sudo modprobe pcmon'",
			      "release %s of the module is installed, but %s is still loaded",
			      installed, info->version);
}

static bool is_faulty(const struct pcmon_box *box)
{
	return box->reason == PCMON_REASON_REGISTER_FAULT;
}

static bool has_no_clock(const struct pcmon_box *box)
{
	return box->reason == PCMON_REASON_NO_CLOCK;
}

/* Replaces @names with a list of the boxes that match, and returns how many there are. */
static size_t name_boxes(struct text *names, struct pcmon_box **boxes,
			 const struct pcmon_topology *topology,
			 bool (*matches)(const struct pcmon_box *box))
{
	size_t count = 0;

	names->length = 0;
	for (; *boxes; boxes++) {
		const struct pcmon_node *node = pcmon_topology_find(topology, (*boxes)->node);

		if (node && matches(*boxes) && count++ < MOST_BOXES_NAMED)
			text_printf(names, "%s%s of socket %u", count > 1 ? ", " : "", node->name,
				    node->socket);
	}
	if (count > MOST_BOXES_NAMED)
		text_printf(names, " and %zu more", count - MOST_BOXES_NAMED);
	return count;
}

static void check_boxes(struct diagnosis *diagnosis, struct pcmon_box **boxes,
			const struct pcmon_topology *topology)
{
	struct text names = { 0 };

	if (name_boxes(&names, boxes, topology, box_is_taken))
		diagnosis_add(
			diagnosis, VERDICT_PROBLEM,
			"stop perf, PCM or whichever program is using them; if it is gone, run 'sudo pcmctl reset'",
			"another program's counters are in use or frozen on %s",
			text_string(&names));
	else
		diagnosis_add(diagnosis, VERDICT_OK, NULL, "no other program uses the counters");
	if (name_boxes(&names, boxes, topology, has_no_clock))
		diagnosis_add(
			diagnosis, VERDICT_PROBLEM,
			"run 'sudo pcmctl reset', which unfreezes the box, or shows that it is not frozen",
			"the clock of %s stands still, as in a frozen box", text_string(&names));
	if (name_boxes(&names, boxes, topology, is_faulty))
		diagnosis_add(diagnosis, VERDICT_PROBLEM,
			      "check that the firmware does not hide them",
			      "the registers of %s do not answer", text_string(&names));
	text_free(&names);
}

static void check_counters(struct diagnosis *diagnosis, struct pcmon *connection)
{
	struct pcmon_topology *topology = NULL;
	struct pcmon_box **boxes = NULL;
	int result = pcmon_get_boxes(connection, &boxes);

	if (result >= 0)
		result = pcmon_get_topology(connection, &topology);
	if (result == -EPERM) {
		diagnosis_add(
			diagnosis, VERDICT_PROBLEM,
			"use sudo, give the program CAP_PERFMON, or set the module's reader_group; root of a user namespace does not count",
			"no permission to read the counters");
	} else if (result < 0) {
		diagnosis_add(diagnosis, VERDICT_PROBLEM, NULL, "%s", pcmon_last_error());
	} else {
		diagnosis_add(diagnosis, VERDICT_OK, NULL, "this user may read the counters");
		check_boxes(diagnosis, boxes, topology);
	}
	pcmon_topology_free(topology);
	pcmon_list_free(boxes);
}

/* Debian and Ubuntu add levels above 2, at which CAP_PERFMON is not enough for core events. */
static void check_core_access(struct diagnosis *diagnosis)
{
	char level[16];

	if (read_sysfs_line("/proc/sys/kernel", "perf_event_paranoid", level, sizeof(level)) &&
	    strtol(level, NULL, 10) > 2)
		diagnosis_add(
			diagnosis, VERDICT_NOTE,
			"to allow that to the service, run 'sudo sysctl kernel.perf_event_paranoid=2'",
			"kernel.perf_event_paranoid is %s, which forbids core metrics, and counting through perf, to a program that has only CAP_PERFMON",
			level);
}

/* Without the module, the permission is that of perf, and other programs cannot be seen. */
static void check_perf(struct diagnosis *diagnosis, struct pcmon *connection)
{
	int error = pcmon_measure_map(connection, 0, false);

	if (error)
		diagnosis_add(diagnosis, VERDICT_PROBLEM, error == -EPERM ? "use sudo" : NULL, "%s",
			      pcmon_last_error());
	else
		diagnosis_add(diagnosis, VERDICT_OK, NULL, "this user may read the counters");
}

/* A missing module is no problem while perf can count, so its findings are only notes. */
static void note_perf(struct diagnosis *diagnosis)
{
	diagnosis_add(diagnosis, VERDICT_OK, NULL,
		      "Linux's intel_uncore driver is loaded, so pcmon counts through perf");
	diagnosis_add(
		diagnosis, VERDICT_NOTE, NULL,
		"only the module finds peaks, shares counters between readers, and notices other programs");
	diagnosis->is_optional = true;
	diagnose_missing_module(diagnosis);
	diagnosis->is_optional = false;
}

int doctor_run_checks(void)
{
	struct diagnosis diagnosis = { 0 };
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	int error = pcmon_connect(&connection);

	if (!error)
		error = pcmon_get_info(connection, &info);
	if (error == -ENOENT)
		diagnose_missing_module(&diagnosis);
	else if (error == -EPERM)
		diagnosis_add(
			&diagnosis, VERDICT_PROBLEM,
			"give the container CAP_PERFMON or the module's reader_group; root of a user namespace does not count",
			"no permission to ask the module from this network namespace");
	else if (error)
		diagnosis_add(&diagnosis, VERDICT_PROBLEM, "allow netlink sockets to this program",
			      "%s", pcmon_last_error());
	else if (info->capabilities & PCMON_CAN_SEE_OTHERS)
		check_versions(&diagnosis, info);
	else
		note_perf(&diagnosis);
	if (check_machine(&diagnosis, info) && info)
		(info->capabilities & PCMON_CAN_SEE_OTHERS ? check_counters :
							     check_perf)(&diagnosis, connection);
	if (info && info->subscriptions >= info->max_subscriptions)
		diagnosis_add(&diagnosis, VERDICT_PROBLEM,
			      "stop one of the readers;  'pcmctl status' lists them",
			      "all %u subscriptions are taken", info->max_subscriptions);
	check_core_access(&diagnosis);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return diagnosis.problems ? EXIT_FAILURE : 0;
}
