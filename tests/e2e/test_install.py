# SPDX-License-Identifier: GPL-2.0-only
"""What the owner of a real Xeon runs: make, make install and DKMS. And make demo."""

import os
import shutil
import subprocess

import pytest

import debian_packages
from common import REPO, Failure, call

JOBS = f"-j{os.cpu_count()}"


@pytest.fixture
def source(tmp_path):
    """The tree without tests/, so that nothing here can lean on QEMU or the model."""
    return shutil.copytree(REPO, tmp_path / "source",
                           ignore=shutil.ignore_patterns(".git", "build", "tests"))


def modinfo(field, module):
    return call("modinfo", "--field", field, module).strip()


def dkms_setting(source, name):
    return call("bash", "-c", f'. ./dkms.conf; printf %s "${{{name}}}"', cwd=source)


def test_make_install_honours_prefix_destdir_and_kdir(source, tmp_path):
    kernel = debian_packages.kernel("6.12")
    root = tmp_path / "root"
    call("make", JOBS, f"KDIR={kernel.kdir}", cwd=source)
    call("make", "install", f"KDIR={kernel.kdir}", "PREFIX=/opt/pcmon", f"DESTDIR={root}",
         cwd=source)

    prefix = root / "opt/pcmon"
    [module] = [path for path in root.rglob("*") if path.is_file() and prefix not in path.parents]
    assert module.parent == root / "lib/modules" / kernel.release / "extra"
    assert modinfo("name", module) == "pcmon"
    assert modinfo("vermagic", module).split()[0] == kernel.release

    example = shutil.copy(source / "user/examples/pcie-rates.c", tmp_path)
    version = dkms_setting(source, "PACKAGE_VERSION")
    shutil.rmtree(source)
    assert version in call(prefix / "bin/pcmctl", "--version")
    for name in ("pcm-pcie", "pcm-iio"):
        assert call(prefix / "libexec/pcmon" / name, "--version").startswith(f"{name} of pcmctl")
    assert os.listdir(prefix / "bin") == ["pcmctl"]
    flags = call("env", f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig", f"PKG_CONFIG_SYSROOT_DIR={root}",
                 "pkg-config", "--cflags", "--libs", "libpcmon")
    call("cc", example, *flags.split(), cwd=tmp_path)


def test_missing_headers_are_explained(source):
    with pytest.raises(Failure, match="No kernel headers in /no/such.*KDIR"):
        call("make", "module", "KDIR=/no/such", cwd=source)


def test_the_module_builds_as_dkms_builds_it(source):
    kernel = debian_packages.kernel("6.1")
    assert dkms_setting(source, "MAKE[0]") == ""  # so DKMS runs its default, which follows
    call("make", JOBS, f"KERNELRELEASE={kernel.release}", "-C", kernel.kdir, f"M={source}")

    module = (source / dkms_setting(source, "BUILT_MODULE_LOCATION[0]")
              / f"{dkms_setting(source, 'BUILT_MODULE_NAME[0]')}.ko")
    assert modinfo("name", module) == dkms_setting(source, "PACKAGE_NAME") == "pcmon"
    assert modinfo("version", module) == dkms_setting(source, "PACKAGE_VERSION")
    assert modinfo("vermagic", module).split()[0] == kernel.release


def test_the_demo_prints_a_few_samples_without_a_terminal():
    output = subprocess.run([REPO / "tests/vm/demo"], stdout=subprocess.PIPE, text=True,
                            check=True).stdout
    assert "simulated" in output.splitlines()[0]
    assert "GB/s" in output
