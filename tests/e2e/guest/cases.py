# SPDX-License-Identifier: GPL-2.0-only
"""Runs in the guest, on skx-2s. Prints each case's name and outcome, as one JSON object."""

import json
import traceback

import access_cases
import limit_cases
import namespace_cases
import protocol_cases
from asking import reload_module
from spec_client import Client


def outcome(case):
    client = Client()
    try:
        case(client)
    except Exception:
        return traceback.format_exc()
    finally:
        client.socket.close()
    return "passed"


reload_module()
MODULES = access_cases, limit_cases, namespace_cases, protocol_cases
print(json.dumps({name: outcome(case) for module in MODULES
                  for name, case in list(vars(module).items()) if name.startswith("case_")}))
