/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef XEONSIM_COMMANDS_H
#define XEONSIM_COMMANDS_H

#include "request.h"

void sim_run_command(struct sim_request *request);

#endif
