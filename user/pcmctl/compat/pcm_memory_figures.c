// SPDX-License-Identifier: GPL-2.0-only
/* The tables of pcm-memory's CPU models and figures. Scripts match the labels, spaces included. */
#include "cpudb/families.h"
#include "cpudb/memory_events.h"
#include "pcm_memory_figures.h"

enum condition {
	/* Traits of a CPU model */
	HAS_PERSISTENT = 1 << 0,
	HAS_MEMORY_MODE = 1 << 1,
	HAS_CONTROLLER_HITS = 1 << 2,
	HAS_TAG_CHECKS = 1 << 3,
	HAS_NEAR_MEMORY = 1 << 4,
	HAS_PORT_READS = 1 << 5, /* CXL reads are counted at each port */
	HAS_SLICE_READS = 1 << 6, /* they are counted at the cache slices instead */
	/* What follows from the mode, the model and the machine */
	PARTIAL = 1 << 7,
	PMM = 1 << 8,
	MIXED = 1 << 9,
	ANY_PERSISTENT = 1 << 10,
	CACHE_HITS = 1 << 11,
	HBM = 1 << 12,
	NO_HBM = 1 << 13,
	CXL = 1 << 14,
};

/* The traits of a CPU model from @first_stepping on. A model that is not listed has none. */
struct memory_model {
	const struct cpudb_model *cpu;
	unsigned int first_stepping;
	unsigned int traits;
};

#define OPTANE (HAS_PERSISTENT | HAS_MEMORY_MODE)
#define SAPPHIRE_RAPIDS (HAS_PERSISTENT | HAS_SLICE_READS)
#define GRANITE_RAPIDS (HAS_NEAR_MEMORY | HAS_PORT_READS)

/* clang-format off */
static const struct memory_model models[] = {
	/* Cascade Lake and Cooper Lake */
	{ .cpu = &cpudb_skylake_sp, .first_stepping = 5, .traits = OPTANE | HAS_CONTROLLER_HITS },
	{ .cpu = &cpudb_ice_lake_sp, .traits = OPTANE | HAS_TAG_CHECKS },
	{ .cpu = &cpudb_ice_lake_d, .traits = OPTANE | HAS_TAG_CHECKS },
	{ .cpu = &cpudb_snow_ridge, .traits = OPTANE },
	{ .cpu = &cpudb_sapphire_rapids, .traits = SAPPHIRE_RAPIDS },
	{ .cpu = &cpudb_emerald_rapids, .traits = SAPPHIRE_RAPIDS },
	{ .cpu = &cpudb_granite_rapids, .traits = GRANITE_RAPIDS },
	{ .cpu = &cpudb_granite_rapids_d, .traits = GRANITE_RAPIDS },
	{ .cpu = &cpudb_sierra_forest, .traits = GRANITE_RAPIDS },
	{ .cpu = &cpudb_clearwater_forest, .traits = GRANITE_RAPIDS },
};

#define FIGURE(screen, screen_width, csv, least_csv_width, from, when)                  \
	{ .label = (screen), .width = (screen_width), .heading = (csv),                 \
	  .csv_width = (least_csv_width), .source = (from), .needs = (when) }
#define CONTROLLER_HITS(n)                                                              \
	{ .label = "." #n " NM read hit rate :", .width = 6, .controller = (n),         \
	  .heading = "iMC" #n " NM read hit rate", .csv_width = 8,                      \
	  .source = FROM_CONTROLLER_HITS, .needs = PMM | HAS_CONTROLLER_HITS }

static const struct memory_figure channel_figures[] = {
	FIGURE(": Reads (MB/s): ", 8, "Read", 8, FROM_DRAM_READS, 0),
	FIGURE("            Writes(MB/s): ", 8, "Write", 8, FROM_DRAM_WRITES, 0),
	FIGURE("      PMM Reads(MB/s)   : ", 8, "PMM_Read", 8, FROM_PMM_READS, PMM),
	FIGURE("      PMM Writes(MB/s)  : ", 8, "PMM_Write", 8, FROM_PMM_WRITES, PMM),
	{},
};

static const struct memory_figure socket_figures[] = {
	FIGURE(" Mem Read (MB/s) :", 9, "Mem Read (MB/s)", 8, FROM_DRAM_READS, 0),
	FIGURE(" Mem Write(MB/s) :", 9, "Mem Write (MB/s)", 8, FROM_DRAM_WRITES, 0),
	FIGURE(" PMM Read (MB/s):  ", 8, "PMM_Read (MB/s)", 8, FROM_PMM_READS, ANY_PERSISTENT),
	FIGURE(" PMM Write(MB/s):  ", 8, " PMM_Write (MB/s)", 8, FROM_PMM_WRITES, ANY_PERSISTENT),
	FIGURE(" PMM AD Bw(MB/s):  ", 8, "PMM_AD (MB/s)", 8, FROM_DIRECT_BYTES, MIXED),
	FIGURE(" PMM MM Bw(MB/s):  ", 8, " PMM_MM (MB/s)", 8, FROM_CACHED_BYTES, MIXED),
	FIGURE(" PMM MM Bw/DRAM Bw:", 8, " PMM_MM_Bw/DRAM_Bw", 8, FROM_CACHED_SHARE, MIXED),
	/* PCM has a line for each of the 32 controllers that it allows for. */
	CONTROLLER_HITS(0), CONTROLLER_HITS(1), CONTROLLER_HITS(2), CONTROLLER_HITS(3),
	CONTROLLER_HITS(4), CONTROLLER_HITS(5), CONTROLLER_HITS(6), CONTROLLER_HITS(7),
	CONTROLLER_HITS(8), CONTROLLER_HITS(9), CONTROLLER_HITS(10), CONTROLLER_HITS(11),
	CONTROLLER_HITS(12), CONTROLLER_HITS(13), CONTROLLER_HITS(14), CONTROLLER_HITS(15),
	CONTROLLER_HITS(16), CONTROLLER_HITS(17), CONTROLLER_HITS(18), CONTROLLER_HITS(19),
	CONTROLLER_HITS(20), CONTROLLER_HITS(21), CONTROLLER_HITS(22), CONTROLLER_HITS(23),
	CONTROLLER_HITS(24), CONTROLLER_HITS(25), CONTROLLER_HITS(26), CONTROLLER_HITS(27),
	CONTROLLER_HITS(28), CONTROLLER_HITS(29), CONTROLLER_HITS(30), CONTROLLER_HITS(31),
	FIGURE(" NM hit rate:        ", 6, "NM hit rate", 8, FROM_CACHE_HIT_RATE, CACHE_HITS),
	FIGURE(" NM hits   (M/s):   ", 7, "NM hits (M/s)", 8, FROM_CACHE_HITS, CACHE_HITS),
	FIGURE(" NM misses (M/s):   ", 7, "NM misses (M/s)", 8, FROM_CACHE_MISSES, CACHE_HITS),
	FIGURE(" NM miss Bw(MB/s):", 9, "NM miss Bw (MB/s)", 9, FROM_SWAPPED_BYTES, HAS_NEAR_MEMORY),
	FIGURE(" P. Write (T/s): ", 10, "P. Write (T/s)", 10, FROM_PARTIAL_WRITES, PARTIAL | NO_HBM),
	/* PCM's sum has the persistent memory only on the screen. */
	FIGURE(" Memory (MB/s): ", 11, NULL, 0, FROM_DRAM | FROM_PMM, 0),
	FIGURE(NULL, 0, "Memory (MB/s)", 8, FROM_DRAM, 0),
	{},
};

static const struct memory_figure hbm_channel_figures[] = {
	FIGURE(": Reads (MB/s):", 9, "Read", 8, FROM_HBM_READS, HBM),
	FIGURE("            Writes(MB/s):", 9, "Write", 8, FROM_HBM_WRITES, HBM),
	{},
};

static const struct memory_figure hbm_socket_figures[] = {
	FIGURE(" HBM Read (MB/s):", 17, "HBM Read (MB/s)", 8, FROM_HBM_READS, HBM),
	FIGURE(" HBM Write(MB/s):", 17, " HBM Write (MB/s)", 8, FROM_HBM_WRITES, HBM),
	FIGURE(" HBM (MB/s)     :", 17, " HBM (MB/s)", 8, FROM_HBM, HBM),
	{},
};

/* Before Granite Rapids, a port counts only what it sends to the device. */
static const struct memory_figure cxl_port_figures[] = {
	FIGURE("  Reads (MB/s): ", 8, "Read", 8, FROM_CXL_READS, CXL | HAS_PORT_READS),
	FIGURE("            Writes(MB/s): ", 8, "Write", 8, FROM_CXL_WRITES, CXL),
	FIGURE(" dv->hst(MB/s): ", 8, "dv->hst", 8, FROM_CXL_TO_HOST, CXL | HAS_PORT_READS),
	FIGURE("           hst->dv(MB/s): ", 8, "hst->dv", 8, FROM_CXL_TO_DEVICE, CXL),
	{},
};

#define READS (FROM_DRAM_READS | FROM_HBM_READS)
#define WRITES (FROM_DRAM_WRITES | FROM_HBM_WRITES)

static const struct memory_figure system_figures[] = {
	FIGURE("System DRAM Read", 14, "DRAMRead", 10, READS, ANY_PERSISTENT),
	FIGURE("System DRAM Write", 14, "DRAMWrite", 10, WRITES, ANY_PERSISTENT),
	FIGURE("System PMM Read", 14, "PMMREAD", 10, FROM_PMM_READS, ANY_PERSISTENT),
	FIGURE("System PMM Write", 14, "PMMWrite", 10, FROM_PMM_WRITES, ANY_PERSISTENT),
	FIGURE("System CXL Read", 14, "CXLRead", 10, FROM_CXL_READS, CXL | HAS_SLICE_READS),
	FIGURE("System Read", 14, "Read", 10, READS | FROM_PMM_READS, 0),
	FIGURE("System Write", 14, "Write", 10, WRITES | FROM_PMM_WRITES, 0),
	FIGURE("System Memory", 14, "Memory", 10, READS | WRITES | FROM_PMM, 0),
	{},
};
/* clang-format on */

static unsigned int traits_of(const struct cpu_id *cpu)
{
	const struct cpudb_model *model = cpu_model_of(cpu);

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].cpu == model && models[i].first_stepping <= cpu->stepping)
			return models[i].traits;
	return 0;
}

static void choose(const struct memory_figure **chosen, const struct memory_figure *figure,
		   unsigned int conditions)
{
	for (; figure->source; figure++)
		if ((figure->needs & conditions) == figure->needs)
			*chosen++ = figure;
	*chosen = NULL;
}

bool memory_choose_figures(struct memory_figures *figures, const struct cpu_id *cpu,
			   enum memory_mode mode, unsigned int extras)
{
	unsigned int traits = traits_of(cpu), conditions = traits, required = 0;

	conditions |= traits & HAS_NEAR_MEMORY ? CACHE_HITS : 0;
	conditions |= (extras & WITH_HBM ? HBM : NO_HBM) | (extras & WITH_CXL ? CXL : 0);
	if (mode == MEMORY_DEFAULT)
		mode = traits & HAS_PERSISTENT ? MEMORY_PMM : MEMORY_PARTIAL;
	if (mode == MEMORY_PARTIAL) {
		conditions |=
			cpudb_find_memory_events(cpu_model_of(cpu))->underfill_reads ? PARTIAL : 0;
	} else if (mode == MEMORY_PMM) {
		required = HAS_PERSISTENT;
		conditions |= ANY_PERSISTENT | PMM;
	} else if (mode == MEMORY_CACHED) {
		required = OPTANE;
		conditions |= ANY_PERSISTENT | (traits & HAS_TAG_CHECKS ? CACHE_HITS : 0);
	} else {
		required = OPTANE;
		conditions |= ANY_PERSISTENT | MIXED;
	}
	choose(figures->channel, channel_figures, conditions);
	choose(figures->socket, socket_figures, conditions);
	choose(figures->hbm_channel, hbm_channel_figures, conditions);
	choose(figures->hbm_socket, hbm_socket_figures, conditions);
	choose(figures->cxl_port, cxl_port_figures, conditions);
	choose(figures->system, system_figures, conditions);
	return (traits & required) == required;
}

bool memory_figures_use(const struct memory_figures *figures, unsigned int sources)
{
	for (const struct memory_figure *const *figure = figures->socket; *figure; figure++)
		if (!((*figure)->source & ~sources))
			return true;
	return false;
}
