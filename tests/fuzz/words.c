// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the parsers of single values that a user types, by giving the same string to each. */
#include <math.h>

#include "events/units.h"
#include "fuzz.h"
#include "model/filter.h"
#include "recording/trigger.h"
#include "report/bursts.h"
#include "serve/server/request.h"
#include "util/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *word = input_string(data, size), host[64];
	struct filter filter = { 0 };
	struct pci_address address;
	struct threshold threshold;
	struct trigger trigger;
	struct cpu_id cpu;
	const char *port;
	uint64_t number;
	double value;

	parse_duration(word, &number);
	cpu_id_parse(word, &cpu);
	require(!parse_unsigned(word, 1000, &number) || number <= 1000);
	require(!parse_quantity(word, &value) || (isfinite(value) && value >= 0));
	require(!parse_pci_address(word, &address) || (address.bus < 256 && address.devfn < 256));
	require(!threshold_parse(word, &threshold) || threshold.name_length <= strlen(word));
	require(trigger_parse(&trigger, word) || (*trigger.metric && isfinite(trigger.threshold)));
	require(!split_address(word, host, sizeof(host), &port) || *host);
	require(filter_add_sockets(&filter, word) || filter.socket_count);
	filter_release(&filter);
	free(word);
	return 0;
}
