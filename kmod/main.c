// SPDX-License-Identifier: GPL-2.0-only
/*
 * pcmon samples the uncore counters of Intel Xeon CPUs, and sends the figures to its readers over
 * generic netlink. Loading it writes no register and starts no timer.
 *
 * The folders are layers, and each uses only those after it: netlink/, subscription/, sampler/ and
 * topology/, hw/, math/. subscription/follow.h follows a sample through them.
 */

#include <linux/module.h>

#include "hotplug.h"
#include "hw/probe.h"
#include "netlink/netlink.h"
#include "sampler/sampler.h"
#include "subscription/follow.h"

static int __init pcmon_init(void)
{
	int err = pcmon_machine_init(pcmon_subscriptions_reschedule);

	if (err)
		return err;
	pcmon_identify_cpu();
	err = pcmon_hotplug_init();
	if (err)
		goto exit_machine;
	err = pcmon_netlink_init();
	if (err)
		goto exit_hotplug;
	return 0;

exit_hotplug:
	pcmon_hotplug_exit();
exit_machine:
	pcmon_machine_exit();
	pcmon_samplers_exit();
	return err;
}

static void __exit pcmon_exit(void)
{
	pcmon_netlink_exit();
	pcmon_hotplug_exit();
	pcmon_machine_exit();
	pcmon_samplers_exit();
}

module_init(pcmon_init);
module_exit(pcmon_exit);

MODULE_DESCRIPTION("PCIe and uncore counters of Intel Xeon CPUs, over generic netlink");
MODULE_LICENSE("GPL");
MODULE_VERSION(PCMON_VERSION);
