// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Each backend numbers the nodes in its own way. A subscription therefore takes the backend of the
 * latest connection, even if the module has been loaded or unloaded since.
 */
#include <stdatomic.h>

#include "choice.h"
#include "last_error.h"

static const struct backend_ops *_Atomic chosen, *_Atomic latest;

int pcmon_choose_backend(enum pcmon_backend backend)
{
	if (backend != PCMON_BACKEND_AUTO && backend != PCMON_BACKEND_MODULE &&
	    backend != PCMON_BACKEND_PERF)
		return pcmon_fail(EINVAL, "there is no backend %d", backend);
	chosen = backend == PCMON_BACKEND_AUTO	 ? NULL :
		 backend == PCMON_BACKEND_MODULE ? &netlink_backend :
						   &perf_backend;
	latest = NULL;
	return 0;
}

static int make_state(const struct backend_ops *backend, bool connect, void **state)
{
	return connect ? backend->connect(state) : backend->open(state);
}

/* @backend is NULL for the module if it is loaded, and otherwise perf. */
static int make(const struct backend_ops **backend, bool connect, void **state)
{
	int error;

	if (*backend)
		return make_state(*backend, connect, state);
	*backend = &netlink_backend;
	error = make_state(*backend, connect, state);
	if (error != -ENOENT)
		return error;
	*backend = &perf_backend;
	error = make_state(*backend, connect, state);
	if (error == -ENOENT)
		return pcmon_fail(
			ENOENT,
			"Linux has no uncore PMUs here, and the pcmon kernel module is not loaded");
	return error;
}

int choice_connect(const struct backend_ops **backend, void **state)
{
	int error;

	*backend = chosen;
	error = make(backend, true, state);
	if (!error)
		latest = *backend;
	return error;
}

int choice_open(const struct backend_ops **backend, void **state)
{
	*backend = chosen;
	if (!*backend)
		*backend = latest;
	return make(backend, false, state);
}
