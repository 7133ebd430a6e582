// SPDX-License-Identifier: GPL-2.0-only
/* Tests the accelerators' event file, and the reading of QAT's telemetry. */
#include <criterion/criterion.h>
#include <math.h>

#include "host/qat_telemetry.h"
#include "made_up_sysfs.h"
#include "serve/sensor/accelerator_events.h"
#include "util/files.h"
#include "util/memory.h"

#define READS "hname=DSA,ev_cat=1,ev_sel=1"
#define NO_FILTER UINT64_C(0x0fffffff0000ffff)

static struct accelerator_events events;
static struct text content, why;

static void tear_down(void)
{
	accelerator_events_release(&events);
	text_free(&content);
	text_free(&why);
}

TestSuite(accelerators, .fini = tear_down);

static bool parse(const char *kind, const char *lines)
{
	tear_down();
	events = (struct accelerator_events){ .kind = accelerator_kind_find(kind) };
	text_add(&content, lines);
	return accelerator_events_parse(&events, "f", &content, &why);
}

Test(accelerators, only_the_lines_of_the_chosen_kind_are_encoded)
{
	cr_assert(parse("iaa",
			READS ",vname=Reads,filter_eng=1\r\n\r\n"
			      "CTR=1, HNAME=iaa, vname=Out(Bps), ev_cat=1, ev_sel=0x12, en=1,"
			      "multiplier=512,divider=2\n"
			      "hname=IAA,vname=Some,ev_sel=5,filter_wq=6,filter_tc=0xFFFF,"
			      "filter_pgsz=2,filter_xfersz=0x81,filter_eng=4\n"));
	cr_assert_eq(events.count, 2);
	cr_assert_str_eq(events.measures[0].key, "Out(Bps)");
	cr_assert_eq(events.measures[0].scale, 256);
	cr_assert_eq(events.items[0].config, 0x121);
	cr_assert_eq(events.items[0].filters, NO_FILTER);
	cr_assert_eq(events.items[1].config, 0x50);
	cr_assert_eq(events.items[1].filters, UINT64_C(0x004812ff00000006));
}

Test(accelerators, qat_has_pcms_numbers_for_its_figures)
{
	cr_assert(parse("qat", "hname=QAT,vname=A,ev_sel=6,multiplier=1048576\n"
			       "hname=QAT,vname=B,ev_sel=0xB\nhname=QAT,vname=C,ev_sel=0x19\n"
			       "hname=QAT,vname=D,ev_sel=0x36\n"));
	cr_assert_str_eq(events.items[0].figure, "bw_in");
	cr_assert(events.measures[0].kind == KIND_AMOUNT && events.measures[0].scale == 125000);
	cr_assert_str_eq(events.items[1].figure, "util_cpr0");
	cr_assert(events.measures[1].kind == KIND_LEVEL && events.measures[1].scale == 1);
	cr_assert_str_eq(events.items[2].figure, "util_ath0");
	cr_assert_str_eq(events.items[3].figure, "util_pke17");
}

Test(accelerators, a_bad_file_is_refused_with_its_line_and_the_cause)
{
	static const struct {
		const char *kind, *lines, *message;
	} cases[] = {
		{ "dsa", "", "f:1: the file names no event" },
		{ "qat", READS ",vname=A", "f has no line with hname=QAT" },
		{ "dsa", "hname=DLB,vname=A,ev_sel=1", "f:1: the event needs hname=DSA" },
		{ "dsa", READS ",vname=A\nhname=DSA,vname=B", "f:2: the event needs ev_sel=" },
		{ "dsa", READS, "needs a vname=" },
		{ "dsa", READS ",vname=A\\B", "needs a vname=" },
		{ "dsa", READS ",vname=A(\"})", "needs a vname=" },
		{ "dsa", READS ",vname=4K", "needs a vname=" },
		{ "dsa", READS ",vname=A B(x)\n" READS ",vname=A-B", "as 'A B(x)'" },
		{ "dsa", READS ",vname=A,ctr=8", "from 0 to 7" },
		{ "dsa", READS ",vname=A,multiplier=0", "multiplier= cannot be 0" },
		{ "dsa", READS ",vname=A,filter_pgsz=16", "one of the bits 0xf" },
		{ "dsa", READS ",vname=A,umask=1", "'umask' is not one of the keys" },
		{ "dsa", READS ";vname=A", "need commas" },
		{ "dsa", "hname=DSA,vname=A,ev_sel=1,ev_cat=16", "in the category 0x10" },
		{ "dsa", "hname=DSA,vname=A,ev_sel=0x10000000", "no event 0x10000000" },
		{ "qat", "hname=QAT,vname=A,ev_sel=0x37", "QAT has no event 0x37" },
		{ "qat", "hname=QAT,vname=A,ev_sel=6,filter_wq=1", "QAT has no filters" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		cr_assert_not(parse(cases[i].kind, cases[i].lines), "%s", cases[i].lines);
		cr_assert(strstr(text_string(&why), cases[i].message), "%s", text_string(&why));
	}
}

Test(accelerators, a_file_has_at_most_as_many_events_as_a_device_has_counters)
{
	struct text lines = { 0 };

	for (int i = 0; i < 8; i++)
		text_printf(&lines, READS ",vname=A%d\n", i);
	cr_assert(parse("dsa", text_string(&lines)));
	text_add(&lines, READS ",vname=B\n");
	cr_assert_not(parse("dsa", text_string(&lines)));
	cr_assert_str_eq(text_string(&why), "f:9: a file may have at most 8 events for DSA");
	text_free(&lines);
}

#define LINUX_FOLDER "sys/kernel/debug/qat_4xxx_0000:6b:00.0/telemetry"
#define INTEL_FOLDER "sys/bus/pci/devices/0000:6b:00.0/telemetry"

TestSuite(qat, .init = sysfs_set_up, .fini = sysfs_tear_down);

static void put_file(const char *folder, const char *name, const char *text)
{
	put_bytes(format_string("%s/%s", folder, name), text, strlen(text));
}

static char control_of(const char *folder)
{
	char line[8];

	read_sysfs_line(folder, "control", line, sizeof(line));
	return line[0];
}

Test(qat, either_drivers_folder_is_found)
{
	static const char *const folders[] = { INTEL_FOLDER, LINUX_FOLDER };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		glob_t found;

		put_file(folders[i], "control", "0\n");
		qat_telemetry_find("sys", &found);
		cr_assert_eq(found.gl_pathc, 1);
		cr_assert_str_eq(found.gl_pathv[0], folders[i]);
		globfree(&found);
	}
}

Test(qat, the_telemetry_is_left_as_it_was_found)
{
	struct qat_telemetry telemetry;

	put_file(LINUX_FOLDER, "control", "0\n");
	cr_assert_eq(qat_telemetry_open(&telemetry, LINUX_FOLDER), 0);
	cr_assert_eq(control_of(LINUX_FOLDER), '1');
	qat_telemetry_close(&telemetry);
	cr_assert_eq(control_of(LINUX_FOLDER), '0');

	put_file(LINUX_FOLDER, "control", "3\n");
	cr_assert_eq(qat_telemetry_open(&telemetry, LINUX_FOLDER), 0);
	qat_telemetry_close(&telemetry);
	cr_assert_eq(control_of(LINUX_FOLDER), '3');
}

static double read_at(struct qat_telemetry *telemetry, unsigned int second, const char *report)
{
	put_file(LINUX_FOLDER, "device_data", report);
	qat_telemetry_read(telemetry, (100 + second) * NS_PER_S);
	return qat_telemetry_value(telemetry, "util_pke1");
}

Test(qat, only_a_recent_report_has_values)
{
	static const char first[] = "sample_cnt   1\nutil_pke10   70\nutil_pke1   5   1   9   4\n";
	struct qat_telemetry telemetry;

	put_file(LINUX_FOLDER, "control", "1\n");
	qat_telemetry_open(&telemetry, LINUX_FOLDER);
	cr_assert(isnan(read_at(&telemetry, 0, "sample_cnt 0\nutil_pke1 0\n")));
	cr_assert_eq(read_at(&telemetry, 1, first), 5);
	cr_assert(isnan(qat_telemetry_value(&telemetry, "util_pke")));
	cr_assert_eq(read_at(&telemetry, 2, first), 5);
	cr_assert(isnan(read_at(&telemetry, 4, first)));
	cr_assert_eq(read_at(&telemetry, 5, "sample_cnt 2\nutil_pke1 8"), 8);
	cr_assert(isnan(read_at(&telemetry, 6, "")));
	qat_telemetry_close(&telemetry);
}
