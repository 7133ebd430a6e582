// SPDX-License-Identifier: GPL-2.0-only
/*
 * Computes CRC-32C. With SSE 4.2 that takes one instruction for eight bytes, which is cheap enough
 * for every sample to have a checksum of its own.
 */
#include "checksum.h"
#include "format.h"

#define POLYNOMIAL UINT32_C(0x82f63b78) /* Castagnoli's polynomial, with its bits reversed. */

typedef uint32_t checksum_function(uint32_t crc, const char *bytes, size_t length);

uint32_t checksum_portable(uint32_t crc, const char *bytes, size_t length)
{
	static uint32_t table[256];

	for (uint32_t byte = table[255] ? 256 : 0; byte < 256; byte++) {
		uint32_t state = byte;

		for (int bit = 0; bit < 8; bit++)
			state = state >> 1 ^ (state & 1 ? POLYNOMIAL : 0);
		table[byte] = state;
	}
	crc = ~crc;
	for (size_t i = 0; i < length; i++)
		crc = crc >> 8 ^ table[(uint8_t)(crc ^ (uint8_t)bytes[i])];
	return ~crc;
}

static inline __attribute__((always_inline)) uint32_t
fill_crcs(checksum_function *function, uint32_t crc, char *chunks, size_t length)
{
	for (const char *end = chunks + length; chunks < end;) {
		size_t checked = chunk_size(chunks) - CRC_SIZE;

		crc = function(crc, chunks, checked);
		chunks = store32(chunks + checked, crc);
	}
	return crc;
}

#ifdef __x86_64__
#include <nmmintrin.h>

#define WITH_SSE42 __attribute__((target("sse4.2")))

static inline WITH_SSE42 uint32_t checksum_sse42(uint32_t crc, const char *bytes, size_t length)
{
	uint64_t state = ~crc;

	for (const char *end = bytes + (length & ~(size_t)7); bytes != end; bytes += 8)
		state = _mm_crc32_u64(state, load64(bytes));
	crc = (uint32_t)state;
	if (length & 4) {
		crc = _mm_crc32_u32(crc, load32(bytes));
		bytes += 4;
	}
	for (const char *end = bytes + (length & 3); bytes != end; bytes++)
		crc = _mm_crc32_u8(crc, *bytes);
	return ~crc;
}

static WITH_SSE42 uint32_t fill_crcs_sse42(uint32_t crc, char *chunks, size_t length)
{
	return fill_crcs(checksum_sse42, crc, chunks, length);
}
#endif

uint32_t checksum(uint32_t crc, const char *bytes, size_t length)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2"))
		return checksum_sse42(crc, bytes, length);
#endif
	return checksum_portable(crc, bytes, length);
}

uint32_t checksum_chunks(uint32_t crc, char *chunks, size_t length)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2"))
		return fill_crcs_sse42(crc, chunks, length);
#endif
	return fill_crcs(checksum_portable, crc, chunks, length);
}
