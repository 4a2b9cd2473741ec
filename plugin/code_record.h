// The pp_code_record that functions are being added to. abi.h has the encoding.
#ifndef PROFPLUG_PLUGIN_CODE_RECORD_H
#define PROFPLUG_PLUGIN_CODE_RECORD_H

#include "assembly.h"

// A location whose texts have been written.
struct written_location {
    label_id function; // 0 for the function being described
    label_id file;
    int line;
    unsigned flags; // enum pp_location_flag, but for those that announce the two texts
};

written_location locate(const char *function, location_t location);

class code_record {
  public:
    // The record goes in a section of its own, within the COMDAT group GROUP if that is not null.
    code_record(const char *group, label_id file);

    label_id label() const {
        return start;
    }

    // Writes the location where a function is defined, which is the first thing said of it.
    void write_definition(const written_location &location);

    // Switches the output to the end of the record. The caller writes .popsection.
    void push_section() const;
    // Writes all that follows the last function.
    void finish() const;

    // The number of the source that has the function, the file and the flags of LOCATION. The first
    // such location becomes that source.
    unsigned number_source(const written_location &location);
    const written_location &source(unsigned number) const;
    bool is_full() const;

  private:
    const label_id start = new_label();
    const label_id file;
    const char *group;
    unsigned function_count = 0;
    auto_vec<written_location> sources;
    hash_map<pair_hash<id_hash, id_hash>, unsigned> source_numbers;
};

// The record that the function being compiled belongs in.
code_record &record_for_current_function();
void finish_last_record();

#endif
