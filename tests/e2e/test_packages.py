# SPDX-License-Identifier: GPL-2.0-only
"""The tarball, the packages and what is in them, without installing any."""

import filecmp
import os
import re
import shutil
import struct
import subprocess

import pytest

from common import REPO, Failure, call
from installing import DIST, VERSION, deb, kernel, make_with_module, module_deb, packages, site

pytestmark = pytest.mark.xdist_group("packages")


def modinfo(field, module):
    return call("modinfo", "--field", field, module).strip()


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    root = tmp_path_factory.mktemp("unpacked")
    for package in [*packages().glob("*.deb"), module_deb()]:
        call("dpkg-deb", "--extract", package, root)
    return root


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """make install-user, from the tarball's tree without tests/, which is then deleted."""
    folder = tmp_path_factory.mktemp("install")
    source = shutil.copytree(packages() / DIST, folder / "source", symlinks=True,
                             ignore=shutil.ignore_patterns("tests"))
    call("make", "install-user", f"PREFIX={folder}/prefix", cwd=source)
    shutil.rmtree(source)
    return folder / "prefix"


@pytest.fixture(scope="module")
def helps(prefix):
    """Each command's --help, by its words."""
    found, commands = {}, [(), ("list", "events")]
    for words in commands:
        found[words] = call(prefix / "bin/pcmctl", *words, "--help")
        for block in re.findall(r"^(?:Commands|Programs).*:\n((?:  .*\n)+)", found[words], re.M):
            commands += [(*words, name) for name in re.findall(r"^  (\S+)", block, re.M)]
    assert {("watch",), ("compat", "pcm-iio")} < set(found)
    return found


def test_the_tarball_is_reproducible(tmp_path):
    call("make", "dist", f"BUILD={tmp_path}")
    first = tmp_path / f"{DIST}.tar.gz"
    call("sh", "-c", f"umask 077; tar --extract --no-same-permissions --file {first}", cwd=tmp_path)
    call("touch", "Kbuild", cwd=tmp_path / DIST)
    call("env", "TZ=Asia/Tokyo", "make", "dist", cwd=tmp_path / DIST)
    second = tmp_path / DIST / "build" / first.name
    assert filecmp.cmp(first, second, shallow=False)


def test_lintian_has_no_complaint():
    call("lintian", "--fail-on", "error,warning", *packages().glob("*.changes"), module_deb())


def test_the_package_has_the_changelog_and_every_page_of_the_manual(unpacked):
    pages = [REPO / "README.md", REPO / "CHANGELOG.md", *REPO.glob("docs/**/*.*")]
    for page in pages:
        assert filecmp.cmp(page, unpacked / "usr/share/doc/pcmctl" / page.relative_to(REPO))


def test_the_modules_man_page_has_its_parameters(prefix):
    page = (prefix / "share/man/man4/pcmon.4").read_text()
    assert {"budget_percent", "reader_group"} <= set(re.findall(r"^\.TP\n\.B (\w+)", page, re.M))


def test_the_binaries_are_hardened_and_the_symbols_versioned(unpacked):
    (library,) = unpacked.glob("usr/lib/*/libpcmon.so.1")
    for binary in (unpacked / "usr/bin/pcmctl", library):
        elf = call("readelf", "--wide", "--dynamic", "--segments", "--dyn-syms", binary)
        for word in ("BIND_NOW", "GNU_RELRO", "__stack_chk_fail", "printf_chk", "pcmon_connect@"):
            assert word in elf
        assert "RUNPATH" not in elf
    exported = call("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    listed = (REPO / "packaging/debian/libpcmon1.symbols").read_text().split()
    assert {name.replace("@@", "@") for name in exported if "@" in name} == {
        word for word in listed if word.startswith("pcmon_")}


def test_make_install_honours_prefix_destdir_and_kdir(prefix, tmp_path):
    assert VERSION in call(prefix / "bin/pcmctl", "--version")
    for name in ("pcm", "pcm.x", "pcm-iio", "pcm-pcie.x", "pcm-sensor-server.x"):
        assert call(prefix / "libexec/pcmon" / name, "--version").startswith(
            f"{name.removesuffix('.x')} of pcmctl")
    assert os.listdir(prefix / "bin") == ["pcmctl"]
    flags = call("env", f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig",
                 "pkg-config", "--cflags", "--libs", "libpcmon")
    call("cc", REPO / "user/examples/pcie-rates.c", *flags.split(), cwd=tmp_path)

    root = tmp_path / "root"
    make_with_module("install-module", f"DESTDIR={root}")
    [module] = [path for path in root.rglob("*") if path.is_file()]
    assert module.parent == root / "lib/modules" / kernel().release / "extra"
    assert modinfo("version", module) == VERSION
    assert modinfo("vermagic", module).split()[0] == kernel().release


def test_the_prebuilt_module_bears_the_sites_signature(tmp_path):
    call("dpkg-deb", "--extract", module_deb(), tmp_path)
    signed = (tmp_path / "lib/modules" / kernel().release / "extra/pcmon.ko").read_bytes()
    # The module, a PKCS#7 message, 12 bytes that end with its length, and this line.
    marker = b"~Module signature appended~\n"
    assert signed.endswith(marker)
    end = len(signed) - len(marker) - 12
    start = end - struct.unpack_from(">I", signed, end + 8)[0]
    (tmp_path / "signature").write_bytes(signed[start:end])

    def verify(module):
        (tmp_path / "module").write_bytes(module)
        call("openssl", "cms", "-verify", "-binary", "-inform", "DER", "-in", "signature",
             "-content", "module", "-certfile", site() / "certificate.pem",
             "-CAfile", site() / "certificate.pem", "-out", "/dev/null", cwd=tmp_path)

    verify(signed[:start])
    with pytest.raises(Failure, match="verif"):
        verify(b"x" + signed[1:start])

    for package in (module_deb(), deb("pcmon-dkms")):
        assert call("dpkg-deb", "--field", package, "Provides") == f"pcmon-modules (= {VERSION})\n"


def test_the_programs_only_suggest_the_module():
    assert "pcmon-dkms | pcmon-modules" in call("dpkg-deb", "--field", deb("pcmctl"), "Suggests")
    for name in ("pcmctl", "libpcmon1", "libpcmon-dev"):
        installed_too = call("dpkg-deb", "--field", deb(name), "Pre-Depends", "Depends",
                             "Recommends")
        assert "Depends: " in installed_too and not re.search("dkms|pcmon-modules", installed_too)


def test_an_unsigned_module_must_be_asked_for(tmp_path):
    with pytest.raises(Failure, match="SIGN_KEY.*UNSIGNED=yes"):
        call("make", "module-deb", "SIGN_KEY=alone.pem", f"BUILD={tmp_path}")


def rendered(page):
    return call("groff", "-man", "-Tascii", "-P-cbou", "-rLL=2000n", "-ww", page)


def test_the_man_pages_have_every_word_of_the_help(prefix, helps):
    for words, text in helps.items():
        page = rendered(prefix / f"share/man/man1/{'-'.join(('pcmctl', *words))}.1")
        assert "warning" not in page.splitlines()[0]
        body = re.sub(r"^Usage: |^[A-Z][a-z].*:$|, which has its own --help", "", text, flags=re.M)
        remaining = iter(page.split())
        assert [word for word in body.split() if word not in remaining] == [], words
    assert re.search(r"^ +-i, --interval TIME\n +between", rendered(
        prefix / "share/man/man1/pcmctl-watch.1"), re.M)


def test_the_man_pages_have_every_function_and_parameter(prefix, unpacked):
    page = rendered(prefix / "share/man/man3/libpcmon.3")
    for name in re.findall(r"pcmon_\w+", (REPO / "user/lib/libpcmon.map").read_text()):
        assert re.search(rf"{name}\(.*\);", page)
    page = rendered(prefix / "share/man/man4/pcmon.4")
    for parameter in modinfo("parm", *unpacked.glob("lib/modules/*/extra/pcmon.ko")).splitlines():
        assert parameter.replace(":", " ", 1) in " ".join(page.split())


def complete(prefix, line, cwd=REPO):
    return call("env", f"PATH={prefix}/bin:{os.environ['PATH']}", "bash", "-c", f"""
        . /usr/share/bash-completion/bash_completion
        . {prefix}/share/bash-completion/completions/pcmctl
        compopt() {{ :; }}
        COMP_LINE="pcmctl $0" COMP_POINT=${{#COMP_LINE}}
        read -ra COMP_WORDS <<<"$COMP_LINE"
        [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _pcmctl
        echo "${{COMPREPLY[@]}}" """, line, cwd=cwd).split()


def test_bash_completes_every_command_and_option(prefix, helps):
    for words, text in helps.items():
        if words:
            assert words[-1] in complete(prefix, " ".join(words)[:-1])
        options = re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", text, re.M)
        assert set(options) <= set(complete(prefix, " ".join((*words, "--")))), words


@pytest.mark.parametrize("line, expected", [
    ("watch pcie,me", ["pcie,memory"]),
    ("watch pcie -f js", ["json"]),
    ("watch pcie --count ", []),
    ("report --format ",
     ["text", "summary-json", "csv", "json", "influx", "snap", "perfetto", "html"]),
    ("report Kb", ["Kbuild"]),
    ("raw --rows ", ["all", "sums"]),
    ("raw --perfmon km", ["kmod"]),
    ("watch pcie -- sha256su", ["sha256sum"]),
    ("nonsense -", []),
])
def test_bash_completes_arguments(prefix, line, expected):
    assert list(dict.fromkeys(complete(prefix, line))) == expected


def test_zsh_completes_on_a_terminal(prefix):
    script = f"""
        zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell 'fpath+=({prefix}/share/zsh/site-functions); path=({prefix}/bin $path)'
        zpty -w shell 'autoload compinit; compinit -u -D; pcmctl() {{ command pcmctl $@ }}'
        zpty -w shell $'pcmctl wat\\tpcie,mem\\t--form\\tjs\\t\\C-aprint -r -- got:\\\\ '
        zpty -w shell exit
        zpty -r shell"""
    output = subprocess.run(["zsh", "-fc", script], env={**os.environ, "TERM": "dumb", "EDITOR": "",
                            "VISUAL": ""}, capture_output=True, text=True, timeout=120).stdout
    assert "got: pcmctl watch pcie,memory --format json" in output


def test_systemd_accepts_the_unit_and_finds_it_confined(prefix):
    unit = prefix / "lib/systemd/system/pcmon-exporter.service"
    assert call("env", f"MANPATH={prefix}/share/man", "systemd-analyze", "verify", unit) == ""
    call("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
