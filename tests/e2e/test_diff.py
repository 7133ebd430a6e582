# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl diff on the host, of synthetic recordings whose every sample is known."""

import json
import os
import random
import re
import resource
import subprocess
from html.parser import HTMLParser

import pytest

from common import REPO
from recordings import DISTURBED, ESTIMATED, UNAVAILABLE, pcmctl, samples, synthesize

VERSION_1 = REPO / "tests/data/version1.pcmon"
# The NIC writes 10 GB/s, and the noise alone makes it read 1 GB/s.
STEADY = [samples(2000, 9e9, noise=2e9)]


def run(*arguments, **options):
    return subprocess.run([pcmctl(), "diff", *arguments], capture_output=True, text=True,
                          timeout=60, **options)


@pytest.fixture
def diff(tmp_path):
    def compare(before, after, *arguments, device="eth0"):
        done = run(synthesize(tmp_path / "before", before, device),
                   synthesize(tmp_path / "after", after, device), *arguments)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout
    return compare


@pytest.fixture
def written(diff):
    """Compares two recordings, and returns the figure of the NIC's writes."""
    def compare(before, after, *arguments):
        figures = json.loads(diff(before, after, "-f", "json", "--all", *arguments))["figures"]
        figure, = (one for one in figures
                   if (one["name"], one["metric"]) == ("eth0", "inbound_write"))
        return figure
    return compare


def bursty(seed, bursts, peak=20e9):
    draw = random.Random(seed)
    return [line for _ in range(bursts)
            for line in (samples(1 + int(draw.expovariate(1 / 200)), 1e9, noise=1e8),
                         samples(1 + int(draw.expovariate(1 / 30)), peak * draw.uniform(0.5, 1)))]


def test_a_tenth_less_of_a_steady_load_is_one_line(diff):
    text = diff(STEADY, [samples(3000, 8e9, noise=2e9)])
    assert text.startswith("1 figure changed.\n")
    line, = (line for line in text.splitlines() if "inbound_write" in line)
    means = re.fullmatch(r"  eth0 +inbound_write +(\S+) GB/s +(\S+) GB/s +-10% +0\.\d%", line)
    assert [float(mean) for mean in means.groups()] == pytest.approx([10, 9], rel=0.005)
    assert "System" not in text and "System" in diff(STEADY, STEADY, "--all")


def test_runs_of_one_bursty_load_show_no_change(diff, written):
    figures = [written(bursty(seed, 40), bursty(-seed - 100, 10 + 5 * seed)) for seed in range(20)]
    assert {figure["outcome"] for figure in figures} == {"uncertain"}
    assert max(abs(figure["after"] / figure["before"] - 1) for figure in figures) > 0.3
    text = diff(bursty(1, 40), bursty(2, 40))
    assert text.startswith("No change beyond the runs' own variation. 1 figure could not be")
    assert "varies too much  1 figure: inbound_write of eth0" in text
    assert written(bursty(1, 1000), bursty(2, 1000, peak=40e9))["outcome"] == "changed"


def test_a_short_run_between_two_bursts_is_no_change(written):
    periodic = [samples(900, 1e9, noise=1e7), samples(100, 20e9)] * 64
    assert written(periodic, [samples(500, 1e9, noise=1e7)])["outcome"] == "uncertain"


def test_a_small_change_counts_only_if_asked_for(written):
    before, after = [samples(100, 10e9)], [samples(100, 10.3e9)]
    assert written(before, after)["outcome"] == "unchanged"
    assert written(before, after, "--min-change", "2%")["outcome"] == "changed"
    assert written([samples(100, 1e3)], [samples(100, 5e5)])["outcome"] == "idle"


def test_a_start_up_does_not_hide_a_change(written):
    figure = written([samples(400, 0), samples(1600, 10e9)], [samples(400, 0), samples(1800, 9e9)])
    assert (figure["outcome"], figure["middle_half"]) == ("changed", True)
    assert (figure["before"], figure["after"]) == pytest.approx((10e9, 9e9))


@pytest.mark.parametrize("status", [DISTURBED, UNAVAILABLE])
def test_a_sample_without_a_value_is_not_zero(diff, written, status):
    figure = written([samples(100, 10e9)], [samples(900, 0, status=status), samples(100, 10e9)])
    assert (figure["outcome"], figure["inexact"]) == ("unchanged", True)
    assert figure["after"] == pytest.approx(10e9)
    figure = written(STEADY, [samples(900, 0, status=status)])
    assert (figure["outcome"], figure["after"]) == ("unusable", None)
    text = diff([samples(100, 10e9)], [samples(900, 0, status=status)])
    assert text.startswith("No figure with traffic could be compared.")


def test_too_few_readings_are_not_judged(diff, written):
    assert "too few samples  2 figures" in diff(STEADY, [samples(7, 1e9)])
    assert written(STEADY, [samples(8, 1e9)])["outcome"] == "changed"
    multiplexed = [line for rate in (1e9, 1.001e9, 1e9)
                   for line in ("gap 99", samples(1, rate, status=ESTIMATED))]
    assert written(STEADY, multiplexed)["outcome"] == "too-short"


def test_a_row_of_one_recording_is_not_unchanged(diff):
    found = json.loads(diff(STEADY, ["port eth1", *STEADY], "-f", "json"))
    listed = [(one["name"], one["outcome"]) for one in found["figures"]]
    assert listed == [("eth1", "only-after")] * 2
    assert (found["outcomes"]["only-after"], found["outcomes"]["unchanged"]) == (2, 2)


def test_another_machine_and_format_are_paired_by_name(tmp_path):
    after = synthesize(tmp_path / "after", [samples(100, 3e9, 2e9)])
    found = json.loads(run(VERSION_1, after, "-f", "json").stdout)
    figure = found["figures"][0]
    assert (figure["name"], figure["metric"], figure["outcome"]) == (
        "eth0", "inbound_read", "changed")
    assert (figure["before"], figure["after"]) == pytest.approx((1e9, 2e9), rel=1e-3)
    assert "no list of devices" in found["not_recorded"] and found["devices"] == []


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


def test_names_stay_text(tmp_path):
    name = '</td><script>"&amp;<img src=x>\x1b[2J'
    tamed = name.replace("\x1b", r"\x1b")
    files = (synthesize(tmp_path / "<b>\x1b[2J", STEADY, name),
             synthesize(tmp_path / "after", [samples(100, 1e9)], name))
    text, data, html = (run(*files, "-f", form).stdout for form in ("text", "json", "html"))
    assert tamed in text and "\x1b" not in text + data + html
    assert json.loads(data)["figures"][0]["name"] == tamed
    page = Page(html)
    assert tamed in page.texts and "-90%" in page.texts
    assert not page.tags & {"script", "img", "b", "link"} and not page.attributes & {"src", "href"}


def test_memory_does_not_grow_with_the_samples(tmp_path):
    """One double for each sample of one series would already take twice the limit."""
    path = synthesize(tmp_path / "r", [samples(2_000_000, 1e9, noise=1e9)])
    limit = 8 * 10**6
    done = run(path, path,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("No change")


def test_a_file_that_is_cut_short_is_compared_as_far_as_it_goes(tmp_path):
    whole, cut = synthesize(tmp_path / "whole", STEADY), tmp_path / "cut"
    cut.write_bytes(whole.read_bytes()[:30001])
    done = run(whole, cut)
    assert done.returncode == 0 and "it was cut short" in " ".join(done.stdout.split())
    assert json.loads(run(whole, cut, "-f", "json").stdout)["after"]["cut_short"]


def test_bad_input_gets_one_line_and_touches_no_file(tmp_path):
    good = synthesize(tmp_path / "good", STEADY).read_bytes()
    (tmp_path / "text").write_text("not a recording")
    (tmp_path / "start").write_bytes(good[:40])
    (tmp_path / "damaged").write_bytes(good[:9000] + b"xxxx" + good[9004:])
    (tmp_path / "out").write_text("precious")
    os.mkfifo(tmp_path / "pipe")
    for words, status, cause in (
        ("good missing", 1, "cannot read 'missing': No such file"),
        ("text good", 1, "'text' is not a recording"),
        ("good .", 1, "Is a directory"),
        ("good start", 1, "start has no samples"),
        ("good damaged", 1, "'damaged' is damaged"),
        ("pipe good", 1, "'pipe' is not a file"),
        ("good -", 1, "'-' is not a file"),
        ("- -", 2, "only one"),
        ("good", 2, "name two files"),
        ("good good good", 2, "third file"),
        ("good good -f csv", 2, "choose from text, json, html"),
        ("good good --min-change 5", 2, "takes a percentage"),
        ("good good -o ./good", 2, "-o names one of the recordings"),
    ):
        done = run("-o", "out", *words.split(), cwd=tmp_path, input="")
        assert (done.returncode, done.stdout) == (status, ""), words
        assert cause in done.stderr and done.stderr.count("\n") == 1, words
    assert (tmp_path / "out").read_text() == "precious" and (tmp_path / "good").read_bytes() == good
