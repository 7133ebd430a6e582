// SPDX-License-Identifier: LGPL-2.1-or-later
/* The lists that pcmon_get_*() return: arrays of separately allocated structs, ending with NULL. */
#include <stdlib.h>
#include <string.h>

#include "pcmon.h"

void pcmon_list_free(void *list)
{
	for (void **item = list; item && *item; item++)
		free(*item);
	free(list);
}

const struct pcmon_metric *pcmon_metric_find(struct pcmon_metric *const *list, const char *name)
{
	for (; list && *list; list++)
		if (strcmp((*list)->name, name) == 0)
			return *list;
	return NULL;
}
