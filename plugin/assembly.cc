#include "assembly.h"

#include "names.h"
#include "profplug/abi.h"

label_id new_label() {
    static label_id last;
    return ++last;
}

void write_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(asm_out_file, format, arguments);
    va_end(arguments);
    fputc('\n', asm_out_file);
}

void write_relative(label_id target) {
    write_line("\t.4byte " LABEL "-.", target);
}

label_id string_label(const char *text) {
    static hash_map<nofree_string_hash, label_id> *labels;
    if (!labels)
        labels = new hash_map<nofree_string_hash, label_id>;
    if (const label_id *known = labels->get(text))
        return *known;

    label_id label = new_label();
    labels->put(xstrdup(text), label);
    write_line("\t.pushsection .rodata.profplug.str,\"aMS\",%%progbits,1");
    fprintf(asm_out_file, LABEL ":\t.string ", label);
    output_quoted_string(asm_out_file, text);
    write_line("\n\t.popsection");
    return label;
}

void begin_record(label_id start, const char *group, const record_head &head) {
    if (group)
        write_line("\t.pushsection .profplug,\"aG\",%%progbits,%s,comdat,unique,%u", group, start);
    else
        write_line("\t.pushsection .profplug,\"a\",%%progbits,unique,%u", start);
    write_line("\t.balign 4\n" LABEL ":", start);
    write_line("\t.4byte %d," LABEL "_end-" LABEL, PP_CODE_MAGIC, start, start);
    write_line("\t.2byte %d,%u", PP_ABI_VERSION, head.flags);
    write_relative(string_label(head.file));
    write_relative(string_label(head.name));
    write_line("\t.4byte %d,%u", head.line, head.frame_size);
}

void end_record(label_id start) {
    write_line("\t.byte %d\n\t.balign 4", PP_ITEM_END);
    write_line("\t.4byte " LABEL "_end-" LABEL, start, start);
    write_line(LABEL "_end:\n\t.popsection", start);
}

const char *byte_directive(const uint8_t *bytes, size_t count) {
    auto_vec<char, 256> text;
    text.safe_grow(count * sizeof ",255" + 1);
    char *end = text.address();
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, ",%u", bytes[i]);
    return join(".byte ", text.address() + 1);
}
