// SPDX-License-Identifier: GPL-2.0-only
/* Holds samples back, and spreads each multiplexed value over its time; see gaps.h. */
#include <math.h>

#include "formulas.h"
#include "gaps.h"
#include "util/memory.h"

/*
 * If the held samples outgrow this, the oldest is passed on with its gaps. The limit allows for
 * many rotations on any machine.
 */
#define MOST_HELD_BYTES (64 << 20)

#define LONG_SAMPLE_NS (10 * NS_PER_MS)
/* A value with nearly full coverage had its box read this close to the end of the sample. */
#define NEARLY_FULL_COVERAGE 0.99
#define READ_SKEW_NS (NS_PER_MS / 4)
/* A tracked event has a time slice this often, and two more values follow well within HELD_NS. */
#define UNCONFIRMED_NS (30 * NS_PER_MS)
#define HELD_NS (100 * NS_PER_MS)
/* The module goes on tracking through a step that is under this share of the rate. */
#define LEAST_FALSE_STEP (1.0 / 32)
/* A rise gets a time slice at once, which confirms it or ends the tracking within these samples. */
#define UNCONFIRMED_SAMPLES 4

#define MEAN_REASON "it is the mean over several samples, since its counters cost too much to read"
#define CARRIED_REASON "the recording ended before it was counted again, so it is the last value"

/* A cell that comes straight from a series of the module, and is neither a sum nor derived. */
struct counted_cell {
	size_t row, field;
	uint64_t known_ns; /* its values so far cover the time up to this */
	struct pcmon_value latest; /* the latest of those values, if @has_value */
	bool has_value;
	uint64_t tracked_ns; /* the end of its last tracked sample, or 0 once that is settled */
};

/* A copy of a frame's rows, which lasts as long as a sample of that layout is held. */
struct held_layout {
	size_t references;
	struct frame frame;
	struct formulas formulas;
	struct counted_cell *cells;
	size_t cell_count;
};

struct held_sample {
	struct held_sample *earlier, *later;
	struct held_layout *layout;
	struct frame frame; /* its rows are those of @layout */
	bool *shown; /* one for each row */
	bool *changed; /* one for each cell: a gap was filled, so sums must be redone */
	struct pcmon_value values[]; /* one for each cell */
};

static struct row *copy_row(const struct frame *frame, const struct row *row)
{
	size_t size = sizeof(*row) + frame->field_count * sizeof(struct cell);
	struct row *copy = memcpy(allocate(1, size), row, size);

	copy->devices = allocate(row->device_count, sizeof(struct device));
	for (size_t i = 0; i < row->device_count; i++) {
		copy->devices[i] = row->devices[i];
		copy->devices[i].name = format_string("%s", row->devices[i].name);
		copy->devices[i].kernel_names = format_string("%s", row->devices[i].kernel_names);
		copy->devices[i].driver = format_string("%s", row->devices[i].driver);
	}
	return copy;
}

/* A peak, or the time above a threshold, belongs to one sample, and must not fill others. */
static bool is_about_peaks(const struct field *field)
{
	return field->section &&
	       (strcmp(field->section, "peak") == 0 || strcmp(field->section, "above") == 0);
}

static struct held_layout *copy_layout(const struct frame *frame)
{
	struct held_layout *layout = allocate(1, sizeof(*layout));
	struct row **rows = allocate(frame->row_count, sizeof(void *));

	layout->references = 1;
	layout->frame = *frame;
	layout->frame.topology = NULL;
	layout->frame.rows = rows;
	formulas_init(&layout->formulas, frame);
	layout->cells = allocate(frame->row_count * frame->field_count, sizeof(*layout->cells));
	for (size_t row = 0; row < frame->row_count; row++) {
		size_t parent = layout->formulas.parents[row];

		rows[row] = copy_row(frame, frame->rows[row]);
		rows[row]->parent = parent < row ? rows[parent] : NULL;
		for (size_t field = 0; field < frame->field_count; field++)
			if (layout->formulas.counted[cell_index(frame, row, field)] &&
			    !is_about_peaks(&frame->fields[field]))
				layout->cells[layout->cell_count++] =
					(struct counted_cell){ .row = row, .field = field };
	}
	return layout;
}

static void put_layout(struct held_layout *layout)
{
	if (!layout || --layout->references)
		return;
	frame_clear(&layout->frame);
	formulas_release(&layout->formulas);
	free(layout->cells);
	free(layout);
}

/*
 * Finds the cell of the @other layout that has the same series as a @cell of @own, or returns NULL.
 */
static const struct counted_cell *find_cell(const struct held_layout *other,
					    const struct held_layout *own,
					    const struct counted_cell *cell)
{
	uint32_t node = own->frame.rows[cell->row]->node;

	if (other == own)
		return cell;
	for (size_t i = 0; node && i < other->cell_count; i++)
		if (other->cells[i].field == cell->field &&
		    other->frame.rows[other->cells[i].row]->node == node)
			return &other->cells[i];
	return NULL;
}

/* Starts a new layout. A series goes on through a change of the rows, and so does any gap in it. */
static void follow_layout(struct gaps *gaps, const struct frame *frame)
{
	struct held_layout *layout = copy_layout(frame);

	for (size_t i = 0; gaps->oldest && gaps->layout && i < layout->cell_count; i++) {
		const struct counted_cell *before =
			find_cell(gaps->layout, layout, &layout->cells[i]);

		layout->cells[i].known_ns = before ? before->known_ns : frame->start_ns;
		if (before) {
			layout->cells[i].latest = before->latest;
			layout->cells[i].tracked_ns = before->tracked_ns;
		}
	}
	put_layout(gaps->layout);
	gaps->layout = layout;
}

/*
 * Returns the time that a cell's value stands for, or 0 if it is taken to reach the sample's end.
 *
 * In a long sample that holds many rotations, the span is nearly the sample itself. Such a value
 * stays where it is. Spreading it would move bytes into a neighbouring sample that may have had
 * none.
 */
static uint64_t span_of(const struct gaps *gaps, const struct frame *frame, const struct cell *cell)
{
	uint64_t sample_ns = frame->end_ns - frame->start_ns;

	if (cell->value.status != PCMON_STATUS_ESTIMATED || gaps->hurried)
		return 0;
	if (sample_ns >= LONG_SAMPLE_NS && cell->span_ns < sample_ns + sample_ns / 2)
		return 0;
	return cell->span_ns;
}

static bool is_complete(const struct gaps *gaps, const struct frame *frame)
{
	for (size_t i = 0; i < gaps->layout->cell_count; i++) {
		const struct counted_cell *counted = &gaps->layout->cells[i];
		const struct cell *cell = &frame->rows[counted->row]->cells[counted->field];

		if (is_gap(&cell->value) || span_of(gaps, frame, cell))
			return false;
	}
	return true;
}

static size_t sample_size(const struct frame *frame)
{
	size_t cells = frame->row_count * frame->field_count;

	return sizeof(struct held_sample) + cells * (sizeof(struct pcmon_value) + sizeof(bool)) +
	       frame->row_count * sizeof(bool);
}

static void hold(struct gaps *gaps, const struct frame *frame)
{
	struct held_sample *sample = allocate(1, sample_size(frame));
	size_t cells = frame->row_count * frame->field_count;

	sample->layout = gaps->layout;
	sample->layout->references++;
	sample->frame = *frame;
	sample->frame.topology = NULL;
	sample->frame.rows = sample->layout->frame.rows;
	sample->changed = (bool *)&sample->values[cells];
	sample->shown = &sample->changed[cells];
	for (size_t row = 0; row < frame->row_count; row++) {
		sample->shown[row] = frame->rows[row]->shown;
		for (size_t field = 0; field < frame->field_count; field++)
			sample->values[cell_index(frame, row, field)] =
				frame->rows[row]->cells[field].value;
	}
	sample->earlier = gaps->latest;
	if (gaps->oldest)
		gaps->latest->later = sample;
	else
		gaps->oldest = sample;
	gaps->latest = sample;
	gaps->held_bytes += sample_size(frame);
}

static void drop_oldest(struct gaps *gaps)
{
	struct held_sample *sample = gaps->oldest;

	gaps->oldest = sample->later;
	if (gaps->oldest)
		gaps->oldest->earlier = NULL;
	else
		gaps->latest = NULL;
	gaps->held_bytes -= sample_size(&sample->frame);
	put_layout(sample->layout);
	free(sample);
}

/* Makes @mean, which covers @known_ns, the mean over that time and the @added_ns of @added. */
static void extend_mean(struct pcmon_value *mean, uint64_t known_ns,
			const struct pcmon_value *added, uint64_t added_ns)
{
	double weight = (double)added_ns / (double)(known_ns + added_ns);

	mean->value += weight * (added->value - mean->value);
	mean->coverage += weight * (added->coverage - mean->coverage);
	mean->flags |= added->flags;
	pcmon_value_degrade(mean, added->status, added->reason);
}

/*
 * An unattributed row is shown only while it has traffic. From then on it is a term of the sums in
 * every field, so all of those must be redone.
 */
static void show_row(struct held_sample *sample, size_t row)
{
	const struct frame *frame = &sample->frame;

	if (sample->shown[row] || frame->rows[row]->inputs_only)
		return;
	sample->shown[row] = true;
	for (size_t field = 0; field < frame->field_count; field++) {
		size_t index = cell_index(frame, row, field);

		sample->changed[index] |= sample->layout->formulas.counted[index];
	}
}

/* Gives @value to the held samples, for the time from the cell's known_ns to @end_ns. */
static void spread(struct gaps *gaps, const struct counted_cell *cell,
		   const struct pcmon_value *value, uint64_t end_ns)
{
	for (struct held_sample *sample = gaps->latest;
	     sample && sample->frame.end_ns > cell->known_ns; sample = sample->earlier) {
		const struct counted_cell *there = find_cell(sample->layout, gaps->layout, cell);
		const struct frame *frame = &sample->frame;
		uint64_t until_ns = end_ns < frame->end_ns ? end_ns : frame->end_ns;
		struct pcmon_value *held, before;
		size_t index;

		if (!there || until_ns <= frame->start_ns)
			continue;
		index = cell_index(frame, there->row, there->field);
		held = &sample->values[index];
		before = *held;
		if (cell->known_ns <= frame->start_ns)
			*held = *value;
		else if (value->status <= PCMON_STATUS_ESTIMATED)
			extend_mean(held, cell->known_ns - frame->start_ns, value,
				    until_ns - cell->known_ns);
		sample->changed[index] |=
			held->value != before.value || held->status != before.status;
		if (value->value > 0)
			show_row(sample, there->row);
	}
}

static bool is_tracked(const struct pcmon_value *value)
{
	return value->status == PCMON_STATUS_ESTIMATED && coverage_is_tracked(value->coverage);
}

/* Returns a held sample's value of a cell of the latest layout, or NULL if it has none. */
static struct pcmon_value *held_value(const struct gaps *gaps, struct held_sample *sample,
				      const struct counted_cell *cell)
{
	cell = find_cell(sample->layout, gaps->layout, cell);
	return cell ? &sample->values[cell_index(&sample->frame, cell->row, cell->field)] : NULL;
}

/* Returns the sample in which the cell's tracked value began to leave @level, or NULL. */
static struct held_sample *find_step(const struct gaps *gaps, const struct counted_cell *cell,
				     double level)
{
	unsigned int seen = 0;
	double step = 0;

	for (struct held_sample *sample = gaps->latest;
	     sample && sample->frame.end_ns + UNCONFIRMED_NS >= cell->tracked_ns;
	     sample = sample->earlier) {
		const struct pcmon_value *value = held_value(gaps, sample, cell);

		if (sample->frame.end_ns > cell->tracked_ns)
			continue;
		if (!value || value->status != PCMON_STATUS_ESTIMATED)
			break;
		/* The very last sample may lie within the time slice that ended the tracking. */
		if (++seen <= 2 && fabs(value->value - level) > step)
			step = fabs(value->value - level);
		if (seen >= 2 && fabs(value->value - level) <= step / 8)
			return step > level * LEAST_FALSE_STEP ? sample : NULL;
	}
	return NULL;
}

/*
 * A step in other traffic, such as peer writes, passes for a step of a tracked value until the next
 * time slice. The module then stops tracking. If the first value that is @scaled by time alone is
 * back at the level from before the step, the step was false, and this takes it out.
 */
static void undo_false_step(struct gaps *gaps, const struct counted_cell *cell,
			    const struct pcmon_value *scaled)
{
	for (struct held_sample *sample = find_step(gaps, cell, scaled->value);
	     sample && sample->frame.end_ns <= cell->known_ns; sample = sample->later) {
		struct pcmon_value *value = held_value(gaps, sample, cell);

		if (value) {
			*value = *scaled;
			sample->changed[value - sample->values] = true;
		}
	}
}

static double keep_between(double value, double one_end, double other_end)
{
	return fmin(fmax(value, fmin(one_end, other_end)), fmax(one_end, other_end));
}

/* Returns the sample before the cell's unconfirmed ones, or NULL unless all have estimates. */
static struct held_sample *find_confirmed(const struct gaps *gaps, const struct counted_cell *cell)
{
	unsigned int seen = 0;

	for (struct held_sample *sample = gaps->latest; sample; sample = sample->earlier) {
		const struct pcmon_value *value = held_value(gaps, sample, cell);

		if (sample->frame.end_ns > cell->tracked_ns)
			continue;
		if (!value || value->status != PCMON_STATUS_ESTIMATED)
			break;
		if (seen++ == UNCONFIRMED_SAMPLES)
			return sample;
	}
	return NULL;
}

/*
 * The event may have changed together with the other traffic, so that no earlier sample has the new
 * @level. This keeps the last tracked samples between the value from before them and that level,
 * or the first scaled value if that has got only part of the way.
 */
static void undo_overshoot(struct gaps *gaps, const struct counted_cell *cell, double level)
{
	struct held_sample *sample = find_confirmed(gaps, cell);
	double before;

	if (!sample)
		return;
	before = held_value(gaps, sample, cell)->value;
	level = keep_between(cell->latest.value, before, level);
	for (; sample && sample->frame.end_ns <= cell->tracked_ns; sample = sample->later) {
		struct pcmon_value *value = held_value(gaps, sample, cell);

		value->value = keep_between(value->value, before, level);
		sample->changed[value - sample->values] = true;
	}
}

/* The first value after a tracked one may itself be partly tracked, so the second one decides. */
static void follow_tracking(struct gaps *gaps, struct counted_cell *cell, const struct frame *frame,
			    const struct pcmon_value *value)
{
	if (is_tracked(value) && !gaps->hurried &&
	    frame->end_ns - frame->start_ns < LONG_SAMPLE_NS) {
		cell->tracked_ns = frame->end_ns;
	} else if (cell->tracked_ns && !is_tracked(&cell->latest)) {
		if (value->status == PCMON_STATUS_ESTIMATED) {
			undo_false_step(gaps, cell, value);
			undo_overshoot(gaps, cell, value->value);
		}
		cell->tracked_ns = 0;
	}
}

/*
 * Whether a value that ends at @end_ns was read for this sample. If the small difference counted,
 * each sample would get a part of the next one's bytes.
 */
static bool ends_with_sample(const struct frame *frame, const struct cell *cell, uint64_t end_ns)
{
	uint64_t rest_ns = frame->end_ns - end_ns;

	return cell->value.coverage > NEARLY_FULL_COVERAGE && rest_ns < READ_SKEW_NS &&
	       rest_ns < (frame->end_ns - frame->start_ns) / 4;
}

/*
 * Takes a cell's value from a new frame, and fills the gap before it. A span begins where the
 * previous one ended. The first may have begun before the first sample, and is then cut off at its
 * sample's end.
 */
static void take_value(struct gaps *gaps, struct counted_cell *counted, const struct frame *frame)
{
	const struct row *row = frame->rows[counted->row];
	const struct cell *cell = &row->cells[counted->field];
	uint64_t span_ns = span_of(gaps, frame, cell), end_ns = frame->end_ns;
	struct pcmon_value value = cell->value;

	if (counted->known_ns < gaps->oldest->frame.start_ns)
		counted->known_ns = gaps->oldest->frame.start_ns;
	if (is_gap(&cell->value) && (row->shown || row->inputs_only || !gaps->hurried))
		return;
	if (span_ns && span_ns < end_ns - counted->known_ns &&
	    !ends_with_sample(frame, cell, counted->known_ns + span_ns))
		end_ns = counted->known_ns + span_ns;
	if (counted->known_ns < frame->start_ns)
		pcmon_value_degrade(&value, PCMON_STATUS_ESTIMATED, MEAN_REASON);
	if (counted->known_ns < frame->start_ns || end_ns < frame->end_ns)
		spread(gaps, counted, &value, end_ns);
	follow_tracking(gaps, counted, frame, &value);
	counted->known_ns = end_ns;
	counted->latest = value;
	counted->has_value = true;
}

static int pass_oldest(struct gaps *gaps)
{
	struct held_sample *sample = gaps->oldest;
	const struct frame *frame = &sample->frame;
	int status;

	for (size_t row = 0; row < frame->row_count; row++) {
		frame->rows[row]->shown = sample->shown[row];
		for (size_t field = 0; field < frame->field_count; field++)
			frame->rows[row]->cells[field].value =
				sample->values[cell_index(frame, row, field)];
	}
	formulas_apply(&sample->layout->formulas, frame, sample->changed);
	status = gaps->take(gaps->context, frame);
	drop_oldest(gaps);
	return status;
}

/* Gives each cell's last value to the samples after it, which are less than a rotation. */
static void fill_last_gaps(struct gaps *gaps)
{
	for (size_t i = 0; i < gaps->layout->cell_count; i++) {
		struct counted_cell *cell = &gaps->layout->cells[i];
		struct pcmon_value value = cell->latest;

		if (!cell->has_value || value.status > PCMON_STATUS_ESTIMATED)
			continue;
		value.status = PCMON_STATUS_ESTIMATED;
		value.reason = CARRIED_REASON;
		value.coverage = 0;
		for (struct held_sample *sample = gaps->latest;
		     sample && sample->layout == gaps->layout; sample = sample->earlier) {
			size_t index = cell_index(&sample->frame, cell->row, cell->field);

			if (!is_gap(&sample->values[index]))
				break;
			sample->values[index] = value;
			sample->changed[index] = true;
		}
	}
}

int gaps_flush(struct gaps *gaps)
{
	int status = 0;

	if (gaps->latest && !gaps->hurried)
		fill_last_gaps(gaps);
	while (!status && gaps->oldest)
		status = pass_oldest(gaps);
	return status;
}

static int hold_and_pass(struct gaps *gaps, const struct frame *frame)
{
	uint64_t known_ns = frame->end_ns;
	int status = 0;

	hold(gaps, frame);
	for (size_t i = 0; i < gaps->layout->cell_count; i++) {
		struct counted_cell *cell = &gaps->layout->cells[i];

		take_value(gaps, cell, frame);
		if (cell->known_ns < known_ns)
			known_ns = cell->known_ns;
		if (cell->tracked_ns && known_ns + HELD_NS > frame->end_ns)
			known_ns = frame->end_ns > HELD_NS ? frame->end_ns - HELD_NS : 0;
	}
	while (!status && gaps->oldest &&
	       (gaps->oldest->frame.end_ns <= known_ns || gaps->held_bytes > MOST_HELD_BYTES))
		status = pass_oldest(gaps);
	return status;
}

bool may_be_spread(const struct pcmon_value *value)
{
	return value->status == PCMON_STATUS_ESTIMATED &&
	       (value->coverage < 1 || (value->reason && strcmp(value->reason, MEAN_REASON) == 0));
}

static void forget_values(struct held_layout *layout)
{
	for (size_t i = 0; layout && i < layout->cell_count; i++) {
		layout->cells[i].has_value = false;
		layout->cells[i].tracked_ns = 0;
	}
}

int gaps_add(struct gaps *gaps, const struct frame *frame)
{
	/* A value must not be spread or carried across time that no sample covers. */
	if (frame->totals || frame->start_ns != gaps->end_ns) {
		int status = gaps_flush(gaps);

		if (status)
			return status;
		forget_values(gaps->layout);
	}
	if (frame->totals)
		return gaps->take(gaps->context, frame);
	gaps->end_ns = frame->end_ns;
	if (!gaps->layout || gaps->layout->frame.layout != frame->layout)
		follow_layout(gaps, frame);
	if (!gaps->oldest && is_complete(gaps, frame))
		return gaps->take(gaps->context, frame);
	return hold_and_pass(gaps, frame);
}

void gaps_release(struct gaps *gaps)
{
	while (gaps->oldest)
		drop_oldest(gaps);
	put_layout(gaps->layout);
	gaps->layout = NULL;
}
