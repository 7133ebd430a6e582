// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model's PCI root buses, which have their own config operations. The commands `spent` and
 * `cost` leave out the kernel's path to those operations. Functions send no interrupts, and only
 * the discovery tables and the accelerators of accelerator.c have a BAR.
 */
#include <linux/xarray.h>

#include "box.h"
#include "machine.h"
#include "pci.h"
#include "pcie.h"
#include "uncore.h"

#define LAST_BUS 0xff
#define FIRST_PMON_OFFSET 0x80 /* below it are the header and the PCIe capability */

static LIST_HEAD(root_buses);
static DEFINE_XARRAY(functions); /* by key() */
static struct pci_ops *qemu_ops;
static bool file_has_ended;

static unsigned long key(u32 domain, u8 bus, u8 devfn)
{
	return (unsigned long)domain << 16 | PCI_DEVID(bus, devfn);
}

static struct sim_root_bus *find_owner(u32 domain, unsigned int bus)
{
	struct sim_root_bus *root;

	list_for_each_entry(root, &root_buses, list) {
		if (root->sysdata.domain == domain && bus >= root->numbers.start &&
		    bus <= root->numbers.end)
			return root;
	}
	return NULL;
}

/* Finds the root bus or adds it: a stack and the uncore's own functions may share one. */
struct sim_root_bus *sim_pci_root_bus(struct sim_request *request, u32 domain, u8 number, int node)
{
	struct sim_root_bus *root = find_owner(domain, number);

	if (root) {
		if (root->numbers.start == number && root->sysdata.node == node)
			return root;
		sim_fail(request, "bus %04x:%02x is already in use", domain, number);
		return NULL;
	}
	root = kzalloc(sizeof(*root), GFP_KERNEL);
	if (!root) {
		sim_fail(request, "out of memory");
		return NULL;
	}
	root->sysdata.domain = domain;
	root->sysdata.node = node;
	root->numbers =
		(struct resource){ .start = number, .end = number, .flags = IORESOURCE_BUS };
	list_add_tail(&root->list, &root_buses);
	return root;
}

/* Takes the bus numbers below @root up to @wanted, or only the next for 0. Returns the last. */
int sim_pci_add_bus(struct sim_request *request, struct sim_root_bus *root, u8 wanted)
{
	if (wanted && wanted <= root->numbers.end) {
		sim_fail(request, "bus numbers must rise, and %02x does not", wanted);
		return -EINVAL;
	}
	do {
		unsigned int number = root->numbers.end + 1;

		if (number > LAST_BUS || find_owner(root->sysdata.domain, number)) {
			sim_fail(request, "no bus number is free after %04x:%02x",
				 root->sysdata.domain, number - 1);
			return -ENOSPC;
		}
		root->numbers.end = number;
	} while (root->numbers.end < wanted);
	return root->numbers.end;
}

struct sim_function *sim_pci_add_function(struct sim_request *request,
					  const struct sim_root_bus *root, u8 bus, u8 devfn)
{
	struct sim_function *function = kzalloc(sizeof(*function), GFP_KERNEL);
	u32 domain = root->sysdata.domain;
	int error = -ENOMEM;

	if (function) {
		snprintf(function->name, sizeof(function->name), "%04x:%02x:%02x.%u", domain, bus,
			 PCI_SLOT(devfn), PCI_FUNC(devfn));
		function->domain = domain;
		function->bus = bus;
		function->devfn = devfn;
		function->of_model = file_has_ended;
		error = xa_insert(&functions, key(domain, bus, devfn), function, GFP_KERNEL);
	}
	if (!error)
		return function;
	if (error == -EBUSY)
		sim_fail(request, "%s is already in use", function->name);
	else
		sim_fail(request, "out of memory");
	kfree(function);
	return NULL;
}

void sim_pci_end_of_file(void)
{
	file_has_ended = true;
}

struct sim_function *sim_pci_find_function(const struct sim_root_bus *root, u8 devfn)
{
	return xa_load(&functions, key(root->sysdata.domain, root->numbers.start, devfn));
}

static struct sim_function *find_function(struct pci_bus *bus, unsigned int devfn)
{
	struct sim_function *function =
		xa_load(&functions, key(pci_domain_nr(bus), bus->number, devfn));

	return function && !READ_ONCE(function->absent) ? function : NULL;
}

unsigned int sim_pci_set_fault(const struct sim_socket *socket, const char *name, u8 fault)
{
	struct sim_function *function;
	unsigned int count = 0;
	unsigned long index;
	u16 id = 0;

	if (name && kstrtou16(name, 16, &id))
		return 0;
	xa_for_each(&functions, index, function)
	{
		if (function->socket == socket &&
		    (!name || sim_config_get(function, PCI_DEVICE_ID, 2) == id)) {
			WRITE_ONCE(function->fault, fault);
			count++;
		}
	}
	return count;
}

void sim_pci_report_reads(struct sim_request *request)
{
	const char *address = sim_word(request, "ADDRESS");
	struct sim_function *function;
	unsigned long index;

	if (!sim_parsed(request))
		return;
	xa_for_each(&functions, index, function)
	{
		if (!strcasecmp(function->name, address)) {
			sim_reply(request, "%lld\n", atomic64_xchg(&function->reads, 0));
			return;
		}
	}
	sim_fail(request, "the model has no function at '%s'", address);
}

void sim_pci_forget_reads(void)
{
	struct sim_function *function;
	unsigned long index;

	xa_for_each(&functions, index, function)
	{
		atomic64_set(&function->reads, 0);
	}
}

/* A bus that Linux finds later below one of QEMU's ports inherits the operations of bus 0. */
static bool is_qemus(struct pci_bus *bus)
{
	return !pci_domain_nr(bus) && (!bus->number || !find_owner(0, bus->number));
}

static int access_box(struct sim_box *box, int offset, int size, bool write, u32 *value)
{
	struct sim_access access = {
		.space = SIM_ACCESS_PCI,
		.address = offset,
		.size = size,
		.write = write,
		.trapped = true,
		.value = write ? *value : 0,
		.socket = box->socket,
		.box = box,
	};
	int error = sim_uncore_access_block(&access);

	*value = access.value;
	return error && box->fault == SIM_FAULT_FAULT ? PCIBIOS_DEVICE_NOT_FOUND :
							PCIBIOS_SUCCESSFUL;
}

static void cross_link(struct sim_device *device)
{
	unsigned long flags = sim_socket_enter(device->socket);
	u64 end = device->socket->now + READ_ONCE(sim_machine.access_cost_ns);

	device->flows[SIM_CONFIG_READ].earlier++;
	sim_socket_leave(device->socket, flags);
	while (ktime_get_mono_fast_ns() < end)
		continue;
}

static int read_config(struct pci_bus *bus, unsigned int devfn, int offset, int size, u32 *value)
{
	struct sim_function *function = find_function(bus, devfn);
	u8 fault = function && offset >= FIRST_PMON_OFFSET ? READ_ONCE(function->fault) : 0;

	if (!function && is_qemus(bus))
		return qemu_ops->read(bus, devfn, offset, size, value);
	if (function && function->box && sim_uncore_has_offset(function->box, offset))
		return access_box(function->box, offset, size, false, value);
	if (function)
		atomic64_inc(&function->reads);
	if (function && function->counted_as)
		cross_link(function->counted_as);
	if (function && !fault && offset + size <= SIM_CONFIG_SIZE)
		*value = sim_config_get(function, offset, size);
	else
		*value = fault == SIM_FAULT_ZERO ? 0 : U32_MAX >> (32 - 8 * size);
	return fault == SIM_FAULT_FAULT ? PCIBIOS_DEVICE_NOT_FOUND : PCIBIOS_SUCCESSFUL;
}

static int write_config(struct pci_bus *bus, unsigned int devfn, int offset, int size, u32 value)
{
	struct sim_function *function = find_function(bus, devfn);

	if (!function && is_qemus(bus))
		return qemu_ops->write(bus, devfn, offset, size, value);
	if (function && function->box && offset >= FIRST_PMON_OFFSET)
		return access_box(function->box, offset, size, true, &value);
	for (; function && size; size--, offset++, value >>= 8) {
		if (sim_pcie_is_writable(offset))
			function->config[offset] = value;
		else if (offset < sizeof(function->writable))
			function->config[offset] ^=
				(function->config[offset] ^ value) & function->writable[offset];
	}
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops model_ops = { .read = read_config, .write = write_config };

/* Bus 0 exists already. The model may replace its host and ISA bridges, which no driver uses. */
static struct pci_bus *overlay_bus_0(struct sim_request *request, const struct sim_root_bus *root)
{
	struct pci_bus *bus = pci_find_bus(0, 0);
	struct pci_dev *device, *next;

	list_for_each_entry_safe(device, next, &bus->devices, bus_list) {
		set_dev_node(&device->dev, root->sysdata.node);
		if (!find_function(bus, device->devfn))
			continue;
		if (device->class >> 8 != PCI_CLASS_BRIDGE_HOST &&
		    device->class >> 8 != PCI_CLASS_BRIDGE_ISA) {
			sim_fail(request, "QEMU has a device at %s", pci_name(device));
			return NULL;
		}
		pci_stop_and_remove_bus_device(device);
	}
	to_pci_sysdata(bus)->node = root->sysdata.node;
	qemu_ops = pci_bus_set_ops(bus, &model_ops);
	pci_scan_child_bus(bus);
	return bus;
}

struct pci_dev *sim_pci_get_linux_device(const struct sim_function *function)
{
	return pci_get_domain_bus_and_slot(function->domain, function->bus, function->devfn);
}

/* As Linux's vmd driver does it. The reference is kept, since the bus is never removed. */
static struct pci_bus *scan_vmd(struct sim_request *request, struct sim_root_bus *root,
				struct list_head *resources)
{
	struct pci_dev *vmd = sim_pci_get_linux_device(root->vmd);
	struct pci_bus *bus;

	if (!vmd) {
		sim_fail(request, "Linux finds %s only beside a function 0", root->vmd->name);
		return NULL;
	}
	root->sysdata.vmd_dev = vmd;
	bus = pci_scan_root_bus(&vmd->dev, root->numbers.start, &model_ops, &root->sysdata,
				resources);
	return bus && !sysfs_create_link(&vmd->dev.kobj, &bus->dev.kobj, "domain") ? bus : NULL;
}

static struct pci_bus *scan(struct sim_request *request, struct sim_root_bus *root)
{
	LIST_HEAD(resources);

	if (!root->sysdata.domain && !root->numbers.start)
		return overlay_bus_0(request, root);
	pci_add_resource(&resources, &root->numbers);
	if (root->vmd)
		return scan_vmd(request, root, &resources);
	return pci_scan_root_bus(NULL, root->numbers.start, &model_ops, &root->sysdata, &resources);
}

/* Linux looks for a device's further functions only if function 0 says that it has some. */
static void mark_multifunction_devices(void)
{
	struct sim_function *function, *first;
	unsigned long index;

	xa_for_each(&functions, index, function)
	{
		first = xa_load(&functions, index - PCI_FUNC(function->devfn));
		if (first && first != function)
			sim_pcie_set_multifunction(first);
	}
}

void sim_pci_plug_in(struct sim_request *request)
{
	struct sim_root_bus *root;

	mark_multifunction_devices();
	pci_lock_rescan_remove();
	list_for_each_entry(root, &root_buses, list) {
		struct pci_bus *bus = scan(request, root);

		if (!bus) {
			sim_fail(request, "Linux refused bus %04x:%02x", root->sysdata.domain,
				 (unsigned int)root->numbers.start);
			break;
		}
		pci_bus_add_devices(bus);
	}
	pci_unlock_rescan_remove();
}

void sim_pci_hot_add(const struct sim_function *function)
{
	struct pci_bus *bus;

	pci_lock_rescan_remove();
	bus = pci_find_bus(function->domain, function->bus);
	if (bus && pci_scan_slot(bus, function->devfn))
		pci_bus_add_devices(bus);
	pci_unlock_rescan_remove();
}

void sim_pci_hot_remove(const struct sim_function *function)
{
	struct pci_dev *device = sim_pci_get_linux_device(function);

	if (device)
		pci_stop_and_remove_bus_device_locked(device);
	pci_dev_put(device);
}

void sim_pci_set_virtual_functions(const struct sim_function *function, unsigned int count)
{
	struct pci_dev *device = sim_pci_get_linux_device(function);

	if (!device)
		return;
	if (count)
		WARN_ON(pci_enable_sriov(device, count));
	else
		pci_disable_sriov(device);
	pci_dev_put(device);
}
