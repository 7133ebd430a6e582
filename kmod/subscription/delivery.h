/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Delivery is the work item that joins the sockets' records into samples, numbers them, and hands
 * them to the reader. It never takes the machine's lock, so code that holds the lock can flush it.
 */
#ifndef PCMON_DELIVERY_H
#define PCMON_DELIVERY_H

#include "collector.h"
#include "link_watch.h"
#include "reader.h"

/**
 * struct pcmon_delivery - the state of one subscription's delivery
 * @consumer: The work item, in the form in which the collectors see it.
 * @config: The subscription's settings.
 * @collectors: The subscription's list of collectors.
 * @link_watch: The links whose changes must be reported ahead of a sample.
 * @reader: Who gets the samples.
 * @generation: The version of the topology that samples name. It changes under the machine's lock.
 * @deadline: When the latest regular sample was due. The work item owns this and the members below.
 * @period: The period of the latest sample.
 * @sequence: The number of the latest sample.
 */
struct pcmon_delivery {
	struct pcmon_consumer consumer;
	const struct pcmon_sub_config *config;
	struct list_head *collectors;
	struct pcmon_link_watch *link_watch;
	struct pcmon_reader *reader;
	u32 generation;

	u64 deadline;
	u64 period;
	u64 sequence;
};

void pcmon_delivery_work(struct work_struct *work);

/* These run under the machine's lock. */
void pcmon_delivery_flush(struct pcmon_delivery *delivery);
void pcmon_delivery_discard(struct pcmon_delivery *delivery);

#endif
