/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The two front ends of the HTTP server. pcmctl passes one of these names as the first argument of
 * pcmctl-serve, to choose which of them runs.
 */
#ifndef PCMCTL_SERVE_FRONT_ENDS_H
#define PCMCTL_SERVE_FRONT_ENDS_H

#define EXPORTER_COMMAND "serve"
#define SENSOR_SERVER "pcm-sensor-server"
/* This and the name of a backend may come before either. */
#define BACKEND_FIRST "--backend"

#endif
