// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reacts to changes of the machine. When a CPU comes or goes, the host sleeps, or perf's driver is
 * loaded, each socket's sampler is moved to the best CPU, or is taken offline. When a PCI function
 * comes or goes, the topology is scanned again and the subscriptions follow it.
 */

#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/suspend.h>
#include <linux/timekeeping.h>
#include <linux/topology.h>

#include "hotplug.h"
#include "hw/box_update.h"
#include "hw/perf_cpu.h"
#include "hw/probe.h"
#include "sampler/box_job.h"
#include "subscription/follow.h"
#include "topology/topology.h"

/* A card's functions appear one by one, so a rescan waits this long for the rest of them. */
#define SETTLE_JIFFIES msecs_to_jiffies(20)
#define RETRY_JIFFIES HZ

static int cpu_state;

/* The machine's lock guards these three. */
static struct cpumask usable_cpus; /* the CPUs that are online and not going offline */
static struct cpumask perf_cpus; /* the CPUs on which perf programs the uncore */
static bool unloading; /* the CPU hotplug callbacks are going, so usable_cpus may be stale */

/* Probes the sockets that have come online, and brings the topology and its users up to date. */
static int refresh(void)
{
	int err;

	mutex_lock(&pcmon_machine.lock);
	err = pcmon_machine_probe();
	if (!err)
		err = pcmon_topology_rescan();
	pcmon_subscriptions_follow_topology();
	mutex_unlock(&pcmon_machine.lock);
	return err;
}

static void refresh_later(struct work_struct *work)
{
	if (refresh())
		queue_delayed_work(pcmon_machine.queue, to_delayed_work(work), RETRY_JIFFIES);
}

static DECLARE_DELAYED_WORK(refresh_work, refresh_later);

/*
 * Rates a CPU as the place for a socket's sampler. In order of importance, it should be on that
 * socket, not be isolated, be the CPU that perf uses, and be the sampler's current CPU.
 *
 * perf and this module both program a box with interrupts off. If they use the same CPU, neither
 * can write a control between the other's reading and writing it.
 */
static unsigned int cpu_merit(const struct pcmon_socket *socket, unsigned int cpu)
{
	unsigned int housekeeping;

	rcu_read_lock(); /* recent kernels change these masks at run time */
	housekeeping = housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN) +
		       housekeeping_test_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
	return 16 * (topology_physical_package_id(cpu) == socket->package) + 4 * housekeeping +
	       2 * cpumask_test_cpu(cpu, &perf_cpus) + (cpu == socket->cpu);
}

static void release_here(void *box)
{
	pcmon_box_release(box);
}

/*
 * This runs on the socket's CPU while the socket still counts as offline. The reading then marks
 * the time without counters as invalid, so that no estimate is scaled up over it.
 */
static void invalidate_here(void *box)
{
	pcmon_box_sample(box, ktime_get_ns());
}

/* Moves a socket's sampler to the best CPU, and takes the socket offline or online with it. */
static void move_sampler(struct pcmon_socket *socket)
{
	struct pcmon_sampler *sampler = pcmon_sampler_of(socket);
	unsigned int cpu, best = cpumask_first(&usable_cpus);
	bool offline, was_offline = socket->offline;
	struct pcmon_box *box;

	for_each_cpu(cpu, &usable_cpus)
		if (cpu_merit(socket, cpu) > cpu_merit(socket, best))
			best = cpu;
	if (best >= nr_cpu_ids)
		return;
	offline = pcmon_machine.halted || topology_physical_package_id(best) != socket->package;
	if (best == socket->cpu && offline == was_offline)
		return;

	pcmon_sampler_pause(sampler);
	if (offline != was_offline)
		pcmon_for_each_box(box, socket)
			if (box->schedule)
				pcmon_socket_call(socket, offline ? release_here : invalidate_here,
						  box);
	pcmon_sampler_resume(sampler, best, offline);

	if (offline != was_offline)
		pcmon_for_each_box(box, socket)
			pcmon_box_request_schedule(box);
	if (!socket->probed)
		queue_delayed_work(pcmon_machine.queue, &refresh_work, SETTLE_JIFFIES);
}

static void move_samplers(void)
{
	struct pcmon_socket *socket;

	pcmon_for_each_socket(socket)
		move_sampler(socket);
}

/*
 * Finds perf's CPUs in sysfs. This is a work item so that it sees the host's sysfs, whatever the
 * mount namespace of the process that loads a module.
 */
static void follow_perf(struct work_struct *work)
{
	static struct cpumask found; /* a work item never runs twice at once */
	bool leaving = false;
	unsigned int cpu;

	pcmon_find_perf_cpus(&found);
	mutex_lock(&pcmon_machine.lock);
	cpumask_copy(&perf_cpus, &found);
	if (!unloading)
		move_samplers();
	for_each_cpu(cpu, &found)
		leaving |= !cpumask_test_cpu(cpu, &usable_cpus);
	mutex_unlock(&pcmon_machine.lock);

	/* perf leaves a CPU that goes offline later than we do, so look again soon. */
	if (leaving)
		queue_delayed_work(pcmon_machine.queue, to_delayed_work(work), SETTLE_JIFFIES);
}

static DECLARE_DELAYED_WORK(follow_perf_work, follow_perf);

/* perf's choice of CPUs changes only when its driver is loaded, and when CPUs come and go. */
static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	if (state == MODULE_STATE_LIVE && !strcmp(module->name, "intel_uncore")) {
		mod_delayed_work(pcmon_machine.queue, &follow_perf_work, 0);
		flush_delayed_work(&follow_perf_work);
	}
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

/* Makes sure that there is a socket for this package. */
static int add_socket(u32 package)
{
	struct pcmon_sampler *sampler;

	if (pcmon_socket_find(package))
		return 0;
	sampler = pcmon_sampler_create(package);
	if (!sampler)
		return -ENOMEM;
	pcmon_box_jobs_init(sampler);
	return 0;
}

/*
 * Also adds the sockets without an online CPU, since their devices and memory still carry traffic.
 */
static int add_sockets(void)
{
	unsigned int cpu;

	for_each_cpu(cpu, pcmon_can_probe() ? cpu_present_mask : cpu_online_mask) {
		int err = add_socket(pcmon_package_of_cpu(cpu));

		if (err)
			return err;
	}
	return 0;
}

static int cpu_arrives(unsigned int cpu)
{
	int err;

	mutex_lock(&pcmon_machine.lock);
	err = add_socket(topology_physical_package_id(cpu));
	if (!err) {
		cpumask_set_cpu(cpu, &usable_cpus);
		move_samplers();
	}
	mutex_unlock(&pcmon_machine.lock);
	mod_delayed_work(pcmon_machine.queue, &follow_perf_work, SETTLE_JIFFIES);
	return err;
}

/* Linux would move the timer to any CPU, where it might read the registers of another socket. */
static int cpu_leaves(unsigned int cpu)
{
	mutex_lock(&pcmon_machine.lock);
	cpumask_clear_cpu(cpu, &usable_cpus);
	move_samplers();
	mutex_unlock(&pcmon_machine.lock);
	mod_delayed_work(pcmon_machine.queue, &follow_perf_work, SETTLE_JIFFIES);
	return 0;
}

/*
 * Registers the CPU hotplug callbacks, and handles the CPUs that are already online itself.
 * cpuhp_setup_state() would do that by waiting for a thread on every CPU, even an isolated one.
 */
static int follow_cpus(void)
{
	int err;

	cpus_read_lock();
	cpu_state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_AP_ONLINE_DYN, "pcmon:online",
							 cpu_arrives, cpu_leaves);
	mutex_lock(&pcmon_machine.lock);
	err = cpu_state < 0 ? cpu_state : add_sockets();
	cpumask_copy(&usable_cpus, cpu_online_mask);
	move_samplers();
	mutex_unlock(&pcmon_machine.lock);
	cpus_read_unlock();
	return err;
}

static void set_halted(bool value)
{
	mutex_lock(&pcmon_machine.lock);
	WRITE_ONCE(pcmon_machine.halted, value);
	move_samplers();
	mutex_unlock(&pcmon_machine.lock);
}

/*
 * All sockets are offline during a sleep. CLOCK_MONOTONIC stops then, while some counters run on
 * and others lose their controls.
 */
static int power_changes(struct notifier_block *block, unsigned long event, void *unused)
{
	set_halted(event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		   event == PM_RESTORE_PREPARE);
	return NOTIFY_DONE;
}

static struct notifier_block power_notifier = { .notifier_call = power_changes };

static int device_changed(struct notifier_block *block, unsigned long action, void *device)
{
	if (action == BUS_NOTIFY_REMOVED_DEVICE) {
		mutex_lock(&pcmon_machine.lock);
		pcmon_subscriptions_remove_device(to_pci_dev(device));
		mutex_unlock(&pcmon_machine.lock);
	}
	if (action == BUS_NOTIFY_ADD_DEVICE) {
		mutex_lock(&pcmon_machine.lock);
		pcmon_subscriptions_add_device(to_pci_dev(device));
		mutex_unlock(&pcmon_machine.lock);
	}
	if (action == BUS_NOTIFY_ADD_DEVICE || action == BUS_NOTIFY_REMOVED_DEVICE)
		queue_delayed_work(pcmon_machine.queue, &refresh_work, SETTLE_JIFFIES);
	return NOTIFY_DONE;
}

static struct notifier_block device_notifier = { .notifier_call = device_changed };

static int start_following(void)
{
	int err = follow_cpus();

	if (err)
		return err;
	err = register_pm_notifier(&power_notifier);
	if (err)
		return err;
	err = register_module_notifier(&module_notifier);
	if (err)
		return err;
	mod_delayed_work(pcmon_machine.queue, &follow_perf_work, 0);
	flush_delayed_work(&follow_perf_work);
	return refresh();
}

int pcmon_hotplug_init(void)
{
	int err = bus_register_notifier(&pci_bus_type, &device_notifier);

	if (err)
		return err;
	err = start_following();
	if (err)
		pcmon_hotplug_exit();
	return err;
}

/* Call this once no subscription is left. It also undoes an init that failed half way. */
void pcmon_hotplug_exit(void)
{
	unregister_module_notifier(&module_notifier);
	unregister_pm_notifier(&power_notifier);

	/* Once the callbacks are gone, a CPU can leave unnoticed, so no work may call one. */
	set_halted(true);
	mutex_lock(&pcmon_machine.lock);
	unloading = true;
	mutex_unlock(&pcmon_machine.lock);
	if (cpu_state > 0)
		cpuhp_remove_state_nocalls(cpu_state);
	bus_unregister_notifier(&pci_bus_type, &device_notifier);
	cancel_delayed_work_sync(&follow_perf_work);
	cancel_delayed_work_sync(&refresh_work);
	cancel_delayed_work_sync(&pcmon_machine.reschedule);
	pcmon_topology_exit();
}
