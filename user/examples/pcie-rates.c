// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints, for three seconds, how fast the devices on each port write to memory.
 *
 *	cc pcie-rates.c $(pkg-config --cflags --libs libpcmon)
 */
#include <pcmon.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "pcie-rates: %s\n", pcmon_last_error());
		exit(1);
	}
}

int main(void)
{
	struct pcmon_subscription *subscription;
	const struct pcmon_metric *metric;
	struct pcmon_topology *topology;
	struct pcmon_metric **metrics;
	struct pcmon *pcmon;

	check(pcmon_connect(&pcmon));
	check(pcmon_get_metrics(pcmon, &metrics));
	check(pcmon_get_topology(pcmon, &topology));

	/* Ask for one sample a second, of one metric, on every port. */
	check(pcmon_subscription_new(1000000000, &subscription));
	check(pcmon_subscription_add(subscription, "inbound_write", PCMON_MODE_SHARED, NULL, 0));
	check(pcmon_subscription_start(subscription));
	metric = pcmon_metric_find(metrics, "inbound_write");

	for (int second = 0; second < 3; second++) {
		const struct pcmon_sample *sample;

		check(pcmon_subscription_read(subscription, -1, &sample));
		/* After a hot-plug, the series may name nodes that the old topology lacks. */
		if (sample->generation != pcmon_topology_generation(topology)) {
			pcmon_topology_free(topology);
			check(pcmon_get_topology(pcmon, &topology));
		}
		for (uint32_t i = 0; i < sample->series_count; i++) {
			const struct pcmon_series *series = sample->series[i];
			const struct pcmon_node *node = pcmon_topology_find(topology, series->node);
			struct pcmon_value rate;

			pcmon_series_rate(series, metric, node, &rate);
			if (node && rate.status != PCMON_STATUS_UNAVAILABLE)
				printf("socket %u %s: %.0f B/s, %s\n", node->socket, node->name,
				       rate.value, pcmon_status_name(rate.status));
		}
	}

	pcmon_subscription_free(subscription);
	pcmon_topology_free(topology);
	pcmon_list_free(metrics);
	pcmon_disconnect(pcmon);
	return 0;
}
