// SPDX-License-Identifier: GPL-2.0-only
/* Divides a collector's inputs into sources, and runs their passes; see source.h. */

#include "hw/box_update.h"
#include "memory.h"
#include "source.h"

/* A pass that follows the time slices reads one box in this many, for the sake of its self-check. */
#define CHECK_ONE_BOX_IN 16

#define for_each_source(source, sources) \
	for (source = (sources)->items; source < (sources)->items + (sources)->count; source++)

static struct pcmon_source *source_of(struct pcmon_job *job)
{
	return container_of(job, struct pcmon_source, job);
}

static struct pcmon_box *next_box(struct pcmon_job *job)
{
	return source_of(job)->next->box;
}

/*
 * Each box goes through its event sets in an order of its own, so in one time slice every event is
 * on some of the boxes. The rotation job has just read them, and their counts stand for all boxes.
 */
static void take_latest_slice(const struct pcmon_source *source, struct pcmon_box *box, u64 now)
{
	if (box->schedule->mux.steady || box->schedule->has_unplaced || box->socket->offline ||
	    (box->index + source->rotation_passes) % CHECK_ONE_BOX_IN == 0)
		pcmon_box_sample(box, now);
	pcmon_box_end_rotation(box);
}

static bool source_step(struct pcmon_job *job, u64 now)
{
	struct pcmon_source *source = source_of(job);
	struct pcmon_box *box = next_box(job);

	if (source->follows_slices && pcmon_box_rotates(box))
		take_latest_slice(source, box, now);
	else if (box->sampled_at < source->deadline)
		pcmon_box_sample(box, now);
	if (source->requested)
		pcmon_box_scale(box);
	source->next = pcmon_add_inputs(source->partial, source->first_series, source->next,
					source->end, source->deadline);
	if (source->next < source->end)
		return false;

	swap(source->partial, source->latest);
	source->next = NULL;
	job->due = PCMON_WAITING;
	if (source->awaited)
		source->sources->collector_job->due = now;
	source->awaited = false;
	return true;
}

static const struct pcmon_job_ops source_ops = { .peek = next_box, .step = source_step };

/* Whether one rotation of the source's boxes takes longer than the collector's period. */
static bool rotates_slowly(const struct pcmon_source *source, const struct pcmon_box_job *rotation,
			   u64 period)
{
	const struct pcmon_box *box = source->inputs->box;

	return pcmon_box_rotates(box) &&
	       rotation->job.load.least_period * box->schedule->mux.length > period;
}

static void begin_source(struct pcmon_source *source, const struct pcmon_record *record, u64 now)
{
	const struct pcmon_box_job *rotation =
		&pcmon_sampler_of(source->sources->set->socket)->rotations[PCMON_OTHER_BOXES];
	bool follows_slices = !record->awaited && rotates_slowly(source, rotation, record->period);
	struct pcmon_load *load = &source->job.load;
	bool awaited = record->awaited || (load->least_period <= record->period && !follows_slices);
	bool slowed = load->least_period > load->interval;

	/* It asks the budget only for the passes that it can make. */
	load->interval = follows_slices ? rotation->job.load.least_period :
					  source->sources->set->config->interval;
	if (!awaited &&
	    (source->next || (slowed && record->deadline < source->deadline + load->least_period)))
		return;

	/* Until the rotation job has ended a pass, few boxes or none have new counts. */
	if (follows_slices && (rotation->started || rotation->passes == source->rotation_passes))
		return;

	source->deadline = record->deadline;
	source->rotation_passes = rotation->passes;
	source->requested = record->requested;
	source->follows_slices = follows_slices;
	source->awaited = awaited;
	source->next = source->inputs;
	memset(source->partial, 0, source->series_count * sizeof(*source->partial));
	source->job.due = now;
}

/* Starts the passes that are due for a record that has just been begun. */
void pcmon_sources_begin(struct pcmon_sources *sources, const struct pcmon_record *record, u64 now)
{
	struct pcmon_source *source;

	for_each_source(source, sources)
		begin_source(source, record, now);
}

/* Adds each source's latest figures to the record. Returns false if it must still wait for one. */
bool pcmon_sources_finish(const struct pcmon_sources *sources, struct pcmon_record *record)
{
	const struct pcmon_source *source;
	unsigned int i;

	for_each_source(source, sources)
		if (source->awaited)
			return false;
	for_each_source(source, sources) {
		for (i = 0; i < source->series_count; i++) {
			struct pcmon_reading *reading = &record->readings[source->first_series + i];

			pcmon_totals_add(&reading->totals, &source->latest[i].totals);
			pcmon_reasons_merge(&reading->reasons, &source->latest[i].reasons);
			reading->level |= source->latest[i].level;
		}
	}
	return true;
}

/* Takes the totals of a box that has just been read, which stand until the first pass has ended. */
void pcmon_sources_set_baseline(struct pcmon_sources *sources, const struct pcmon_box *box)
{
	const struct pcmon_series_input *input;
	struct pcmon_source *source;

	for_each_source(source, sources)
		for (input = source->inputs; input < source->end; input++)
			if (input->box == box)
				pcmon_totals_add(
					&source->latest[input->series - source->first_series]
						 .totals,
					&input->hw_event->counts.totals);
}

void pcmon_sources_set_running(struct pcmon_sources *sources, bool running)
{
	struct pcmon_source *source;

	for_each_source(source, sources)
		pcmon_sampler_set_job(pcmon_sampler_of(sources->set->socket), &source->job,
				      running ? PCMON_WAITING : PCMON_NEVER);
}

static const struct cpudb_box_type *type_of(const struct pcmon_series_input *input)
{
	return input->box->type->counts_as ?: input->box->type;
}

/* Adds a source for the boxes of the same type as @inputs. The last source takes all the rest. */
static int add_source(struct pcmon_sources *sources, const struct pcmon_series_input *inputs)
{
	const struct pcmon_series_input *input, *end = pcmon_inputs_end(sources->set);
	struct pcmon_source *source = &sources->items[sources->count++];
	bool is_last = sources->count == PCMON_MAX_SOURCES;
	u16 first = U16_MAX, last = 0;

	for (input = inputs; input < end && (is_last || type_of(input) == type_of(inputs));
	     input++) {
		first = min(first, input->series);
		last = max(last, input->series);
	}
	source->sources = sources;
	source->inputs = inputs;
	source->end = input;
	source->first_series = first;
	source->series_count = last - first + 1;
	pcmon_job_init(&source->job, &source_ops, sources->set->config->interval,
		       PCMON_WEIGHT_SOURCE);
	source->partial = pcmon_reader_calloc(source->series_count, sizeof(*source->partial));
	source->latest = pcmon_reader_calloc(source->series_count, sizeof(*source->latest));
	return source->partial && source->latest ? 0 : -ENOMEM;
}

/*
 * The collector keeps the inputs on stacks, which come first. If it has none, nothing needs its
 * interval more than the rest, and it keeps all. Even after a failure, the caller must free them.
 */
int pcmon_sources_init(struct pcmon_sources *sources, const struct pcmon_series_set *set,
		       struct pcmon_job *collector_job)
{
	const struct pcmon_series_input *input = set->inputs, *end = pcmon_inputs_end(set);
	int err;

	sources->set = set;
	sources->collector_job = collector_job;
	sources->own_inputs = set->input_count;
	while (input < end && pcmon_box_is_stack(input->box))
		input++;
	if (!set->config->own_periods || input == set->inputs || input == end)
		return 0;

	sources->own_inputs = input - set->inputs;
	sources->items = pcmon_reader_calloc(PCMON_MAX_SOURCES, sizeof(*sources->items));
	if (!sources->items)
		return -ENOMEM;
	for (; input < end; input = sources->items[sources->count - 1].end) {
		err = add_source(sources, input);
		if (err)
			return err;
	}
	return 0;
}

void pcmon_sources_free(struct pcmon_sources *sources)
{
	struct pcmon_source *source;

	for_each_source(source, sources) {
		kvfree(source->partial);
		kvfree(source->latest);
	}
	kvfree(sources->items);
}
