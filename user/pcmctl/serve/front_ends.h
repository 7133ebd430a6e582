/* SPDX-License-Identifier: GPL-2.0-only */
/* The first argument of pcmctl-serve, with which pcmctl chooses what it serves. */
#ifndef PCMCTL_SERVE_FRONT_ENDS_H
#define PCMCTL_SERVE_FRONT_ENDS_H

#define EXPORTER_COMMAND "serve"
#define SENSOR_SERVER "pcm-sensor-server"

#endif
