# SPDX-License-Identifier: GPL-2.0-only
"""What the command lines of all subcommands have in common. None of this needs the module."""

import os
import re
import subprocess

import pytest

from common import REPO
from recordings import pcmctl

COMMANDS = ["watch", "top", "diagnose", "raw", "record", "report", "diff", "regions", "serve",
            "topology", "list", "list events", "status", "doctor", "selftest", "reset"]
RECORDING = REPO / "tests/data/version1.pcmon"


def run(*words, **options):
    return subprocess.run([pcmctl(), *words], stderr=subprocess.PIPE, text=True, timeout=60,
                          **{"stdout": subprocess.PIPE, **options})


def options_of(command):
    """Each long option in its --help, with its letter or nothing."""
    text = run(*command.split(), "--help").stdout
    found = re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", text, re.M)
    return {name: letter for letter, name in found}


def assert_wrong_usage(done, words):
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr and done.stderr.count("\n") == 1


def test_every_subcommand_is_covered_here():
    listed = re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.M)
    assert set(listed) - {"compat"} == {command.split()[0] for command in COMMANDS}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_is_data_and_fits(command):
    for option in ("-h", "--help"):
        done = run(*command.split(), option)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout.startswith(f"Usage: pcmctl {command}")
        assert max(map(len, done.stdout.splitlines())) <= 100


@pytest.mark.parametrize("command", COMMANDS)
def test_options_are_taken_only_in_full(command):
    for name, letter in options_of(command).items():
        for spelling in filter(None, (name, letter)):
            assert "unknown option" not in run(*command.split(), spelling, "-h", "-h").stderr
        assert_wrong_usage(run(*command.split(), name[:-1], "-h", "-h"), f"option '{name[:-1]}'")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_names_the_command_and_only_options_that_it_has(command):
    """--help is the list of options, so the manual need not repeat them all."""
    manual = "".join(page.read_text() for page in (REPO / "README.md", *REPO.glob("docs/**/*.md")))
    uses = re.findall(rf"pcmctl {command}\b(?! events)([^`|;&#\n]*)", manual.replace("\\\n", ""))
    assert uses
    named = {name for use in uses for name in re.findall(r" (--[\w-]+)", use.split(" -- ")[0])}
    assert named <= set(options_of(command)) | {"--help"}


def test_an_option_has_one_letter_everywhere():
    letters = {}
    for command in COMMANDS:
        for name, letter in options_of(command).items():
            assert letters.setdefault(name, letter) == letter, (command, name)
    used = list(filter(None, letters.values()))
    assert len(used) == len(set(used))


@pytest.mark.parametrize("line, words", [
    ("watch pcie --split=no", "takes no value"),
    ("watch pcie --int=1", "as in --interval"),
    ("watch pcie -i 500us", "shortest --interval is 1ms"),
    ("raw -e core/event=1/ --cpu GenuineIntel-6-55 --dry-run --rows few", "choose from all, sums"),
    ("record -o /dev/null cpu -i 500us", "shortest --interval is 1ms"),
    ("record -o /dev/null -i 500us --resolution 100us", "shortest --interval is 1ms"),
    ("top -i 1ms", "--interval takes a time from 10 ms,"),
    ("selftest -t 1h", "--duration takes a time from 100 ms to 10 min,"),
    ("report x --from soon", "--from takes a time,"),
    ("watch pcie --resolution 1ms --threshold 80", "not '80'"),
    ("report x --threshold 80", "'80' is not a threshold"),
    ("record -o /dev/null cpu --trigger inbound_write>1G", "not recorded"),
    ("status -f csv", "unknown format 'csv': choose from table, json"),
    ("regions x -f xml", "unknown format 'xml': choose from table, csv, json"),
    ("doctor -- now", "unexpected argument 'now'")])
def test_wrong_usage(line, words):
    assert_wrong_usage(run(*line.split()), words)


@pytest.mark.parametrize("words", [["--help"], ["serve", "--help"], ["report", RECORDING],
                                   ["report", RECORDING, "-f", "csv"]])
def test_a_closed_pipe_is_no_failure_but_a_full_disk_is(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(*words, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")
    with open("/dev/full", "w") as full:
        done = run(*words, stdout=full)
    assert done.returncode == 1 and done.stderr.count("No space left") == 1


def test_a_refusal_leaves_the_output_file_as_it_was(tmp_path):
    output = tmp_path / "earlier.csv"
    output.write_text("earlier")
    assert_wrong_usage(run("watch", "cpu", "-m", "nope", "-o", output), "'nope'")
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("form", ["text", "csv"])
def test_a_dash_is_stdin_or_stdout(form):
    with RECORDING.open() as recording:
        done = run("report", "-", "-f", form, "-o", "-", stdin=recording)
    assert done.stdout == run("report", RECORDING, "-f", form).stdout != ""


def test_the_csv_of_regions_has_no_formula():
    done = run("regions", "-", "-f", "csv", input="region,duration_ns,@event\n=1+1,5,7\n")
    cells = done.stdout.splitlines()[1].split(",")
    assert cells[0] == "'=1+1" and "'@event" in cells
