/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the state of PCIe links from config space, in process context. It wakes no device. */
#ifndef PCMON_PCIE_LINK_H
#define PCMON_PCIE_LINK_H

#include <linux/pci.h>

struct pcmon_link_mode {
	u32 speed; /* MT/s a lane; 0 if unknown */
	u32 width; /* lanes */
};

/* Whether the function is directly below a root port or a switch's downstream port. */
bool pcmon_is_lower_end(struct pci_dev *dev);
/* The most that this end of a link can do; zeros if it is not an end, or is suspended. */
struct pcmon_link_mode pcmon_link_ability(struct pci_dev *dev);

/* The next two take a function at the lower end. */

/* Returns false if the link is switched off or cannot be read. It costs one config read. */
bool pcmon_link_trained(struct pci_dev *dev, struct pcmon_link_mode *trained);
/* Max Payload Size in bytes, or 0 if it is unknown. */
u32 pcmon_link_payload(struct pci_dev *dev);

#endif
