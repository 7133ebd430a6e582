/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a subscriber when the PCIe links below its ports retrain. Process context. */
#ifndef PCMON_LINK_WATCH_H
#define PCMON_LINK_WATCH_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

struct pci_dev;
struct pcmon_subscription;

/**
 * struct pcmon_link_watch - the links that one subscription follows
 * @wanted: the subscriber asked for PCMON_CMD_LINK
 * @lock: guards what follows. Delivery takes it, so it nests inside the machine's lock
 * @links: the links below the ports that have a series
 * @checked_at: when the latest check of all the links began
 * @poll_delay: in jiffies, with which @poll was last queued; 0 if no polling is needed
 * @poll: checks links between samples
 */
struct pcmon_link_watch {
	bool wanted;
	struct mutex lock;
	struct list_head links;
	u64 checked_at;
	unsigned long poll_delay;
	struct delayed_work poll;
};

void pcmon_link_watch_init(struct pcmon_link_watch *watch);
void pcmon_link_watch_check_all(struct pcmon_subscription *sub);

/* Whether a change before this time could still be unreported. */
static inline bool pcmon_link_watch_is_behind(const struct pcmon_link_watch *watch, u64 time)
{
	return watch->wanted && READ_ONCE(watch->checked_at) < time;
}

/* Under the machine's lock. Start it again when the topology has changed. */
void pcmon_link_watch_start(struct pcmon_subscription *sub);
void pcmon_link_watch_stop(struct pcmon_subscription *sub);
void pcmon_link_watches_forget(const struct pci_dev *dev);

#endif
