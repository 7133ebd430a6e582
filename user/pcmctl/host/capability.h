/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel lets this process do. */
#ifndef PCMCTL_HOST_CAPABILITY_H
#define PCMCTL_HOST_CAPABILITY_H

#include <stdbool.h>

/* Whether it has CAP_SYS_ADMIN in the host's user namespace, which raw events need. */
bool is_administrator(void);

#endif
