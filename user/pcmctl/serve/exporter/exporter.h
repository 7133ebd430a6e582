/* SPDX-License-Identifier: GPL-2.0-only */
/* 'pcmctl serve': the Prometheus exporter, a front end of the server. */
#ifndef PCMCTL_SERVE_EXPORTER_EXPORTER_H
#define PCMCTL_SERVE_EXPORTER_EXPORTER_H

/* @argv[0] is the name of the subcommand. Returns an exit status. */
int exporter_run(int argc, char **argv);

#endif
