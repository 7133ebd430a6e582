// SPDX-License-Identifier: GPL-2.0-only
/*
 * No IOMMU of QEMU's covers the model's buses, so the model makes the file iommu_group/type itself.
 * Here iommu_group is a folder, where Linux has a link to the group.
 */
#include "iommu.h"
#include "machine.h"

static const char *const mode_names[] = { "none", "identity", "DMA-FQ", "DMA" };

static ssize_t type_show(struct device *function, struct device_attribute *attribute, char *text)
{
	const struct sim_device *device;

	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		if (!strcmp(device->function->name, dev_name(function)))
			return sysfs_emit(text, "%s\n", mode_names[device->iommu_mode]);
	}
	return -ENODEV;
}
static DEVICE_ATTR_RO(type);

static struct attribute *attributes[] = { &dev_attr_type.attr, NULL };
static const struct attribute_group group = { .name = "iommu_group", .attrs = attributes };

static int set_mode(struct sim_device *device, unsigned int mode)
{
	struct pci_dev *function = sim_pci_get_linux_device(device->function);
	int error = 0;

	if (!function)
		return -ENODEV;
	if (device->iommu_mode)
		sysfs_remove_group(&function->dev.kobj, &group);
	if (mode)
		error = sysfs_create_group(&function->dev.kobj, &group);
	device->iommu_mode = error ? 0 : mode;
	pci_dev_put(function);
	return error;
}

void sim_set_iommu_mode(struct sim_request *request, struct sim_device *device)
{
	unsigned int mode = sim_choice(request, "mode", mode_names, ARRAY_SIZE(mode_names));
	int error = sim_parsed(request) ? set_mode(device, mode) : 0;

	if (error)
		sim_fail(request, "cannot give %s a group: error %d", device->function->name,
			 error);
}

void sim_iommu_reset(struct sim_device *device)
{
	if (device->iommu_mode && set_mode(device, 0))
		device->iommu_mode = 0;
}
