# SPDX-License-Identifier: GPL-2.0-only
"""Debian's kernels, guest programs and servers, unpacked into a cache and never installed."""

import lzma
import os
import re
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import Failure, call, locked, note

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pcmon"

# Series -> what follows "linux-image-" and "linux-headers-" in its meta-packages' names.
KERNELS = {"6.1": "amd64", "6.12": "6.12-amd64", "6.12-rt": "6.12-rt-amd64"}
PCM_PACKAGES = ["pcm", "libsimdjson14"]
SERVER_PACKAGES = ["influxdb", "prometheus"]
SOURCE_PACKAGE = "linux-source-6.12"


@dataclass(frozen=True)
class Kernel:
    root: Path
    kdir: Path

    @property
    def vmlinux(self) -> Path:
        return self.root / "vmlinux"

    @property
    def modules(self) -> Path:
        return next(folder.parent for prefix in ("", "usr/")
                    for folder in self.root.glob(f"{prefix}lib/modules/*/kernel"))

    @property
    def release(self) -> str:
        return self.modules.name


def _dependency(package: str, prefix: str) -> str:
    found = re.search(rf"Depends: ({prefix}\S+)", call("apt-cache", "depends", package))
    if not found:
        raise Failure(f"apt knows no {prefix}* for {package}: run apt-get update on Debian 12")
    return found[1]


def _unpack(packages: list[str], root: Path) -> None:
    note(f"unpacking {' '.join(packages)} into {CACHE}")
    with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
        call("apt-get", "download", *packages, cwd=Path(downloads))
        for archive in Path(downloads).glob("*.deb"):
            call("dpkg-deb", "--extract", archive, root)


def _cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Returns a folder of the cache, filling it on first use. It is never seen half filled."""
    folder = CACHE / name
    if not folder.exists():
        with locked(CACHE / f"{name}.lock"):
            if not folder.exists():
                partial = CACHE / f"{name}.partial"
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                fill(partial)
                partial.rename(folder)
    return folder


def _decompress_kernel(bzimage: bytes) -> bytes:
    """Returns the ELF inside a bzImage. Unpacking it in the guest would slow every boot."""
    offset, length = struct.unpack_from("<II", bzimage, 0x248)
    start = (bzimage[0x1F1] + 1) * 512 + offset
    payload = bzimage[start:start + length - 4]  # the last four bytes are the unpacked size
    if payload.startswith(b"\xfd7zXZ"):
        return lzma.decompress(payload)
    return subprocess.run(["zstd", "-d"], input=payload, stdout=subprocess.PIPE, check=True).stdout


def kernel(series: str) -> Kernel:
    def at(root: Path) -> Kernel:
        return Kernel(root, next(root.glob("usr/src/linux-headers-*-amd64")))

    def fill(root: Path) -> None:
        headers = _dependency(f"linux-headers-{KERNELS[series]}", "linux-headers-")
        _unpack([_dependency(f"linux-image-{KERNELS[series]}", "linux-image-"), headers,
                 _dependency(headers, "linux-headers-"), _dependency(headers, "linux-kbuild-")],
                root)
        unpacked = at(root)
        unpacked.vmlinux.write_bytes(
            _decompress_kernel((root / f"boot/vmlinuz-{unpacked.release}").read_bytes()))
        # Without this file, Kbuild generates no BTF, which is slow and needs pahole.
        (unpacked.kdir / "vmlinux").unlink(missing_ok=True)
        makefile = unpacked.kdir / "Makefile"
        makefile.write_text(
            makefile.read_text().replace("/usr/src/", f"{CACHE}/linux-{series}/usr/src/"))

    return at(_cached(f"linux-{series}", fill))


def busybox() -> Path:
    return _cached("busybox", lambda root: _unpack(["busybox"], root)) / "bin/busybox"


def pcm() -> Path:
    """Returns the root under which Intel PCM and its libraries are unpacked."""
    return _cached("+".join(PCM_PACKAGES), lambda root: _unpack(PCM_PACKAGES, root))


def dkms() -> Path:
    """Returns the .deb for the guest. On the host, DKMS would hook into every kernel upgrade."""
    def fill(root: Path) -> None:
        call("apt-get", "download", "dkms", cwd=root)

    return next(_cached("dkms", fill).glob("*.deb"))


def server(program: str) -> Path:
    """Returns a server to run on the host. Installing it would start it on every address."""
    root = _cached("+".join(SERVER_PACKAGES), lambda root: _unpack(SERVER_PACKAGES, root))
    return root / "usr/bin" / program


def _extract_source(names: list[str], root: Path, *options: str) -> None:
    _unpack([SOURCE_PACKAGE], root)
    call("tar", "--extract", *options, "--use-compress-program", "xz --threads=0", "--file",
         f"usr/src/{SOURCE_PACKAGE}.tar.xz", *(f"{SOURCE_PACKAGE}/{name}" for name in names),
         cwd=root)
    shutil.rmtree(root / "usr")


def linux_source() -> Path:
    """Returns the folder that holds a whole source tree, in which a kernel may be built."""
    return _cached(SOURCE_PACKAGE, lambda root: _extract_source([], root))


def checkpatch() -> Path:
    """Debian ships checkpatch only within the kernel's source."""
    def fill(root: Path) -> None:
        scripts = ["checkpatch.pl", "const_structs.checkpatch", "spelling.txt"]
        _extract_source([f"scripts/{name}" for name in scripts], root,
                        "--occurrence", "--strip-components=2")

    return _cached("checkpatch", fill) / "checkpatch.pl"


def turbostat() -> Path:
    """Built from the kernel's source, as Debian 12's package is older than Granite Rapids."""
    def fill(root: Path) -> None:
        source = "tools/power/x86/turbostat/turbostat.c"
        headers = {"MSRHEADER": "arch/x86/include/asm/msr-index.h",
                   "INTEL_FAMILY_HEADER": "arch/x86/include/asm/intel-family.h"}
        _extract_source([source, "tools/include", *headers.values()], root, "--strip-components=1")
        headers["BUILD_BUG_HEADER"] = "linux/build_bug.h"
        call("gcc", "-s", "-I.", "-Itools/include", source, "-lcap", "-o", "turbostat",
             *(f'-D{macro}="{path}"' for macro, path in headers.items()), cwd=root)

    return _cached("turbostat", fill) / "turbostat"
