/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up sysfs in a temporary directory, which is also the test's current directory. */
#ifndef PCMON_TESTS_MADE_UP_SYSFS_H
#define PCMON_TESTS_MADE_UP_SYSFS_H

#include <stddef.h>

/* A root port with a switch, and a GPU, a NIC and a drive behind that. */
#define ROOT_PORT "0000:10:01.0"
#define UPLINK "0000:11:00.0"
#define GPU_PORT "0000:12:00.0"
#define NIC_PORT "0000:12:01.0"
#define DRIVE_PORT "0000:12:02.0"
#define GPU "0000:13:00.0"
#define NIC "0000:14:00.0"
#define DRIVE "0000:15:00.0"
#define DISK "nvme/nvme7/nvme4c7n1"
#define RDMA "infiniband/mlx5_0/ports/1/counters"
#define UUID "GPU-5ca1ab1e-0000-4000-8000-000000000000"
#define BRIDGE "0x060400"

extern char sysfs_root[];

void sysfs_set_up(void);
void sysfs_tear_down(void);

void make_parents(char *path);
/* Writes a file, and frees @path. */
void put_bytes(char *path, const void *bytes, size_t size);
char *path_of(const char *address, const char *name);
/* Writes one line to a function's file. */
void put(const char *address, const char *name, const char *line);
/* @which is "max" or "current", and @speed is in GT/s. */
void put_mode(const char *address, const char *which, int speed, int width);
void put_errors(const char *address, int correctable);
void add(const char *parent, const char *address, const char *class, int speed, int width);

#endif
