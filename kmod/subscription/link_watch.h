/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a reader when the PCIe links below its ports retrain. All of it runs in process context. */
#ifndef PCMON_LINK_WATCH_H
#define PCMON_LINK_WATCH_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "reader.h"

/**
 * struct pcmon_link_watch - the links that one subscription follows
 * @config: The subscription's settings, which say whether it wants links at all.
 * @reader: Who is told.
 * @lock: Guards the members below. Delivery takes it, and code that holds the machine's lock waits
 *	for delivery, so never take the machine's lock under it.
 * @links: The list of the links below the ports that have a series.
 * @checked_at: When the latest check of all the links began.
 * @poll_delay: The jiffies with which @poll was last queued, or 0 if no polling is needed.
 * @poll: The work item that checks links between samples.
 */
struct pcmon_link_watch {
	const struct pcmon_sub_config *config;
	struct pcmon_reader *reader;
	struct mutex lock; /* see above for what it guards */
	struct list_head links;
	u64 checked_at;
	unsigned long poll_delay;
	struct delayed_work poll;
};

void pcmon_link_watch_init(struct pcmon_link_watch *watch, const struct pcmon_sub_config *config,
			   struct pcmon_reader *reader);
void pcmon_link_watch_check_all(struct pcmon_link_watch *watch);

/* Whether a change before this time could still be unreported. */
static inline bool pcmon_link_watch_is_behind(const struct pcmon_link_watch *watch, u64 time)
{
	return watch->config->links && READ_ONCE(watch->checked_at) < time;
}

/* These run under the machine's lock. */
void pcmon_link_watch_start(struct pcmon_link_watch *watch, const struct list_head *collectors);
void pcmon_link_watch_stop(struct pcmon_link_watch *watch);
void pcmon_link_watch_forget(struct pcmon_link_watch *watch, const struct pci_dev *dev);

#endif
