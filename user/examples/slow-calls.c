// SPDX-License-Identifier: GPL-2.0-only
/*
 * A request handler that is sometimes slow, because its buffer was given back to the kernel and
 * has to be faulted in again. Run "slow-calls calls.csv", then "pcmctl regions calls.csv".
 */
#include <pcmon_regions.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define EVENTS "task-clock,context-switches,cpu-migrations,page-faults,major-faults"
#define REQUESTS 2000
#define TRIM_EVERY 40
#define BUFFER_BYTES (64 * 4096UL)

static void handle_request(volatile char *buffer)
{
	for (size_t i = 0; i < BUFFER_BYTES; i += 64)
		buffer[i] = (char)i;
}

static int serve(struct pcmon_regions *regions, char *buffer)
{
	int error = 0;

	for (int request = 0; request < REQUESTS && !error; request++) {
		if (request % TRIM_EVERY == 0)
			madvise(buffer, BUFFER_BYTES, MADV_DONTNEED);
		error = pcmon_region_begin(regions, "handle_request");
		if (error)
			break;
		handle_request(buffer);
		error = pcmon_region_end(regions);
	}
	return error;
}

int main(int argc, char **argv)
{
	static _Alignas(4096) char buffer[BUFFER_BYTES];
	struct pcmon_regions *regions;
	int error;

	if (argc < 2 || argc > 3 || argv[1][0] == '-') {
		fputs("Usage: slow-calls FILE.csv [EVENT,...]\n", stderr);
		return 2;
	}
	error = pcmon_regions_open(argv[1], argc > 2 ? argv[2] : EVENTS, &regions);
	if (!error) {
		if (pcmon_regions_user_only(regions))
			fputs("slow-calls: counting in user space alone\n", stderr);
		error = serve(regions, buffer);
	}
	if (pcmon_regions_close(regions) || error) {
		fprintf(stderr, "slow-calls: %s\n", pcmon_last_error());
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
