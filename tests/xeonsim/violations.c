// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records illegal accesses: an event on a forbidden counter, a reserved bit, a write to an absent
 * MSR or a read-only register, a misaligned or too wide access, and a faulting access without a
 * _safe function.
 *
 * pcmon also must not write a count, a reset or overflow-enable bit, a box-wide or global control,
 * or any absent register. The module parameter `suspect` applies those stricter rules to another
 * module.
 */
#include <linux/module.h>
#include <linux/stacktrace.h>

#include "machine.h"
#include "violations.h"

#define MAX_VIOLATIONS 256
#define MAX_FRAMES 24

struct violation {
	struct sim_access first;
	const char *reason;
	u64 times;
};

struct record {
	const char *who;
	unsigned int count;
	u64 unlisted;
	struct violation violations[MAX_VIOLATIONS];
};

/* Kept separately, so that violations by perf or PCM cannot push out those by pcmon. */
static struct record by_pcmon = { .who = "pcmon" }, by_others = { .who = "other" };
static DEFINE_RAW_SPINLOCK(records_lock);

/* Tests name another module here to check that the stricter rules are enforced. */
static char suspect[MODULE_NAME_LEN] = "pcmon";
module_param_string(suspect, suspect, sizeof(suspect), 0644);
MODULE_PARM_DESC(suspect, "the module that is held to pcmon's rules, from when it is loaded");

/* Call this with interrupts off, which keeps a module from being freed meanwhile. */
static struct module *pcmon;

static int track_pcmon(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (state == MODULE_STATE_COMING && sysfs_streq(module->name, suspect))
		WRITE_ONCE(pcmon, module);
	else if (state == MODULE_STATE_GOING && module == pcmon)
		WRITE_ONCE(pcmon, NULL);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = track_pcmon };

int sim_violations_init(void)
{
	return register_module_notifier(&module_notifier);
}

void sim_violations_exit(void)
{
	unregister_module_notifier(&module_notifier);
}

/* A module calls the model itself. Only behind one of the kernel's helpers is the stack needed. */
static bool made_by_pcmon(const struct sim_access *access)
{
	const struct module *module = READ_ONCE(pcmon);
	unsigned long frames[MAX_FRAMES];
	unsigned int count;

	if (!module)
		return false;
	if (!access->trapped)
		return within_module(access->caller, module);
	count = stack_trace_save(frames, MAX_FRAMES, 0);
	/* Frames below an interrupt belong to the interrupted task, which is not the caller. */
	if (in_hardirq())
		count = filter_irq_stacks(frames, count);
	while (count--) {
		if (within_module(frames[count], module))
			return true;
	}
	return false;
}

static void add(struct record *record, const struct sim_access *access, const char *reason)
{
	struct violation *entry, *end;

	raw_spin_lock(&records_lock);
	end = record->violations + record->count;
	for (entry = record->violations; entry < end; entry++) {
		if (entry->reason == reason && entry->first.address == access->address &&
		    entry->first.socket == access->socket && entry->first.box == access->box)
			break;
	}
	if (entry < end)
		entry->times++;
	else if (record->count < MAX_VIOLATIONS)
		record->violations[record->count++] = (struct violation){ *access, reason, 1 };
	else
		record->unlisted++;
	raw_spin_unlock(&records_lock);
}

void sim_illegal(const struct sim_access *access, const char *reason)
{
	add(made_by_pcmon(access) ? &by_pcmon : &by_others, access, reason);
}

void sim_illegal_for_pcmon(const struct sim_access *access, const char *reason)
{
	if (made_by_pcmon(access))
		add(&by_pcmon, access, reason);
}

void sim_violations_clear(void)
{
	raw_spin_lock_irq(&records_lock);
	by_pcmon.count = 0;
	by_pcmon.unlisted = 0;
	by_others.count = 0;
	by_others.unlisted = 0;
	raw_spin_unlock_irq(&records_lock);
}

static void list(struct sim_request *request, const struct record *record)
{
	static const char *const spaces[] = { [SIM_ACCESS_MSR] = "MSR",
					      [SIM_ACCESS_MMIO] = "MMIO offset",
					      [SIM_ACCESS_PCI] = "config offset" };
	const struct violation *entry;

	for (entry = record->violations; entry < record->violations + record->count; entry++) {
		const struct sim_access *access = &entry->first;

		sim_reply(request, "%s: socket %u %s: ", record->who, access->socket->id,
			  access->box ? access->box->name : "uncore");
		if (access->write)
			sim_reply(request, "write of %#llx to", access->value);
		else
			sim_reply(request, "read of");
		sim_reply(request, " %s %#x: %s (%llu times)\n", spaces[access->space],
			  access->address, entry->reason, entry->times);
	}
	if (record->unlisted)
		sim_reply(request, "%s: %llu more\n", record->who, record->unlisted);
}

void sim_violations_list(struct sim_request *request, bool everyones)
{
	raw_spin_lock_irq(&records_lock);
	list(request, &by_pcmon);
	if (everyones)
		list(request, &by_others);
	raw_spin_unlock_irq(&records_lock);
}
