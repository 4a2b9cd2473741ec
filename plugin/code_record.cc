#include "code_record.h"

#include "names.h"
#include "processor.h"

namespace {

code_record *open_record;
const section *open_records_code; // the section of the functions in it, or null to take no more

const char *comdat_group_of(tree decl, const section *code) {
    if (!DECL_COMDAT_GROUP(decl) || !(code->common.flags & SECTION_LINKONCE))
        return nullptr;
    tree group = code->named.decl;
    return IDENTIFIER_POINTER(DECL_P(group) ? DECL_COMDAT_GROUP(group) : group);
}

void write_location(const written_location &location, label_id implied_file) {
    bool has_file = location.file != implied_file;
    write_line("\t.byte %u", location.flags | (location.function ? PP_LOCATION_HAS_FUNCTION : 0) |
                                 (has_file ? PP_LOCATION_HAS_FILE : 0));
    if (location.function)
        write_relative(location.function);
    if (has_file)
        write_relative(location.file);
    write_line("\t.uleb128 %u", location.line);
}

} // namespace

written_location locate(const char *function, location_t location) {
    expanded_location place = place_of(location);
    return {function ? string_label(function) : 0, string_label(place.file), place.line,
            place.sysp ? unsigned{PP_LOCATION_IN_SYSTEM_HEADER} : 0};
}

code_record::code_record(const char *group, label_id file) : file(file), group(group) {
    push_section();
    write_line("\t.balign 4\n" LABEL ":", start);
    write_line("\t.4byte %d," LABEL "_end-" LABEL, PP_CODE_MAGIC, start, start);
    write_line("\t.2byte %d\n\t.byte %u," LABEL "_count", PP_ABI_VERSION, target_room_size, start);
    write_relative(file);
    write_line("\t.4byte " LABEL "_sources-" LABEL "_functions", start, start);
    write_line(LABEL "_functions:\n\t.popsection", start);
}

void code_record::push_section() const {
    if (group)
        write_line("\t.pushsection .profplug,\"aG\",%%progbits,%s,comdat,unique,%u", group, start);
    else
        write_line("\t.pushsection .profplug,\"a\",%%progbits,unique,%u", start);
}

void code_record::write_definition(const written_location &location) {
    write_location(location, file);
    function_count++;
}

void code_record::finish() const {
    push_section();
    write_line("\t.set " LABEL "_count,%u\n" LABEL "_sources:", start, function_count, start);
    label_id previous_file = file;
    for (const written_location &source : sources) {
        write_location(source, previous_file);
        previous_file = source.file;
    }
    write_line("\t.balign 4\n\t.4byte " LABEL "_end-" LABEL, start, start);
    write_line(LABEL "_end:\n\t.popsection", start);
}

unsigned code_record::number_source(const written_location &location) {
    uint64_t texts = uint64_t{location.function} << 32 | location.file;
    unsigned &number = source_numbers.get_or_insert({texts, location.flags});
    if (!number) {
        sources.safe_push(location);
        number = sources.length();
    }
    return number;
}

const written_location &code_record::source(unsigned number) const {
    return sources[number - 1];
}

// The runtime finds a source by reading all those before it, and a number below 128 takes one byte.
bool code_record::is_full() const {
    return sources.length() >= 120 || function_count == UINT8_MAX;
}

// A record refers to its functions' code, so it may cover only code that the linker keeps or drops
// as a whole: that of one section.
code_record &record_for_current_function() {
    tree decl = current_function_decl;
    const section *code = function_section(decl);
    const char *group = comdat_group_of(decl, code);
    if (group || code != open_records_code || open_record->is_full()) {
        finish_last_record();
        open_record = new code_record(group, locate(nullptr, DECL_SOURCE_LOCATION(decl)).file);
        open_records_code = group ? nullptr : code;
    }
    return *open_record;
}

void finish_last_record() {
    if (open_record)
        open_record->finish();
    delete open_record;
    open_record = nullptr;
    open_records_code = nullptr;
}
