// SPDX-License-Identifier: GPL-2.0-only
#include "view.h"

const struct view *const views[] = {
	&pcie_view,
	NULL,
};

const struct view *view_find(const char *name)
{
	for (const struct view *const *view = views; *view; view++)
		if (strcmp((*view)->name, name) == 0)
			return *view;
	return NULL;
}

const struct column *view_find_column(const struct view *view, const char *name)
{
	for (size_t i = 0; i < view->column_count; i++)
		if (strcmp(view->columns[i].name, name) == 0)
			return &view->columns[i];
	return NULL;
}
