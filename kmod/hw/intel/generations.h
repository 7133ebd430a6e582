/* SPDX-License-Identifier: GPL-2.0-only */
/* A line for each table file. */
#ifndef PCMON_GENERATIONS_H
#define PCMON_GENERATIONS_H

#include "cpudb/cpudb.h"

extern const struct cpudb_model pcmon_snb, pcmon_ivb;
extern const struct cpudb_model pcmon_hsx, pcmon_bdx, pcmon_bdx_de;
extern const struct cpudb_model pcmon_skx;
extern const struct cpudb_model pcmon_icx, pcmon_icx_d;
extern const struct cpudb_model pcmon_snr;
extern const struct cpudb_model pcmon_spr, pcmon_emr;
extern const struct cpudb_model pcmon_gnr, pcmon_gnr_d, pcmon_srf;
extern const struct cpudb_model pcmon_adl;

/* What a later generation keeps from an earlier one. */
extern const struct cpudb_box_type pcmon_icx_iio, pcmon_icx_cha, pcmon_spr_cha;

#endif
