/* Runs each unit's program for its addresses alone; see section 6.2 of the DWARF 5 standard. */
#include "symbols/line_units.h"

#include <dwarf.h>
#include <sys/param.h>

/* Reading past the end gives zeros. */
struct cursor {
    const uint8_t *at, *end;
};

struct unit_header {
    unsigned version, instruction_size, line_range, first_special;
    uint8_t operand_counts[UINT8_MAX + 1];
};

/* Takes the next bytes, or as many as are left. */
static struct cursor take(struct cursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor->at;

    cursor->at = size < (uint64_t)(cursor->end - start) ? start + size : cursor->end;
    return (struct cursor){start, cursor->at};
}

static uint8_t take_byte(struct cursor *cursor)
{
    return cursor->at < cursor->end ? *cursor->at++ : 0;
}

static uint64_t take_number(struct cursor *cursor, unsigned bytes)
{
    uint64_t number = 0;

    for (unsigned i = 0; i < bytes; i++)
        number |= (uint64_t)take_byte(cursor) << 8 * i;
    return number;
}

static uint64_t take_leb128(struct cursor *cursor)
{
    uint64_t number = 0, byte = 0x80;

    for (unsigned shift = 0; byte & 0x80; shift = (shift + 7) % 64) {
        byte = take_byte(cursor);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

/* Leaves the cursor at the unit's program. */
static bool take_header(struct cursor *unit, unsigned offset_size, struct unit_header *header)
{
    *header = (struct unit_header){.version = (unsigned)take_number(unit, 2)};
    take(unit, header->version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    struct cursor fields = take(unit, take_number(unit, offset_size));

    header->instruction_size = take_byte(&fields);
    take(&fields, header->version >= 4 ? 3 : 2); /* up to line_base */
    header->line_range = take_byte(&fields);
    header->first_special = take_byte(&fields);
    for (unsigned opcode = 1; opcode < header->first_special; opcode++)
        header->operand_counts[opcode] = take_byte(&fields);
    return header->version >= 2 && header->version <= 5 && header->line_range &&
           header->first_special;
}

static uint64_t special_advance(const struct unit_header *header, unsigned opcode)
{
    return (uint64_t)((opcode - header->first_special) / header->line_range) *
           header->instruction_size;
}

/* How far a standard or special opcode moves the address. */
static uint64_t take_advance(struct cursor *program, const struct unit_header *header,
                             unsigned opcode)
{
    if (opcode >= header->first_special)
        return special_advance(header, opcode);
    switch (opcode) {
    case DW_LNS_advance_pc: return take_leb128(program) * header->instruction_size;
    case DW_LNS_const_add_pc: return special_advance(header, UINT8_MAX);
    case DW_LNS_fixed_advance_pc: return take_number(program, 2);
    default: break;
    }
    for (unsigned i = 0; i < header->operand_counts[opcode] && program->at < program->end; i++)
        take_leb128(program);
    return 0;
}

static void add_sequences(struct symbol_table *units, uint32_t offset, struct cursor program,
                          const struct unit_header *header)
{
    uint64_t start = 0, address = 0;
    bool has_start = false;

    while (program.at < program.end) {
        unsigned opcode = take_byte(&program);

        if (opcode) {
            address += take_advance(&program, header, opcode);
            continue;
        }
        struct cursor extended = take(&program, take_leb128(&program));
        opcode = take_byte(&extended);
        if (opcode == DW_LNE_set_address) {
            address = take_number(&extended, sizeof address);
            start = has_start ? start : address;
            has_start = true;
        } else if (opcode == DW_LNE_end_sequence) {
            /* Code that the linker discarded is left at address 0. */
            if (start && start < address)
                symbol_table_add(units, start, address - start, SYMBOL_LOCAL, offset);
            start = address = 0;
            has_start = false;
        }
    }
}

bool line_units_index(struct symbol_table *units, const uint8_t *section, size_t size)
{
    struct cursor rest = {section, section + MIN(size, UINT32_MAX)};
    bool has_old_unit = false;

    while (rest.at < rest.end) {
        uint32_t offset = (uint32_t)(rest.at - section);
        uint64_t length = take_number(&rest, 4);
        unsigned offset_size = length == UINT32_MAX ? 8 : 4;
        struct cursor unit = take(&rest, offset_size == 8 ? take_number(&rest, 8) : length);
        struct unit_header header;

        if (!take_header(&unit, offset_size, &header))
            continue;
        has_old_unit |= header.version < 5;
        add_sequences(units, offset, unit, &header);
    }
    symbol_table_sort(units);
    return has_old_unit;
}
