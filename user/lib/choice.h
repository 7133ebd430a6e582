/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the backend of each new connection and subscription. */
#ifndef PCMON_CHOICE_H
#define PCMON_CHOICE_H

#include "backend.h"

/* Each sets @backend, and has it make @state. */
int choice_connect(const struct backend_ops **backend, void **state);
int choice_open(const struct backend_ops **backend, void **state);

#endif
