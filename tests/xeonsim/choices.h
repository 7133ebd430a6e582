/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where Xeons differ, or nobody knows what they do, a test chooses what the model does. The first
 * option of each choice is the default.
 *
 *   peer-reads as-listed|requests-only
 *       With requests-only, only event 0x8e counts peer reads, as reported from a Xeon 8480+.
 *   peer-route local|remote|confined
 *       Event 0x8e counts peer requests under umask 0x20, 0x10 or 0x40.
 *   request-parts each|all
 *       With all, event 0x8e counts only if all eight parts are selected.
 *   outbound-peers separate|included
 *       Whether Skylake's outbound events include the requests of other stacks.
 *   free-running-peers counted|ignored
 *       Whether the free-running counters include peer traffic.
 *   free-running-counts exact|dead|gated|coarse|other-unit
 *       How the free-running bandwidth counters advance. Dead ones never do. Gated ones count half
 *       of the time, in irregular stretches of 30 to 240 ms that differ between units. Coarse ones
 *       jump by 1 MiB. With other-unit, a count is 4 bytes instead of 32, or 32 instead of 4.
 *   config-reads counted|silent|completions-only|noisy|everywhere
 *       Whether the config reads that cross a link show in events 0xc1/0x40 and 0x84/0x80, in
 *       neither, or only in the second, which Skylake lacks. With noisy, every part also has heavy,
 *       irregular counts. With everywhere, each read also shows on another unit and part.
 *   vmd-parts usual|reversed
 *       With reversed, the first of a VMD's ports has the part of its last, and so on.
 *   parts pcm|intel
 *       Whether Sapphire and Emerald Rapids' ports have PCM's parts, or those of Intel's list.
 *   qat-id usual|4942|4944
 *       QAT's PCI id on Sapphire and Emerald Rapids.
 *   unit-ids slots|shuffled
 *       Whether an IIO unit's id in the discovery table is its MSR slot. Its IRP has the same id.
 *   freeze-bit readable|write-only
 *       Whether a box's freeze bit reads back. A global control never does.
 *   global-control usual|moved|per-table
 *       From Granite Rapids, the global control can move, or exist once for each discovery table.
 *   upi-status present|absent
 *       With absent, a link's status and peer registers read 0.
 *   hbm none|32|64
 *       Makes Sapphire Rapids a Xeon Max, with that many bytes a count.
 *   cxl none|32|64
 *       Gives each socket two CXL ports. The number is the bytes a count of what a port sends on
 *       Sapphire and Emerald Rapids. On later CPUs every count is 64 bytes.
 *   dram-energy counting|stuck
 *       With stuck, DRAM energy always reads 2, as reported from a Xeon 658X.
 *   accelerators plain|idxd
 *       With idxd, each DSA and IAA has the registers that Linux's driver of that name needs, and
 *       its counters. The driver must not be loaded while this choice changes.
 *
 * A choice can change while counters run: they keep their counts, and go on under the new option.
 * Choosing unit-ids, global-control, hbm or cxl rewrites the discovery tables, which undoes the
 * command `table`.
 */
#ifndef XEONSIM_CHOICES_H
#define XEONSIM_CHOICES_H

#include "request.h"

enum sim_choice {
	SIM_NO_CHOICE, /* its option is always 0 */
	SIM_CHOICE_PEER_READS,
	SIM_CHOICE_PEER_ROUTE,
	SIM_CHOICE_OUTBOUND_PEERS,
	SIM_CHOICE_REQUEST_PARTS,
	SIM_CHOICE_FREE_RUNNING_PEERS,
	SIM_CHOICE_FREE_RUNNING_COUNTS,
	SIM_CHOICE_CONFIG_READS,
	SIM_CHOICE_VMD_PARTS,
	SIM_CHOICE_PARTS,
	SIM_CHOICE_QAT_ID,
	SIM_CHOICE_UNIT_IDS,
	SIM_CHOICE_FREEZE_BIT,
	SIM_CHOICE_GLOBAL_CONTROL,
	SIM_CHOICE_UPI_STATUS,
	SIM_CHOICE_HBM,
	SIM_CHOICE_CXL,
	SIM_CHOICE_DRAM_ENERGY,
	SIM_CHOICE_ACCELERATORS,
	SIM_CHOICES
};

/* clang-format off */
enum { SIM_PEER_READS_AS_LISTED, SIM_PEER_READS_REQUESTS_ONLY };
enum { SIM_PEER_LOCAL, SIM_PEER_REMOTE, SIM_PEER_CONFINED };
enum { SIM_PEERS_SEPARATE, SIM_PEERS_INCLUDED };
enum { SIM_REQUESTS_OF_EACH_PART, SIM_REQUESTS_OF_ALL_PARTS };
enum { SIM_PEERS_COUNTED, SIM_PEERS_IGNORED };
enum { SIM_COUNTS_EXACT, SIM_COUNTS_DEAD, SIM_COUNTS_GATED, SIM_COUNTS_COARSE,
	SIM_COUNTS_OTHER_UNIT };
enum { SIM_CONFIG_READS_COUNTED, SIM_CONFIG_READS_SILENT, SIM_CONFIG_READS_COMPLETIONS_ONLY,
	SIM_CONFIG_READS_NOISY, SIM_CONFIG_READS_EVERYWHERE };
enum { SIM_VMD_PARTS_USUAL, SIM_VMD_PARTS_REVERSED };
enum { SIM_PARTS_AS_PCM, SIM_PARTS_AS_INTEL };
enum { SIM_IDS_ARE_SLOTS, SIM_IDS_SHUFFLED };
enum { SIM_FREEZE_BIT_READABLE, SIM_FREEZE_BIT_WRITE_ONLY };
enum { SIM_GLOBAL_CONTROL_USUAL, SIM_GLOBAL_CONTROL_MOVED, SIM_GLOBAL_CONTROL_PER_TABLE };
enum { SIM_UPI_STATUS_PRESENT, SIM_UPI_STATUS_ABSENT };
enum { SIM_NO_HBM, SIM_HBM_32_BYTES, SIM_HBM_64_BYTES };
enum { SIM_NO_CXL, SIM_CXL_32_BYTES, SIM_CXL_64_BYTES };
enum { SIM_DRAM_ENERGY_COUNTING, SIM_DRAM_ENERGY_STUCK };
enum { SIM_ACCELERATORS_PLAIN, SIM_ACCELERATORS_IDXD };
/* clang-format on */

void sim_choose(struct sim_request *request);
void sim_choices_reset(struct sim_request *request);

#endif
