/* SPDX-License-Identifier: GPL-2.0-only */
/* The model's PCI functions and root buses, and how Linux comes to see them. */
#ifndef XEONSIM_PCI_H
#define XEONSIM_PCI_H

#include <linux/pci.h>

#include "request.h"

#define SIM_CONFIG_SIZE 4096

struct sim_box;
struct sim_device;
struct sim_socket;

struct sim_root_bus {
	struct list_head list;
	struct pci_sysdata sysdata; /* domain and NUMA node */
	struct resource numbers; /* its own bus, up to the last one below it */
	const struct sim_function *vmd; /* the function whose made-up domain this is, or NULL */
	u32 port_parts; /* mask of the usual parts of its root ports */
};

struct sim_function {
	char name[20]; /* as in sysfs */
	u32 domain;
	u8 bus, devfn;
	bool absent; /* unplugged: its config space reads as all ones */
	bool of_model; /* the model added it by itself, after the machine file's last line */
	struct sim_box *box; /* whose registers lie over this config space, or NULL */
	const struct sim_socket *socket; /* if it describes that socket's uncore */
	u8 fault; /* enum sim_fault, of those registers */
	struct sim_device *counted_as; /* NULL: its config reads cross no link */
	atomic64_t reads;
	u8 config[SIM_CONFIG_SIZE];
	u8 writable[PCI_CFG_SPACE_SIZE]; /* further bits that a write changes, such as a BAR's */
};

/* These fail @request, and return NULL or a negative number, if the place is taken. */
struct sim_root_bus *sim_pci_root_bus(struct sim_request *request, u32 domain, u8 number, int node);
int sim_pci_add_bus(struct sim_request *request, struct sim_root_bus *root, u8 wanted);
struct sim_function *sim_pci_add_function(struct sim_request *request,
					  const struct sim_root_bus *root, u8 bus, u8 devfn);

struct sim_function *sim_pci_find_function(const struct sim_root_bus *root, u8 devfn);

/* Applies to @socket's functions with the id @name, or to all for NULL. Returns their number. */
unsigned int sim_pci_set_fault(const struct sim_socket *socket, const char *name, u8 fault);

/* The caller gets a reference, or NULL if Linux has not found the function. */
struct pci_dev *sim_pci_get_linux_device(const struct sim_function *function);

void sim_pci_report_reads(struct sim_request *request);
void sim_pci_forget_reads(void);

void sim_pci_end_of_file(void);
void sim_pci_plug_in(struct sim_request *request);
/* These tell Linux, as a hotplug driver would, that a function has come or gone. */
void sim_pci_hot_add(const struct sim_function *function);
void sim_pci_hot_remove(const struct sim_function *function);
/* Has Linux enable that many virtual functions, as a driver would, or disable them for 0. */
void sim_pci_set_virtual_functions(const struct sim_function *function, unsigned int count);

static inline void sim_config_set(struct sim_function *function, unsigned int offset,
				  unsigned int size, u64 value)
{
	memcpy(function->config + offset, &value, size);
}

static inline u32 sim_config_get(const struct sim_function *function, unsigned int offset,
				 unsigned int size)
{
	u32 value = 0;

	memcpy(&value, function->config + offset, size);
	return value;
}

#endif
