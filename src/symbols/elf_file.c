#include "symbols/elf_file.h"

#include <string.h>
#include <sys/param.h>

#define PLT_STUB_SIZE 16
#define MAX_SEGMENTS 256

Elf *elf_file_open(int fd)
{
    Elf *elf = fd >= 0 && libelf() ? libelf()->elf_begin(fd, ELF_C_READ, NULL) : NULL;

    if (elf && libelf()->gelf_getehdr(elf, &(GElf_Ehdr){0}))
        return elf;
    elf_file_close(elf);
    return NULL;
}

void elf_file_close(Elf *elf)
{
    if (elf)
        libelf()->elf_end(elf);
}

const char *elf_file_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    const struct libelf *lib = libelf();
    size_t names;
    const char *name = lib->elf_getshdrstrndx(elf, &names) == 0 &&
                               lib->gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS
                           ? lib->elf_strptr(elf, names, header->sh_name)
                           : NULL;

    return name ? name : "";
}

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = libelf()->elf_nextscn(elf, section));)
        if (strcmp(elf_file_section_name(elf, section, header), name) == 0)
            return section;
    return NULL;
}

static Elf_Data *data_of(Elf_Scn *section)
{
    Elf_Data *data = section ? libelf()->elf_getdata(section, NULL) : NULL;

    return data && data->d_buf ? data : NULL;
}

Elf_Data *elf_file_data(Elf *elf, const char *name)
{
    return data_of(elf_file_section(elf, name, &(GElf_Shdr){0}));
}

Elf_Data *elf_file_debug_lines(Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(elf, ".debug_line", &header);

    if (section && header.sh_flags & SHF_COMPRESSED)
        return libelf()->elf_compress(section, 0, 0) > 0 ? data_of(section) : NULL;
    if (!section && (section = elf_file_section(elf, ".zdebug_line", &header)))
        return libelf()->elf_compress_gnu(section, 0, 0) > 0 ? data_of(section) : NULL;
    return data_of(section);
}

void elf_file_build_id(Elf *elf, char id[BUILD_ID_SIZE])
{
    Elf_Data *data = elf_file_data(elf, ".note.gnu.build-id");
    GElf_Nhdr note;
    size_t name, bytes;

    *id = '\0';
    if (!data || !libelf()->gelf_getnote(data, 0, &note, &name, &bytes))
        return;
    for (size_t i = 0; i < note.n_descsz && i < BUILD_ID_SIZE / 2; i++)
        snprintf(id + 2 * i, 3, "%02x", ((const uint8_t *)data->d_buf)[bytes + i]);
}

void elf_file_segments(Elf *elf, code_segment_list *segments)
{
    size_t count = 0;
    GElf_Phdr header;

    libelf()->elf_getphdrnum(elf, &count);
    for (int i = 0; (size_t)i < count && i < MAX_SEGMENTS; i++)
        if (libelf()->gelf_getphdr(elf, i, &header) && header.p_type == PT_LOAD &&
            header.p_flags & PF_X)
            *array_push(segments) =
                (struct code_segment){header.p_offset, header.p_filesz, header.p_vaddr};
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
    switch (GELF_ST_BIND(symbol->st_info)) {
    case STB_WEAK: return SYMBOL_WEAK;
    case STB_LOCAL: return SYMBOL_LOCAL;
    default: return SYMBOL_GLOBAL;
    }
}

/* Points the table at the names of a section of symbols. Returns their size, or 0. */
static uint64_t find_names(Elf *elf, int fd, const GElf_Shdr *symbols, struct symbol_table *table)
{
    GElf_Shdr names;

    if (!libelf()->gelf_getshdr(libelf()->elf_getscn(elf, symbols->sh_link), &names) ||
        names.sh_offset > INT64_MAX - UINT32_MAX)
        return 0;
    table->names_fd = fd;
    table->names_offset = (off_t)names.sh_offset;
    return names.sh_size;
}

void elf_file_functions(Elf *elf, int fd, const char *section, struct symbol_table *table)
{
    const struct libelf *lib = libelf();
    GElf_Shdr header, code;
    Elf_Data *data = data_of(elf_file_section(elf, section, &header));
    uint64_t names_size = data ? find_names(elf, fd, &header, table) : 0;
    GElf_Sym symbol;

    for (int i = 0; names_size && lib->gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);

        /* A function without a size would claim the stripped ones that follow it. */
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_name >= names_size || (!symbol.st_size && header.sh_type != SHT_SYMTAB))
            continue;
        symbol_table_add(table, symbol.st_value, symbol.st_size, binding_of(&symbol),
                         symbol.st_name);
        /* Nor may it claim the next section, as _init would the stubs. */
        if (!symbol.st_size && lib->gelf_getshdr(lib->elf_getscn(elf, symbol.st_shndx), &code))
            symbol_table_add(table, code.sh_addr + code.sh_size, 0, SYMBOL_WEAK, NO_NAME);
    }
}

/* Where the first stub is. They follow in the order of the slots that their relocations fill. */
static bool find_stubs(Elf *elf, uint64_t *first)
{
    GElf_Ehdr file;
    GElf_Shdr header;

    if (elf_file_section(elf, ".plt.sec", &header))
        *first = header.sh_addr;
    else if (elf_file_section(elf, ".plt", &header) && libelf()->gelf_getehdr(elf, &file))
        *first = header.sh_addr + (file.e_machine == EM_AARCH64 ? 2 : 1) * (uint64_t)PLT_STUB_SIZE;
    else
        return false;
    return true;
}

void elf_file_plt_stubs(Elf *elf, int fd, struct symbol_table *table)
{
    const struct libelf *lib = libelf();
    GElf_Shdr header;
    Elf_Data *relocations = elf_file_data(elf, ".rela.plt");
    Elf_Data *symbols = data_of(elf_file_section(elf, ".dynsym", &header));
    uint64_t first_stub, first_slot = UINT64_MAX;
    GElf_Rela relocation;
    GElf_Sym symbol;

    if (!relocations || !symbols || !find_names(elf, fd, &header, table) ||
        !find_stubs(elf, &first_stub))
        return;
    for (int i = 0; lib->gelf_getrela(relocations, i, &relocation); i++)
        first_slot = MIN(relocation.r_offset, first_slot);
    for (int i = 0; lib->gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t slot = (relocation.r_offset - first_slot) / sizeof(uint64_t);
        bool is_named = lib->gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);

        symbol_table_add(table, first_stub + slot * PLT_STUB_SIZE, PLT_STUB_SIZE, SYMBOL_GLOBAL,
                         is_named ? symbol.st_name : NO_NAME);
    }
}

void elf_file_function_starts(Elf *elf, struct symbol_table *table)
{
    /* Version 1 with 32-bit offsets from the section's start, as every linker writes it. */
    static const uint8_t usual_encodings[] = {0x01, 0x1b, 0x03, 0x3b};
    const size_t first_entry = 12, entry_size = 8;
    GElf_Shdr header, text;
    Elf_Data *data = data_of(elf_file_section(elf, ".eh_frame_hdr", &header));

    if (!data || data->d_size < first_entry ||
        memcmp(data->d_buf, usual_encodings, sizeof usual_encodings) != 0)
        return;
    for (size_t at = first_entry; at + entry_size <= data->d_size; at += entry_size) {
        int32_t start;

        memcpy(&start, (const char *)data->d_buf + at, sizeof start);
        symbol_table_add(table, header.sh_addr + (uint64_t)start, 0, SYMBOL_LOCAL, NO_NAME);
    }
    /* This gives the last function its end. */
    if (elf_file_section(elf, ".text", &text))
        symbol_table_add(table, text.sh_addr + text.sh_size, 0, SYMBOL_LOCAL, NO_NAME);
}
