# SPDX-License-Identifier: GPL-2.0-only
"""QEMU's command line."""

from dataclasses import dataclass
from pathlib import Path

import instructions
from machine import Machine

MEMORY_MB = 1024
LOW_MEMORY_MB = 768  # on a machine that has the rest above 4 GiB

# In order of their numbers in the guest. Port 0 is the terminal.
PORTS = ["stdin", "stdout", "stderr", "status"]
VIRTIO_SLOT = "0x19"  # on bus 0, where none of the machines has a function of its own

KERNEL_PARAMETERS = [
    # A warning ends the run at once, and is shown.
    "console=ttyS0", "loglevel=5", "panic=-1", "oops=panic", "panic_on_warn=1",
    "no_console_suspend",
    # A busy host must not look like a stuck guest or a bad clock.
    "nowatchdog", "rcupdate.rcu_cpu_stall_suppress=1", "no_timer_check", "tsc=reliable",
    # Code that stays at one address is translated once.
    "nokaslr", "norandmaps",
    # Work that no test needs.
    "mitigations=off", "cryptomgr.notests", "audit=0", "lsm=capability", "init_on_alloc=0",
    "mce=off", "rodata=off", "noreplace-smp", "numa_balancing=disable",
    "transparent_hugepage=never", "cgroup_disable=memory", "psi=0",
    "initcall_blacklist=init_encrypted,init_trusted,jent_mod_init,crypto_kdf108_init,"
    "cubictcp_register,bpf_tcp_ca_kfunc_init,bpf_dummy_struct_ops_init,trace_eval_init,"
    "init_blk_tracer,ftrace_check_for_weak_functions,load_system_certificate_list,"
    "tcp_congestion_default",
]


@dataclass(frozen=True)
class Options:
    virtual_time: bool
    host_root: bool
    terminal: bool
    instructions: bool
    append: list[str]
    forwards: list[tuple[int, int]]  # the host's port, and the guest's


def _cpu(machine: Machine) -> list[str]:
    family, model, stepping = machine.cpu
    cpu = (f"Skylake-Server,check=off,family={family},model={model},stepping={stepping},"
           f"vendor={machine.vendor},hypervisor={'on' if machine.hypervisor else 'off'},"
           # The string instructions and AVX that libc would pick are the slowest to emulate.
           "erms=off,avx=off,avx2=off,fma=off,f16c=off,"
           # QEMU 7.2's cmpxchg16b can leave stray bits in the flags. If an interrupt follows, its
           # return loads them, and Linux panics on a trap flag that it never set.
           "cx16=off")
    return ["-cpu", cpu, "-smp",
            f"sockets={machine.sockets},dies={machine.dies},"
            f"cores={machine.cores // machine.dies},threads={machine.threads}"]


def _memory(machine: Machine) -> list[str]:
    nodes = machine.sockets * machine.nodes
    node_mb = MEMORY_MB // max(nodes, 1)
    arguments = ["-m", str(node_mb * max(nodes, 1))]
    if machine.high_memory:
        arguments += ["-machine", f"max-ram-below-4g={LOW_MEMORY_MB}M"]
    if not nodes:
        return arguments
    for node in range(nodes):
        arguments += ["-object", f"memory-backend-ram,id=ram{node},size={node_mb}M",
                      "-numa", f"node,nodeid={node},memdev=ram{node}"]
    for socket in range(machine.sockets):
        for core in range(machine.cores):
            node = socket * machine.nodes + core * machine.nodes // machine.cores
            die, core_of_die = divmod(core, machine.cores // machine.dies)
            place = f"socket-id={socket},core-id={core_of_die}"
            if machine.dies > 1:  # QEMU refuses a die-id otherwise
                place += f",die-id={die}"
            arguments += ["-numa", f"cpu,node-id={node},{place}"]
    return arguments


def _forwarding(forwards: list[tuple[int, int]]) -> list[str]:
    """Uses a closed network within 127/8, so that the guest's servers can stay on loopback."""
    rules = "".join(f",hostfwd=tcp:127.0.0.1:{host}-127.0.0.1:{guest}" for host, guest in forwards)
    return ["-netdev", f"user,id=forward,restrict=on,ipv6=off,net=127.0.0.0/24{rules}",
            "-device", f"virtio-net-pci,addr={VIRTIO_SLOT}.2,netdev=forward,romfile="]


def _devices(options: Options, descriptors: dict[str, int]) -> list[str]:
    arguments = []
    for name, descriptor in descriptors.items():
        arguments += ["-chardev", f"socket,id={name},fd={descriptor}"]
    arguments += ["-serial", "chardev:console", "-device",
                  f"virtio-serial-pci,addr={VIRTIO_SLOT}.0,multifunction=on,max_ports=8,vectors=2"]
    for number, name in enumerate(PORTS, 1):
        arguments += ["-device", f"virtserialport,nr={number},chardev={name}"]
    if options.terminal:
        arguments += ["-device", "virtconsole,nr=0,chardev=terminal"]
    if options.instructions:
        arguments += instructions.QEMU_ARGUMENTS
    if "waker" in descriptors:
        arguments += ["-mon", "chardev=waker,mode=control"]
    if options.host_root:
        arguments += [
            "-fsdev", "local,id=host,path=/,security_model=none,readonly=on,multidevs=remap",
            "-device", f"virtio-9p-pci,addr={VIRTIO_SLOT}.1,fsdev=host,mount_tag=host"]
    if options.forwards:
        arguments += _forwarding(options.forwards)
    return arguments


def command(machine: Machine, options: Options, kernel: Path, initramfs: str,
            descriptors: dict[str, int]) -> list[str]:
    parameters = [*KERNEL_PARAMETERS, *machine.cmdline, *options.append]
    if "cgroup_enable=memory" in parameters:  # in Linux, cgroup_disable would win
        parameters.remove("cgroup_disable=memory")
    if options.virtual_time:
        clock = ["-accel", "tcg", "-icount", "shift=0,sleep=off", "-rtc", "clock=vm"]
        # Calibrating the local APIC's timer would take ten real seconds; the HPET serves instead.
        parameters += ["tsc_early_khz=1000000", "nolapic_timer"]
    else:
        clock = ["-accel", "tcg,thread=multi"]
    # An IOMMU must come before the devices that it serves.
    own_devices = [word for device in machine.qemu_devices for word in ("-device", device)]
    # The table has its header and no entries, so Linux finds no device to drive.
    tables = ["-acpitable", "sig=NFIT,data=/dev/null"] if machine.nfit else []
    return ["qemu-system-x86_64", "-nodefaults", "-no-user-config", "-display", "none",
            "-no-reboot", "-machine", "q35,sata=off,smbus=off,usb=off,i8042=off,vmport=off,smm=off",
            *clock, *_cpu(machine), *_memory(machine), *tables, *own_devices,
            *_devices(options, descriptors),
            "-kernel", str(kernel), "-initrd", initramfs, "-append", " ".join(parameters)]


def channels(machine: Machine, options: Options) -> list[str]:
    """The sockets that command() needs a descriptor for."""
    return ["console", *PORTS, *["terminal"] * options.terminal,
            *["monitor"] * options.instructions, *["waker"] * machine.suspends]
