/* SPDX-License-Identifier: GPL-2.0-only */
/* Frames from the live machine, for a caller that does its own waiting. engine.h waits too. */
#ifndef PCMCTL_SESSION_SESSION_H
#define PCMCTL_SESSION_SESSION_H

#include "session_options.h"

struct feed;
struct rows;

/* Checks the request and starts counting. @options must outlive the feed. */
int feed_open(const struct feed_options *options, struct feed **opened);
/* The same in two steps. After the first, the frame of feed_rows() has its fields. */
int feed_plan(const struct feed_options *options, struct feed **opened);
int feed_start(struct feed *feed);
/* Needed even after a failure. */
void feed_close(struct feed *feed);

/* To poll for POLLIN, unless feed_buffered(). */
int feed_fd(const struct feed *feed);
bool feed_buffered(const struct feed *feed);
/* Never waits. Sets @sample, which is valid until the next call, or NULL if none has come. */
int feed_read(struct feed *feed, const struct pcmon_sample **sample);
/*
 * That sample as rates, or as totals since the start. Both come in the same frame. Totals build on
 * the rates, so a caller that wants them must first take the rates of every sample, once.
 */
const struct frame *feed_frame(struct feed *feed, bool totals);
/* Asks for an extra sample, which comes marked as requested. */
int feed_request_sample(struct feed *feed);

/* What is behind the latest frame, for a caller that keeps totals of its own. */
const struct pcmon_sample *feed_sample(const struct feed *feed);
const struct rows *feed_rows(const struct feed *feed);
/* NULL if no view needs the module. */
struct pcmon *feed_connection(const struct feed *feed);

#endif
