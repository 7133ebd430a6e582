# SPDX-License-Identifier: GPL-2.0-only
"""The module does its main job on Debian sid's kernel, built with that suite's compiler."""

import pytest

import kernels
from traffic import BYTE_METRICS, devices, distinct_rates, flows, near, row_of, value, watch

pytestmark = pytest.mark.long


@pytest.mark.guest("skx-1s", "icx-1s", "spr-1s", "gnr-1s", kernel=kernels.NEWEST, virtual_time=True)
def test_watch_shows_each_devices_rate(guest):
    rates = distinct_rates([device.address for device in devices(guest)], BYTE_METRICS[:3])
    sample = watch(guest, "-n 2", before=flows(rates))[-1]
    shown = {(address, metric): value(row_of(sample, address), metric) for address, metric in rates}
    assert shown == {key: near(rate) for key, rate in rates.items()}
