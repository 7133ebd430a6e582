# SPDX-License-Identifier: GPL-2.0-only
"""Compares default commands with the truth, under random traffic and events drawn from a seed.

docs/contributing/testing.md describes the scenarios and the bounds.
"""

import os
import random
import time

import pytest

from defaults.layout import discover
from defaults.scenario import Scenario
from defaults.trial import Trial
from traffic import one_cpu

pytestmark = pytest.mark.debug_budget

# The last digit of a seed chooses its machine.
MACHINES = ["skx-1s", "icx-1s", "icx-1s-zoo", "spr-1s", "gnr-1s", "skx-1s-nvme", "icx-1s-nvme",
            "icx-1s-switch", "spr-1s-nvme", "icx-1s-zoo"]
# What a seed draws depends on defaults/scenario.py and defaults/commands.py, so choose these
# again after a change to either.
FIXED_SEEDS = [
    1121,  # a link trains up from Gen1 under a wrapped command, with peaks
    571,  # peer traffic fills half a link
    1213,  # devices are plugged in partway through a sample
    984,  # devices are pulled out partway through a sample
    2370,  # the device of --device goes and returns
    912,  # Linux forgets one of a stack's two root ports
    742,  # Linux forgets a busy device on a split stack
    830,  # pcm-pcie starts beside the exporter
    610,  # another reader pins counters
    964,  # a device is pulled out between two scrapes
    3414,  # another reader forces estimates between two scrapes
    1499,  # a report on bursts whose counters are multiplexed
    93,  # pcm-iio through hot-plug and retraining
    649300169,  # a recording starts while the exporter already counts peer traffic
    543182421,  # a recording's pins lock out another reader's peer events
    346146741,  # a device is pulled out during a recording at 1 ms
    139305053,  # peer traffic flows before a recording at 1 ms starts
    640205186,  # a report on long samples whose bursts begin in the next sample
    172830350,  # the free-running counters find peer traffic as a recording starts
    471241178,  # a burst of tracked writes begins partway through a recorded sample
    401348636,  # pcm-iio while Linux forgets a busy root port that is not the stack's first
    607940725,  # a busy port has a larger share of the time slices than an idle one
    802095624,  # Linux forgets a busy device whose reads are multiplexed
    43025390,  # the only device is absent, so nothing moves
    418299052,  # a burst of peer reads begins on a port whose writes are tracked
    769110345,  # a multiplexed burst ends shortly before a sample with peaks begins
    687646974,  # peers begin to read a device whose stack is multiplexed already
    799249,  # a device behind a switch loses lanes between two batches of a recording
    398211779,  # the exporter tracks writes beside peer traffic, and then the device goes
    954683935,  # Linux forgets a device in the sample in which its reads were locked out
    463325476,  # a burst of tracked writes ends in the first rotation of a recording
    294760717,  # Linux finds a busy device again just before a sample ends
    860869848,  # another reader's pins leave a hole in a steady flow
    932916239,  # a tracked port's own bursts to a peer are found after tracking has begun
    547973226,  # a port's writes and its completions to a peer begin together
    453389800,  # bursts of tracked writes beside peer traffic, while a link retrains
    791084515,  # pcm-iio while Linux forgets a stack's last root port and finds it again
    300163440,  # a link retrains just before Linux forgets its device
    270912096,  # a scrape is the first to see the bytes of a device that Linux has forgotten
    893372487,  # a link regains its lanes between two polls, in a recording at 1 ms
    986133578,  # a device with estimated bytes comes and goes between two scrapes
    374370297,  # a recorded stack's unattributed row gains traffic in one direction
    192912975,  # pcm-iio with a forgotten root port beside an empty slot
    48132902,  # bursts of completions, a seventh of a port's tracked writes
    338583880,  # tracked writes step up together with completions to a peer
    423142205,  # a link loses lanes and then its device between two polls
    595653627,  # through perf, a reader that starts stops the box of a recording at 1 ms
    171992019,  # through perf, a rate changes in the sample in which the exporter ends
    451133815,  # an unattributed row is shown while one of its metrics has no value
    595133824,  # through perf, a device is plugged in just before a sample is due
    458975220,  # through perf, a link retrains within a batch of samples
    482232671,  # through perf, Linux forgets a multiplexed port's device in a recording at 1 ms
    221425811,  # through perf, Linux finds a device again just after a sample has begun
]
SEEDS = [int(word) for word in os.environ.get("SEEDS", "").split()] or FIXED_SEEDS
LONG_SECONDS = float(os.environ.get("SEEDED_SECONDS", 1800))
BACKENDS = ["module", "perf"]
SHOWN_BREACHES = 8


def machine_of(seed):
    return MACHINES[seed % len(MACHINES)]


def complaint(guest, layout, seed, backend, timing_bound):
    """Plays one seed. Returns what a developer needs to know about its failure, or nothing."""
    scenario = Scenario(seed, layout, backend, timing_bound.kernel_is_slow)
    try:
        trial = Trial(guest, scenario)
        breaches = firm = trial.breaches()
        if breaches and timing_bound.kernel_is_slow:
            trial.timeline.allow_for_slow_kernel()
            firm = trial.breaches()
        guest.run(scenario.cleanup())
        guest.reset()
    except Exception:
        print(f"Seed {seed} on {layout.machine} did not end. Its script:\n{scenario.script()}")
        raise
    if all(breach.startswith("length:") for breach in firm):
        with timing_bound:
            assert not breaches, f"seed {seed}: {breaches}"
        return ""
    return "\n".join([
        f"Seed {seed} on {layout.machine} fails in {len(breaches)} ways:",
        *breaches[:SHOWN_BREACHES],
        f"Its script began at {trial.timeline.played[0][1].start:.4f} s:",
        scenario.script() + trial.errors +
        f"Replay it with: SEEDS={seed} make test-{'e2e' if backend == 'module' else 'long'}"
        f""" PYTEST_ARGS='-k "chosen and {backend}"'\n\n"""])


# Through perf a seed does not play the same way twice; see testing.md.
@pytest.mark.parametrize("backend", ["module", pytest.param("perf", marks=pytest.mark.long)])
@one_cpu(*map(machine_of, SEEDS))
def test_chosen_seeds(guest, backend, timing_bound):
    layout = discover(guest)
    complaints = "".join(complaint(guest, layout, seed, backend, timing_bound) for seed in SEEDS
                         if machine_of(seed) == layout.machine)
    if complaints:
        pytest.fail(complaints, pytrace=False)


@pytest.mark.long
@pytest.mark.parametrize("backend", BACKENDS)
@one_cpu(*MACHINES)
def test_fresh_seeds(guest, backend, timing_bound):
    layout = discover(guest)
    deadline = time.monotonic() + LONG_SECONDS / len(set(MACHINES))
    while time.monotonic() < deadline:
        seed = random.SystemRandom().randrange(10**9)
        if machine_of(seed) != layout.machine:
            continue
        if text := complaint(guest, layout, seed, backend, timing_bound):
            pytest.fail(text, pytrace=False)
