// SPDX-License-Identifier: GPL-2.0-only
/* Feeds a diagnosis from the live machine. See live.h. */
#include "diagnosis.h"
#include "host/holders.h"
#include "live.h"
#include "model/host_watch.h"
#include "util/memory.h"

/**
 * struct live_diagnosis - the state of one live diagnosis
 * @options: What to diagnose.
 * @diagnosis: The rules' state.
 * @watch: Takes the snapshots.
 * @first: The first snapshot.
 * @previous: The one before @latest.
 * @latest: The one from the end of the last window.
 * @open_devices: What the processes have open.
 * @has_open_devices: That list was made during the current window.
 * @holders: The holders of the devices in @searched.
 * @searched: The addresses of the devices whose holders have been looked for.
 */
struct live_diagnosis {
	struct live_options options;
	struct diagnosis diagnosis;
	struct host_watch watch;
	struct snapshot first, previous, latest;
	struct open_devices open_devices;
	bool has_open_devices;
	struct holders holders;
	struct text searched;
};

struct live_diagnosis *live_diagnosis_open(const struct live_options *options)
{
	struct live_diagnosis *live = allocate(1, sizeof(*live));

	live->options = *options;
	live->watch.endpoints.sysfs = options->sysfs ?: SYSFS_ROOT;
	live->watch.endpoints.with_gpus = true;
	live->diagnosis.filter = options->filter;
	live->diagnosis.observation = (struct observation){
		.host = { .first = &live->first,
			  .previous = &live->previous,
			  .latest = &live->latest },
		.why_no_counters = options->why_no_counters,
	};
	host_watch_take(&live->watch, &live->latest);
	snapshot_copy(&live->first, &live->latest);
	return live;
}

int live_diagnosis_check_filter(const struct live_diagnosis *live)
{
	return diagnosis_check_filter(&live->diagnosis, &live->first);
}

void live_diagnosis_list_open_devices(struct live_diagnosis *live)
{
	open_devices_read(&live->open_devices, live->options.proc ?: PROC_ROOT);
	live->has_open_devices = true;
}

/* A holder may exit before the run ends, so each device is searched for as soon as it is named. */
static void find_holders(struct live_diagnosis *live)
{
	const struct endpoints *endpoints = &live->watch.endpoints;
	struct wanted_function *wanted = allocate(endpoints->tree.count, sizeof(*wanted));
	struct findings findings = { 0 };
	size_t count = 0;

	diagnosis_conclude(&live->diagnosis, &findings);
	for (size_t i = 0; i < findings.count; i++) {
		for (size_t n = 0; n < findings.items[i].device_count; n++) {
			const struct device *device = &findings.items[i].devices[n];
			const struct pci_function *function =
				pci_tree_find(&endpoints->tree, device->address);

			if (!function || has_word(text_string(&live->searched), device->address))
				continue;
			text_add_item(&live->searched, " ", device->address);
			wanted[count++] =
				(struct wanted_function){ function, device->kernel_names };
		}
	}
	if (count && !live->has_open_devices)
		live_diagnosis_list_open_devices(live);
	if (count)
		holders_find(&live->holders, &live->open_devices, live->options.proc ?: PROC_ROOT,
			     endpoints->sysfs, wanted, count);
	live->has_open_devices = false;
	findings_release(&findings);
	free(wanted);
}

static void end_window(struct live_diagnosis *live)
{
	snapshot_release(&live->previous);
	live->previous = live->latest;
	live->latest = (struct snapshot){ 0 };
	host_watch_take(&live->watch, &live->latest);
	diagnosis_end_window(&live->diagnosis);
	if (live->options.with_holders)
		find_holders(live);
}

bool live_diagnosis_take(struct live_diagnosis *live, const struct frame *frame)
{
	uint64_t windows = live->diagnosis.cases.windows;

	if (diagnosis_ends_before(&live->diagnosis, frame))
		end_window(live);
	if (diagnosis_add_frame(&live->diagnosis, frame))
		end_window(live);
	return live->diagnosis.cases.windows != windows;
}

void live_diagnosis_finish(struct live_diagnosis *live)
{
	if (live->diagnosis.window.seconds > 0)
		end_window(live);
}

static void add_holder(struct finding *finding, const struct holder *holder)
{
	bool holds = false;

	for (size_t i = 0; i < finding->device_count; i++)
		holds |= strcmp(finding->devices[i].address, holder->address) == 0;
	for (size_t i = 0; holds && i < finding->holder_count; i++)
		holds = finding->holders[i].pid != holder->pid;
	if (!holds)
		return;
	finding->holders =
		reallocate(finding->holders, finding->holder_count + 1, sizeof(*finding->holders));
	finding->holders[finding->holder_count++] =
		(struct finding_holder){ holder->pid, holder->owner };
}

void live_diagnosis_conclude(const struct live_diagnosis *live, struct findings *findings)
{
	const struct holders *holders = &live->holders;

	diagnosis_conclude(&live->diagnosis, findings);

	/* Those that have the device itself open come before those that only have a file on it. */
	for (size_t i = 0; i < findings->count; i++)
		for (int has_node = 1; has_node >= 0; has_node--)
			for (size_t n = 0; n < holders->count; n++)
				if (holders->items[n].has_node == has_node)
					add_holder(&findings->items[i], &holders->items[n]);
	if (holders->refused)
		findings_add_unchecked(findings, "holders",
				       "only root can see what other users' processes hold", NULL);
}

const struct snapshot *live_diagnosis_snapshot(const struct live_diagnosis *live)
{
	return &live->latest;
}

void live_diagnosis_close(struct live_diagnosis *live)
{
	if (!live)
		return;
	diagnosis_release(&live->diagnosis);
	host_watch_release(&live->watch);
	snapshot_release(&live->first);
	snapshot_release(&live->previous);
	snapshot_release(&live->latest);
	free(live->open_devices.items);
	free(live->holders.items);
	text_free(&live->searched);
	free(live);
}
