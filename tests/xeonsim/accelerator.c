// SPDX-License-Identifier: GPL-2.0-only
/*
 * With `choose accelerators idxd`, each DSA and IAA gets a BAR and MSI-X. The model chooses the
 * BAR's size and layout, and the numbers of queues, groups and engines.
 *
 * Outside the PMU, writes are ignored and most registers read 0. To the driver that means a disabled
 * device, whose reset has succeeded at once. No interrupt is ever sent, so a driver that tries to
 * enable the device waits for ever.
 */
#include <linux/slab.h>
#include <asm/cpufeature.h>

#include "accelerator.h"
#include "accelerator_pmu.h"
#include "iommu.h"
#include "machine.h"
#include "mmio.h"
#include "pcie.h"
#include "runtime_pm.h"

#define DSA_ID 0x0b25
#define IAA_ID 0x0cfe
#define DSA_WRITE_UNIT 32 /* bytes a count */
#define IAA_WRITE_UNIT 512

#define BAR_BYTES SZ_16K
#define MSIX_TABLE 0x1000
#define PMU 0x2000
#define VECTORS (1 + SIM_WORK_QUEUES)

#define VERSION 0x00
#define GENERAL_CAPABILITIES 0x10
#define QUEUE_CAPABILITIES 0x20
#define GROUP_CAPABILITIES 0x30
#define ENGINE_CAPABILITIES 0x38
#define PMU_POINTER 0x68

#define VERSION_1 0x100
#define CONFIGURABLE BIT(31) /* without it, the driver reads a configuration from the device */
#define NR_QUEUES_SHIFT 16
#define POINTER_UNIT 0x100

/* By their place in the window. An entry is made when first needed, and never freed. */
static struct sim_accelerator_pmu *pmus[SIM_MMIO_WINDOW / BAR_BYTES];

static u32 read_register(const struct sim_accelerator_pmu *pmu, u32 offset)
{
	switch (offset) {
	case VERSION:
		return VERSION_1;
	case GENERAL_CAPABILITIES:
		return CONFIGURABLE;
	case QUEUE_CAPABILITIES:
		return SIM_WORK_QUEUES << NR_QUEUES_SHIFT;
	case GROUP_CAPABILITIES:
	case ENGINE_CAPABILITIES:
		return 1;
	case PMU_POINTER:
		return PMU / POINTER_UNIT;
	default:
		return offset >= PMU ? sim_accelerator_pmu_read(pmu, offset - PMU) : 0;
	}
}

/* Both halves of a 64-bit access happen at the same time on the socket's clock. */
bool sim_accelerator_access(u32 offset, const struct sim_mov *mov)
{
	struct sim_accelerator_pmu *pmu = pmus[offset / BAR_BYTES];
	unsigned long flags, value = 0;
	unsigned int byte;

	if (!pmu)
		return false;
	offset %= BAR_BYTES;
	flags = sim_socket_enter(pmu->device->socket);
	for (byte = 0; byte < mov->size; byte += sizeof(u32)) {
		if (!mov->store)
			value |= (u64)read_register(pmu, offset + byte) << 8 * byte;
		else if (offset >= PMU)
			sim_accelerator_pmu_write(pmu, offset + byte - PMU, *mov->reg >> 8 * byte);
	}
	sim_socket_leave(pmu->device->socket, flags);
	if (!mov->store)
		*mov->reg = value;
	return true;
}

static bool has_id(const struct sim_device *device, u16 id)
{
	return sim_config_get(device->function, PCI_VENDOR_ID, 4) ==
	       (id << 16 | PCI_VENDOR_ID_INTEL);
}

static bool is_chosen(void)
{
	return sim_chosen(sim_machine.sockets, SIM_CHOICE_ACCELERATORS) == SIM_ACCELERATORS_IDXD;
}

/* The model's root buses have no memory windows, so Linux cannot claim the BAR by itself. */
static void claim_bar(struct sim_request *request, const struct sim_function *function)
{
	struct pci_dev *found = sim_pci_get_linux_device(function);

	if (!found || insert_resource(&iomem_resource, &found->resource[0]))
		sim_fail(request, "Linux has no place for the BAR of %s", function->name);
	pci_dev_put(found);
}

static void add_registers(struct sim_request *request, struct sim_device *device,
			  unsigned int index)
{
	unsigned int write_unit = has_id(device, IAA_ID) ? IAA_WRITE_UNIT : DSA_WRITE_UNIT;
	unsigned long flags;

	if (!pmus[index])
		pmus[index] = kzalloc(sizeof(*pmus[index]), GFP_KERNEL);
	if (!pmus[index]) {
		sim_fail(request, "out of memory");
		return;
	}
	flags = sim_socket_enter(device->socket);
	sim_accelerator_pmu_init(pmus[index], device, write_unit);
	sim_socket_leave(device->socket, flags);
	sim_pcie_add_msix_bar(device->function, sim_mmio_accelerator_base() + index * BAR_BYTES,
			      BAR_BYTES, MSIX_TABLE, VECTORS);
}

/* Linux reads a function's BARs and capabilities only when it finds the function. */
static void replug(struct sim_request *request, struct sim_device *device, unsigned int index)
{
	sim_device_resume(device);
	sim_iommu_reset(device);
	sim_pci_hot_remove(device->function);
	if (is_chosen())
		add_registers(request, device, index);
	else
		sim_pcie_remove_msix_bar(device->function);
	sim_pci_hot_add(device->function);
	if (is_chosen() && !request->failed)
		claim_bar(request, device->function);
}

void sim_require_no_idxd(struct sim_request *request)
{
	if (driver_find("idxd", &pci_bus_type))
		sim_fail(request, "idxd is loaded; run `rmmod idxd` first");
}

void sim_apply_accelerator_choice(struct sim_request *request)
{
	struct sim_device *device;
	unsigned int index = 0;

	/* idxd refuses to load without this instruction, which only the submission of work uses. */
	assign_bit(X86_FEATURE_MOVDIR64B, (unsigned long *)boot_cpu_data.x86_capability,
		   is_chosen());
	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		if ((has_id(device, DSA_ID) || has_id(device, IAA_ID)) && index < ARRAY_SIZE(pmus))
			replug(request, device, index++);
	}
}

void sim_set_descriptors(struct sim_request *request, struct sim_device *device)
{
	unsigned int i;

	if (!is_chosen())
		sim_fail(request, "this needs `choose accelerators idxd`");
	if (request->failed)
		return;
	for (i = 0; i < ARRAY_SIZE(pmus); i++) {
		if (pmus[i] && pmus[i]->device == device) {
			sim_accelerator_pmu_set_work(request, pmus[i]);
			return;
		}
	}
	sim_fail(request, "%s is neither a DSA nor an IAA", device->function->name);
}
