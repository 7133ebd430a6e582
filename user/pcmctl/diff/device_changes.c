// SPDX-License-Identifier: GPL-2.0-only
/* Pairs the endpoints of two snapshots, and compares what both know of each. */
#include "device_changes.h"
#include "util/memory.h"

/* The ways to recognise an endpoint in the other snapshot, from the surest. */
enum likeness {
	SAME_ADDRESS_AND_MODEL,
	SAME_NAMES_AND_MODEL, /* it has moved */
	SAME_ADDRESS, /* it was replaced */
	LIKENESSES,
};

/* Something that a function may have. @describe appends it, or nothing if it is unknown. */
struct property {
	const char *name;
	void (*describe)(struct text *text, const struct function_state *state);
};

static void describe_model(struct text *text, const struct function_state *state)
{
	text_add(text, state->device.name);
}

static void describe_address(struct text *text, const struct function_state *state)
{
	text_add(text, state->device.address);
}

static void describe_driver(struct text *text, const struct function_state *state)
{
	text_add(text, *state->device.driver ? state->device.driver : "none");
}

static void describe_payload(struct text *text, const struct function_state *state)
{
	if (state->settings.payload)
		text_printf(text, "%u B", state->settings.payload);
}

static void describe_read_request(struct text *text, const struct function_state *state)
{
	if (state->settings.read_request)
		text_printf(text, "%u B", state->settings.read_request);
}

static void describe_iommu(struct text *text, const struct function_state *state)
{
	text_add(text, state->iommu);
}

static void describe_numa_node(struct text *text, const struct function_state *state)
{
	if (state->numa_node != PCI_UNKNOWN)
		text_printf(text, "%d", state->numa_node);
}

static void describe_line_rate(struct text *text, const struct function_state *state)
{
	if (state->line_rate > 0)
		text_printf(text, "%g Gbit/s", state->line_rate * 8 / 1e9);
}

static void describe_link(struct text *text, const struct function_state *state)
{
	if (state->flags & FUNCTION_FACES_DOWN && state->link.width)
		text_link(text, state->link.speed, state->link.width);
}

static void describe_acs(struct text *text, const struct function_state *state)
{
	if (state->settings.acs != READING_FAILED)
		text_add(text, state->settings.redirects ? "on" : "off");
}

static const struct property endpoint_properties[] = {
	{ "model", describe_model },
	{ "address", describe_address },
	{ "driver", describe_driver },
	{ "payload", describe_payload },
	{ "read_request", describe_read_request },
	{ "iommu", describe_iommu },
	{ "numa_node", describe_numa_node },
	{ "line_rate", describe_line_rate },
};

static const struct property port_properties[] = {
	{ "link", describe_link },
	{ "acs_redirect", describe_acs },
};

static bool is_endpoint(const struct function_state *state)
{
	return !(state->flags & FUNCTION_BRIDGE);
}

static bool are_alike(const struct device *a, const struct device *b, enum likeness likeness)
{
	if (likeness != SAME_ADDRESS && strcmp(a->name, b->name) != 0)
		return false;
	if (likeness == SAME_NAMES_AND_MODEL)
		return *a->kernel_names && strcmp(a->kernel_names, b->kernel_names) == 0;
	return strcmp(a->address, b->address) == 0;
}

static void pair_endpoints(struct device_changes *changes, enum likeness likeness)
{
	const struct snapshot *before = changes->snapshots[BEFORE];
	const struct snapshot *after = changes->snapshots[AFTER];

	for (size_t a = 0; a < after->count; a++) {
		const struct function_state *later = &after->functions[a];

		for (size_t b = 0;
		     is_endpoint(later) && !changes->partners[AFTER][a] && b < before->count; b++) {
			const struct function_state *earlier = &before->functions[b];

			if (!changes->partners[BEFORE][b] && is_endpoint(earlier) &&
			    are_alike(&earlier->device, &later->device, likeness)) {
				changes->partners[BEFORE][b] = later;
				changes->partners[AFTER][a] = earlier;
			}
		}
	}
}

static void add_change(struct device_changes *changes, struct device_change change)
{
	changes->items = reallocate(changes->items, changes->count + 1, sizeof(change));
	changes->items[changes->count++] = change;
}

/* Linux and the module list the same devices only among those that move data. */
static void add_unpaired(struct device_changes *changes, enum side_index side, const char *what)
{
	const struct snapshot *snapshot = changes->snapshots[side];
	bool same_source =
		!changes->snapshots[BEFORE]->time_ns == !changes->snapshots[AFTER]->time_ns;

	for (size_t i = 0; i < snapshot->count; i++) {
		const struct function_state *state = &snapshot->functions[i];

		if (is_endpoint(state) && !changes->partners[side][i] &&
		    (same_source || pci_class_moves_data(state->class)))
			add_change(changes, (struct device_change){ .device = &state->device,
								    .what = what });
	}
}

/* Adds @change, completed with the property, if both sides know that and it differs. */
static void compare_property(struct device_changes *changes, struct device_change change,
			     const struct property *property, const struct function_state *before,
			     const struct function_state *after)
{
	struct text earlier = { 0 }, later = { 0 };

	property->describe(&earlier, before);
	property->describe(&later, after);
	if (earlier.length && later.length &&
	    strcmp(text_string(&earlier), text_string(&later)) != 0) {
		change.what = property->name;
		change.values[BEFORE] = earlier.data;
		change.values[AFTER] = later.data;
		add_change(changes, change);
		return;
	}
	text_free(&earlier);
	text_free(&later);
}

/* A port is compared once, with the first endpoint below it. @is_compared marks those of AFTER. */
static void compare_endpoint(struct device_changes *changes, const struct function_state *before,
			     const struct function_state *after, bool *is_compared)
{
	const struct snapshot *snapshot = changes->snapshots[AFTER];
	struct device_change change = { .device = &after->device };

	for (size_t i = 0; i < ARRAY_SIZE(endpoint_properties); i++)
		compare_property(changes, change, &endpoint_properties[i], before, after);
	for (bool is_own = true;; is_own = false) {
		before = snapshot_parent(changes->snapshots[BEFORE], before);
		after = snapshot_parent(snapshot, after);
		if (!before || !after || is_compared[after - snapshot->functions])
			return;
		is_compared[after - snapshot->functions] = true;
		change.bridge = is_own ? NULL : after->device.address;
		for (size_t i = 0; i < ARRAY_SIZE(port_properties); i++)
			compare_property(changes, change, &port_properties[i], before, after);
	}
}

void device_changes_find(struct device_changes *changes, const struct snapshot *before,
			 const struct snapshot *after)
{
	bool *is_compared;

	changes->snapshots[BEFORE] = before;
	changes->snapshots[AFTER] = after;
	changes->partners[BEFORE] = allocate(before->count, sizeof(void *));
	changes->partners[AFTER] = allocate(after->count, sizeof(void *));
	if ((!before->time_ns && !before->count) || (!after->time_ns && !after->count)) {
		changes->caveat =
			"Devices, links and settings: a recording has no list of devices.";
		return;
	}
	if (!before->time_ns || !after->time_ns)
		changes->caveat = "Most settings of devices: a recording is of an older format.";
	for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
		pair_endpoints(changes, likeness);
	add_unpaired(changes, BEFORE, "went");
	add_unpaired(changes, AFTER, "came");
	is_compared = allocate(after->count, sizeof(bool));
	for (size_t i = 0; i < after->count; i++)
		if (changes->partners[AFTER][i])
			compare_endpoint(changes, changes->partners[AFTER][i], &after->functions[i],
					 is_compared);
	free(is_compared);
}

const char *device_changes_other_address(const struct device_changes *changes, enum side_index side,
					 const char *address)
{
	const struct snapshot *snapshot = changes->snapshots[side];
	const struct function_state *state = snapshot_find(snapshot, address);

	state = state ? changes->partners[side][state - snapshot->functions] : NULL;
	return state ? state->device.address : address;
}

void device_changes_release(struct device_changes *changes)
{
	for (size_t side = 0; side < SIDES; side++) {
		for (size_t i = 0; i < changes->count; i++)
			free(changes->items[i].values[side]);
		free(changes->partners[side]);
	}
	free(changes->items);
}
