// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the speed, the width and the Max Payload Size of PCIe links. The module reports these
 * because user space cannot read the payload size without CAP_SYS_ADMIN.
 */

#include <linux/bitfield.h>
#include <linux/pm_runtime.h>

#include "cpudb/pci.h"
#include "pcie_link.h"

static u32 speed_of(unsigned int code)
{
	static const u32 megatransfers[] = { 0, 2500, 5000, 8000, 16000, 32000, 64000 };

	return code < ARRAY_SIZE(megatransfers) ? megatransfers[code] : 0;
}

/*
 * Reads a register of the PCIe capability, unless the function is suspended or gone. A suspended
 * function is not woken, and an active one cannot be suspended during the read.
 */
static bool read_register(struct pci_dev *dev, int offset, u32 *value)
{
	int held = pcmon_pm_get_if_active(&dev->dev);
	bool valid;

	if (!held)
		return false;
	/*
	 * @held is negative if runtime PM is disabled for the function, which may then be powered
	 * off by other means. A function that is gone reads as all ones.
	 */
	valid = dev->current_state != PCI_D3cold &&
		!pci_read_config_dword(dev, pci_pcie_cap(dev) + offset, value) && *value != U32_MAX;
	if (held > 0)
		pm_runtime_put(&dev->dev);
	return valid;
}

static u32 payload_of(struct pci_dev *dev)
{
	u32 control;

	if (!read_register(dev, PCI_EXP_DEVCTL, &control))
		return 0;
	return 128 << FIELD_GET(PCI_EXP_DEVCTL_PAYLOAD, control);
}

/* Whether the function is the upper end of a real link. */
static bool leads_down(struct pci_dev *dev)
{
	return dev && pci_is_pcie(dev) &&
	       (pci_pcie_type(dev) == PCI_EXP_TYPE_ROOT_PORT ||
		pci_pcie_type(dev) == PCI_EXP_TYPE_DOWNSTREAM) &&
	       !cpudb_is_internal_port(dev->vendor, dev->device);
}

bool pcmon_is_lower_end(struct pci_dev *dev)
{
	return pci_is_pcie(dev) && leads_down(pci_upstream_bridge(dev));
}

struct pcmon_link_mode pcmon_link_ability(struct pci_dev *dev)
{
	struct pcmon_link_mode ability = {};
	u32 value;

	/* A virtual function's own link registers are reserved. */
	dev = pci_physfn(dev);
	if ((pcmon_is_lower_end(dev) || leads_down(dev)) &&
	    read_register(dev, PCI_EXP_LNKCAP, &value)) {
		ability.speed = speed_of(FIELD_GET(PCI_EXP_LNKCAP_SLS, value));
		ability.width = FIELD_GET(PCI_EXP_LNKCAP_MLW, value);
	}
	return ability;
}

bool pcmon_link_trained(struct pci_dev *dev, struct pcmon_link_mode *trained)
{
	u32 value;

	*trained = (struct pcmon_link_mode){};
	/* Link Status is the upper half of the word that Link Control begins. */
	if (!read_register(pci_upstream_bridge(dev), PCI_EXP_LNKCTL, &value))
		return false;
	trained->speed = speed_of(FIELD_GET(PCI_EXP_LNKSTA_CLS, value >> 16));
	trained->width = FIELD_GET(PCI_EXP_LNKSTA_NLW, value >> 16);

	/* A link that is down because its device is suspended is switched off, not broken. */
	return trained->width || !pm_runtime_suspended(&pci_physfn(dev)->dev);
}

u32 pcmon_link_payload(struct pci_dev *dev)
{
	u32 upper = payload_of(pci_upstream_bridge(dev)), lower = payload_of(pci_physfn(dev));

	return min_not_zero(upper, lower);
}
