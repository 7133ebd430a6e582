/* SPDX-License-Identifier: GPL-2.0-only */
/* The names and PCIe byte counts of NVIDIA GPUs, from NVML, which is loaded at run time. */
#ifndef PCMCTL_HOST_NVML_H
#define PCMCTL_HOST_NVML_H

#include "statistics.h"

#define NVML_LIBRARY "libnvidia-ml.so.1"

struct nvml;
struct gpu;

/* Loads and starts the library. Returns NULL if that fails, and then sets @why_not. */
struct nvml *nvml_open(const char **why_not);
/* Close the GPUs first. This and gpu_close() accept NULL. */
void nvml_close(struct nvml *nvml);

/* Returns the GPU at an address such as "0000:3b:00.0", or NULL if NVML does not offer it. */
struct gpu *gpu_open(struct nvml *nvml, const char *address);
void gpu_close(struct gpu *gpu);
/* Appends its names to a list with spaces: gpuN, by the index that nvidia-smi shows, and its UUID. */
void gpu_add_names(const struct gpu *gpu, struct text *names);
/* Whether @name has the form of a name that gpu_add_names() gives. */
bool is_gpu_name(const char *name);

/*
 * Starts counting. NVML's counts may wrap after 4 GB, so a thread reads them twice in the time that
 * this takes at @max_rate, in B/s.
 */
void gpu_start(struct gpu *gpu, double max_rate);
/* Gives the bytes per second since the previous call, or since the start. */
void gpu_read(struct gpu *gpu, struct pcmon_value rates[DIRECTIONS]);

#endif
