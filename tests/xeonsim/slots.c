// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>

#include "drivers.h"
#include "iio.h"
#include "iommu.h"
#include "machine.h"
#include "runtime_pm.h"
#include "slots.h"

static LIST_HEAD(slots); /* only commands use it, and they run one at a time */

static void train(struct sim_slot *slot, struct sim_link link)
{
	struct sim_device *device;

	link = sim_slower_link(link, slot->ability);
	sim_pcie_set_trained(slot->function, link);
	sim_for_each_on_card(device, slot) {
		if (!device->is_virtual)
			sim_pcie_set_trained(device->function, link);
	}
	if (slot->function->absent)
		sim_pcie_set_link_down(slot->port);
	else
		sim_pcie_set_trained(slot->port, link);
}

static void set_absent(struct sim_slot *slot, bool absent)
{
	struct sim_device *device;

	WRITE_ONCE(slot->function->absent, absent);
	sim_for_each_on_card(device, slot)
		WRITE_ONCE(device->function->absent, absent);
	train(slot, slot->boot_link);
}

struct sim_slot *sim_slot_register(struct sim_request *request, const struct sim_slot *slot)
{
	struct sim_slot *copy = kmemdup(slot, sizeof(*slot), GFP_KERNEL);

	if (!copy) {
		sim_fail(request, "out of memory");
		return NULL;
	}
	set_absent(copy, copy->boot_absent);
	list_add_tail(&copy->list, &slots);
	return copy;
}

static void stop_flows(struct sim_device *device)
{
	unsigned long flags = sim_socket_enter(device->socket);
	enum sim_traffic traffic;

	for (traffic = 0; traffic < SIM_TRAFFIC_KINDS; traffic++)
		sim_iio_set_flow(device, traffic, (struct sim_flow){});
	sim_socket_leave(device->socket, flags);
	sim_channels_follow(device);
}

static void enable_virtual_functions(const struct sim_slot *slot, bool enable)
{
	const struct sim_device *device;

	sim_for_each_on_card(device, slot) {
		if (device->virtual_functions)
			sim_pci_set_virtual_functions(device->function,
						      enable ? device->virtual_functions : 0);
	}
}

/* This is a surprise removal: the card is gone before Linux is told. */
static void pull_out(struct sim_slot *slot)
{
	struct sim_device *device;

	sim_for_each_on_card(device, slot) {
		sim_device_resume(device);
		sim_line_rate_reset(device);
		sim_iommu_reset(device);
		stop_flows(device);
	}
	set_absent(slot, true);
	enable_virtual_functions(slot, false);
	sim_for_each_on_card(device, slot) {
		if (!device->is_virtual)
			sim_pci_hot_remove(device->function);
	}
}

static void push_in(struct sim_slot *slot)
{
	set_absent(slot, false);
	sim_pci_hot_add(slot->function);
	enable_virtual_functions(slot, true);
}

void sim_slots_start(void)
{
	const struct sim_slot *slot;

	list_for_each_entry(slot, &slots, list)
		enable_virtual_functions(slot, true);
}

static void reset_settings(struct sim_slot *slot)
{
	struct sim_device *device;

	sim_pcie_reset_settings(slot->port);
	sim_pcie_reset_settings(slot->function);
	sim_for_each_on_card(device, slot) {
		if (!device->is_virtual)
			sim_pcie_reset_settings(device->function);
	}
}

/* Removals come first, so that the devices that return find their kernel names free. */
void sim_slots_reset(void)
{
	struct sim_slot *slot;

	list_for_each_entry(slot, &slots, list) {
		if (slot->boot_absent && !slot->function->absent)
			pull_out(slot);
	}
	list_for_each_entry(slot, &slots, list) {
		reset_settings(slot);
		if (!slot->boot_absent && slot->function->absent)
			push_in(slot);
		train(slot, slot->boot_link);
	}
}

static struct sim_slot *parse_slot(struct sim_request *request, bool absent)
{
	const char *address = sim_word(request, "ADDRESS");
	struct sim_slot *slot;

	list_for_each_entry(slot, &slots, list) {
		if (strcasecmp(slot->function->name, address))
			continue;
		if (slot->function->absent != absent)
			sim_fail(request, "%s is %s", address, absent ? "present" : "absent");
		return slot;
	}
	sim_fail(request, "the machine has no device or switch in a slot at '%s'", address);
	return NULL;
}

void sim_slot_add(struct sim_request *request)
{
	struct sim_slot *slot = parse_slot(request, true);

	if (sim_parsed(request))
		push_in(slot);
}

void sim_slot_remove(struct sim_request *request)
{
	struct sim_slot *slot = parse_slot(request, false);

	if (slot && !slot->device)
		sim_fail(request, "a switch or a bridge cannot be removed");
	if (sim_parsed(request))
		pull_out(slot);
}

void sim_slot_retrain(struct sim_request *request)
{
	struct sim_slot *slot = parse_slot(request, false);
	struct sim_link link = sim_parse_link(request);

	if (sim_parsed(request))
		train(slot, link);
}

static unsigned int parse_size(struct sim_request *request, unsigned int most)
{
	unsigned int bytes = sim_number(request, "BYTES", 128, most);

	if (!is_power_of_2(bytes))
		sim_fail(request, "BYTES must be a power of two");
	return bytes;
}

/* Applies @set to what is at the lower end of the link. */
static void set_size(struct sim_slot *slot, void (*set)(struct sim_function *, unsigned int),
		     unsigned int bytes)
{
	struct sim_device *device;

	set(slot->function, bytes);
	sim_for_each_on_card(device, slot) {
		if (!device->is_virtual)
			set(device->function, bytes);
	}
}

void sim_slot_set_payload(struct sim_request *request)
{
	struct sim_slot *named = parse_slot(request, false), *slot;
	unsigned int bytes = parse_size(request, named ? sim_pcie_most_payload(named->port) : 128);

	if (!sim_parsed(request))
		return;
	list_for_each_entry(slot, &slots, list) {
		if (slot->top != named->top)
			continue;
		sim_pcie_set_payload(slot->port, bytes);
		set_size(slot, sim_pcie_set_payload, bytes);
	}
}

void sim_slot_set_read_request(struct sim_request *request)
{
	struct sim_slot *slot = parse_slot(request, false);
	unsigned int bytes = parse_size(request, 4096);

	if (sim_parsed(request))
		set_size(slot, sim_pcie_set_read_request, bytes);
}

void sim_slot_set_acs(struct sim_request *request)
{
	static const char *const names[] = { "off", "on" };
	struct sim_slot *slot = parse_slot(request, false);
	bool redirect = sim_choice(request, "setting", names, ARRAY_SIZE(names));

	if (sim_parsed(request) && !sim_pcie_set_acs(slot->port, redirect))
		sim_fail(request, "%s is not below a switch", slot->function->name);
}
