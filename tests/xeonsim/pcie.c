// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitfield.h>
#include <linux/log2.h>

#include "pcie.h"

#define EXPRESS 0x40 /* offset of the capability */
#define EXPRESS_VERSION 2
#define POWER 0x80 /* offset of the power management capability */
#define POWER_VERSION 3
#define MSIX 0x90 /* offset of the capability */
#define SRIOV 0x100 /* offset of the extended capability */
#define SRIOV_VERSION (1 << 16)
#define SRIOV_4K_PAGES 1
#define ACS 0x100 /* offset of the extended capability, which no endpoint has */
#define ACS_HEADER (PCI_EXT_CAP_ID_ACS | 1 << 16)
#define ACS_ISOLATION (PCI_ACS_SV | PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_UF) /* what Linux turns on */
#define HEADER_MULTIFUNCTION 0x80
#define SMALLEST_PAYLOAD 128
#define DEFAULT_READ_REQUEST 512

struct sim_link sim_parse_link(struct sim_request *request)
{
	static const char *const generations[] = { "gen1", "gen2", "gen3", "gen4", "gen5" };
	static const char *const widths[] = { "x1", "x2", "x4", "x8", "x16" };
	struct sim_link link;

	link.generation = sim_choice(request, "speed", generations, ARRAY_SIZE(generations)) + 1;
	link.width = 1 << sim_choice(request, "width", widths, ARRAY_SIZE(widths));
	return link;
}

struct sim_link sim_slower_link(struct sim_link a, struct sim_link b)
{
	return (struct sim_link){ min(a.generation, b.generation), min(a.width, b.width) };
}

static void set_bits(struct sim_function *function, unsigned int offset, unsigned int size,
		     u32 bits)
{
	sim_config_set(function, offset, size, sim_config_get(function, offset, size) | bits);
}

static bool faces_downstream(const struct sim_function *function)
{
	unsigned int type =
		FIELD_GET(PCI_EXP_FLAGS_TYPE, sim_config_get(function, EXPRESS + PCI_EXP_FLAGS, 2));

	return type == PCI_EXP_TYPE_ROOT_PORT || type == PCI_EXP_TYPE_DOWNSTREAM;
}

void sim_pci_init(struct sim_function *function, struct sim_identity identity)
{
	sim_config_set(function, PCI_VENDOR_ID, 2, identity.vendor);
	sim_config_set(function, PCI_DEVICE_ID, 2, identity.device);
	sim_config_set(function, PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	sim_config_set(function, PCI_CLASS_PROG, 3, identity.class);
}

static void add_power_management(struct sim_function *function)
{
	sim_config_set(function, EXPRESS + PCI_CAP_LIST_NEXT, 1, POWER);
	sim_config_set(function, POWER + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_PM);
	sim_config_set(function, POWER + PCI_PM_PMC, 2, POWER_VERSION);
	sim_config_set(function, POWER + PCI_PM_CTRL, 2, PCI_PM_CTRL_NO_SOFT_RESET);
	function->writable[POWER + PCI_PM_CTRL] = PCI_PM_CTRL_STATE_MASK;
}

void sim_pcie_init(struct sim_function *function, struct sim_identity identity, unsigned int type)
{
	sim_pci_init(function, identity);
	sim_config_set(function, PCI_STATUS, 2, PCI_STATUS_CAP_LIST);
	sim_config_set(function, PCI_CAPABILITY_LIST, 1, EXPRESS);
	sim_config_set(function, EXPRESS + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_EXP);
	sim_config_set(function, EXPRESS + PCI_EXP_FLAGS, 2,
		       EXPRESS_VERSION | FIELD_PREP(PCI_EXP_FLAGS_TYPE, type));
	sim_config_set(function, EXPRESS + PCI_EXP_DEVCAP, 4,
		       PCI_EXP_DEVCAP_RBER | PCI_EXP_DEVCAP_EXT_TAG);
	if (type == PCI_EXP_TYPE_ENDPOINT)
		add_power_management(function);
	if (type == PCI_EXP_TYPE_DOWNSTREAM) {
		sim_config_set(function, ACS, 4, ACS_HEADER);
		sim_config_set(function, ACS + PCI_ACS_CAP, 2,
			       ACS_ISOLATION | PCI_ACS_TB | PCI_ACS_DT);
	}
}

void sim_pcie_set_multifunction(struct sim_function *function)
{
	set_bits(function, PCI_HEADER_TYPE, 1, HEADER_MULTIFUNCTION);
}

/* The link stays down, at no width, until it is trained. */
void sim_pcie_set_ability(struct sim_function *function, struct sim_link link,
			  unsigned int max_payload)
{
	unsigned int payload = ilog2(max_payload / SMALLEST_PAYLOAD);

	/* A function can take more than is in use, so that reading the wrong register shows. */
	set_bits(function, EXPRESS + PCI_EXP_DEVCAP, 4,
		 FIELD_PREP(PCI_EXP_DEVCAP_PAYLOAD, payload + 1));
	sim_config_set(function, EXPRESS + PCI_EXP_DEVCTL, 2,
		       FIELD_PREP(PCI_EXP_DEVCTL_PAYLOAD, payload) | PCI_EXP_DEVCTL_READRQ_512B);
	sim_config_set(function, EXPRESS + PCI_EXP_LNKCAP, 4,
		       link.generation | FIELD_PREP(PCI_EXP_LNKCAP_MLW, link.width) |
			       (faces_downstream(function) ? PCI_EXP_LNKCAP_DLLLARC : 0));
	sim_config_set(function, EXPRESS + PCI_EXP_LNKCAP2, 4, GENMASK(link.generation, 1));
	sim_config_set(function, EXPRESS + PCI_EXP_LNKCTL2, 2, link.generation);
	sim_pcie_set_link_down(function);
}

unsigned int sim_pcie_most_payload(const struct sim_function *function)
{
	return SMALLEST_PAYLOAD << FIELD_GET(PCI_EXP_DEVCAP_PAYLOAD,
					     sim_config_get(function, EXPRESS + PCI_EXP_DEVCAP, 4));
}

static void set_size(struct sim_function *function, u16 field, unsigned int bytes)
{
	u16 others = sim_config_get(function, EXPRESS + PCI_EXP_DEVCTL, 2) & ~field;

	sim_config_set(function, EXPRESS + PCI_EXP_DEVCTL, 2,
		       others | ilog2(bytes / SMALLEST_PAYLOAD) << __ffs(field));
}

void sim_pcie_set_payload(struct sim_function *function, unsigned int bytes)
{
	set_size(function, PCI_EXP_DEVCTL_PAYLOAD, bytes);
}

void sim_pcie_set_read_request(struct sim_function *function, unsigned int bytes)
{
	set_size(function, PCI_EXP_DEVCTL_READRQ, bytes);
}

bool sim_pcie_set_acs(struct sim_function *port, bool redirect)
{
	if (sim_config_get(port, ACS, 4) != ACS_HEADER)
		return false;
	sim_config_set(port, ACS + PCI_ACS_CTRL, 2, redirect ? ACS_ISOLATION : 0);
	return true;
}

void sim_pcie_reset_settings(struct sim_function *function)
{
	sim_pcie_set_payload(function, sim_pcie_most_payload(function) / 2);
	sim_pcie_set_read_request(function, DEFAULT_READ_REQUEST);
	sim_pcie_set_acs(function, false);
}

void sim_pcie_set_link_down(struct sim_function *function)
{
	sim_config_set(function, EXPRESS + PCI_EXP_LNKSTA, 2, PCI_EXP_LNKSTA_CLS_2_5GB);
}

void sim_pcie_set_trained(struct sim_function *function, struct sim_link link)
{
	sim_config_set(function, EXPRESS + PCI_EXP_LNKSTA, 2,
		       link.generation | FIELD_PREP(PCI_EXP_LNKSTA_NLW, link.width) |
			       (faces_downstream(function) ? PCI_EXP_LNKSTA_DLLLA : 0));
}

/* Makes it a bridge. Its memory windows are closed (base above limit), as no card has a BAR. */
void sim_pcie_set_buses(struct sim_function *bridge, u8 primary, u8 secondary)
{
	set_bits(bridge, PCI_HEADER_TYPE, 1, PCI_HEADER_TYPE_BRIDGE);
	sim_config_set(bridge, PCI_PRIMARY_BUS, 1, primary);
	sim_config_set(bridge, PCI_SECONDARY_BUS, 1, secondary);
	sim_config_set(bridge, PCI_SUBORDINATE_BUS, 1, secondary);
	sim_config_set(bridge, PCI_IO_BASE, 1, 0xf0);
	sim_config_set(bridge, PCI_MEMORY_BASE, 2, 0xfff0);
	sim_config_set(bridge, PCI_PREF_MEMORY_BASE, 2, 0xfff0);
}

void sim_pcie_add_sriov(struct sim_function *function, unsigned int count, u8 first_devfn,
			u16 device)
{
	sim_config_set(function, SRIOV, 4, PCI_EXT_CAP_ID_SRIOV | SRIOV_VERSION);
	sim_config_set(function, SRIOV + PCI_SRIOV_INITIAL_VF, 2, count);
	sim_config_set(function, SRIOV + PCI_SRIOV_TOTAL_VF, 2, count);
	sim_config_set(function, SRIOV + PCI_SRIOV_FUNC_LINK, 1, function->devfn);
	sim_config_set(function, SRIOV + PCI_SRIOV_VF_OFFSET, 2, first_devfn - function->devfn);
	sim_config_set(function, SRIOV + PCI_SRIOV_VF_STRIDE, 2, 1);
	sim_config_set(function, SRIOV + PCI_SRIOV_VF_DID, 2, device);
	sim_config_set(function, SRIOV + PCI_SRIOV_SUP_PGSIZE, 4, SRIOV_4K_PAGES);
}

void sim_pcie_add_msix_bar(struct sim_function *function, phys_addr_t address, u32 bytes, u32 table,
			   unsigned int vectors)
{
	u64 address_bits = ~(u64)(bytes - 1);
	u16 switches = PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL;

	sim_config_set(function, PCI_BASE_ADDRESS_0, 8, address | PCI_BASE_ADDRESS_MEM_TYPE_64);
	memcpy(function->writable + PCI_BASE_ADDRESS_0, &address_bits, sizeof(address_bits));
	sim_config_set(function, EXPRESS + PCI_CAP_LIST_NEXT, 1, MSIX);
	sim_config_set(function, MSIX + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_MSIX);
	sim_config_set(function, MSIX + PCI_MSIX_FLAGS, 2, vectors - 1);
	memcpy(function->writable + MSIX + PCI_MSIX_FLAGS, &switches, sizeof(switches));
	sim_config_set(function, MSIX + PCI_MSIX_TABLE, 4, table);
	sim_config_set(function, MSIX + PCI_MSIX_PBA, 4, table + vectors * PCI_MSIX_ENTRY_SIZE);
}

/* This also undoes what a driver has written to the command register. */
void sim_pcie_remove_msix_bar(struct sim_function *function)
{
	sim_config_set(function, PCI_COMMAND, 2, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	sim_config_set(function, PCI_BASE_ADDRESS_0, 8, 0);
	memset(function->writable + PCI_BASE_ADDRESS_0, 0, sizeof(u64));
	sim_config_set(function, EXPRESS + PCI_CAP_LIST_NEXT, 1, 0);
	memset(function->config + MSIX, 0, PCI_CAP_MSIX_SIZEOF);
	memset(function->writable + MSIX, 0, PCI_CAP_MSIX_SIZEOF);
}

bool sim_pcie_is_writable(unsigned int offset)
{
	unsigned int word = offset & ~1;

	return word == PCI_COMMAND || word == EXPRESS + PCI_EXP_DEVCTL;
}
