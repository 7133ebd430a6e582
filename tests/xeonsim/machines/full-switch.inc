# SPDX-License-Identifier: GPL-2.0-only
# A switch with 19 devices.
switch gen4 x4
  downstream gen4 x4
    device nic gen4 x4
  downstream gen4 x4
    device nic gen4 x4
  downstream gen4 x4
    device nic gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
  downstream gen4 x4
    device nvme gen4 x4
end
