# SPDX-License-Identifier: GPL-2.0-only
"""What packaging/container asks of a container runtime, read from the files that ship."""

import json
import re

import yaml

from common import REPO

FOLDER = REPO / "packaging/container"
POD_IP = "127.0.0.2"
CONTAINERFILE = (FOLDER / "Containerfile").read_text()
MANIFEST = (FOLDER / "daemonset.yaml").read_text()
OBJECTS = {each["kind"]: each for each in yaml.safe_load_all(MANIFEST)}
POD = OBJECTS["DaemonSet"]["spec"]["template"]["spec"]
(CONTAINER,) = POD["containers"]
SECURITY = CONTAINER["securityContext"]
ARGUMENTS = [word.replace("$(POD_IP)", POD_IP) for word in CONTAINER["args"]]
URL = f"http://{POD_IP}:{CONTAINER['ports'][0]['containerPort']}"
HEALTH_URL = URL + CONTAINER["livenessProbe"]["httpGet"]["path"]


def instruction(name):
    return json.loads(re.search(rf"^{name} (.*)", CONTAINERFILE, re.M)[1])


def host_mounts():
    """Each volume's path on the host and in the container, and its mount option."""
    paths = {volume["name"]: volume["hostPath"]["path"] for volume in POD["volumes"]}
    return [(paths[mount["name"]], mount["mountPath"], "ro" if mount["readOnly"] else "rw")
            for mount in CONTAINER["volumeMounts"]]
