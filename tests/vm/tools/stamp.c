// SPDX-License-Identifier: GPL-2.0-only
/* Copies stdin to stdout, and puts before each line the monotonic nanosecond that it came at. */
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"

int main(void)
{
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) >= 0)
		printf("%lld %s", monotonic_ns(), line);
	free(line);
	return ferror(stdin) || fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
