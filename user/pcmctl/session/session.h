/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session counts the chosen views on the live machine, and turns each sample into a frame.
 *
 * Open a session, poll session_fd(), call session_read(), and pass each sample's session_frame() to
 * a format. run_loop.h does all of that for a subcommand that needs no event loop of its own. The
 * calls that can fail print the reason, and return 0 or an exit status.
 */
#ifndef PCMCTL_SESSION_SESSION_H
#define PCMCTL_SESSION_SESSION_H

#include "session_options.h"

struct session;
struct rows;

/* Checks the options and starts counting. @options must outlive the session. */
int session_open(const struct session_options *options, struct session **opened);
/*
 * These do the work of session_open() in two steps. After the first, nothing is counted yet, but
 * the frame of session_rows() has its fields.
 */
int session_prepare(const struct session_options *options, struct session **opened);
int session_start(struct session *session);
/* Frees the session. Call it even if opening failed. */
void session_close(struct session *session);

/* Poll this descriptor for POLLIN, unless session_buffered() says that a sample is ready. */
int session_fd(const struct session *session);
bool session_buffered(const struct session *session);
/*
 * Sets @sample to the next sample, or to NULL if none has arrived. The call never blocks. The
 * sample is valid until the next call.
 */
int session_read(struct session *session, const struct pcmon_sample **sample);
/*
 * Returns the latest sample as a frame of rates, or of totals since the start. Each call overwrites
 * the same frame. Totals depend on the rates, so a caller that wants totals must first fetch the
 * rates of every sample exactly once.
 */
const struct frame *session_frame(struct session *session, bool totals);
/* Asks for an extra sample now. It arrives with its member @requested set. */
int session_request_sample(struct session *session);

/* The sample and the rows behind the latest frame, for a caller that keeps its own totals. */
const struct pcmon_sample *session_sample(const struct session *session);
const struct rows *session_rows(const struct session *session);
/* Returns the connection to the module, or NULL if no view needs the module. */
struct pcmon *session_connection(const struct session *session);

#endif
