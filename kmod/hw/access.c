// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads and writes a box's registers. An access to a register that does not exist returns an error,
 * and causes no warning or fault.
 */

#include <linux/io.h>
#include <linux/mm.h>
#include <linux/pci.h>

#include "access.h"

/* A failed read gives all ones, or zero on a box whose counters cannot be zero. */
static int check_reading(const struct pcmon_box *box, u64 value, u64 ones)
{
	return value == ones || (!value && box->never_zero) ? -EIO : 0;
}

static int msr_read(const struct pcmon_box *box, int offset, unsigned int bytes, u64 *value)
{
	if (box->missing)
		return -ENODEV;
	box->socket->accesses++;
	if (rdmsrq_safe(box->address + offset, value))
		return -EIO;
	return check_reading(box, *value, U64_MAX);
}

static int msr_write(const struct pcmon_box *box, int offset, unsigned int bytes, u64 value)
{
	if (box->missing)
		return -ENODEV;
	box->socket->accesses++;
	return wrmsrq_safe(box->address + offset, value) ? -EIO : 0;
}

static int read_dword(const struct pcmon_box *box, int offset, u32 *value)
{
	box->socket->accesses++;
	return pci_read_config_dword(box->function, box->address + offset, value);
}

/*
 * Config space is read 32 bits at a time, and a count may carry between the reads of its halves. So
 * the high half is read before and after the low half. If it changed, the low half was zero at some
 * instant in between, and that instant's value is returned.
 */
static int pci_read(const struct pcmon_box *box, int offset, unsigned int bytes, u64 *value)
{
	u32 before, low, high;

	if (box->missing)
		return -ENODEV;
	if (bytes == sizeof(u32)) {
		if (read_dword(box, offset, &low) || low == U32_MAX)
			return -EIO;
		*value = low;
		return 0;
	}
	if (read_dword(box, offset + 4, &before) || read_dword(box, offset, &low) ||
	    read_dword(box, offset + 4, &high) || before == U32_MAX || high == U32_MAX)
		return -EIO;
	*value = (u64)high << 32 | (high == before ? low : 0);
	return 0;
}

/* The low half of a control is written last, since it has the bit that starts the counter. */
static int pci_write(const struct pcmon_box *box, int offset, unsigned int bytes, u64 value)
{
	if (box->missing)
		return -ENODEV;
	box->socket->accesses += bytes / sizeof(u32);
	offset += box->address;
	if (bytes > sizeof(u32) &&
	    pci_write_config_dword(box->function, offset + 4, upper_32_bits(value)))
		return -EIO;
	return pci_write_config_dword(box->function, offset, lower_32_bits(value)) ? -EIO : 0;
}

static int mmio_read(const struct pcmon_box *box, int offset, unsigned int bytes, u64 *value)
{
	void __iomem *address = box->mapping + box->address + offset;

	if (box->missing)
		return -ENODEV;
	box->socket->accesses++;
	*value = bytes == sizeof(u32) ? readl(address) : readq(address);
	return check_reading(box, *value, GENMASK_ULL(8 * bytes - 1, 0));
}

/* Every register that the module writes in MMIO is 32 bits wide. */
static int mmio_write(const struct pcmon_box *box, int offset, unsigned int bytes, u64 value)
{
	if (box->missing)
		return -ENODEV;
	box->socket->accesses++;
	writel(value, box->mapping + box->address + offset);
	return 0;
}

const struct pcmon_access pcmon_accesses[] = {
	[CPUDB_ACCESS_MSR] = {
		.read = msr_read,
		.write = msr_write,
		.most_accesses = PCMON_UPDATE_COUNT_READS + PCMON_UPDATE_OTHER_ACCESSES,
	},
	[CPUDB_ACCESS_PCI] = {
		.read = pci_read,
		.write = pci_write,
		/*
		 * A 64-bit read takes three accesses, and a write takes two. An update reads each
		 * control twice and writes it once, and reads the box control.
		 */
		.most_accesses = 3 * PCMON_UPDATE_COUNT_READS + (3 + 3 + 2) * PCMON_MAX_COUNTERS + 1,
	},
	[CPUDB_ACCESS_MMIO] = {
		.read = mmio_read,
		.write = mmio_write,
		.most_accesses = PCMON_UPDATE_COUNT_READS + PCMON_UPDATE_OTHER_ACCESSES,
	},
};

/* The firmware's address may be corrupt. Mapping RAM, or beyond the address space, is refused. */
bool pcmon_can_map_registers(u64 address, size_t size)
{
	return !((address | (address + size)) >> boot_cpu_data.x86_phys_bits) &&
	       region_intersects(address, size, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) ==
		       REGION_DISJOINT;
}

/*
 * Whether the address belongs to a device, whose registers must never be written. The CPU's own
 * functions, which are Intel's and on root buses, do not count as devices.
 */
bool pcmon_is_in_a_device(u64 address)
{
	struct pci_dev *dev = NULL;
	unsigned int bar;

	for_each_pci_dev(dev) {
		if (dev->vendor == PCI_VENDOR_ID_INTEL && pci_is_root_bus(dev->bus))
			continue;
		for (bar = 0; bar < PCI_STD_NUM_BARS; bar++) {
			if (pci_resource_flags(dev, bar) & IORESOURCE_MEM &&
			    address - pci_resource_start(dev, bar) < pci_resource_len(dev, bar)) {
				pci_dev_put(dev);
				return true;
			}
		}
	}
	return false;
}

void __iomem *pcmon_map_registers(u64 address, size_t size)
{
	if (!pcmon_can_map_registers(address, size))
		return IOMEM_ERR_PTR(-EINVAL);
	return ioremap(address, size) ?: IOMEM_ERR_PTR(-ENOMEM);
}
