// SPDX-License-Identifier: GPL-2.0-only
/* Turns the readings of one device into its figures. See device_use.h. */
#include "device_use.h"
#include "model/device_metrics.h"

/* A slow link is under load once its traffic exceeds this share, as a port's is. */
#define LOADED_SHARE 0.05
/* Traffic above this share shows that the link was faster between two readings. */
#define OVERFULL_SHARE 1.25

static struct pcmon_value figure_of(double number, const char *why_unavailable)
{
	struct pcmon_value value = PCMON_VALUE_ZERO;

	value.value = number;
	if (why_unavailable)
		pcmon_value_degrade(&value, PCMON_STATUS_UNAVAILABLE, why_unavailable);
	return value;
}

static void add_up(struct device_use *use, enum device_figure figure, double seconds)
{
	struct rate_sum *sum = &use->sums[figure];
	struct pcmon_value amount = use->latest[figure];

	sum->seconds += seconds;
	if (amount.status == PCMON_STATUS_UNAVAILABLE)
		return;
	if (!sum->known_seconds)
		sum->sum = (struct pcmon_value)PCMON_VALUE_ZERO;
	sum->known_seconds += seconds;
	amount.value *= seconds;
	pcmon_value_add(&sum->sum, &amount);
}

static void take_errors(struct device_use *use, const struct aer_counts *aer, double seconds)
{
	static const char *const reasons[] = {
		[READING_FAILED] = "the AER counts of its path are unreadable",
		[READING_ABSENT] = "Linux has no AER counts for its path",
		[READING_DONE] = NULL,
	};
	struct pcmon_value before = use->latest[DEVICE_ERRORS_SO_FAR];
	struct pcmon_value *rate = &use->latest[DEVICE_ERRORS];
	double errors = 0;

	for (size_t i = 0; i < AER_SEVERITIES; i++)
		errors += (double)aer->errors[i];
	use->latest[DEVICE_ERRORS_SO_FAR] = figure_of(errors, reasons[aer->state]);
	*rate = use->latest[DEVICE_ERRORS_SO_FAR];
	if (seconds > 0 && errors >= before.value)
		rate->value = (rate->value - before.value) / seconds;
	else
		pcmon_value_degrade(rate, PCMON_STATUS_UNAVAILABLE,
				    "there is no earlier count of its errors to compare with");
	add_up(use, DEVICE_ERRORS, seconds);
}

/* Sets the figure @speed, and the width that follows it. */
static void take_mode(struct device_use *use, enum device_figure speed, const struct pci_link *link,
		      const char *why_unknown)
{
	struct link_mode mode = link ? link->now : (struct link_mode){ 0 };
	const char *reason = mode.width ? NULL : why_unknown;

	use->latest[speed] = figure_of(mode.speed * TRANSFERS_PER_MEGATRANSFER, reason);
	use->latest[speed + 1] = figure_of(mode.width, reason);
}

static double seconds_since(uint64_t *then_ns, uint64_t now_ns)
{
	double seconds = *then_ns ? (double)(now_ns - *then_ns) / NS_PER_S : 0;

	*then_ns = now_ns;
	return seconds;
}

void device_use_take_path(struct device_use *use, const struct pci_function *function,
			  uint64_t now_ns)
{
	double seconds = seconds_since(&use->path_ns, now_ns), before = use->link.capacity;
	struct pci_path path;

	pci_path_describe(&path, function);
	take_errors(use, &path.aer, seconds);
	take_mode(use, DEVICE_LINK_SPEED, function->link, path.why_unknown);
	take_mode(use, DEVICE_NARROWEST_SPEED, path.narrowest, path.why_unknown);
	use->latest[DEVICE_NUMA_NODE] =
		figure_of(function->numa_node,
			  function->numa_node == PCI_UNKNOWN ? "its NUMA node is unknown" : NULL);

	use->link = (struct link){ 0 };
	if (path.narrowest)
		use->link = (struct link){
			.speed = function->link->now.speed,
			.width = function->link->now.width,
			.capacity = pci_link_capacity(path.narrowest, path.narrowest->now),
		};
	use->capacity = before > use->link.capacity ? before : use->link.capacity;
	use->slow_capacity = !seconds || use->last_slow_capacity ? path.slow_capacity : 0;
	use->last_slow_capacity = path.slow_capacity;
	use->link_flags = path.flags;
}

static void take_share(struct device_use *use, enum direction way, double payload_rate)
{
	const struct pcmon_value *narrowest = &use->latest[DEVICE_NARROWEST_WIDTH];
	struct pcmon_value *share = &use->latest[DEVICE_SHARES + way];

	*share = use->latest[DEVICE_BYTES + way];
	if (narrowest->status == PCMON_STATUS_UNAVAILABLE)
		pcmon_value_degrade(share, PCMON_STATUS_UNAVAILABLE, narrowest->reason);
	else
		share->value = payload_rate > use->capacity ? 1 : payload_rate / use->capacity;
}

void device_use_take_counts(struct device_use *use, const struct endpoint *endpoint,
			    uint64_t now_ns)
{
	double seconds = seconds_since(&use->counts_ns, now_ns), load = 0;

	for (enum direction way = 0; way < DIRECTIONS; way++) {
		double payload_rate = endpoint_payload_rate(endpoint, way);

		use->latest[DEVICE_BYTES + way] = endpoint->rates[way];
		take_share(use, way, payload_rate);
		add_up(use, DEVICE_BYTES + way, seconds);
		add_up(use, DEVICE_SHARES + way, seconds);
		if (payload_rate > load)
			load = payload_rate;
	}
	use->flags = use->link_flags & PCMON_LINK_NARROW_UPSTREAM ? ROW_LINK_NARROW_UPSTREAM : 0;
	if ((use->link_flags & PCMON_LINK_DEGRADED) || (load > LOADED_SHARE * use->slow_capacity &&
							load < OVERFULL_SHARE * use->slow_capacity))
		use->flags |= ROW_LINK_DEGRADED;
	use->all_flags |= use->flags;
}

struct pcmon_value device_use_total(const struct device_use *use, enum device_figure figure)
{
	const struct rate_sum *sum;
	struct pcmon_value total;

	if (figure >= DEVICE_RATES || !use->sums[figure].known_seconds)
		return use->latest[figure];
	sum = &use->sums[figure];
	total = sum->sum;
	if (figure >= DEVICE_SHARES && figure < DEVICE_ERRORS)
		total.value /= sum->known_seconds;
	if (sum->known_seconds < sum->seconds) {
		pcmon_value_degrade(&total, PCMON_STATUS_DISTURBED,
				    "it leaves out some time in which it could not be read");
		total.coverage = sum->known_seconds / sum->seconds;
	}
	return total;
}
