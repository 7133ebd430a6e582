// SPDX-License-Identifier: GPL-2.0-only
/* Tests how 'pcmctl diff' pairs the devices and the findings of two machines. */
#include <criterion/criterion.h>

#include "diff/finding_changes.h"

#define NETWORK_CLASS 0x020000
#define UPLINK 0

static struct snapshot machines[SIDES];
static struct device_changes changes;
static struct text listed;

static uint32_t add_bridge(struct snapshot *machine, uint32_t parent, const char *address,
			   uint32_t lanes)
{
	struct function_state *state = snapshot_add(machine, parent);

	device_init_unnamed(&state->device, address);
	state->flags = FUNCTION_BRIDGE | (lanes ? FUNCTION_FACES_DOWN : 0);
	state->link = (struct link_mode){ 16000, lanes };
	return (uint32_t)machine->count - 1;
}

/* Adds a NIC, below a port of its own on the switch. */
static struct function_state *add_nic(enum side_index side, const char *address, char *name,
				      char *model)
{
	struct snapshot *machine = &machines[side];
	struct device device = { .name = model, .kernel_names = name, .driver = "nic" };
	struct function_state *state = snapshot_add(machine, add_bridge(machine, 1, name, 8));

	memcpy(device.address, address, strlen(address) + 1);
	device_copy(&state->device, &device);
	state->class = NETWORK_CLASS;
	return state;
}

static void set_up(void)
{
	for (size_t side = 0; side < SIDES; side++) {
		machines[side].time_ns = 1;
		add_bridge(&machines[side], NO_PARENT, "root", 16);
		add_bridge(&machines[side], UPLINK, "switch", 0);
	}
}

static void tear_down(void)
{
	device_changes_release(&changes);
	snapshot_release(&machines[BEFORE]);
	snapshot_release(&machines[AFTER]);
	text_free(&listed);
}

TestSuite(diff_devices, .init = set_up, .fini = tear_down);

static const char *compare(void)
{
	cr_assert(snapshot_finish(&machines[BEFORE]) && snapshot_finish(&machines[AFTER]));
	device_changes_find(&changes, &machines[BEFORE], &machines[AFTER]);
	for (size_t i = 0; i < changes.count; i++) {
		const struct device_change *change = &changes.items[i];

		text_printf(&listed, "%s %s", change->bridge ?: change->device->kernel_names,
			    change->what);
		if (change->values[BEFORE])
			text_printf(&listed, " %s>%s", change->values[BEFORE],
				    change->values[AFTER]);
		text_char(&listed, ';');
	}
	return text_string(&listed);
}

Test(diff_devices, tells_a_move_and_a_replacement_from_coming_and_going)
{
	add_nic(BEFORE, "01", "eth0", "A");
	add_nic(BEFORE, "02", "eth1", "A");
	add_nic(BEFORE, "03", "eth2", "A");
	add_nic(AFTER, "04", "eth0", "A");
	add_nic(AFTER, "02", "eth1", "B");
	add_nic(AFTER, "05", "eth3", "A");
	cr_expect_str_eq(compare(), "eth2 went;eth3 came;eth0 address 01>04;eth1 model A>B;");
}

Test(diff_devices, names_a_shared_link_once_and_no_setting_that_is_unknown)
{
	add_nic(BEFORE, "01", "eth0", "A")->settings.read_request = 512;
	add_nic(BEFORE, "02", "eth1", "A");
	add_nic(AFTER, "01", "eth0", "A")->settings.read_request = 128;
	add_nic(AFTER, "02", "eth1", "A")->settings.read_request = 128;
	machines[AFTER].functions[UPLINK].link.width = 8;
	cr_expect_str_eq(compare(), "eth0 read_request 512 B>128 B;root link Gen4 x16>Gen4 x8;");
}

Test(diff_devices, a_finding_follows_a_device_that_moved)
{
	struct device old = { .address = "01" }, moved = { .address = "04" };
	struct device other = { .address = "02" };
	struct finding earlier[] = {
		{ .id = "drops", .severity = SEVERITY_NOTE, .devices = &old, .device_count = 1 },
		{ .id = "errors",
		  .severity = SEVERITY_PROBLEM,
		  .devices = &old,
		  .device_count = 1 },
	};
	struct finding later[] = {
		{ .id = "drops",
		  .severity = SEVERITY_PROBLEM,
		  .devices = &moved,
		  .device_count = 1 },
		{ .id = "errors",
		  .severity = SEVERITY_PROBLEM,
		  .devices = &other,
		  .device_count = 1 },
	};
	struct finding_changes found = { 0 };

	add_nic(BEFORE, "01", "eth0", "A");
	add_nic(AFTER, "04", "eth0", "A");
	compare();
	finding_changes_find(&found, &(struct findings){ .items = earlier, .count = 2 },
			     &(struct findings){ .items = later, .count = 2 }, &changes);
	cr_assert_eq(found.count, 3);
	cr_expect(found.items[0].fate == FINDING_APPEARED && found.items[0].finding == &later[1]);
	cr_expect(found.items[1].fate == FINDING_WORSE && found.items[1].finding == &later[0]);
	cr_expect(found.items[2].fate == FINDING_WENT && found.items[2].finding == &earlier[1]);
	free(found.items);
}
