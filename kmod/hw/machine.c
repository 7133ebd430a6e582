// SPDX-License-Identifier: GPL-2.0-only
/* Sets up the module's global state. */

#include <linux/random.h>

#include "machine.h"

struct pcmon_machine pcmon_machine = {
	.lock = __MUTEX_INITIALIZER(pcmon_machine.lock),
	.sockets = LIST_HEAD_INIT(pcmon_machine.sockets),
};

int pcmon_machine_init(work_func_t reschedule)
{
	pcmon_machine.instance = get_random_u64();
	INIT_DELAYED_WORK(&pcmon_machine.reschedule, reschedule);

	/* An unbound queue keeps its work off isolated CPUs. */
	pcmon_machine.queue = alloc_workqueue("pcmon", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return pcmon_machine.queue ? 0 : -ENOMEM;
}

void pcmon_machine_exit(void)
{
	destroy_workqueue(pcmon_machine.queue);
}
