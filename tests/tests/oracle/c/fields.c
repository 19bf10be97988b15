/* The driver of a field probe. The test appends probe(), with a case for each row of its table.
 *
 * Each line of the input file is a row, its element count, an index, and then in hex a value and a
 * buffer. Each line of output is every element as read, and the buffer after the value was written. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef unsigned __int128 value;

static void probe(int row, uint8_t *buffer, int i, value *v, int write);

static value load_bits(const void *from, size_t offset, size_t width)
{
	const uint8_t *bytes = from;
	value v = 0;
	for (size_t bit = offset; bit < offset + width; bit++)
		v = v << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
	return v;
}

static void store_bits(void *to, size_t offset, size_t width, value v)
{
	uint8_t *bytes = to;
	for (size_t bit = offset + width; bit-- > offset; v >>= 1)
		bytes[bit / 8] = (bytes[bit / 8] & ~(0x80 >> bit % 8)) | (v & 1) << (7 - bit % 8);
}

static void print_hex(const uint8_t *bytes, size_t length)
{
	for (size_t n = 0; n < length; n++) {
		putchar("0123456789abcdef"[bytes[n] >> 4]);
		putchar("0123456789abcdef"[bytes[n] & 15]);
	}
}

int main(int argc, char **argv)
{
	FILE *input = argc == 2 ? fopen(argv[1], "r") : NULL;
	int row, count, index;
	if (!input)
		return 1;
	while (fscanf(input, "%d %d %d ", &row, &count, &index) == 3) {
		_Alignas(16) uint8_t line[16 + 256];
		uint8_t *buffer = line + 16, element[16];
		for (size_t n = 0; n < sizeof line; n++)
			if (fscanf(input, "%2hhx", &line[n]) != 1)
				return 1;
		for (int i = 0; i < count; i++) {
			value v = 0;
			probe(row, buffer, i, &v, 0);
			store_bits(element, 0, 128, v);
			print_hex(element, sizeof element);
		}
		value v = load_bits(line, 0, 128);
		probe(row, buffer, index, &v, 1);
		print_hex(buffer, 256);
		putchar('\n');
	}
}
