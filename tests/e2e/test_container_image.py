# SPDX-License-Identifier: GPL-2.0-only
"""Builds the image with buildah and runs it with crun, and gives the manifest to Kubernetes."""

import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack

import pytest

import container
from common import REPO, call
from container import ARGUMENTS, HEALTH_URL, MANIFEST, SECURITY, URL
from prometheus import free_ports
from test_container import DEVICE_BYTES, PERFMON_ALONE
from test_serve import BYTES, INFO, Scrape, slotted
from traffic import row_of, value

pytestmark = pytest.mark.long
PATIENCE_S = 300


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)),
                              reason=f"it needs {', '.join(programs)} on the PATH")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """Its files as a tarball, and its settings. The base comes from Debian's mirror."""
    folder = tmp_path_factory.mktemp("image")

    def buildah(*arguments):
        return call("buildah", "--root", folder / "store", "--runroot", folder / "run",
                    "--storage-driver", "vfs", *arguments).strip()

    mirror = call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
    call("mmdebstrap", "--variant=apt", "--dpkgopt=force-unsafe-io", "bookworm",
         folder / "base.tar", f"deb {mirror} bookworm main")
    base = buildah("from", "scratch")
    buildah("add", base, folder / "base.tar")
    buildah("commit", "--rm", base, "localhost/base")
    buildah("build", "--isolation", "chroot", "--pull-never", "--build-arg", "BASE=localhost/base",
            "--file", container.FOLDER / "Containerfile", "--tag", "localhost/pcmon", REPO)
    call("tar", "--create", "--xattrs", "--xattrs-include=*", "--file", folder / "image.tar",
         "--exclude=./usr/share/[dlm][oa][cn]*", ".",
         cwd=buildah("mount", buildah("from", "--pull-never", "localhost/pcmon")))
    settings = json.loads(buildah("inspect", "--type", "image", "localhost/pcmon"))
    shutil.rmtree(folder / "store")
    return folder / "image.tar", settings["OCIv1"]["config"]


def runtime_config(settings):
    """What a kubelet and its runtime make of the DaemonSet, less cgroups and seccomp."""
    capabilities = [f"CAP_{name}" for name in SECURITY["capabilities"]["add"]]
    mounts = [("proc", "proc", "/proc", []), ("tmpfs", "tmpfs", "/dev", []),
              ("sysfs", "sysfs", "/sys", ["ro"]),
              *(("bind", source, target, ["rbind", option])
                for source, target, option in container.host_mounts())]
    return {
        "ociVersion": "1.0.2",
        "root": {"path": "root", "readonly": SECURITY["readOnlyRootFilesystem"]},
        "process": {
            "args": settings["Entrypoint"] + ARGUMENTS, "cwd": "/", "env": settings["Env"],
            "user": {"uid": SECURITY["runAsUser"], "gid": SECURITY["runAsGroup"]},
            "noNewPrivileges": not SECURITY["allowPrivilegeEscalation"],
            "capabilities": dict.fromkeys(("bounding", "permitted", "effective"), capabilities)},
        "mounts": [dict(zip(("type", "source", "destination", "options"), each))
                   for each in mounts],
        "linux": {"namespaces": [{"type": kind}
                                 for kind in ("pid", "network", "ipc", "uts", "mount")]}}


@needs("buildah", "crun")
@pytest.mark.skipif(os.geteuid() != 0, reason="building the image needs root")
@pytest.mark.guest("skx-1s", kernel="6.12", host_root=True)
def test_the_image_serves_ports_and_interfaces(image, guest):
    tarball, settings = image
    nic = slotted(guest)[0]
    guest.put("/tmp/config.json", json.dumps(runtime_config(settings)))
    guest.put("/tmp/pod", f"""
        mkdir bundle; mount -t tmpfs bundle bundle; mkdir bundle/root; cp config.json bundle
        /host{shutil.which('tar')} -xf /host{tarball} --xattrs --xattrs-include='*' -C bundle/root
        mount -t cgroup2 cgroup2 /sys/fs/cgroup
        runtime="crun --root /tmp/state --cgroup-manager disabled"
        $runtime run --no-pivot --bundle bundle --pid-file /tmp/pid pod >&2 & run=$!
        get() {{ nsenter -t $(cat pid) -n wget -q -O - $1; }}
        until get {URL}/metrics 2>/dev/null | grep -q '^{BYTES}'; do kill -0 $run; sleep 1; done
        sleep 3; get {URL}/metrics >metrics; get {HEALTH_URL}
        grep CapEff /proc/$(cat pid)/status
        $runtime exec pod pcmctl watch pcie --count 1 --format json >sample
        kill $(cat pid); wait $run""")
    result = guest.run(f"""modprobe pcmon budget_percent=25
        xeonsim flow {nic.address} inbound_write 1000000000
        unshare -m sh -e pod""", timeout=900)
    assert result.stdout == f"ok\nCapEff:\t{PERFMON_ALONE}\n"
    scrape = Scrape(guest.run("cat metrics").stdout)
    assert scrape.one("pcmon_up").value == 1 and scrape.flow(BYTES, nic).value > 10**9
    assert scrape.one(DEVICE_BYTES, address=nic.address, towards="host").value > 10**9
    assert value(row_of(json.loads(guest.run("cat sample").stdout), nic.address), "inbound_write")
    labels = scrape.one(INFO, address=nic.address).labels
    assert labels["interface"] == "eth0" and "Mellanox" in labels["name"]


@pytest.fixture
def kubectl(tmp_path):
    """Talks to an API server on loopback, which has no nodes and runs no pod."""
    client_port, peer_port, api_port = free_ports(3)
    client, peer = (f"http://127.0.0.1:{port}" for port in (client_port, peer_port))
    key, token = tmp_path / "accounts.key", os.urandom(16).hex()
    call("openssl", "genrsa", "-out", key)
    (tmp_path / "tokens").write_text(f"{token},admin,1,system:masters\n")

    def run(*arguments, manifest=""):
        return subprocess.run(
            ["kubectl", "--kubeconfig=/dev/null", f"--cache-dir={tmp_path}/cache",
             f"--server=https://127.0.0.1:{api_port}", f"--token={token}",
             f"--certificate-authority={tmp_path}/apiserver.crt", *arguments],
            input=manifest, text=True, capture_output=True)

    with ExitStack() as stack:
        for command in (
            ["etcd", f"--data-dir={tmp_path}/etcd", f"--listen-client-urls={client}",
             f"--advertise-client-urls={client}", f"--listen-peer-urls={peer}"],
            ["kube-apiserver", f"--etcd-servers={client}", f"--cert-dir={tmp_path}",
             "--bind-address=127.0.0.1", f"--secure-port={api_port}",
             "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
             f"--token-auth-file={tmp_path}/tokens", "--service-account-issuer=test",
             f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}",
             "--disable-admission-plugins=ServiceAccount"],
        ):
            server = stack.enter_context(
                subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *command]))
            stack.callback(server.kill)
        deadline = time.monotonic() + PATIENCE_S
        while run("get", "--raw", "/readyz").returncode:
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(1)
        yield run


@needs("etcd", "kube-apiserver", "kubectl")
def test_kubernetes_takes_the_manifest_and_refuses_broken_ones(kubectl):
    def create(manifest, *options):
        return kubectl("apply", "--validate=strict", "--warnings-as-errors", "--filename=-",
                       *options, manifest=manifest)

    created = create(MANIFEST)
    assert (created.returncode, created.stdout.count(" created\n")) == (0, 3), created.stderr
    for right, wrong, complaint in (
            ("readOnlyRootFilesystem", "readOnlyRoot", "unknown field"),
            ("devices\n          hostPath", "other\n          hostPath", "Not found"),
            ("status.podIP", "status.address", "fieldPath"),
            ("containerPort: 9738", "containerPort: 97380", "between 1 and 65535")):
        refused = create(MANIFEST.replace(right, wrong), "--dry-run=server")
        assert refused.returncode and complaint in refused.stderr, refused.stderr

    # The pod is admitted, and breaks the strictest level only by its capability and its volume.
    pod = json.dumps({"apiVersion": "v1", "kind": "Pod", "spec": container.POD,
                      "metadata": {"name": "exporter", "namespace": "pcmon"}})
    admitted = create(pod)
    assert admitted.returncode == 0, admitted.stderr
    warning = kubectl("label", "--dry-run=server", "--overwrite", "namespace", "pcmon",
                      "pod-security.kubernetes.io/enforce=restricted").stderr
    assert warning.endswith("exporter: unrestricted capabilities, restricted volume types\n")
