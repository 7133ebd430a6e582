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

/*
 * Opens a file, or stdin if @path is "-". Sets @opened to NULL on failure. A file that was cut
 * short before its first sample still opens.
 */
int recording_open(const char *path, struct recording **opened);
/* The same for a stream that is at its start. The recording closes it. @name is for messages. */
int recording_open_stream(FILE *stream, const char *name, struct recording **opened);
/* Closes the file and frees the recording, which may be NULL. */
void recording_close(struct recording *recording);

const struct recording_info *recording_info(const struct recording *recording);
/*
 * Sets @frame to the next frame, or to NULL at the end. The frame's fields, scopes and reasons are
 * valid until recording_close(), and its rows until the layout changes. Its topology is NULL: use
 * recording_nodes() instead.
 */
int recording_next(struct recording *recording, const struct frame **frame);
/* Returns the nodes of the topology as of the latest frame, parents first and without the root. */
const struct recording_node *recording_nodes(const struct recording *recording, size_t *count);
const struct recording_snapshots *recording_snapshots(const struct recording *recording);
/*
 * Returns the wrapped command, or NULL if the file names none. It is known from the first frame on,
 * and how it ended once the end of the file has been reached.
 */
const struct recorded_command *recording_command(const struct recording *recording);
/* Returns the firings of the trigger, as far as the file has been read. */
const struct firings *recording_firings(const struct recording *recording);
/* Whether the file lacks its closing chunk. This is known only once the end has been reached. */
bool recording_is_cut_short(const struct recording *recording);
/*
 * Goes back to the first frame. The frames' layout numbers keep increasing, so anything that was
 * cached for a layout is rebuilt.
 */
int recording_rewind(struct recording *recording);

#endif
