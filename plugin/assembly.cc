#include "assembly.h"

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

label_id begin_table() {
    label_id table = new_label();
    write_line("\t.uleb128 " LABEL "_end-" LABEL "\n" LABEL ":", table, table, table);
    return table;
}

void end_table(label_id table) {
    write_line(LABEL "_end:", table);
}

void write_advance(code_label from, code_label to, unsigned choices, unsigned choice) {
    write_line("\t.uleb128 (" CODE_LABEL_NAME "-" CODE_LABEL_NAME ")*%u+%u", to, from, choices,
               choice);
}

void write_bytes(const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        fprintf(asm_out_file, i ? ",%u" : "\t.byte %u", bytes[i]);
    fputc('\n', asm_out_file);
}
