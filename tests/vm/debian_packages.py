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
NEWEST_KERNEL = "sid"  # whichever that suite has
NEWER_PCM_SUITE = "trixie"
PCM_PACKAGES = ["pcm", "libsimdjson14"]
SERVER_PACKAGES = ["influxdb", "prometheus"]
SOURCE_PACKAGE = "linux-source-6.12"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LIBRARIES = "usr/lib/x86_64-linux-gnu"
LOADER = "ld-linux-x86-64.so.2"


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

    @property
    def bzimage(self) -> Path:
        beside_modules = self.modules / "vmlinuz"
        return (beside_modules if beside_modules.exists()
                else self.root / f"boot/vmlinuz-{self.release}")


def _dependency(package: str, prefix: str) -> str:
    found = re.search(rf"Depends: ({prefix}\S+)", call("apt-cache", "depends", package))
    if not found:
        raise Failure(f"apt knows no {prefix}* for {package}: run apt-get update on Debian 12")
    return found[1]


def _unpack(packages: list[str], root: Path, *apt_options: str) -> None:
    note(f"unpacking {' '.join(packages)} into {CACHE}")
    with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
        call("apt-get", *apt_options, "download", *packages, cwd=Path(downloads))
        for archive in Path(downloads).glob("*.deb"):
            call("dpkg-deb", "--extract", archive, root)


def _unpack_from(suite: str, packages: list[str], root: Path, unwanted: str) -> None:
    """Unpacks packages of another Debian suite, with all that they depend on but for the names that
    match `unwanted`. apt uses the host's mirror and options, and lists that are thrown away."""
    mirrors = call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        raise Failure("apt knows no Debian mirror: run apt-get update on Debian 12")
    with tempfile.TemporaryDirectory(dir=CACHE) as state:
        Path(state, "lists/partial").mkdir(parents=True)
        Path(state, "sources.list").write_text(
            f"deb [arch=amd64 target=Packages signed-by={KEYRING}] {mirrors[0]} {suite} main\n")
        # The host's hooks would take this update for one of its own lists.
        Path(state, "apt.conf").write_text(f"""
            Dir::Etc {{ SourceList "{state}/sources.list"; SourceParts "/dev/null"; }};
            Dir::State {{ Lists "{state}/lists"; status "/dev/null"; }};
            Dir::Cache "{state}" {{ pkgcache "packages.bin"; }};
            #clear APT::Update;
            """)
        options = ["--config-file", f"{state}/apt.conf"]
        call("apt-get", *options, "update", "--error-on=any")
        plan = call("apt-get", *options, "install", "--simulate", "--no-install-recommends",
                    *packages)
        _unpack([name for name in re.findall(r"(?m)^Inst (\S+)", plan)
                 if not re.fullmatch(unwanted, name)], root, *options)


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


def _kernel_at(root: Path) -> Kernel:
    return Kernel(root, next(root.glob("usr/src/linux-headers-*-amd64")))


def _prepare_kernel(unpacked: Kernel, final_root: Path) -> None:
    unpacked.vmlinux.write_bytes(_decompress_kernel(unpacked.bzimage.read_bytes()))
    # Without this file, Kbuild generates no BTF, which is slow and needs pahole.
    (unpacked.kdir / "vmlinux").unlink(missing_ok=True)
    makefile = unpacked.kdir / "Makefile"
    makefile.write_text(makefile.read_text().replace("/usr/src/", f"{final_root}/usr/src/"))


def kernel(series: str) -> Kernel:
    def fill(root: Path) -> None:
        headers = _dependency(f"linux-headers-{KERNELS[series]}", "linux-headers-")
        _unpack([_dependency(f"linux-image-{KERNELS[series]}", "linux-image-"), headers,
                 _dependency(headers, "linux-headers-"), _dependency(headers, "linux-kbuild-")],
                root)
        _prepare_kernel(_kernel_at(root), CACHE / f"linux-{series}")

    return _kernel_at(_cached(f"linux-{series}", fill))


def _wrap_programs(root: Path, final_root: Path) -> None:
    """Replaces the compiler's and Kbuild's programs by scripts that run them with their own suite's
    C library, which is newer than the host's."""
    libraries = final_root / LIBRARIES
    for pattern in ("usr/bin/*", "usr/libexec/gcc/**/*", "usr/lib/linux-kbuild-*/**/*"):
        for path in list(root.glob(pattern)):
            if path.is_symlink() or not path.is_file():
                continue
            with path.open("rb") as file:
                if LOADER.encode() not in file.read(4096):
                    continue
            program = path.rename(f"{path}.elf").relative_to(root)
            path.write_text(f'#!/bin/sh\nexec "{libraries / LOADER}" --library-path "{libraries}" '
                            f'--argv0 "$0" "{final_root / program}" "$@"\n')
            path.chmod(0o755)


def newest_kernel() -> Kernel:
    """Returns sid's kernel, whose build folder uses the compiler that is unpacked beside it."""
    final_root = CACHE / f"linux-{NEWEST_KERNEL}"

    def fill(root: Path) -> None:
        # The smallest of the image's choices of an initramfs tool, none of which is needed.
        _unpack_from(NEWEST_KERNEL, ["linux-image-amd64", "linux-headers-amd64", "tiny-initramfs"],
                     root, unwanted=r"lib.*san\d+|tiny-initramfs.*")
        unpacked = _kernel_at(root)
        _prepare_kernel(unpacked, final_root)
        _wrap_programs(root, final_root)
        # GCC has the assembler's path in /usr/bin built in, so each of its steps is redirected.
        (root / "gcc-step").write_text(
            f'#!/bin/sh\ncase $1 in /usr/bin/*) exec "{final_root}$@" ;; *) exec "$@" ;; esac\n')
        (root / "gcc-step").chmod(0o755)
        with (unpacked.kdir / ".kernelvariables").open("a") as variables:
            variables.write(f"override CROSS_COMPILE = {final_root}/usr/bin/x86_64-linux-gnu-\n"
                            f"CC += -wrapper {final_root}/gcc-step\n")

    return _kernel_at(_cached(final_root.name, fill))


def busybox() -> Path:
    return _cached("busybox", lambda root: _unpack(["busybox"], root)) / "bin/busybox"


def pcm() -> Path:
    """Returns the root under which Intel PCM and its libraries are unpacked."""
    return _cached("+".join(PCM_PACKAGES), lambda root: _unpack(PCM_PACKAGES, root))


def newer_pcm() -> Path:
    """The same for Debian 13's PCM, which knows more CPUs and needs its own C library."""
    return _cached(f"pcm-{NEWER_PCM_SUITE}", lambda root: _unpack_from(
        NEWER_PCM_SUITE, ["pcm"], root, unwanted=r"hwdata|.*\.ids"))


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
