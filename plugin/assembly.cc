#include "assembly.h"

#include "profplug/abi.h"

label_id new_label() {
    static label_id last;
    return ++last;
}

code_label put_label_after(rtx_insn *insn) {
    // GCC refuses to make this kind of note from scratch.
    rtx_note *note = emit_note_after(NOTE_INSN_DELETED, insn);
    NOTE_KIND(note) = NOTE_INSN_DELETED_LABEL;
    BLOCK_FOR_INSN(note) = nullptr; // INSN's stale block can depend on -g
    CODE_LABEL_NUMBER(note) = CODE_LABEL_NUMBER(gen_label_rtx());
    return static_cast<code_label>(CODE_LABEL_NUMBER(note));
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
    write_line("\t.4byte %d", head.line);
}

void end_record(label_id start) {
    write_line("\t.byte %d\n\t.balign 4", PP_ITEM_END);
    write_line("\t.4byte " LABEL "_end-" LABEL, start, start);
    write_line(LABEL "_end:\n\t.popsection", start);
}

void write_bytes(const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        fprintf(asm_out_file, i ? ",%u" : "\t.byte %u", bytes[i]);
    fputc('\n', asm_out_file);
}
