// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses the ports to measure, and reads their devices while borrowed counters watch.
 *
 * This takes no lock of the PCI core but that of its list of functions. A function that is found
 * there stays readable while the machine's lock is held, because its removal waits for that lock.
 */

#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "hw/borrow.h"
#include "measure.h"
#include "pci_map.h"
#include "topology.h"

/* About as long as a burst of config reads takes. */
#define PAUSE_US 30

/* Where the method does not work, only one reader in this time waits for it to fail again. */
#define RETRY_NS (60ULL * NSEC_PER_SEC)

/*
 * The CPU itself may answer for a function that seems to be the chipset's, so no counter sees the
 * reads. Up to this many functions are then tried.
 */
#define CHIPSET_TRIES 4

/* The state of the measurement of one port, which is too large for the kernel's stack. */
struct measurement {
	struct pci_dev *dev;
	struct pcmon_loans loans;
	struct pcmon_search search;
};

static u32 select_part(void *context, unsigned int part)
{
	struct measurement *measurement = context;

	return pcmon_loans_select(&measurement->loans, part);
}

static u32 read_counts(void *context, u32 boxes, struct pcmon_timed_count *counts)
{
	struct measurement *measurement = context;

	return pcmon_loans_read(&measurement->loans, boxes, counts);
}

/* Reading the vendor id has no side effect. A function that has gone or is being reset fails it. */
static bool send_reads(void *context, unsigned int reads)
{
	const struct measurement *measurement = context;
	struct pci_dev *dev = measurement->dev;
	u16 vendor;

	if (!reads)
		udelay(PAUSE_US);
	while (reads--)
		if (READ_ONCE(dev->error_state) != pci_channel_io_normal || dev->block_cfg_access ||
		    pci_read_config_word(dev, PCI_VENDOR_ID, &vendor) || vendor != dev->vendor)
			return false;
	return true;
}

static const struct pcmon_search_ops search_ops = {
	.select = select_part,
	.read = read_counts,
	.send = send_reads,
};

/* No box lends a counter that could cost a known device its exact bytes. */
static enum pcmon_lending lending_for(const struct pcmon_box *box)
{
	const struct pcmon_node *node;

	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (node->box == box && node->scope == PCMON_SCOPE_DEVICE)
			return PCMON_LEND_INEXACT;
	return PCMON_LEND_SILENT;
}

static bool counts_stacks(const struct pcmon_socket *socket)
{
	const struct pcmon_box *box;

	pcmon_for_each_box(box, socket)
		if (pcmon_box_is_iio(box) && box->schedule)
			return true;
	return false;
}

static void prepare(struct measurement *measurement, const struct pcmon_stack *stack, bool paused)
{
	struct pcmon_search *search = &measurement->search;
	const struct pcmon_stack *other;
	struct pcmon_box *box;

	search->ops = &search_ops;
	search->context = measurement;
	search->parts = stack->probe->type->parts;
	search->width = stack->probe->type->layout.width;
	pcmon_for_each_stack(other)
		if (other->socket == stack->socket && pcmon_measured_boxes(other->records))
			search->proven = true;

	measurement->loans.socket = stack->socket;
	pcmon_for_each_box(box, stack->socket) {
		if (!pcmon_box_is_iio(box))
			continue;
		search->boxes |= BIT(box->index);
		measurement->loans.of_box[box->index] = (struct pcmon_loan){
			.box = box,
			.lending = paused ? lending_for(box) : PCMON_LEND_IDLE,
		};
	}
}

/* Tries each event that may count the reads, until one gives an answer. */
static enum pcmon_search_result search_port(struct measurement *measurement,
					    const struct cpudb_event *event)
{
	enum pcmon_search_result best = PCMON_SEARCH_SILENT, result;

	for (; event->config && best < PCMON_SEARCH_NO_DEVICE; event++) {
		measurement->loans.event = event;
		result = pcmon_search_run(&measurement->search);
		pcmon_loans_return(&measurement->loans);
		best = max(best, result);
	}
	return best;
}

/* If @pause is NULL, only idle counters are used. */
static int measure_awake(struct pci_dev *dev, const struct pcmon_place *place,
			 pcmon_pause_fn *pause)
{
	struct measurement *measurement = kzalloc(sizeof(*measurement), GFP_KERNEL);
	const struct pcmon_stack *stack = place->stack;
	enum pcmon_search_result result;

	if (!measurement)
		return -ENOMEM;
	measurement->dev = dev;
	prepare(measurement, stack, false);
	result = search_port(measurement, stack->probe->iio.config_reads);
	if (result == PCMON_SEARCH_BUSY && pause && counts_stacks(stack->socket)) {
		prepare(measurement, stack, true);
		pause(stack->socket, true);
		result = search_port(measurement, stack->probe->iio.config_reads);
		pause(stack->socket, false);
	}
	pcmon_port_record_note(place->record, &measurement->search, result);
	place->record->retry_at = result == PCMON_SEARCH_BUSY ? 0 : ktime_get_ns() + RETRY_NS;
	kfree(measurement);
	return 0;
}

/*
 * Measures a port through one of its functions, unless that is suspended. It is not woken, and
 * cannot be suspended meanwhile. Returns 1 if it was read, 0 if not, or a negative error.
 */
static int measure_port(struct pci_dev *dev, const struct pcmon_place *place, pcmon_pause_fn *pause)
{
	int held = pcmon_pm_get_if_active(&dev->dev), result = 0;

	/* @held is negative if runtime PM is disabled, and a driver may then set the state itself. */
	if (held && (dev->current_state == PCI_D0 || dev->current_state == PCI_UNKNOWN))
		result = measure_awake(dev, place, pause) ?: 1;
	else
		place->record->failure = PCMON_MEASUREMENT_ASLEEP;
	if (held > 0)
		pm_runtime_put(&dev->dev);
	return result;
}

static bool is_due(const struct pcmon_port_record *record)
{
	return !record->box && ktime_get_ns() >= record->retry_at;
}

/* Whether the pass with this number is to measure the port through one more function. */
static bool needs_try(const struct pcmon_place *place, u64 pass, bool again)
{
	struct pcmon_port_record *record = place->record;

	if (record->pass != pass) {
		record->tries = 0;
		return again || is_due(record);
	}
	return record == &place->stack->records[PCMON_CHIPSET_RECORD] &&
	       record->failure == PCMON_MEASUREMENT_SILENT && record->tries < CHIPSET_TRIES;
}

/* A reader that merely starts pauses the others only for a device that has woken meanwhile. */
static bool may_pause(const struct pcmon_port_record *record, bool again)
{
	return !record->box && (again || record->failure == PCMON_MEASUREMENT_ASLEEP);
}

int pcmon_measure_ports(const struct pcmon_socket *socket, bool again, pcmon_pause_fn *pause,
			bool *changed)
{
	static u64 pass;
	struct pci_dev *dev = NULL;
	struct pcmon_place place;

	if (socket->offline)
		return 0;
	pass++;
	for_each_pci_dev(dev) {
		enum pcmon_measurement before;
		int tried;

		if (!pcmon_pci_map_locate(dev, &place) || place.stack->socket != socket ||
		    !needs_try(&place, pass, again))
			continue;
		before = place.record->failure;
		tried = measure_port(dev, &place, may_pause(place.record, again) ? pause : NULL);
		if (tried < 0) {
			pci_dev_put(dev);
			return tried;
		}

		/* Otherwise the port's next function, if it has one, may be awake. */
		if (tried) {
			place.record->pass = pass;
			place.record->tries++;
		}
		*changed |= tried || place.record->failure != before;
		cond_resched();
	}
	return 0;
}

/* If this fails for lack of memory, the port is measured when counting next starts. */
bool pcmon_measure_added(struct pci_dev *dev, pcmon_pause_fn *pause)
{
	struct pcmon_place place;

	if (!pcmon_pci_map_locate(dev, &place))
		return false;

	/* A new card is tried at once, but a failure is not repeated for each of its functions. */
	if (!dev->devfn)
		place.record->retry_at = 0;
	if (!counts_stacks(place.stack->socket) || place.stack->socket->offline)
		return false;
	return is_due(place.record) && measure_port(dev, &place, pause) >= 0;
}

void pcmon_measure_retry_soon(void)
{
	struct pcmon_stack *stack;
	unsigned int i;

	pcmon_for_each_stack(stack)
		for (i = 0; i < PCMON_PORT_RECORDS; i++)
			stack->records[i].retry_at = 0;
}
