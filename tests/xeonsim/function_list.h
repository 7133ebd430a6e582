/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists of PCI functions in a machine file, and the CPU's own functions that such lists name. */
#ifndef XEONSIM_FUNCTION_LIST_H
#define XEONSIM_FUNCTION_LIST_H

#include "pcie.h"

typedef void sim_function_handler(struct sim_request *request, u8 devfn,
				  struct sim_identity identity);

unsigned int sim_parse_hex(struct sim_request *request, const char *what, unsigned int max);
/* [VENDOR:]DEVICE. The vendor is Intel unless it is given. */
struct sim_identity sim_parse_identity(struct sim_request *request, u32 class);
/* One word, SLOT.FUNCTION=[VENDOR:]DEVICE. */
struct sim_identity sim_parse_function(struct sim_request *request, u32 class, u8 *devfn);
/* The rest of the line, such as "088000 04.0-7=2021 05.0=2024 080020 05.4=2026". */
void sim_parse_function_list(struct sim_request *request, sim_function_handler *handle);

/* Notes a function of the CPU. The model adds its own first, so the two can be compared. */
void sim_list_cpu_function(struct sim_request *request, const struct sim_root_bus *bus, u8 devfn,
			   struct sim_identity identity);
void sim_add_listed_cpu_functions(struct sim_request *request);

#endif
