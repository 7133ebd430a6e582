// SPDX-License-Identifier: GPL-2.0-only
/* Raw events: parsing their syntax, Intel's lists and event files, and the reasons for refusal. */
#include <criterion/criterion.h>

#include "compat/pcm_raw_groups.h"
#include "events/event_file.h"
#include "events/selection.h"
#include "util/memory.h"

#define SNB "GenuineIntel-6-2D-7"
#define IVB "GenuineIntel-6-3E-4"
#define HSX "GenuineIntel-6-3F-2"
#define SKX "GenuineIntel-6-55-4"
#define ICX "GenuineIntel-6-6A-6"
#define SPR "GenuineIntel-6-8F-8"
#define GNR "GenuineIntel-6-AD-1"

/* These lists use ' in place of ", to avoid escapes. */
static const char core_list[] =
	"{'Events':["
	"{'EventName':'INST.ANY','EventCode':'0x00','UMask':'0x01','Counter':'Fixed counter 0'},"
	"{'EventName':'CLK.REF','EventCode':'0x00','UMask':'0x03','Counter':'Fixed counter 2'},"
	"{'EventName':'STALLS','EventCode':'0x0E','UMask':'0x01','CounterMask':'10','Invert':'1'},"
	"{'EventName':'OCR','EventCode':'0xB7, 0xBB','UMask':'0x01'},"
	"{'EventName':'OCR:request=ALL','EventCode':'0xB7, 0xBB','UMask':'0x01',"
	" 'MSRIndex':'0x1a6,0x1a7','MSRValue':'0x3FBC000001'},"
	"{'EventName':'FRONT','EventCode':'0xC6','UMask':'1','MSRIndex':'0x3F7','MSRValue':'0x11',"
	" 'TakenAlone':'1'},"
	"{'EventName':'LATENCY','EventCode':'0xCD','UMask':'1','MSRIndex':'0x3F6','MSRValue':'4'},"
	"{'EventName':'BROKEN','EventCode':'0xCD','UMask':'one'}]}";
static const char uncore_list[] =
	"[{'EventName':'TOR','Unit':'CHA','EventCode':'0x35','UMask':'0x21','Counter':'0, 2',"
	"  'Filter':'CHAFilter1[31:0]'},"
	"{'EventName':'TOR.DRD','Unit':'CHA','EventCode':'0x35','UMask':'0x21','Filter':'Filter1',"
	" 'FILTER_VALUE':'0x40433'},"
	"{'EventName':'TOR.WIDE','Unit':'CHA','EventCode':'0x35','UMask':'1','UMaskExt':'0x10c817fe'},"
	"{'EventName':'LOOKUP','Unit':'CBO','EventCode':'0x34','UMask':'3','Filter':'CBoFilter0[22:18]'},"
	"{'EventName':'DATA','Unit':'IIO','EventCode':'0x83','UMask':'1','PortMask':'1','FCMask':'7',"
	" 'UMaskExt':'0x70020'},"
	"{'EventName':'FLITS','Unit':'QPI LL','EventCode':'0x02','UMask':'0x18','ExtSel':'1'},"
	"{'EventName':'MESSAGE','Unit':'QPI LL','EventCode':'0x38','ExtSel':'1','Filter':'null'},"
	"{'EventName':'MESH','Unit':'B2CMI','EventCode':'1'},"
	"{'EventName':'FABRIC','Unit':'MDF','EventCode':'1'},"
	"{'EventName':'DCLK','Unit':'iMC','EventCode':'0','Counter':'FIXED'},"
	"{'EventName':'FREE','Unit':'IIO','EventCode':'0','Counter':'1','CounterType':'FREERUN'}]";

static struct event_selection selection;
static struct text why, encodings;

static void release(void)
{
	selection_release(&selection);
	selection = (struct event_selection){ 0 };
	text_free(&why);
	text_free(&encodings);
	why = encodings = (struct text){ 0 };
}

TestSuite(events, .fini = release);

static void add_list(const char *pmu, const char *list)
{
	char *json = format_string("%s", list);

	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	cr_assert(perfmon_parse_events(&selection.perfmon, pmu, json, strlen(json), &why), "%s",
		  text_string(&why));
	free(json);
}

static void start(const char *cpu)
{
	release();
	cr_assert(cpu_id_parse(cpu, &selection.perfmon.cpu));
	add_list("cpu", core_list);
	add_list(NULL, uncore_list);
	selection.perfmon.stages = PERFMON_STAGES;
}

static const char *describe(void)
{
	for (size_t i = 0; i < selection.count; i++) {
		text_printf(&encodings, "%s %u ", selection.choices[i].name,
			    selection.choices[i].group);
		event_add_encoding(&encodings, &selection.choices[i].events[0]);
		text_char(&encodings, '\n');
	}
	return text_string(&encodings);
}

struct example {
	const char *cpu, *typed, *outcome;
};

Test(events, encodings)
{
	static const struct example examples[] = {
		{ SKX, "inst.any", "core/config=0xc0/" },
		{ SKX, "CLK.REF:k", "core/config=0x300/k" },
		{ SKX, "STALLS", "core/config=0xa80010e/" },
		{ SKX, "STALLS:c2:i0:e1:USER:u0x20:amt1", "core/config=0x224200e/u" },
		{ SKX, "OCR:request=ALL:u", "core/config=0x1b7,config1=0x3fbc000001/u" },
		{ SKX, "OCR:ocr_msr_val=0x10001", "core/config=0x1b7,config1=0x10001/" },
		{ SKX, "cpu/event=3, umask=0x82, cmask=010/k", "core/config=0xa008203/k" },
		{ SKX, "core/config=0x4100c5", "core/config=0xc5/u" },
		{ SKX, "atom/event=0x3c/", "cpu_atom/config=0x3c/" },
		{ SKX, "DCLK", "imc/config=0xff/" },
		{ SKX, "imc/fixed,config=0x400000", "imc/config=0xff/" },
		{ SKX, "uncore_ubox/event=0xff/", "ubox/config=0xff/" },
		{ GNR, "MESH", "m2m/config=0x1/" },
		{ GNR, "uncore_b2upi_1/event=1/", "m3upi_1/config=0x1/" },
		{ HSX, "pcu/event=0x80,occ_sel=1/", "pcu/config=0x4080/" },
		{ HSX, "uncore_pcu/event=0xc,filter_band1=20/", "pcu/config=0xc,filter0=0x1400/" },
		{ HSX, "sbo/event=0x1b,umask=1/", "sbox/config=0x11b/" },
		{ SPR, "FABRIC", "mdf/config=0x1/" },
		{ SPR, "mchbm/event=5,umask=0xcf/", "hbm/config=0xcf05/" },
		{ GNR, "uncore_mdf_sbo_3/event=1/", "mdf_3/config=0x1/" },
		{ SKX, "TOR", "cha/config=0x2135,filter1=0x3b/" },
		{ SKX, "TOR:opc=0x20f:nc", "cha/config=0x2135,filter1=0x40041e33/" },
		{ SKX, "TOR.DRD:tid=5", "cha/config=0x82135,filter0=0x5,filter1=0x40433/" },
		{ SKX, "cha/config=0x401435,config2=0x49033/",
		  "cha/config=0x1435,filter1=0x49033/" },
		{ SKX, "uncore_cha/event=0x35,config1=0x4043300000000/",
		  "cha/config=0x35,filter0=0x0,filter1=0x40433/" },
		{ SKX, "DATA:t=0x123", "iio/config=0x701123000183/" },
		{ SKX, "upi/event=4,umask_ext=0x1001/", "upi/config=0x200100000004/" },
		{ SPR, "DATA", "iio/config=0x7001000000183/" },
		{ SPR, "TOR.WIDE:tid=1", "cha/config=0x10c817fe00010135,filter0=0x1/" },
		{ ICX, "cha/event=0x35,umask=0xc817fe01/", "cha/config=0xc817fe00000135/" },
		{ SNB, "LOOKUP:state=0x1f", "cbo/config=0x334,filter0=0x7c0000/" },
		{ SNB, "cha/event=0x35,opc=0x19e/", "cbo/config=0x35,filter0=0xcf000000/" },
		{ HSX, "cbo/event=0x35,opc=0x19e/", "cbo/config=0x35,filter1=0x19e00000/" },
		{ HSX, "FLITS", "qpi/config=0x201802/" },
		{ HSX, "qpi/event_ext=1,event=2/", "qpi/config=0x200002/" },
		{ SKX, "cha/event=0x35,umask=0x21,config1=0x40433/",
		  "cha/config=0x2135,filter1=0x40433/" },
		{ SKX, "TOR:config1=0x12d40433", "cha/config=0x2135,filter1=0x12d40433/" },
		{ SKX, "TOR:tid_en:config1=5", "cha/config=0x82135,filter0=0x5,filter1=0x3b/" },
		{ SKX, "TOR:rem", "cha/config=0x2135,filter1=0x39/" },
		{ SKX, "TOR:rem=0:nm", "cha/config=0x2135,filter1=0x1a/" },
		{ SKX, "TOR.DRD:loc", "cha/config=0x2135,filter1=0x40432/" },
		{ SPR, "TOR.WIDE:u4", "cha/config=0x10c817fe00000435/" },
		{ ICX, "cha/event=0x35,umask_ext=0xc817fe,umask=1/",
		  "cha/config=0xc817fe00000135/" },
		{ ICX, "cha/event=1,tid_en/", "cha/config=0x80001,filter0=0x0/" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		start(examples[i].cpu);
		cr_assert(selection_add(&selection, examples[i].typed, &why), "%s",
			  text_string(&why));
		event_add_encoding(&encodings, &selection.choices[0].events[0]);
		cr_expect_str_eq(text_string(&encodings), examples[i].outcome, "%s: %s",
				 examples[i].typed, text_string(&encodings));
	}
}

Test(events, perfs_spellings)
{
	static const struct example examples[] = {
		{ SKX, "cpu-cycles:upp", "cpu-cycles:upp 0 core/config=0x3c/u\n" },
		{ SKX, "'ref-cycles:kh'", "ref-cycles:kh 0 core/config=0x300/k\n" },
		{ SKX, "branches,cache-misses",
		  "branches 0 core/config=0xc4/\ncache-misses 0 core/config=0x412e/\n" },
		{ SKX, "r5301c2:u", "r5301c2:u 0 core/config=0x1c2/u\n" },
		{ SKX, "cpu/r0x1a8,cmask=1/", "core/r0x1a8,cmask=1/ 0 core/config=0x10001a8/\n" },
		{ SKX, "cycles/period=1000/k", "cycles/period=1000/k 0 core/config=0x3c/k\n" },
		{ SKX, "cpu_atom/instructions/",
		  "cpu_atom/instructions/ 0 cpu_atom/config=0xc0/\n" },
		{ SKX, "cpu/inst.any,name=i/u", "i 0 core/config=0xc0/u\n" },
		{ SKX, "inst.any/name=\"a b\"/", "a b 0 core/config=0xc0/\n" },
		{ SKX, "cpu/name='a,b/c:{d}',event=1/", "a,b/c:{d} 0 core/config=0x1/\n" },
		{ SKX, "LLC-store-misses:u", "LLC-store-misses:u 0 hw_cache/config=0x10102/u\n" },
		{ SKX, "cs", "cs 0 software/config=0x3/\n" },
		{ SKX, "{r1,cpu/event=2,umask=1/}:u, r3,{r4}",
		  "r1:u 1 core/config=0x1/u\ncore/event=2,umask=1/u 1 core/config=0x102/u\n"
		  "r3 0 core/config=0x3/\nr4 2 core/config=0x4/\n" },
		{ SKX, "uncore_imc/cas_count_read/", "imc/cas_count_read/ 0 imc/config=0x304/\n" },
		{ ICX, "uncore_imc_*/cas_count_write/",
		  "imc/cas_count_write/ 0 imc/config=0x3004/\n" },
		{ SPR, "uncore_imc_1/clockticks/", "imc_1/clockticks/ 0 imc_1/config=0x1/\n" },
		{ GNR, "imc/cas_count_read_sch1/",
		  "imc/cas_count_read_sch1/ 0 imc/config=0xcf06/\n" },
		{ SNB, "uncore_qpi_0/drs_data/", "qpi_0/drs_data/ 0 qpi_0/config=0x200802/\n" },
		{ SKX, "core/fixed,config=0x1b2/",
		  "InstructionsRetired 0 core/config=0xc0/u\nCycles 0 core/config=0x3c/\n"
		  "RefCycles 0 core/config=0x300/k\n" },
		{ SKX, "core/fixed,config=0x70,name=any", "any 0 core/config=0x20003c/\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		start(examples[i].cpu);
		cr_assert(selection_add(&selection, examples[i].typed, &why), "%s",
			  text_string(&why));
		describe();
		cr_expect_str_eq(text_string(&encodings), examples[i].outcome, "%s: %s",
				 examples[i].typed, text_string(&encodings));
	}
}

Test(events, a_channels_transfers_on_granite_rapids_are_those_of_both_halves)
{
	start(GNR);
	cr_assert(selection_add(&selection, "uncore_imc/cas_count_write/", &why));
	cr_assert_eq(selection.choices[0].event_count, 2);
	cr_expect_eq(selection.choices[0].events[0].config, 0xf005);
	cr_expect_eq(selection.choices[0].events[1].config, 0xf006);
}

Test(events, perf_skips_every_third_number_of_ice_lakes_channels)
{
	start(ICX);
	cr_assert(selection_add(&selection, "uncore_imc_4/event=1/,uncore_iio_4/event=1/", &why));
	cr_expect_eq(selection.choices[0].events[0].box.index, 3);
	cr_expect_eq(selection.choices[1].events[0].box.index, 4);
}

Test(events, different_boxes_of_a_group_may_have_different_filters)
{
	start(SKX);
	cr_expect(selection_add(&selection, "{cha_0/TOR.DRD/,cha_1/TOR.DRD,opc=1/}", &why));
	cr_expect_not(selection_add(&selection, "{cha_0/TOR.DRD/,cha_0/TOR.DRD,opc=1/}", &why));
}

Test(events, refusals)
{
	static const struct example examples[] = {
		{ SKX, "TOR.DDR:u", "the nearest: TOR.DRD" },
		{ SKX, "LATENCY", "PEBS" },
		{ SKX, "OCR", "add :offcore_rsp=N" },
		{ SKX, "BROKEN", "UMask in Intel's list is not a number" },
		{ SKX, "CLK.REF:c1", "a fixed counter has no threshold" },
		{ SKX, "STALLS:c256", "does not fit the 8 bits of thresh" },
		{ SKX, "STALLS:cmask", "needs a value" },
		{ SKX, "STALLS:cmask=-1", "not a number" },
		{ SKX, "STALLS:cmask=1x", "not a number" },
		{ SKX, "STALLS:percore", "no field 'percore'" },
		{ SKX, "TOR:u", "only a core" },
		{ SKX, "FABRIC", "no 'MDF' counters on this CPU, only those of: core, cha, iio" },
		{ HSX, "pcu/event=0xd/", "while its band2 is 0" },
		{ HSX, "pcu/event=0xb,band0=10,band1=20/", "band1 has no effect on event 0xb" },
		{ SPR, "uncore_hbm_3/event=5/", "a single hbm box cannot be chosen" },
		{ SKX, "DCLK:c1", "takes no other field" },
		{ SKX, "imc/fixed,event=4/", "takes no other field" },
		{ SKX, "cha/fixed/", "no fixed counter of a cha box" },
		{ SKX, "uncore_m2m/event=0xff/", "no fixed counter of a m2m box" },
		{ SKX, "FREE", "free-running" },
		{ SKX, "LOOKUP", "add :state=N" },
		{ SKX, "TOR.WIDE", "needs the field 'umask_ext'" },
		{ SKX, "core/config=0x5300c5/", "bits 0x100000" },
		{ SKX, "cha/umask=1/", "needs event=" },
		{ SKX, "cha/event=1,config=2/", "must come first" },
		{ SKX, "cha/event=1,filter1=4/", "has the bits 0xfffffe3b" },
		{ SKX, "cha/event=1,name==SUM/", "cannot be empty, or begin with" },
		{ ICX, "TOR.WIDE", "does not fit the 26 bits" },
		{ ICX, "TOR.DRD", "fits no filter" },
		{ SPR, "cha/event=0/", "stops a cha counter" },
		{ SNB, "DATA", "no 'IIO' counters" },
		{ IVB, "MESSAGE", "mask and match registers" },
		{ SNB, "qpi/event=0x138/", "use perf" },
		{ ICX, "iio/event=2,umask=1/", "mask and match registers" },
		{ ICX, "iio/event=0x83,umask=1,fc_mask=7/", "so add ch_mask=N" },
		{ SKX, "cha/config1=0x40433,event=0x35,umask=0x21/", "tid has no effect" },
		{ SKX, "TOR:filter0=0x40000", "state has no effect on event 0x35" },
		{ SKX, "TOR:filter1=0x40430", "admits no target" },
		{ SKX, "TOR.DRD:all_op", "no effect beside all_op" },
		{ SKX, "TOR:opc=0x202:filter1=0x3b", "would undo an earlier term" },
		{ SKX, "cha/event=0x34,umask=0x11/", "so add state=N" },
		{ SKX, "cha/event=1,umask=1,umask=2/", "would undo an earlier term" },
		{ HSX, "cbo/event=0x35,umask=8,opc=0x19e/", "opc has no effect" },
		{ HSX, "cbo/event=0x35,umask=1/", "so add opc=N" },
		{ ICX, "cha/event=1,filter0=5/", "without tid_en" },
		{ ICX, "imc/event=4,edge/", "edge needs a threshold" },
		{ SKX, "core/event=0x0e,umask=1,inv/", "inv needs a threshold" },
		{ SKX, "STALLS:offcore_rsp=1", "offcore_rsp has no effect" },
		{ SKX, "core/event=0xb7,umask=1/", "so add offcore_rsp=N" },
		{ SKX, "{cycles,instructions", "needs a '}'" },
		{ SKX, "{cycles,{instructions}}", "must follow a group" },
		{ SKX, "cycles}", "write a group as" },
		{ SKX, "{}", "needs an event" },
		{ SKX, "{FRONT,branches}", "must be counted alone" },
		{ SKX, "mem-loads:p", "PEBS" },
		{ SKX, "power/energy-pkg/", "pcmctl watch power" },
		{ SKX, "cycles:G", "modifier G" },
		{ SKX, "cycles:h", "add u or k" },
		{ SKX, "cycles/period=soon/", "not a number" },
		{ SKX, "LLC-loads:c1", "the kernel encodes" },
		{ SKX, "r1b7", "add offcore_rsp=N" },
		{ SKX, "imc/read/", "no field 'read'" },
		{ SKX, "imc/cas_count_read/u", "only a core" },
		{ SKX, "imc/cas_count_read_sch0/", "no field" },
		{ SKX, "imc/INST.ANY/", "not an event of the unit imc" },
		{ SKX, "cpu_0/event=1/", "no core box" },
		{ ICX, "uncore_imc_2/event=1/", "no imc box" },
		{ SKX, "core/fixed/", "switches on no fixed counter" },
		{ SKX, "core/fixed,config=0x30000/", "first 4 fixed counters" },
		{ SKX, "core/fixed,config=0x3333,config2=1/", "not 'config2=1'" },
		{ SKX, "thread_msr/config=0x10/", "no other registers" },
		{ SKX, "MSR_EVENT:msr=0x10", "no other registers" },
		{ "AuthenticAMD-25-1-1", "cycles", "Intel's CPUs" },
		{ "AuthenticAMD-25-1-1", "core/event=1/", "Intel's CPUs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
		start(examples[i].cpu);
		cr_expect_not(selection_add(&selection, examples[i].typed, &why));
		cr_expect(strstr(text_string(&why), examples[i].outcome), "%s: %s",
			  examples[i].typed, text_string(&why));
	}
}

Test(events, as_in_pcm_a_units_first_filter_is_for_the_events_that_it_acts_on)
{
	start(SKX);
	selection.like_pcm = true;
	cr_assert(selection_add(&selection,
				"cha/config=0x401435,config2=0x49033,name=hit/,"
				"cha/config=0x402435,name=miss/,cha/config=0x400000,name=clock/",
				&why));
	cr_expect_str_eq(describe(), "hit 0 cha/config=0x1435,filter1=0x49033/\n"
				     "miss 0 cha/config=0x2435,filter1=0x49033/\n"
				     "clock 0 cha/config=0x0/\n");
}

Test(events, as_in_pcm_the_pcus_first_event_may_give_every_band)
{
	start(HSX);
	selection.like_pcm = true;
	cr_assert(selection_add(
		&selection, "pcu/config=0xb,config1=0x1e140a,name=low/,pcu/config=0xd,name=high/",
		&why));
	cr_expect_str_eq(describe(), "low 0 pcu/config=0xb,filter0=0x1e140a/\n"
				     "high 0 pcu/config=0xd,filter0=0x1e0000/\n");
	cr_expect_eq(selection.choices[1].events[0].filter_mask, 0xff0000);
}

Test(events, a_box_event_keeps_its_counters_and_its_whole_filter)
{
	start(SKX);
	cr_assert(selection_add(&selection, "TOR", &why));
	cr_expect_eq(selection.choices[0].events[0].counters, 5);
	cr_expect_eq(selection.choices[0].events[0].filter_mask, 0xfffffe3b00000000);
}

static bool parse(const char *bytes, size_t size)
{
	start(SKX);
	return selection_parse_file(&selection, "f", bytes, size, &why);
}

Test(events, untidy_files_read_as_clean_ones)
{
	static const char *const files[] = {
		"INST.ANY\nSTALLS:c1;\nINST.ANY\nimc/event=0xa,umask=3/\n;\n",
		("\xef\xbb\xbf# one\r\n\r\n inst.any ,\r\n\tstalls : C1 ; \r\n;\r\n"
		 "Inst.Any\xc2\xa0# again\r\n\"IMC/ event = 0xA, umask=3 /\""),
		"INST.ANY,STALLS:c1;INST.ANY\rimc/event=0xa,umask=3;",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		cr_assert(parse(files[i], strlen(files[i])), "%s", text_string(&why));
		cr_expect_str_eq(describe(), "INST.ANY 1 core/config=0xc0/\n"
					     "STALLS:c1 1 core/config=0x180010e/\n"
					     "INST.ANY#2 2 core/config=0xc0/\n"
					     "imc/event=0xa,umask=3/ 2 imc/config=0x30a/\n");
	}
	cr_assert(parse("FRONT\nSTALLS", 12));
	cr_expect_eq(selection.groups, 0);
	cr_expect(parse("FRONT\nINST.ANY\nTOR;", 19));
}

Test(events, a_quoted_name_may_hold_what_ends_a_group_or_starts_a_comment)
{
	static const char file[] = "cycles/name='a;b#c'/ # it's the first\n";

	cr_assert(parse(file, strlen(file)), "%s", text_string(&why));
	cr_expect_str_eq(describe(), "a;b#c 0 core/config=0x3c/\n");
}

/* Returns each event's part, in which PCM prints it, and the group in which it is counted. */
static const char *split(const char *cpu, const char *file, struct core_counters core)
{
	struct pcm_event *events;

	start(cpu);
	selection.like_pcm = true;
	cr_assert(selection_parse_file(&selection, "f", file, strlen(file), &why), "%s",
		  text_string(&why));
	events = pcm_raw_split_groups(&selection, &core);
	for (size_t i = 0; i < selection.count; i++)
		text_printf(&encodings, "%s%u/%u", i ? " " : "", events[i].part,
			    events[i].choice->group);
	free(events);
	return text_string(&encodings);
}

Test(events, pcm_raw_splits_what_does_not_fit)
{
	const struct core_counters two = { .general = 2 }, watched = { 2, .watchdog = true };

	cr_expect_str_eq(split(SKX, "STALLS,STALLS,cycles,TOR,STALLS,TOR;", two),
			 "0/1 0/1 0/1 0/1 1/2 1/2");
	cr_expect_str_eq(split(SKX, "STALLS,STALLS,cycles;", watched), "0/1 0/1 0/2");
	cr_expect_str_eq(split(SKX, "STALLS,STALLS,STALLS", two), "0/0 0/0 1/0");
	cr_expect_str_eq(split(SKX, "FRONT,STALLS,TOR,TOR.DRD;", two), "0/1 0/2 0/1 0/2");
	cr_expect_str_eq(split(SKX, "TOR,TOR,TOR,DCLK;", two), "0/1 0/1 0/2 0/1");
	cr_expect_str_eq(split(SKX, "LATENCY,NO.SUCH,FABRIC,STALLS;", two), "0/1 0/1");
	cr_expect_str_eq(split(SPR,
			       "cxlcm/r41/,cxlcm/r42/,cxlcm/r43/,cxlcm/r44/,cxlcm/r2/,cxlcm/r45/;",
			       two),
			 "0/1 0/1 0/1 0/1 0/1 0/2");
}

static void expect_fault(const char *bytes, size_t size, const char *start_of_reason)
{
	cr_expect_not(parse(bytes, size));
	cr_expect_eq(strncmp(text_string(&why), start_of_reason, strlen(start_of_reason)), 0, "%s",
		     text_string(&why));
}

Test(events, a_bad_file_gets_its_name_and_line)
{
	static const char *const cases[][2] = {
		{ "", "f:1: the file names no event" },
		{ "TOR\r\n\r\nSTALL\r\n",
		  "f:3: STALL: this CPU has no such event; the nearest: STALLS" },
		{ "FRONT\nSTALLS\n;\nTOR", "f:3: FRONT must be counted alone" },
		{ "INST.ANY;\nTOR\nTOR.DRD", "f:3: TOR and TOR.DRD need different values" },
	};
	char *big = allocate(MAX_EVENT_FILE + 1, 1);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect_fault(cases[i][0], strlen(cases[i][0]), cases[i][1]);
	expect_fault("T\0O\0R\0", 6, "f:1: this is not text");
	memset(big, 'A', MAX_EVENT_LINE + 1);
	expect_fault(big, MAX_EVENT_LINE + 1, "f:1: the line is over");
	for (size_t i = 0; i < MAX_EVENT_FILE; i++)
		big[i] = "TOR\n"[i % 4];
	expect_fault(big, MAX_EVENT_FILE, "f:513: TOR: that is more than 512 events");
	memset(big, '\n', MAX_EVENT_FILE + 1);
	expect_fault(big, MAX_EVENT_FILE + 1, "f:1048577: the file is over 1 MiB");
	free(big);
}

Test(events, the_mapfile_matches_whole_models_and_steppings)
{
	static const char mapfile[] =
		"Family-model,Version,Filename,EventType\r\n"
		"GenuineIntel-6-55-[01234],V1,/skx,core,,,\r\n"
		"GenuineIntel-6-55-[01234],V1,/metrics,metrics,,,\r\n"
		"GenuineIntel-6-55-[56789ABCDEF],V1,/clx,uncore experimental\r\n"
		"GenuineIntel-18-1,V1,/big,hybridcore,0x40,0x1,Core\r\n"
		"GenuineIntel-18-1,V1,/small,hybridcore,0x20,0x1,Atom\r\n\r\n";
	static const char *const cases[][2] = {
		{ SKX, "skx:cpu " },
		{ "GenuineIntel-6-55-B", "clx: " },
		{ "genuineintel-18-1", "big:cpu_core small:cpu_atom " },
		{ "GenuineIntel-18-10-0", "" },
		{ "GenuineIntel-6-5-4", "" },
	};
	const struct perfmon *perfmon = &selection.perfmon;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		start(cases[i][0]);
		cr_expect_eq(
			perfmon_parse_mapfile(&selection.perfmon, mapfile, strlen(mapfile), &why),
			*cases[i][1] != '\0');
		for (size_t file = 0; file < perfmon->file_count; file++)
			text_printf(&encodings, "%s:%s ", perfmon->files[file].path,
				    perfmon->files[file].pmu ?: "");
		cr_expect_str_eq(text_string(&encodings), cases[i][1]);
	}
}

Test(events, a_broken_list_is_refused)
{
	static const char *const cases[][2] = {
		{ "{\"Events\":[\n{\n", "3: " },
		{ "{}", " it has no array of Events" },
		{ "[7]", " event 1 has no EventName" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		start(SKX);
		cr_expect_not(perfmon_parse_events(&selection.perfmon, "cpu", cases[i][0],
						   strlen(cases[i][0]), &why));
		cr_expect_eq(strncmp(text_string(&why), cases[i][1], strlen(cases[i][1])), 0, "%s",
			     text_string(&why));
	}
}
