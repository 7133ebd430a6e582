/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads frames from a recording. A function that returns int prints why it failed, and returns an
 * exit status.
 */
#ifndef PCMCTL_RECORDING_READER_H
#define PCMCTL_RECORDING_READER_H

#include <stdio.h>

#include "info.h"

struct recording;

/* "-" is stdin. Sets @opened to NULL if it fails. A file cut before its first sample still opens. */
int recording_open(const char *path, struct recording **opened);
/* The same for a stream at its start, which it takes over. @name is for messages. */
int recording_open_stream(FILE *stream, const char *name, struct recording **opened);
/* Accepts NULL. */
void recording_close(struct recording *recording);

const struct recording_info *recording_info(const struct recording *recording);
/*
 * Sets @frame, or NULL at the end. Its fields, scopes and reasons last until recording_close(),
 * and its rows until its layout changes. Its topology is NULL: see recording_nodes().
 */
int recording_next(struct recording *recording, const struct frame **frame);
/* The whole topology as of the latest frame, parents first, without the root. */
const struct recording_node *recording_nodes(const struct recording *recording, size_t *count);
/* Known at the end. */
bool recording_is_cut_short(const struct recording *recording);
/* The layouts' numbers do not start again, so whatever was cached by layout is renewed. */
int recording_rewind(struct recording *recording);

#endif
