#include "unwind/eh_frame.h"

/* A pointer's encoding is a format in its low half, and what it counts from in its high half. */
enum {
    DW_EH_PE_absptr = 0x00,
    DW_EH_PE_uleb128 = 0x01,
    DW_EH_PE_udata8 = 0x04,
    DW_EH_PE_signed = 0x08,
    DW_EH_PE_sdata4 = 0x0b,
    DW_EH_PE_pcrel = 0x10,
    DW_EH_PE_datarel = 0x30,
    SIZE_BITS = 0x07,
    FORMAT_BITS = 0x0f,
    ORIGIN_BITS = 0x70,
    INDEX_ROW_SIZE = 8,
};

static uint64_t take_pointer(struct pp_bytes *bytes, unsigned encoding) {
    uintptr_t origin = (encoding & ORIGIN_BITS) == DW_EH_PE_pcrel ? (uintptr_t)bytes->at : 0;
    unsigned size_code = encoding & SIZE_BITS;
    bool is_signed = encoding & DW_EH_PE_signed;
    if (size_code > DW_EH_PE_udata8 || (encoding & ORIGIN_BITS) > DW_EH_PE_pcrel) {
        bytes->is_damaged = true;
        return 0;
    }
    if (size_code == DW_EH_PE_uleb128)
        return origin + pp_take_leb128(bytes, is_signed);
    unsigned size = size_code == DW_EH_PE_absptr ? sizeof(void *) : 1U << (size_code - 1);
    return origin + (is_signed ? pp_take_signed(bytes, size) : pp_take_unsigned(bytes, size));
}

static struct pp_bytes bytes_at(const struct pp_unwind_tables *tables, uintptr_t address) {
    bool is_inside = address >= (uintptr_t)tables->start && address < (uintptr_t)tables->end;
    return (struct pp_bytes){is_inside ? (const uint8_t *)address : tables->end, tables->end,
                             !is_inside};
}

/* The content of the entry at ADDRESS, after its length. */
static struct pp_bytes entry_at(const struct pp_unwind_tables *tables, uintptr_t address) {
    struct pp_bytes bytes = bytes_at(tables, address);
    uint64_t length = pp_take_unsigned(&bytes, 4);
    return pp_take_bytes(&bytes, length == UINT32_MAX ? pp_take_unsigned(&bytes, 8) : length);
}

static uintptr_t index_field(const struct pp_unwind_tables *tables, const uint8_t *field) {
    return (uintptr_t)tables->header + pp_take_signed(&(struct pp_bytes){field, field + 4, 0}, 4);
}

/* The entry of the last function that starts at or before PC, or 0. The linker sorts them. */
static uintptr_t search_index(const struct pp_unwind_tables *tables, uintptr_t pc) {
    struct pp_bytes header = bytes_at(tables, (uintptr_t)tables->header);
    uint64_t version = pp_take_unsigned(&header, 1);
    unsigned section_encoding = (unsigned)pp_take_unsigned(&header, 1);
    unsigned count_encoding = (unsigned)pp_take_unsigned(&header, 1);
    uint64_t row_encoding = pp_take_unsigned(&header, 1);
    take_pointer(&header, section_encoding);
    size_t high = (uint32_t)take_pointer(&header, count_encoding);
    struct pp_bytes rows = pp_take_bytes(&header, high * INDEX_ROW_SIZE);
    if (rows.is_damaged || version != 1 || row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return 0;
    size_t low = 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (index_field(tables, rows.at + middle * INDEX_ROW_SIZE) <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index_field(tables, rows.at + low * INDEX_ROW_SIZE - 4) : 0;
}

struct augmentation {
    bool has_data;
    unsigned pointer_encoding;
};

/* Each letter after the z announces a property of the frames, and its operands in DATA. */
static bool read_letters(const uint8_t *letter, struct pp_bytes data,
                         struct augmentation *augmentation, struct pp_fde *fde) {
    for (; *letter; letter++) {
        if (*letter == 'R')
            augmentation->pointer_encoding = (unsigned)pp_take_unsigned(&data, 1);
        else if (*letter == 'P')
            take_pointer(&data, pp_take_unsigned(&data, 1) & FORMAT_BITS);
        else if (*letter == 'L')
            pp_take_unsigned(&data, 1);
        else if (*letter == 'S')
            fde->is_signal_frame = true;
        else if (*letter != 'B' && *letter != 'G') /* AArch64's second key, and its tagged stack */
            return false;
    }
    return !data.is_damaged;
}

static bool read_cie(struct pp_bytes cie, struct augmentation *augmentation, struct pp_fde *fde) {
    uint64_t id = pp_take_unsigned(&cie, 4);
    uint64_t version = pp_take_unsigned(&cie, 1);
    const uint8_t *letters = cie.at;
    while (pp_take_unsigned(&cie, 1))
        continue;
    fde->code_alignment = pp_take_uleb128(&cie);
    fde->data_alignment = pp_take_leb128(&cie, true);
    fde->return_register = version == 1 ? pp_take_unsigned(&cie, 1) : pp_take_uleb128(&cie);
    fde->is_signal_frame = false;
    if (cie.is_damaged || id != 0 || (version != 1 && version != 3))
        return false;
    augmentation->has_data = *letters == 'z';
    struct pp_bytes data = pp_take_bytes(&cie, augmentation->has_data ? pp_take_uleb128(&cie) : 0);
    fde->initial_instructions = cie;
    return augmentation->has_data ? read_letters(letters + 1, data, augmentation, fde) : !*letters;
}

bool pp_find_fde(const struct pp_unwind_tables *tables, uintptr_t pc, struct pp_fde *fde) {
    struct pp_bytes entry = entry_at(tables, search_index(tables, pc));
    uintptr_t cie = (uintptr_t)entry.at;
    cie -= pp_take_unsigned(&entry, 4);
    struct augmentation augmentation = {false, DW_EH_PE_absptr};
    if (entry.is_damaged || !read_cie(entry_at(tables, cie), &augmentation, fde))
        return false;
    fde->function_start = take_pointer(&entry, augmentation.pointer_encoding);
    uint64_t size = take_pointer(&entry, augmentation.pointer_encoding & FORMAT_BITS);
    if (augmentation.has_data)
        pp_take_counted_bytes(&entry);
    fde->instructions = entry;
    return !entry.is_damaged && pc - fde->function_start < size;
}
