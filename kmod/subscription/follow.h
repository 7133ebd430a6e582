/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the subscriptions in step with changes of the topology and of the traffic. */
#ifndef PCMON_FOLLOW_H
#define PCMON_FOLLOW_H

#include <linux/types.h>

struct pci_dev;
struct pcmon_socket;
struct pcmon_subscription;
struct work_struct;

/* These run under the machine's lock. */
bool pcmon_subscription_share_own_pins(struct pcmon_subscription *sub);
void pcmon_subscriptions_follow_topology(void);
int pcmon_subscriptions_measure_map(const struct pcmon_socket *socket, bool again);
void pcmon_subscriptions_add_device(struct pci_dev *dev);
void pcmon_subscriptions_remove_device(const struct pci_dev *dev);

/* This is the machine's reschedule work item, and takes the lock itself. */
void pcmon_subscriptions_reschedule(struct work_struct *work);

#endif
