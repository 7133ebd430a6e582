# SPDX-License-Identifier: GPL-2.0-only
"""Writes the kernel's initramfs format, in which archives can be concatenated."""

import re
import stat
from pathlib import Path, PurePosixPath

from common import call


class Archive:
    """Holds files by their path in the guest, all owned by root. Parent folders are implied."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[int, bytes]] = {}

    def _add(self, name: str, mode: int, data: bytes = b"") -> None:
        # The guest's /usr is merged: /bin, /lib, /lib64 and /sbin are links into it.
        path = PurePosixPath(re.sub(r"^/(bin|lib|lib64|sbin)/", r"/usr/\1/", name))
        for parent in reversed(path.parents[:-1]):
            self._entries.setdefault(str(parent), (stat.S_IFDIR | 0o755, b""))
        self._entries[str(path)] = (mode, data)

    def folder(self, name: str, permissions: int = 0o755) -> None:
        self._add(name, stat.S_IFDIR | permissions)

    def link(self, name: str, target: str) -> None:
        self._add(name, stat.S_IFLNK | 0o777, target.encode())

    def text(self, name: str, text: str) -> None:
        self._add(name, stat.S_IFREG | 0o644, text.encode())

    def copy(self, name: str, source: Path) -> None:
        """Adds a file, or all the files below a folder."""
        if source.is_dir():
            for child in sorted(source.iterdir()):
                self.copy(f"{name}/{child.name}", child)
        else:
            permissions = 0o755 if source.stat().st_mode & stat.S_IXUSR else 0o644
            self._add(name, stat.S_IFREG | permissions, source.read_bytes())

    def programs(self, folder: str, sources: list[Path], library_path: Path | None = None) -> None:
        """Adds programs, with the shared libraries that they need."""
        libraries: dict[str, str] = {}
        for source in sources:
            self.copy(f"{folder}/{source.name}", source)
            listing = call("env", f"LD_LIBRARY_PATH={library_path or ''}", "ldd", source)
            libraries.update(re.findall(r"(\S+) => (/.*) \(0x", listing))
        for soname, path in libraries.items():
            self.copy(f"/usr/lib/x86_64-linux-gnu/{soname}", Path(path))

    def pack(self) -> bytes:
        packed = bytearray()
        entries = [*self._entries.items(), ("TRAILER!!!", (0, b""))]
        for inode, (path, (mode, data)) in enumerate(entries, 1):
            name = path.lstrip("/").encode() + b"\0"
            header = (inode, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name), 0)
            for part in (b"070701" + b"%08x" * len(header) % header + name, data):
                packed += part
                packed += bytes(-len(packed) % 4)
        return bytes(packed)
