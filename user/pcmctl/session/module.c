// SPDX-License-Identifier: GPL-2.0-only
/* Connects to the module, and words the errors. See module.h. */
#include <errno.h>
#include <stdio.h>

#include "host/cpus.h"
#include "module.h"
#include "util/message.h"
#include "util/options.h"

int fail_library(int error)
{
	if (error == -EPERM || error == -EACCES)
		return fail("permission denied: %s; run it as root, for example with sudo",
			    pcmon_last_error());
	if (error == -ESHUTDOWN)
		return fail("%s; run 'sudo modprobe pcmon' and start again", pcmon_last_error());
	return fail("%s", pcmon_last_error());
}

bool find_module_error(const struct pcmon_info *info, struct module_error *module_error)
{
	char *cause = module_error->cause;
	size_t size = sizeof(module_error->cause);

	switch (info->support) {
	case PCMON_SUPPORT_OK:
		return false;
	case PCMON_SUPPORT_UNKNOWN_CPU:
		snprintf(cause, size, "unsupported CPU: pcmon %s does not know the counters of %s",
			 info->version, info->cpu_id);
		module_error->hint =
			"use a supported Xeon, or a release of pcmon that knows this one";
		break;
	case PCMON_SUPPORT_HYPERVISOR:
		snprintf(cause, size,
			 "this is a virtual machine, whose hypervisor hides the uncore registers");
		module_error->hint = "run pcmon on the host or on a bare-metal instance";
		break;
	case PCMON_SUPPORT_NO_REGISTERS:
		snprintf(cause, size, "the uncore registers of this %s do not answer",
			 info->cpu_name);
		module_error->hint =
			"check that the firmware does not hide them, and that this is not a virtual machine";
		break;
	default:
		snprintf(
			cause, size,
			"pcmon %s cannot measure this machine, for a reason (%u) that this pcmctl does not know",
			info->version, info->support);
		module_error->hint = "update pcmctl";
	}
	return true;
}

bool guess_module_error(struct module_error *module_error)
{
	struct pcmon_info guess = { .version = PCMON_VERSION };
	struct cpu_id cpu;

	cpu_id_read(&cpu, PROC_CPUINFO);
	guess.cpu_id = cpu.vendor;
	if (cpu.hypervisor)
		guess.support = PCMON_SUPPORT_HYPERVISOR;
	else if (*cpu.vendor && !cpu.intel)
		guess.support = PCMON_SUPPORT_UNKNOWN_CPU;
	return find_module_error(&guess, module_error);
}

void note_backend(const struct pcmon_info *info)
{
	static bool noted;

	if (noted || info->capabilities & PCMON_CAN_SEE_OTHERS)
		return;
	noted = true;
	note("counting through %s, which does not notice programs that write the counters themselves, such as PCM; the pcmon module does",
	     info->backend);
}

int connect_module(struct pcmon **connection, struct pcmon_info **info)
{
	int error = pcmon_connect(connection);
	struct module_error module_error;

	if (error == -ENOENT && guess_module_error(&module_error))
		return fail("%s; %s", module_error.cause, module_error.hint);
	if (error == -ENOENT)
		return fail("%s; load it with 'sudo modprobe %s', or ask 'pcmctl doctor'",
			    pcmon_last_error(),
			    chosen_backend() == PCMON_BACKEND_PERF ? "intel-uncore" : "pcmon");
	if (!error)
		error = pcmon_get_info(*connection, info);
	if (error)
		return fail_library(error);
	if (find_module_error(*info, &module_error))
		return fail("%s; %s", module_error.cause, module_error.hint);
	return 0;
}

bool topology_has_flags(const struct pcmon_topology *topology, uint32_t flags)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);

	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if ((node->scope == PCMON_SCOPE_STACK || node->scope == PCMON_SCOPE_PORT) &&
		    (node->flags & flags) && !(node->flags & PCMON_NODE_EMPTY))
			return true;
	return false;
}

int measure_map(struct pcmon *connection, uint32_t node, struct pcmon_topology **topology)
{
	struct pcmon_topology *fresh = NULL;
	struct pcmon_info *info = NULL;
	int error = pcmon_measure_map(connection, node, false);

	if (error == -EOPNOTSUPP)
		return 0;
	if (!error)
		error = pcmon_get_info(connection, &info);
	if (!error && info->generation != pcmon_topology_generation(*topology))
		error = pcmon_get_topology(connection, &fresh);
	if (fresh) {
		pcmon_topology_free(*topology);
		*topology = fresh;
	}
	pcmon_info_free(info);
	return error;
}

int get_best_topology(struct pcmon *connection, struct pcmon_topology **topology)
{
	int error = pcmon_get_topology(connection, topology);

	if (error || !topology_has_flags(*topology, PCMON_NODE_UNMAPPED | PCMON_NODE_UNVERIFIED))
		return error;
	error = measure_map(connection, 0, topology);
	if (!error || error == -EPERM)
		return 0;
	pcmon_topology_free(*topology);
	*topology = NULL;
	return error;
}

int fetch_catalogue(struct pcmon_metric ***catalogue)
{
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	int status = connect_module(&connection, &info);
	int count = status ? 0 : pcmon_get_metrics(connection, catalogue);

	if (count < 0)
		status = fail_library(count);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return status;
}
