// SPDX-License-Identifier: GPL-2.0-only
/*
 * A card's function reaches D3hot, where it still answers config reads. An on-die or conventional
 * function has no power management capability, so it is runtime-suspended in D0.
 */
#include <linux/pm_runtime.h>

#include "machine.h"
#include "runtime_pm.h"

void sim_device_suspend(struct sim_request *request, struct sim_device *device)
{
	struct pci_dev *function;
	int error;

	if (device->suspended)
		return;
	function = sim_pci_get_linux_device(device->function);
	if (!function) {
		sim_fail(request, "%s is absent", device->function->name);
		return;
	}
	device->suspended = true;
	/* Linux holds one reference for the user's policy, and one for a bound driver. */
	pm_runtime_allow(&function->dev);
	if (function->driver)
		pm_runtime_put_noidle(&function->dev);
	error = pm_runtime_suspend(&function->dev);
	if (error < 0) {
		sim_fail(request, "Linux keeps %s awake: error %d", device->function->name, error);
		sim_device_resume(device);
	} else if (!function->driver) {
		/* Linux would leave it in D0. */
		pci_set_power_state(function, PCI_D3hot);
	}
	pci_dev_put(function);
}

void sim_device_resume(struct sim_device *device)
{
	struct pci_dev *function;

	if (!device->suspended)
		return;
	device->suspended = false;
	function = sim_pci_get_linux_device(device->function);
	if (!function)
		return;
	if (function->driver)
		pm_runtime_get_noresume(&function->dev);
	pm_runtime_forbid(&function->dev);
	pci_dev_put(function);
}
