#include "paths/counters.h"

#include "base/recording.h"

enum { ANY_COUNTING_WORD = INT32_MAX & ~PP_WORD_CONTROL };

static const struct row {
    const char *name, *description, *word;
    uint32_t words;
    enum pp_resource resource;
    enum pp_unit unit;
    enum pp_counter_kind kind;
} rows[] = {
    {"FD_USED", "Descriptors created", "fd", PP_WORD_FD_USED, PP_DESCRIPTORS, PP_UNIT_COUNT,
     PP_COUNTER_SUM},
    {"FD_LIVE", "Descriptors still open", "fd", PP_WORD_FD_LIVE, PP_DESCRIPTORS, PP_UNIT_COUNT,
     PP_COUNTER_LEVEL},
    {"CPU_SYSTEM", "CPU time in the kernel", "cpu", PP_WORD_CPU, PP_SYSTEM_TIME,
     PP_UNIT_NANOSECONDS, PP_COUNTER_SUM},
    {"MEM_TOTAL", "Heap allocated", "mem", PP_MEM_WORDS, PP_HEAP, PP_UNIT_BYTES, PP_COUNTER_SUM},
    {"MEM_LIVE", "Heap not freed", "mem", PP_MEM_WORDS, PP_HEAP, PP_UNIT_BYTES, PP_COUNTER_LEVEL},
    {"MEM_MAX", "Largest heap block", "mem", PP_MEM_WORDS, PP_HEAP, PP_UNIT_BYTES,
     PP_COUNTER_MAXIMUM},
    {"MEM_PEAK", "Heap at its peak", "mem", PP_MEM_WORDS, PP_HEAP, PP_UNIT_BYTES,
     PP_COUNTER_AT_PEAK},
    {"MEM_LOST", "Heap that nothing points to", "mem:lost", PP_WORD_MEM_LOST, PP_LOST,
     PP_UNIT_BYTES, PP_COUNTER_AT_EXIT},
    {"MAP_LIVE", "Mappings not unmapped", "mem", PP_MEM_WORDS, PP_MAPPED, PP_UNIT_BYTES,
     PP_COUNTER_LEVEL},
    {"THREAD_USED", "Threads started", "on", ANY_COUNTING_WORD, PP_THREADS, PP_UNIT_COUNT,
     PP_COUNTER_SUM},
    {"THREAD_LIVE", "Threads ended but not joined", "on", ANY_COUNTING_WORD, PP_THREADS,
     PP_UNIT_COUNT, PP_COUNTER_LEVEL},
};

static PP_PER_RECORDING struct pp_map described;

static void describe(uint32_t words) {
    pp_enter_critical();
    for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
        if (!(row->words & words))
            continue;
        struct pp_counter draft = {.record.type = PP_COUNTER,
                                   .name = pp_intern(row->name),
                                   .description = pp_intern(row->description),
                                   .word = pp_intern(row->word),
                                   .resource = row->resource,
                                   .unit = row->unit,
                                   .kind = row->kind};
        struct pp_counter *counter =
            pp_add_record(&described, (uintptr_t)row, &draft.record, sizeof draft, sizeof draft);
        if (counter && row->resource == PP_HEAP && (words & PP_WORD_MEM_SAMPLE))
            counter->is_estimate = true;
    }
    pp_leave_critical();
}

void pp_describe_counters(uint32_t words) {
    describe(words & ~PP_WORD_MEM_LOST);
}

void pp_describe_lost_counter(void) {
    describe(PP_WORD_MEM_LOST);
}
