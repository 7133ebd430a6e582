/* SPDX-License-Identifier: GPL-2.0-only */
/* The emulation of PCM's pcm-sensor-server, a front end of the server. */
#ifndef PCMCTL_SERVE_SENSOR_SENSOR_SERVER_H
#define PCMCTL_SERVE_SENSOR_SENSOR_SERVER_H

/* @argv[0] is the name of PCM's program. Returns an exit status. */
int sensor_server_run(int argc, char **argv);

#endif
