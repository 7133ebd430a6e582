/* SPDX-License-Identifier: GPL-2.0-only */
/* The checks of 'pcmctl doctor'. */
#ifndef PCMCTL_DOCTOR_CHECKS_H
#define PCMCTL_DOCTOR_CHECKS_H

/* Runs every check and prints the findings. Returns 1 if any of them is a problem, or else 0. */
int doctor_run_checks(void);

#endif
