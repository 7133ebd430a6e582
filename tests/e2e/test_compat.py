# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl compat, as a script that was written for Intel's programs sees it."""

import csv
import re
from contextlib import closing

import pytest

from session import Boot, Guest
from traffic import devices, distinct_rates, flows

pytestmark = pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")
WRITTEN, READ = 640_000_000, 320_000_000
PCM_PCIE = "pcm-pcie 1 -csv -B -e -i=1"
BYTES = ("PCIe Wr (B)", "PCIe Rd (B)")


def compat(guest, arguments):
    address = devices(guest)[0].address
    before = flows({(address, "inbound_write"): WRITTEN, (address, "inbound_read"): READ})
    return guest.run(f"modprobe pcmon; {before} pcmctl compat {arguments}").stdout.splitlines()


def byte_columns(lines):
    (row,) = csv.DictReader(lines)
    return [int(row[column]) for column in BYTES]


def over(seconds):
    return pytest.approx([seconds * WRITTEN, seconds * READ], rel=0.01)


def test_pcm_pcie_is_per_interval_and_repeats_its_header(guest):
    lines = compat(guest, "pcm-pcie 2.5 -B -csv -i=2")
    assert len(lines) == 4 and lines[0] == lines[2]
    assert byte_columns(lines[:2]) == over(2.5) and byte_columns(lines[2:]) == over(2.5)


@pytest.mark.guest("snb-1s", virtual_time=True, kernel="6.12")
def test_the_form_of_2013_is_per_second(guest):
    lines = compat(guest, "pcm-pcie 5 -C -B | head -n 2")
    assert lines[0] == ("Skt,PCIePRd,PCIeRdCur,PCIeNSRd,PCIeWiLF,PCIeItoM,PCIeNSWr,PCIeNSWrF,"
                        "PCIe Rd (B),PCIe Wr (B)")
    assert byte_columns(lines) == over(1)


@pytest.mark.debug_budget
def test_pcm_pcie_covers_the_run_of_a_command(guest, timing_bound):
    written, read = byte_columns(compat(guest, "pcm-pcie -B -csv -- sleep 4"))
    timing_bound.check_amount(written, WRITTEN, seconds=4)
    timing_bound.check_amount(read, READ, seconds=4)
    assert len(compat(guest, "pcm-pcie 1 -csv -- sleep 2.5")) == 2 * 2
    assert guest.run("pcmctl compat pcm-pcie -- sh -c 'exit 7'", check=False).status == 7


def test_the_screen_forms(guest):
    header, total, miss, hit, rule, system, _ = compat(guest, "pcm-pcie -B -e -i=1")
    assert header.startswith("Skt | PCIRdCur |") and set(rule) == {"-"}
    assert re.fullmatch(r" 0 .* 3[12]\d M +6[34]\d M \(Total\)", total)
    assert miss.endswith("(Miss)") and hit.endswith("(Hit)")
    assert system == total.replace(" 0", " *", 1).replace("Total", "Aggregate")

    screen = "\n".join(compat(guest, "pcm-iio 0.5 -i=1"))
    listing = "\n".join(compat(guest, "pcm-iio -list"))
    assert re.search(r"\|Part0 \(1st x16/x8/x4\) +\| +6[34]\d M\| +3[12]\d M\|", screen)
    for text in (screen, listing):
        assert text.startswith("Socket0\n") and "IIO Stack 5 - CBDMA/DMI" in text
        assert all(f"|{device.address.upper()}|Gen4 x" in text for device in devices(guest))


def test_pcm_iio_puts_each_rate_on_its_part_per_second(guest):
    columns = {"IB write": "inbound_write", "IB read": "inbound_read",
               "OB write": "outbound_write", "OB read": "outbound_read"}
    by_port = {device.port[len("0000:"):]: device.address for device in devices(guest)}
    rates = distinct_rates(by_port.values())
    _, output, errors = guest.run(f"""modprobe pcmon; {flows(rates)}
        echo old >out; ln -s "$(which pcmctl)" pcm-iio
        ./pcm-iio 2 -i=1 -csv=out -root-port '-csv-delimiter=;'; cat out""")
    lines = list(csv.DictReader(output.splitlines(), delimiter=";"))
    assert errors == "" and len(lines) == 5 * 8
    assert {line["Root Port"] for line in lines} == {*by_port, " " * 8}
    for line in lines:
        assert re.fullmatch(r"\d{4}-\d\d-\d\d", line["Date"])
        assert re.fullmatch(r"\d\d:\d\d:\d\d\.\d{3}", line["Time"])
        assert (line["IOTLB Miss"] is None) != line["Part"].startswith("Part0")
        for column, metric in columns.items():
            rate = rates.get((by_port.get(line["Root Port"]), metric), 0)
            assert int(line[column]) == pytest.approx(rate, rel=0.01)


def test_an_uncounted_value_is_an_empty_cell_with_a_reason(guest):
    script = "modprobe pcmon; pcmctl compat pcm-iio 0.002 -csv -i=2"
    _, output, errors = guest.run(script)
    assert ",," in output and errors.count("not counted in this sample") == 1
    assert guest.run(script + " -silent").stderr == ""


@pytest.mark.parametrize("arguments, culprit", [
    ("pcm-pcie -root-port", "'-root-port' is not supported"), ("pcm-iio -B", "'-B' is not"),
    ("pcm-iio /csvx", "'/csvx' is not"), ("pcm-iio -- true", "COMMAND' is not"),
    ("pcm-pcie -1", "'-1' is not"), ("pcm-pcie 5ms", "'5ms' is not"), ("pcm-pcie -i=x", "'x'"),
    ("pcm-pcie 0.0001", "shortest"), ("pcm-tsx", "'pcm-tsx'"), ("", "name a program")])
def test_wrong_usage_is_refused_by_name(guest, arguments, culprit):
    status, output, errors = guest.run(f"pcmctl compat {arguments}", check=False)
    assert (status, output) == (2, "") and culprit in errors


def shapes(guest, command):
    """The CSV's header and labels, with each number as N and without pcm-iio's timestamp."""
    lines = [re.sub(r"^Date,Time,|^\d{4}-[^,]*,[^,]*,", "", line)
             for line in guest.run(command).stdout.splitlines()]
    return [re.sub(r",\d*(?=,|\(|$)", ",N", line) for line in lines
            if re.match(r"Skt,|Socket\d*,|\d+,", line)]


def check_shapes(guest, *commands):
    guest.run("modprobe pcmon; modprobe msr")
    ours = [shapes(guest, f"pcmctl compat {command}") for command in commands]
    guest.run("rmmod pcmon")
    for command, lines in zip(commands, ours):
        theirs = [re.sub(r" +-", " -", line) for line in shapes(guest, command)]
        assert len(lines) >= 4 and lines[0] == theirs[0]
        # pcm-iio also has rows for stacks that the socket lacks.
        assert lines == [line for line in theirs if line in lines]


@pytest.mark.long
@pytest.mark.guest("skx-1s", "icx-1s-nvme", virtual_time=True, kernel="6.12")
def test_the_csv_has_the_shape_of_intels(guest):
    check_shapes(guest, PCM_PCIE, "pcm-iio 1 -csv -i=1")


@pytest.mark.long
@pytest.mark.guest("spr-1s", virtual_time=True, kernel="6.12")
def test_pcm_pcie_has_the_shape_of_intels_on_sapphire_rapids(guest):
    check_shapes(guest, PCM_PCIE)


@pytest.mark.long
@pytest.mark.parametrize("machine", ["snb-1s", "hsx-1s"])
def test_pcm_pcie_has_the_shape_of_intels_before_skylake(machine, tmp_path):
    """On these CPUs, Intel's pcm-pcie refuses to run while a core is offline."""
    path = tmp_path / machine
    path.write_text(f"include {machine}\ncores 1\ncache-slices 1\n")
    with closing(Guest(Boot(str(path), "6.12", virtual_time=True))) as guest:
        check_shapes(guest, PCM_PCIE)
