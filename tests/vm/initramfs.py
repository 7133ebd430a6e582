# SPDX-License-Identifier: GPL-2.0-only
"""The guest's files, in layers that are each rebuilt only when their inputs change."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import IO

import debian_packages
from common import HERE, REPO, Failure, call, fingerprint, locked, note
from cpio import Archive

BUILD = REPO / "build/vm"
XEONSIM = REPO / "tests/xeonsim"
JOBS = f"-j{os.cpu_count()}"

# The host's programs that every guest gets, and those that only tests and benchmarks need.
HOST_PROGRAMS = [Path("/bin/kmod"), Path("/usr/bin/setpriv")]
HOST_TOOLS = [Path("/usr/bin/lspci"), Path("/usr/bin/perf"), Path("/usr/bin/tmux")]
PCI_IDS = Path("/usr/share/misc/pci.ids")
LOADER = Path("/lib64/ld-linux-x86-64.so.2")
TERMINAL_DATA = [Path("/lib/terminfo"), Path("/usr/lib/locale/C.utf8")]
PCM_PROGRAMS = ["pcm-iio", "pcm-pcie", "pcm-memory", "pcm-raw"]
KMOD_PROGRAMS = ["depmod", "insmod", "lsmod", "modinfo", "modprobe", "rmmod"]
DEBIAN_MODULES = ["msr", "intel-uncore", "rapl", "intel_rapl_msr", "intel-cstate", "coretemp",
                  "virtio_pci", "virtio_console", "virtio_net", "9p", "9pnet_virtio", "overlay",
                  "aer_inject", "e1000e", "vfio-pci", "vfio_iommu_type1", "idxd"]


def _layer(name: str, inputs: list[Path], fill: Callable[[Archive], None]) -> Path:
    layer, stamp = BUILD / f"{name}.cpio", BUILD / f"{name}.stamp"
    wanted = fingerprint([*inputs, Path(__file__), HERE / "cpio.py"])
    if not (layer.exists() and stamp.exists() and stamp.read_text() == wanted):
        note(f"building {name}")
        stamp.unlink(missing_ok=True)
        archive = Archive()
        fill(archive)
        layer.write_bytes(archive.pack())
        stamp.write_text(wanted)
    return layer


def _base(archive: Archive) -> None:
    busybox = debian_packages.busybox()
    for applet in set(call(busybox, "--list").split()) - {"busybox", *KMOD_PROGRAMS}:
        archive.link(f"/usr/bin/{applet}", "busybox")
    for name in KMOD_PROGRAMS:
        archive.link(f"/usr/sbin/{name}", "../bin/kmod")
    archive.programs("/usr/bin", [busybox, *HOST_PROGRAMS])
    archive.copy(str(LOADER), LOADER)
    for path in (PCI_IDS, *TERMINAL_DATA):
        archive.copy(str(path), path)
    archive.link("/usr/share/hwdata/pci.ids", "../misc/pci.ids")
    for name in ("bin", "lib", "lib64", "sbin"):
        archive.link(f"/{name}", f"usr/{name}")
    for name in ("/dev", "/proc", "/sys", "/root", "/run"):
        archive.folder(name)
    archive.folder("/tmp", 0o1777)
    archive.text("/etc/passwd", "root:x:0:0::/root:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n")
    archive.text("/etc/group", "root:x:0:\nuser:x:1000:\n")


def missing_tools() -> list[Path]:
    return [path for path in HOST_TOOLS if not path.exists()]


def _tools(archive: Archive) -> None:
    """Adds lspci, perf and tmux from the host, and Intel PCM from Debian's package."""
    pcm = debian_packages.pcm()
    programs = [pcm / "usr/sbin" / name for name in PCM_PROGRAMS]
    archive.programs("/usr/bin", [*HOST_TOOLS, *programs], pcm / "usr/lib/x86_64-linux-gnu")
    archive.copy("/usr/share/pcm", pcm / "usr/share/pcm")


def _programs(archive: Archive) -> None:
    """Builds and adds pcmctl, the examples, the model's command and tests/vm/tools."""
    call("make", "--silent", JOBS, "guest-programs", f"BUILD={BUILD}/programs")
    built = [path for path in sorted(BUILD.glob("programs/bin/*")) if os.access(path, os.X_OK)]
    archive.programs("/usr/bin", built, BUILD / "programs/lib")
    archive.programs("/usr/libexec/pcmon", [BUILD / "programs/libexec/pcmon/pcmctl-serve"],
                     BUILD / "programs/lib")


def _stage_debian_modules(kernel: debian_packages.Kernel, stage: Path) -> None:
    """Copies DEBIAN_MODULES and their dependencies, without BTF, which is slow to load."""
    stage.mkdir(parents=True)
    for listing in kernel.modules.glob("modules.*"):
        shutil.copy(listing, stage)
    files = {path.name.partition(".")[0].replace("-", "_"): path
             for path in kernel.modules.rglob("*.ko*")}
    wanted = list(DEBIAN_MODULES)
    for name in wanted:
        source = files.pop(name.replace("-", "_"), None)
        if source:  # otherwise built in, or copied already
            copy = Path(shutil.copy(source, stage))
            if copy.suffix == ".xz":
                call("unxz", copy)
                copy = copy.with_suffix("")
            call("objcopy", "--remove-section=.BTF", copy)
            wanted += call("modinfo", "-F", "depends", copy).replace(",", " ").split()


def _modules(archive: Archive, kernel: debian_packages.Kernel) -> None:
    build = BUILD / kernel.release
    stage = build / "root/lib/modules" / kernel.release
    listed, wanted = stage / "staged", " ".join(DEBIAN_MODULES)
    if not (listed.exists() and listed.read_text() == wanted):
        shutil.rmtree(stage, ignore_errors=True)
        _stage_debian_modules(kernel, stage)
        listed.write_text(wanted)
    for name, target in (("pcmon", "module"), ("xeonsim", "xeonsim-module")):
        call("make", "--silent", JOBS, target, f"KDIR={kernel.kdir}",
             f"MODULE_BUILD={build / name}")
        call("objcopy", "--strip-debug", build / name / f"{name}.ko", stage / f"{name}.ko")
    call("depmod", "--basedir", build / "root", kernel.release)
    for path in (*stage.glob("*.ko"), *stage.glob("modules.*.bin"), stage / "modules.dep"):
        archive.copy(f"/lib/modules/{kernel.release}/{path.name}", path)


def write(output: IO[bytes], kernel: debian_packages.Kernel, run_files: Archive,
          with_tools: bool) -> None:
    for path in (*HOST_PROGRAMS, PCI_IDS):
        if not path.exists():
            raise Failure(f"{path} is missing: run make demo-packages")
    shared = [REPO / name
              for name in ("Makefile", "dkms.conf", "cpudb", "include", "tests/tests.mk")]
    model = [path for path in sorted(XEONSIM.glob("*")) if path.name not in ("machines", "tool")]
    debian = [LOADER, HERE / "debian_packages.py"]
    with locked(BUILD / "lock"):
        for layer in (
            _layer("base", [*HOST_PROGRAMS, PCI_IDS, *debian], _base),
            *([_layer("tools", [*HOST_TOOLS, *debian], _tools)] if with_tools else []),
            _layer("programs", [*shared, REPO / "user", XEONSIM / "tool",
                                *XEONSIM.glob("*.h"), HERE / "tools", LOADER], _programs),
            _layer(f"modules-{kernel.release}", [*shared, REPO / "Kbuild", REPO / "kmod", *model],
                   lambda archive: _modules(archive, kernel)),
        ):
            with layer.open("rb") as source:
                shutil.copyfileobj(source, output)
    run_files.copy("", HERE / "guest")
    output.write(run_files.pack())
    output.flush()
