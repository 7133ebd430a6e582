/* SPDX-License-Identifier: GPL-2.0-only */
/* The contents of config space: headers, the PCI Express capability and links. */
#ifndef XEONSIM_PCIE_H
#define XEONSIM_PCIE_H

#include "pci.h"

struct sim_identity {
	u16 vendor, device;
	u32 class; /* with the programming interface */
};

struct sim_link {
	u8 generation, width;
};

/* SPEED WIDTH, as in "gen4 x16". */
struct sim_link sim_parse_link(struct sim_request *request);
struct sim_link sim_slower_link(struct sim_link a, struct sim_link b);

/* The header alone, as a conventional PCI function has it. */
void sim_pci_init(struct sim_function *function, struct sim_identity identity);
/* @type is one of PCI_EXP_TYPE_*. */
void sim_pcie_init(struct sim_function *function, struct sim_identity identity, unsigned int type);
void sim_pcie_set_multifunction(struct sim_function *function);
void sim_pcie_set_ability(struct sim_function *function, struct sim_link link,
			  unsigned int max_payload);
/* The largest payload that the function can take, in bytes. It starts with half of that. */
unsigned int sim_pcie_most_payload(const struct sim_function *function);
void sim_pcie_set_payload(struct sim_function *function, unsigned int bytes);
void sim_pcie_set_read_request(struct sim_function *function, unsigned int bytes);
/* Returns false if the port has no ACS. Only a switch's downstream ports have it. */
bool sim_pcie_set_acs(struct sim_function *port, bool redirect);
/* Undoes those three. */
void sim_pcie_reset_settings(struct sim_function *function);
void sim_pcie_set_trained(struct sim_function *function, struct sim_link link);
void sim_pcie_set_link_down(struct sim_function *function);
void sim_pcie_set_buses(struct sim_function *bridge, u8 primary, u8 secondary);
/* Its virtual functions have the id @device, and follow each other from @first_devfn. */
void sim_pcie_add_sriov(struct sim_function *function, unsigned int count, u8 first_devfn,
			u16 device);
/* Gives an on-die function a 64-bit BAR 0, with an MSI-X table at the offset @table in it. */
void sim_pcie_add_msix_bar(struct sim_function *function, phys_addr_t address, u32 bytes, u32 table,
			   unsigned int vectors);
void sim_pcie_remove_msix_bar(struct sim_function *function);
bool sim_pcie_is_writable(unsigned int offset);

#endif
