// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>

#include "module.h"
#include "util/message.h"

int fail_library(int error)
{
	if (error == -EPERM || error == -EACCES)
		return fail("permission denied: %s; run it as root, for example with sudo",
			    pcmon_last_error());
	if (error == -ESHUTDOWN)
		return fail("%s; run 'sudo modprobe pcmon' and start again", pcmon_last_error());
	return fail("%s", pcmon_last_error());
}

bool find_obstacle(const struct pcmon_info *info, struct obstacle *obstacle)
{
	char *cause = obstacle->cause;
	size_t size = sizeof(obstacle->cause);

	switch (info->support) {
	case PCMON_SUPPORT_OK:
		return false;
	case PCMON_SUPPORT_UNKNOWN_CPU:
		snprintf(cause, size, "unsupported CPU: pcmon %s does not know the counters of %s",
			 info->version, info->cpu_id);
		obstacle->cure = "use a supported Xeon, or a release of pcmon that knows this one";
		break;
	case PCMON_SUPPORT_HYPERVISOR:
		snprintf(cause, size,
			 "this is a virtual machine, whose hypervisor hides the uncore registers");
		obstacle->cure = "run pcmon on the host or on a bare-metal instance";
		break;
	case PCMON_SUPPORT_NO_REGISTERS:
		snprintf(cause, size, "the uncore registers of this %s do not answer",
			 info->cpu_name);
		obstacle->cure =
			"check that the firmware does not hide them, and that this is not a virtual machine";
		break;
	default:
		snprintf(
			cause, size,
			"pcmon %s cannot measure this machine, for a reason (%u) that this pcmctl does not know",
			info->version, info->support);
		obstacle->cure = "update pcmctl";
	}
	return true;
}

int connect_module(struct pcmon **connection, struct pcmon_info **info)
{
	int error = pcmon_connect(connection);
	struct obstacle obstacle;

	if (error == -ENOENT)
		return fail(
			"%s; load it with 'sudo modprobe pcmon' (a container also needs the host's network), or ask 'pcmctl doctor'",
			pcmon_last_error());
	if (!error)
		error = pcmon_get_info(*connection, info);
	if (error)
		return fail_library(error);
	return find_obstacle(*info, &obstacle) ? fail("%s; %s", obstacle.cause, obstacle.cure) : 0;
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
