/* SPDX-License-Identifier: GPL-2.0-only */
/* Frames from the live machine, for a caller that does its own waiting. run_loop.h waits too. */
#ifndef PCMCTL_SESSION_SESSION_H
#define PCMCTL_SESSION_SESSION_H

#include "session_options.h"

struct session;
struct rows;

/* Checks the request and starts counting. @options must outlive the session. */
int session_open(const struct session_options *options, struct session **opened);
/* The same in two steps. After the first, the frame of session_rows() has its fields. */
int session_prepare(const struct session_options *options, struct session **opened);
int session_start(struct session *session);
/* Needed even after a failure. */
void session_close(struct session *session);

/* To poll for POLLIN, unless session_buffered(). */
int session_fd(const struct session *session);
bool session_buffered(const struct session *session);
/* Never waits. Sets @sample, which is valid until the next call, or NULL if none has come. */
int session_read(struct session *session, const struct pcmon_sample **sample);
/*
 * That sample as rates, or as totals since the start. Both come in the same frame. Totals build on
 * the rates, so a caller that wants them must first take the rates of every sample, once.
 */
const struct frame *session_frame(struct session *session, bool totals);
/* Asks for an extra sample, which comes marked as requested. */
int session_request_sample(struct session *session);

/* What is behind the latest frame, for a caller that keeps totals of its own. */
const struct pcmon_sample *session_sample(const struct session *session);
const struct rows *session_rows(const struct session *session);
/* NULL if no view needs the module. */
struct pcmon *session_connection(const struct session *session);

#endif
