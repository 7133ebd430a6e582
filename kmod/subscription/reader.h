/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The receiving end of a subscription, and the messages that it is sent. netlink/subscriber.c
 * implements this interface, so nothing in this folder knows about sockets or attributes.
 */
#ifndef PCMON_READER_H
#define PCMON_READER_H

#include <linux/pcmon.h>
#include <linux/sched.h>

#include "config.h"
#include "topology/pcie_link.h"

/**
 * struct pcmon_sample - one sample, which is the oldest record of each of the collectors
 * @config: The subscription's settings.
 * @collectors: The list of the subscription's collectors.
 * @sequence: The sample's number, from 1.
 * @time: When the first socket began to collect it.
 * @period: The longest period of any socket.
 * @resolution: The coarsest resolution of peaks on any socket, or 0.
 * @flags: A mask of enum pcmon_sample_flag, from all the sockets.
 * @generation: The version of the topology whose nodes the series name.
 * @answered: How many sample requests every socket has answered.
 * @awaited: The reader is waiting for this sample, so it must not be held back for a batch.
 */
struct pcmon_sample {
	const struct pcmon_sub_config *config;
	struct list_head *collectors;
	u64 sequence;
	u64 time;
	u64 period;
	u64 resolution;
	u32 flags;
	u32 generation;
	u32 answered;
	bool awaited;
};

/**
 * struct pcmon_link_state - one PCIe link, as it is reported to a reader
 * @dev: A function at its lower end.
 * @node: The id of the port or bridge at its upper end.
 * @generation: The version of the topology in which it was first seen.
 * @known: @trained could be read.
 * @trained: Its mode at the latest reading.
 * @upper: The best mode that its upper end supports, or zero until that end has been awake.
 * @lower: The best mode that its lower end supports, or zero until that end has been awake.
 * @confirmed_at: When it was last seen in the state that the reader knows.
 */
struct pcmon_link_state {
	struct pci_dev *dev;
	u32 node;
	u32 generation;
	bool known;
	struct pcmon_link_mode trained;
	struct pcmon_link_mode upper;
	struct pcmon_link_mode lower;
	u64 confirmed_at;
};

struct pcmon_reader;

/**
 * struct pcmon_reader_ops - how to reach a reader; no call waits for the reader to make room
 * @add_sample: Sends a sample, or adds it to the current batch. Fails if the sample was dropped.
 * @flush: Sends the current batch. Delivery calls this before it returns.
 * @send_link: Reports the state of a link. This may run at the same time as the two calls above.
 * @send_end: Says that the module has ended the subscription. This works even without room.
 * @has_room: Whether a sample that is sent now would be accepted.
 * @release: Frees the reader. This runs under the machine's lock.
 *
 * All of them run in process context.
 */
struct pcmon_reader_ops {
	int (*add_sample)(struct pcmon_reader *reader, const struct pcmon_sample *sample);
	void (*flush)(struct pcmon_reader *reader);
	int (*send_link)(struct pcmon_reader *reader, const struct pcmon_link_state *link);
	void (*send_end)(struct pcmon_reader *reader, enum pcmon_end_cause cause);
	bool (*has_room)(const struct pcmon_reader *reader);
	void (*release)(struct pcmon_reader *reader);
};

/**
 * struct pcmon_reader - who gets a subscription's samples, and how many have arrived
 * @ops: How to reach it.
 * @subscription_id: The id of its subscription, which every message carries.
 * @pid: The process that subscribed.
 * @command: The name of that process, in printable ASCII.
 * @memcg: The cgroup of that process, which is charged for the collectors.
 * @sent: How many samples it has accepted. Delivery owns this and the members below.
 * @lost: How many samples were due but did not reach it.
 * @delivered_at: The time of the latest sample that it accepted.
 * @answered: How many sample requests had been answered as of that sample.
 */
struct pcmon_reader {
	const struct pcmon_reader_ops *ops;
	u64 subscription_id;
	struct pid *pid;
	char command[TASK_COMM_LEN];
	struct mem_cgroup *memcg;

	u64 sent;
	u64 lost;
	u64 delivered_at;
	u32 answered;
};

static inline void pcmon_reader_count_lost(struct pcmon_reader *reader, u64 samples)
{
	WRITE_ONCE(reader->lost, reader->lost + samples);
}

#endif
