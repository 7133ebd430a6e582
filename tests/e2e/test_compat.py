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
    assert header.startswith("Skt |  PCIRdCur  |  ItoM  |") and rule == "-" * len(header)
    assert re.fullmatch(r" 0 .* 3[12]\d M {11}6[34]\d M {5}\(Total\)", total)
    assert total.index("(") == len(header)
    assert miss.endswith("(Miss)") and hit.endswith("(Hit)") and "n/a" not in hit
    assert system == total.replace(" 0", " *", 1).replace("Total", "Aggregate")

    screen = compat(guest, "pcm-iio 0.5 -i=1")
    listing = compat(guest, "pcm-iio --list")
    socket, top, title, rule, part0 = screen[:5]
    assert socket == "Socket0" and title.startswith("|IIO Stack 0 - PCIe0          |IB write|")
    assert rule == re.sub(r"[^|]", "_", title) and top == rule.replace("|", " ")
    assert re.match(r"\| Part0 \(1st x16/x8/x4\) {7}\| 6[34]\d M  \| 3[12]\d M \|", part0)
    assert len(screen) == 1 + 6 * (5 + 8) + len(devices(guest))
    assert listing[:2] == ["Socket 0", "\tIIO Stack 0 - PCIe0           domain 0x0000; "
                                       "root bus: 0x16\tflipped: false"]
    for lines, indent in (screen, 4), (listing, 20):
        for device in devices(guest):
            pattern = rf" {{{indent}}}\|{device.address.upper()}\|Gen4 x.{{2}}\|\w{{4}}:\w{{4}} \w"
            assert any(re.match(pattern, line) for line in lines)
    assert compat(guest, "pcm-iio -list -csv=list") == []
    assert guest.run("cat list").stdout.splitlines() == listing


def test_pcm_iio_takes_its_columns_from_a_file_in_the_current_folder(guest):
    event = "ctr=2,ev_sel=0x83,fc_mask=7"
    guest.run("mkdir -p own")
    guest.put("/tmp/own/opCode-6-106.txt", f"""
        {event},umask=1,ch_mask=1,multiplier=4,hname=In,vname=First
        {event},umask=1,ch_mask=2,multiplier=4,hname=In,vname=Second
        {event},umask=4,ch_mask=1,hname=Words out,vname=Total""")
    port = devices(guest)[0].port[len("0000:"):]
    before = flows({(devices(guest)[0].address, "inbound_write"): WRITTEN,
                    (devices(guest)[0].address, "inbound_read"): READ})
    run = "pcmctl compat pcm-iio 2 -csv -root-port -i=1"
    header, first, second, *others = csv.reader(
        guest.run(f"modprobe pcmon; {before} cd own; {run}").stdout.splitlines())
    assert header[2:] == ["Socket", "Root Port", "Name", "Part", "In", "Words out"]
    assert first[3:6] == [port, "IIO Stack 0 - PCIe0", "First"] and len(others) == 5 * 2
    assert [int(cell) for cell in first[6:]] == pytest.approx([WRITTEN, READ / 4], rel=0.01)
    assert second[5:] == ["Second", "0"]

    status, output, errors = guest.run(f"""cd own; rm opCode*
        echo ev_sel=1,colour=2 >opCode-106.txt; {run}""", check=False)
    assert (status, output) == (1, "") and "opCode-106.txt:1: 'colour' is not" in errors


def test_pcm_memory_has_the_figures_of_each_mode(guest):
    def socket_figures(arguments):
        groups, names, values = csv.reader(guest.run(
            f"pcmctl compat pcm-memory 0.2 -csv -nc -i=1 {arguments}").stdout.splitlines())
        return {name: float(cell) for group, name, cell in zip(groups, names, values, strict=True)
                if group == "SKT0"}

    guest.run("modprobe pcmon; xeonsim memory 0 3840000000 1000000000")
    sums = {"Mem Read (MB/s)": 3840, "Mem Write (MB/s)": 1000, "Memory (MB/s)": 4840}
    persistent = pytest.approx(sums | {"PMM_Read (MB/s)": 0, " PMM_Write (MB/s)": 0}, rel=0.01)
    assert socket_figures("") == persistent and socket_figures("-partial -pmm") == persistent
    # In the model, one read in eight is an underfill.
    assert socket_figures("-pmm -partial") == pytest.approx(
        sums | {"P. Write (T/s)": 3840e6 / 64 / 8}, rel=0.01)

    screen = guest.run("pcmctl compat pcm-memory -u -columns=5 -- sleep 1").stdout
    assert screen.startswith("\033[2J")
    assert re.search(r"^\|-- SKT  0 Mem Read \(MB/s\) :  38\d\d\.\d\d --\|$", screen, re.M)
    _, output, errors = guest.run("pcmctl compat pcm-memory -rank=1 -- sleep 1")
    assert "|-- Mem Ch  0 R 1: Reads (MB/s):      n/a --|" in output and "of a rank" in errors


def test_pcm_memory_does_not_print_0_for_persistent_memory_that_may_exist(guest):
    status, output, errors = guest.run("""modprobe pcmon; mount -t tmpfs none /sys/firmware
        pcmctl compat pcm-memory -i=1 -nc; pcmctl compat pcm-memory -pmm -i=1; status=$?
        umount /sys/firmware; exit $status""", check=False)
    assert status == 1 and output.count("|-- SKT  0 PMM Read (MB/s):       n/a --|") == 1
    assert "the sums are of DRAM" in errors and "-pmm needs the counters" in errors


def test_pcm_iio_puts_each_rate_on_its_part_per_second(guest):
    columns = {"IB write": "inbound_write", "IB read": "inbound_read",
               "OB write": "outbound_write", "OB read": "outbound_read"}
    by_port = {device.port[len("0000:"):]: device.address for device in devices(guest)}
    rates = distinct_rates(by_port.values())
    _, output, errors = guest.run(f"""modprobe pcmon; {flows(rates)}
        echo old >out; ln -s "$(which pcmctl)" pcm-iio
        ./pcm-iio 2 -i=1 -csv=out -root-port '-csv-delimiter=;'; cat out""")
    lines = list(csv.DictReader(output.splitlines(), delimiter=";"))
    assert errors == "" and len(lines) == 6 * 8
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
    ("pcm-memory -rank=8", "0 to 7"), ("pcm-memory -rank=1 -rank=2 -rank=3", "twice"),
    ("pcm-memory -columns=x", "'x'"),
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
        theirs = shapes(guest, command)
        assert len(lines) >= 4 and lines == theirs


@pytest.mark.long
@pytest.mark.guest("skx-1s", "icx-1s-nvme", virtual_time=True, kernel="6.12")
def test_the_csv_has_the_shape_of_intels(guest):
    check_shapes(guest, PCM_PCIE, "pcm-iio 1 -csv -i=1")


def screen_shape(guest, command):
    """A screen form without its banner, figures and devices. PCM 202302 calls a socket a NODE."""
    text = guest.run(command).stdout.replace("NODE", "SKT ")
    text = text[re.search(r"^(Skt |Socket0|\|--)", text, re.M).start():]
    text = re.sub(r"(?m)^ +\|\w{4}:.*\n", "", text)
    return re.sub(r"[ \d]{3}\d(\.\d\d| [KM ])|[ \d]{9}\d(?= --)",
                  lambda number: "N" * len(number[0]), text)


@pytest.mark.long
@pytest.mark.guest("skx-1s", virtual_time=True, kernel="6.12")
def test_the_screen_forms_have_the_shape_of_intels(guest):
    commands = ["pcm-memory -i=1", "pcm-memory -nc -i=1", "pcm-memory -rank=0 -rank=3 -i=1",
                "pcm-pcie -B -e -i=1", "pcm-iio 1 -i=1"]
    guest.run("modprobe pcmon; modprobe msr; xeonsim memory 0 3000000000 1500000000")
    ours = [screen_shape(guest, f"pcmctl compat {command}") for command in commands]
    guest.run("rmmod pcmon")
    assert ours == [screen_shape(guest, command) for command in commands]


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
