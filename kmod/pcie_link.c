// SPDX-License-Identifier: GPL-2.0-only
/* A link's state. Without CAP_SYS_ADMIN, user space cannot read Max Payload Size for itself. */

#include <linux/bitfield.h>

#include "topology.h"

static u32 speed_of(unsigned int code)
{
	static const u32 megatransfers[] = { 0, 2500, 5000, 8000, 16000, 32000, 64000 };

	return code < ARRAY_SIZE(megatransfers) ? megatransfers[code] : 0;
}

/* A device that is powered off or gone reads as all ones. */
static bool read_word(struct pci_dev *dev, int offset, u16 *value)
{
	return dev->current_state != PCI_D3cold && !pcie_capability_read_word(dev, offset, value) &&
	       *value != U16_MAX;
}

static u32 payload_of(struct pci_dev *dev)
{
	u16 control;

	if (!read_word(dev, PCI_EXP_DEVCTL, &control))
		return 0;
	return 128 << FIELD_GET(PCI_EXP_DEVCTL_PAYLOAD, control);
}

static bool leads_down(struct pci_dev *dev)
{
	return dev && pci_is_pcie(dev) &&
	       (pci_pcie_type(dev) == PCI_EXP_TYPE_ROOT_PORT ||
		pci_pcie_type(dev) == PCI_EXP_TYPE_DOWNSTREAM);
}

struct pcmon_link pcmon_link_read(struct pci_dev *dev)
{
	struct pci_dev *port = pci_upstream_bridge(dev);
	struct pcmon_link link = {};
	u32 ability;
	u16 status;

	/* A virtual function's own link registers are reserved. */
	dev = pci_physfn(dev);
	link.lower_end = pci_is_pcie(dev) && leads_down(port);
	if (!link.lower_end && !leads_down(dev))
		return link;

	if (dev->current_state != PCI_D3cold &&
	    !pcie_capability_read_dword(dev, PCI_EXP_LNKCAP, &ability) && ability != U32_MAX) {
		link.max_speed = speed_of(FIELD_GET(PCI_EXP_LNKCAP_SLS, ability));
		link.max_width = FIELD_GET(PCI_EXP_LNKCAP_MLW, ability);
	}
	if (link.lower_end && read_word(port, PCI_EXP_LNKSTA, &status)) {
		u32 upper = payload_of(port), lower = payload_of(dev);

		link.speed = speed_of(FIELD_GET(PCI_EXP_LNKSTA_CLS, status));
		link.width = FIELD_GET(PCI_EXP_LNKSTA_NLW, status);
		link.payload = min_not_zero(upper, lower);
	}
	return link;
}
