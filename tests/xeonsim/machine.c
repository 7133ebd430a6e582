// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/slab.h>
#include <linux/suspend.h>
#include <linux/topology.h>

#include "core.h"
#include "drivers.h"
#include "function_list.h"
#include "iio.h"
#include "iommu.h"
#include "machine.h"
#include "mmio.h"
#include "power.h"
#include "runtime_pm.h"
#include "slots.h"
#include "uncore.h"
#include "violations.h"

struct sim_machine sim_machine = { .devices = LIST_HEAD_INIT(sim_machine.devices) };

static void init_socket(struct sim_socket *socket, unsigned int id, int numa_node)
{
	unsigned int i;

	socket->id = id;
	socket->node_id = id;
	socket->numa_node = numa_node;
	raw_spin_lock_init(&socket->lock);
	for (i = 0; i < SIM_MAX_STACKS; i++) {
		INIT_LIST_HEAD(&socket->stacks[i].devices);
		INIT_LIST_HEAD(&socket->stacks[i].bridges);
	}
}

/* The CPUs are QEMU's, so their model and their sockets are found, not described. */
int sim_machine_init(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		unsigned int id = topology_physical_package_id(cpu);

		if (id > sim_machine.nr_sockets || id >= SIM_MAX_SOCKETS) {
			pr_err("xeonsim: sockets must be numbered from 0 to at most %d\n",
			       SIM_MAX_SOCKETS - 1);
			return -ENODEV;
		}
		if (id == sim_machine.nr_sockets)
			init_socket(&sim_machine.sockets[sim_machine.nr_sockets++], id,
				    cpu_to_node(cpu));
	}
	sim_machine.cpu_model = sim_find_cpu_model();
	if (sim_machine.cpu_model)
		sim_machine.cache_slices = sim_machine.cpu_model->cache_slices;
	return 0;
}

static unsigned int count_boxes(const struct sim_box_type *type)
{
	if (!type)
		return 0;
	return type->per_cache_slice ? sim_machine.cache_slices : sim_most_boxes(type);
}

static int add_boxes_of(struct sim_socket *socket, const struct sim_box_type *type)
{
	const struct sim_event_index *index;
	unsigned int id;

	if (!count_boxes(type))
		return 0;
	index = sim_index_events(type);
	if (!index)
		return -ENOMEM;
	for (id = 0; id < count_boxes(type); id++) {
		struct sim_box *box = &socket->boxes[socket->nr_boxes++];

		box->type = type;
		box->index = index;
		box->socket = socket;
		box->id = id;
		box->address = sim_box_address(type, id);
		snprintf(box->name, sizeof(box->name), "%s%u", type->name, id);
	}
	return 0;
}

static int add_boxes(struct sim_socket *socket, const struct sim_cpu_model *cpu_model)
{
	const struct sim_box_type *blocks[] = { cpu_model->links, cpu_model->controllers,
						cpu_model->channels };
	const struct sim_box_type *const *type;
	unsigned int i, count = 0;
	int error = 0;

	for (type = cpu_model->box_types; *type; type++)
		count += count_boxes(*type);
	for (i = 0; i < ARRAY_SIZE(blocks); i++)
		count += count_boxes(blocks[i]);
	socket->boxes = kvcalloc(count, sizeof(*socket->boxes), GFP_KERNEL);
	if (!socket->boxes)
		return -ENOMEM;
	for (type = cpu_model->box_types; *type && !error; type++)
		error = add_boxes_of(socket, *type);
	for (i = 0; i < ARRAY_SIZE(blocks) && !error; i++)
		error = add_boxes_of(socket, blocks[i]);
	return error;
}

static int add_missing_boxes(void)
{
	struct sim_socket *socket;

	if (!sim_machine.cpu_model)
		return 0;
	sim_for_each_socket(socket) {
		if (!socket->boxes && add_boxes(socket, sim_machine.cpu_model))
			return -ENOMEM;
	}
	return 0;
}

static void reset_socket(struct sim_socket *socket)
{
	unsigned long flags = sim_socket_enter(socket);
	struct sim_device *device;
	struct sim_box *box;

	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		if (device->socket != socket)
			continue;
		memset(device->flows, 0, sizeof(device->flows));
		device->write_wait = (struct sim_wait){};
		device->completion_wait = (struct sim_wait){};
	}
	sim_iio_reset(socket);
	sim_cache_traffic_reset(socket);
	memset(socket->link_flows, 0, sizeof(socket->link_flows));
	socket->pmem_read = (struct sim_flow){};
	socket->pmem_write = (struct sim_flow){};
	socket->nr_injected = 0;
	sim_power_reset(socket);
	socket->frozen = false;
	socket->fault = socket->boot_fault;
	socket->reads = 0;
	socket->writes = 0;
	socket->spent_ns = 0;
	socket->cpus = 0;
	sim_for_each_box(box, socket)
		sim_box_reset(box);
	sim_socket_leave(socket, flags);
	sim_pci_set_fault(socket, NULL, socket->boot_fault);
}

/* A suspend to RAM cuts the uncore's power; a suspend to idle does not. */
static int lose_power(struct notifier_block *block, unsigned long event, void *unused)
{
	struct sim_socket *socket;
	struct sim_box *box;

	if (event != PM_POST_SUSPEND || !pm_resume_via_firmware())
		return NOTIFY_DONE;
	sim_for_each_socket(socket) {
		unsigned long flags = sim_socket_enter(socket);

		socket->frozen = false;
		sim_for_each_box(box, socket)
			sim_box_clear(box);
		sim_socket_leave(socket, flags);
	}
	sim_power_preset(0);
	return NOTIFY_DONE;
}

/* The registers must be reset before any other notifier hears of the resume. */
static struct notifier_block sleep_notifier = { .notifier_call = lose_power, .priority = INT_MAX };

void sim_machine_reset(void)
{
	struct sim_socket *socket;
	struct sim_device *device;

	WRITE_ONCE(sim_machine.access_cost_ns, 0);
	atomic64_set(&sim_machine.until_stall, 0);
	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		sim_device_resume(device);
		sim_line_rate_reset(device);
		sim_iommu_reset(device);
	}
	sim_slots_reset();
	sim_pci_forget_reads();
	sim_for_each_socket(socket)
		reset_socket(socket);
	sim_cores_reset();
	sim_violations_clear();
}

void sim_machine_start(struct sim_request *request)
{
	int error = add_missing_boxes();

	if (error) {
		sim_fail(request, "out of memory");
		return;
	}
	sim_cores_start(request);
	sim_pci_end_of_file();
	sim_add_uncore_functions(request);
	sim_add_listed_cpu_functions(request);
	if (request->failed)
		return;
	sim_machine_reset();
	sim_uncore_map_registers(request);
	sim_mmio_intercept(request);
	if (request->failed)
		return;
	sim_uncore_calibrate();
	sim_machine_reset(); /* forgets those accesses */
	sim_machine.running = true;
	register_pm_notifier(&sleep_notifier);
	sim_pci_plug_in(request);
	error = request->failed ? 0 : sim_drivers_register();
	if (error)
		sim_fail(request, "cannot register the placeholder drivers: error %d", error);
	if (!request->failed)
		sim_slots_start();
}

/* Returns whether @box_name (NULL: everything) named something. */
static bool set_fault(struct sim_socket *socket, const char *box_name, enum sim_fault fault)
{
	unsigned long flags = sim_socket_enter(socket);
	bool from_boot = !sim_machine.running;
	bool power = !box_name || !strcmp(box_name, "power");
	bool topology = !box_name || !strcmp(box_name, "topology");
	bool found = power || topology;
	struct sim_box *box;

	if (power)
		sim_power_set_fault(socket, fault);
	if (topology)
		*(from_boot ? &socket->boot_fault : &socket->fault) = fault;
	sim_for_each_box(box, socket) {
		if (box_name && strcmp(box->name, box_name))
			continue;
		*(from_boot ? &box->boot_fault : &box->fault) = fault;
		found = true;
	}
	sim_socket_leave(socket, flags);
	return sim_pci_set_fault(socket, topology ? NULL : box_name, fault) || found;
}

/* Serves the command and the machine file's line. The line's faults outlast a reset. */
void sim_machine_set_fault(struct sim_request *request)
{
	static const char *const names[SIM_FAULTS] = {
		[SIM_FAULT_NONE] = "none",
		[SIM_FAULT_FAULT] = "fault",
		[SIM_FAULT_ZERO] = "zero",
		[SIM_FAULT_ONES] = "ones",
	};
	enum sim_fault fault = sim_choice(request, "fault", names, SIM_FAULTS);
	unsigned int id = 0, last = sim_machine.nr_sockets - 1;
	const char *box_name = NULL;

	if (sim_more(request)) {
		id = sim_number(request, "SOCKET", 0, last);
		last = id;
	}
	if (sim_more(request))
		box_name = sim_word(request, "BOX");
	if (!sim_parsed(request))
		return;
	if (add_missing_boxes())
		sim_fail(request, "out of memory");
	for (; id <= last; id++) {
		if (!set_fault(&sim_machine.sockets[id], box_name, fault))
			sim_fail(request, "no box is named '%s'; names look like iio1", box_name);
	}
}
