// SPDX-License-Identifier: GPL-2.0-only
/* Starts and stops the parts of this folder in the right order. */

#include "family.h"
#include "netlink.h"
#include "subscriber.h"
#include "subscription/admission.h"

int __init pcmon_netlink_init(void)
{
	int err = pcmon_subscribers_init();

	if (err)
		return err;
	err = pcmon_family_register();
	if (err)
		pcmon_subscribers_exit();
	return err;
}

/* The subscriptions end first, because their last messages need the family's id. */
void pcmon_netlink_exit(void)
{
	mutex_lock(&pcmon_machine.lock);
	pcmon_admission_close();
	mutex_unlock(&pcmon_machine.lock);
	pcmon_subscriptions_exit();
	pcmon_family_unregister();
	pcmon_subscribers_exit();
}
