// SPDX-License-Identifier: GPL-2.0-only
/* Asks libpcmon and /proc/cpuinfo what stands in the way of a session. See probe.h. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "cpudb/cpudb.h"
#include "host/cpus.h"
#include "probe.h"
#include "session/module.h"

void obstacle_set(struct obstacle *obstacle, enum obstacle_kind kind, const char *format, ...)
{
	va_list arguments;

	obstacle->kind = kind;
	va_start(arguments, format);
	vsnprintf(obstacle->message, sizeof(obstacle->message), format, arguments);
	va_end(arguments);
}

const char *obstacle_name(enum obstacle_kind kind)
{
	static const char *const names[] = {
		[OBSTACLE_NONE] = "none",
		[OBSTACLE_UNSUPPORTED_CPU] = "unsupported_cpu",
		[OBSTACLE_VIRTUAL_MACHINE] = "virtual_machine",
		[OBSTACLE_NO_REGISTERS] = "no_registers",
		[OBSTACLE_NO_DRIVER] = "no_driver",
		[OBSTACLE_NO_PERMISSION] = "no_permission",
		[OBSTACLE_NO_SUBSCRIPTION] = "no_subscription",
		[OBSTACLE_ERROR] = "error",
	};

	return names[kind];
}

static void check_support(struct obstacle *obstacle, const struct pcmon_info *info)
{
	enum obstacle_kind kind = OBSTACLE_ERROR;
	struct module_error error;

	if (!find_module_error(info, &error))
		return;
	if (info->support == PCMON_SUPPORT_UNKNOWN_CPU)
		kind = OBSTACLE_UNSUPPORTED_CPU;
	else if (info->support == PCMON_SUPPORT_HYPERVISOR)
		kind = OBSTACLE_VIRTUAL_MACHINE;
	else if (info->support == PCMON_SUPPORT_NO_REGISTERS)
		kind = OBSTACLE_NO_REGISTERS;
	obstacle_set(obstacle, kind, "%s; %s", error.cause, error.hint);
}

static void check_permission(struct obstacle *obstacle, int error)
{
	if (error == -EPERM || error == -EACCES)
		obstacle_set(obstacle, OBSTACLE_NO_PERMISSION, "permission denied: %s",
			     pcmon_last_error());
}

void probe_run(struct probe *probe)
{
	struct pcmon *connection;
	struct pcmon_info *info = NULL;
	int error = pcmon_connect(&connection);

	*probe = (struct probe){ 0 };
	if (!error)
		error = pcmon_get_info(connection, &info);
	if (error == -ENOENT || error == -ESHUTDOWN)
		obstacle_set(&probe->obstacle, OBSTACLE_NO_DRIVER,
			     "waiting for a driver: %s; 'pcmctl doctor' says what to load",
			     pcmon_last_error());
	check_permission(&probe->obstacle, error);
	if (!error) {
		probe->instance = info->instance;
		probe->capabilities = info->capabilities;
		if (info->subscriptions >= info->max_subscriptions)
			obstacle_set(
				&probe->obstacle, OBSTACLE_NO_SUBSCRIPTION,
				"waiting for another reader to leave, since all subscriptions are taken; 'pcmctl status' lists them");
		check_support(&probe->obstacle, info);
		if (info->support == PCMON_SUPPORT_OK)
			pcmon_get_metrics(connection, &probe->catalogue);
	}
	pcmon_info_free(info);
	pcmon_disconnect(connection);
}

void probe_release(struct probe *probe)
{
	pcmon_list_free(probe->catalogue);
	probe->catalogue = NULL;
}

/* Returns a metric that any reader may count at any interval, or NULL. */
static const char *find_plain_metric(struct pcmon_metric *const *catalogue)
{
	for (; catalogue && *catalogue; catalogue++)
		if (!((*catalogue)->flags & (PCMON_METRIC_SENSITIVE | PCMON_METRIC_CONTENDS)))
			return (*catalogue)->name;
	return NULL;
}

void probe_try_permission(struct probe *probe)
{
	const char *metric = find_plain_metric(probe->catalogue);
	struct pcmon_subscription *trial = NULL;
	int result;

	if (probe->obstacle.kind || !metric)
		return;
	result = pcmon_subscription_new(NS_PER_S, &trial);
	if (result >= 0)
		result = pcmon_subscription_add(trial, metric, PCMON_MODE_SHARED, NULL, 0);
	if (result >= 0)
		result = pcmon_subscription_start(trial);
	check_permission(&probe->obstacle, result);
	pcmon_subscription_free(trial);
}

static bool has_known_uncore(const struct cpu_id *cpu)
{
	const struct cpudb_model *model = cpu_model_of(cpu);

	return model && model->probes[0];
}

void probe_check_cpu(struct probe *probe)
{
	struct pcmon_info guess = { .version = PCMON_VERSION };
	struct cpu_id cpu;
	char id[64];

	if (probe->obstacle.kind != OBSTACLE_NO_DRIVER &&
	    probe->obstacle.kind != OBSTACLE_NO_PERMISSION)
		return;
	cpu_id_read(&cpu, PROC_CPUINFO);
	snprintf(id, sizeof(id), "%s-%u-%X-%X", cpu.vendor, cpu.family, cpu.model, cpu.stepping);
	guess.cpu_id = id;
	if (cpu.hypervisor)
		guess.support = PCMON_SUPPORT_HYPERVISOR;
	else if (*cpu.vendor && !has_known_uncore(&cpu))
		guess.support = PCMON_SUPPORT_UNKNOWN_CPU;
	check_support(&probe->obstacle, &guess);
}
