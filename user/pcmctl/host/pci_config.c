// SPDX-License-Identifier: GPL-2.0-only
/* Walks a function's capabilities. Only the words that are needed are read, since each is slow. */
#include <endian.h>
#include <fcntl.h>
#include <linux/pci_regs.h>
#include <unistd.h>

#include "pci_config.h"
#include "util/memory.h"

/* The most capabilities that fit, which ends a list that loops. */
#define MAX_CAPABILITIES 48
#define MAX_EXTENDED_CAPABILITIES 480
#define SMALLEST_SIZE 128U
#define LARGEST_SIZE 4096U
#define DEVCTL2_10_BIT_TAGS 0x1000 /* Linux's headers lack this bit */
/* These are the bits for which Linux itself takes a path between peers to pass through the CPU. */
#define ACS_REDIRECTS (PCI_ACS_RR | PCI_ACS_CR | PCI_ACS_EC)

/* A device that has stopped answering reads as all ones. */
static bool read_word(int config, uint32_t offset, uint32_t *word)
{
	if (pread(config, word, sizeof(*word), offset) != sizeof(*word))
		return false;
	*word = le32toh(*word);
	return *word != UINT32_MAX;
}

static enum reading find_express(int config, uint32_t *offset)
{
	uint32_t word;

	if (!read_word(config, PCI_CAPABILITY_LIST, &word))
		return READING_FAILED;
	*offset = word & 0xfc;
	for (int i = 0; i < MAX_CAPABILITIES; i++, *offset = word >> 8 & 0xfc) {
		if (!*offset)
			return READING_ABSENT;
		if (!read_word(config, *offset, &word))
			break;
		if ((word & 0xff) == PCI_CAP_ID_EXP)
			return READING_DONE;
	}
	return READING_FAILED;
}

static enum reading read_sizes(int config, struct pci_settings *settings)
{
	uint32_t offset, header, abilities, control, control2 = 0;
	enum reading found = find_express(config, &offset);

	if (found != READING_DONE)
		return found;
	if (!read_word(config, offset, &header) ||
	    !read_word(config, offset + PCI_EXP_DEVCAP, &abilities) ||
	    !read_word(config, offset + PCI_EXP_DEVCTL, &control))
		return READING_FAILED;
	if ((header >> 16 & PCI_EXP_FLAGS_VERS) > 1 &&
	    !read_word(config, offset + PCI_EXP_DEVCTL2, &control2))
		return READING_FAILED;
	if (SMALLEST_SIZE << ((control & PCI_EXP_DEVCTL_PAYLOAD) >> 5) > LARGEST_SIZE)
		return READING_FAILED;

	settings->payload = SMALLEST_SIZE << ((control & PCI_EXP_DEVCTL_PAYLOAD) >> 5);
	settings->max_payload = SMALLEST_SIZE << (abilities & PCI_EXP_DEVCAP_PAYLOAD);
	settings->read_request = SMALLEST_SIZE << ((control & PCI_EXP_DEVCTL_READRQ) >> 12);
	settings->tags = control & PCI_EXP_DEVCTL_EXT_TAG ? 256 : 32;
	if (control2 & DEVCTL2_10_BIT_TAGS)
		settings->tags = 768;
	return READING_DONE;
}

static enum reading read_acs(int config, struct pci_settings *settings)
{
	uint32_t offset = PCI_CFG_SPACE_SIZE, word;

	for (int i = 0; i < MAX_EXTENDED_CAPABILITIES; i++, offset = PCI_EXT_CAP_NEXT(word)) {
		if (offset < PCI_CFG_SPACE_SIZE)
			return READING_ABSENT;
		if (!read_word(config, offset, &word))
			break;
		if (PCI_EXT_CAP_ID(word) != PCI_EXT_CAP_ID_ACS)
			continue;
		/* The control is the upper half of the word that starts with the abilities. */
		if (!read_word(config, offset + PCI_ACS_CAP, &word))
			break;
		settings->redirects = (word >> 16 & ACS_REDIRECTS) != 0;
		return READING_DONE;
	}
	return READING_FAILED;
}

struct pci_settings pci_read_settings(const char *directory)
{
	char *path = format_string("%s/config", directory);
	int config = open(path, O_RDONLY | O_CLOEXEC);
	struct pci_settings settings = { 0 };

	free(path);
	if (config < 0)
		return settings;
	settings.sizes = read_sizes(config, &settings);
	settings.acs =
		settings.sizes == READING_DONE ? read_acs(config, &settings) : settings.sizes;
	close(config);
	return settings;
}
