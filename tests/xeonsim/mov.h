/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the instructions of readl(), readq(), writel() and writeq(). */
#ifndef XEONSIM_MOV_H
#define XEONSIM_MOV_H

#include <linux/ptrace.h>

struct sim_mov {
	unsigned long address;
	unsigned long *reg; /* the other operand, within the saved registers */
	u8 size; /* of the operands */
	u8 length; /* of the instruction */
	bool store;
};

/* False if regs->ip is at anything but a 32-bit or 64-bit move between a register and memory. */
bool sim_decode_mov(struct pt_regs *regs, struct sim_mov *mov);

#endif
