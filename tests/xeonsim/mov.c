// SPDX-License-Identifier: GPL-2.0-only
/* Decodes MOV instructions for mmio.c. The kernel has a decoder, but does not export it. */
#include <linux/string.h>
#include <asm/insn.h>

#include "mov.h"

#define IS_REX(byte) (((byte)&0xf0) == 0x40)
#define OPCODE_STORE 0x89
#define OPCODE_LOAD 0x8b
#define MOD_DISP8 1
#define MOD_DISP32 2
#define MOD_REGISTER 3
#define RM_SIB 4
#define NO_INDEX 4
#define NO_BASE 5 /* with a mod of 0 */

static unsigned long *reg(struct pt_regs *regs, unsigned int number, bool extended)
{
	unsigned long *const by_number[2][8] = {
		{ &regs->ax, &regs->cx, &regs->dx, &regs->bx, &regs->sp, &regs->bp, &regs->si,
		  &regs->di },
		{ &regs->r8, &regs->r9, &regs->r10, &regs->r11, &regs->r12, &regs->r13, &regs->r14,
		  &regs->r15 },
	};

	return by_number[extended][number];
}

/* Returns the end of the instruction, or NULL if no base register gives the address. */
static const u8 *decode_address(struct pt_regs *regs, const u8 *code, u8 rex,
				unsigned long *address)
{
	u8 mod = X86_MODRM_MOD(*code), base = X86_MODRM_RM(*code);
	s32 displacement = 0;

	code++;
	*address = 0;
	if (mod == MOD_REGISTER)
		return NULL;
	if (base == RM_SIB) {
		u8 sib = *code++;

		if (X86_SIB_INDEX(sib) != NO_INDEX || X86_REX_X(rex))
			*address = *reg(regs, X86_SIB_INDEX(sib), X86_REX_X(rex))
				   << X86_SIB_SCALE(sib);
		base = X86_SIB_BASE(sib);
	}
	if (!mod && base == NO_BASE)
		return NULL;
	if (mod == MOD_DISP8) {
		displacement = (s8)*code++;
	} else if (mod == MOD_DISP32) {
		memcpy(&displacement, code, sizeof(displacement));
		code += sizeof(displacement);
	}
	*address += *reg(regs, base, X86_REX_B(rex)) + displacement;
	return code;
}

bool sim_decode_mov(struct pt_regs *regs, struct sim_mov *mov)
{
	const u8 *start = (const u8 *)regs->ip, *code = start;
	u8 rex = IS_REX(*code) ? *code++ : 0;
	u8 opcode = *code++;

	if (opcode != OPCODE_STORE && opcode != OPCODE_LOAD)
		return false;
	mov->store = opcode == OPCODE_STORE;
	mov->size = X86_REX_W(rex) ? 8 : 4;
	mov->reg = reg(regs, X86_MODRM_REG(*code), X86_REX_R(rex));
	code = decode_address(regs, code, rex, &mov->address);
	if (code)
		mov->length = code - start;
	return code;
}
