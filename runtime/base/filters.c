#include "base/filters.h"

#include "base/text.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <time.h>

#ifdef __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

enum { HAVE_ENDED = 1 << 30 };

static struct pp_filter *newest;
static PP_PER_RECORDING int32_t busy_threads; /* with HAVE_ENDED added */

/* ---- Classic BPF, as seccomp runs it ---- */

static bool is_well_formed(const struct sock_filter *step, uint32_t steps_after) {
    switch (BPF_CLASS(step->code)) {
    case BPF_LD:
    case BPF_LDX:
        if (BPF_MODE(step->code) == BPF_ABS)
            return step->k < sizeof(struct seccomp_data) && step->k % sizeof(uint32_t) == 0;
        return BPF_MODE(step->code) != BPF_MEM || step->k < BPF_MEMWORDS;
    case BPF_ST:
    case BPF_STX:
        return step->k < BPF_MEMWORDS;
    case BPF_JMP:
        return BPF_OP(step->code) == BPF_JA ? step->k < steps_after
                                            : step->jt < steps_after && step->jf < steps_after;
    default:
        return true;
    }
}

static uint32_t load(const struct sock_filter *step, const struct seccomp_data *data,
                     const uint32_t *memory) {
    switch (BPF_MODE(step->code)) {
    case BPF_ABS:
        return ((const uint32_t *)data)[step->k / sizeof(uint32_t)];
    case BPF_MEM:
        return memory[step->k];
    case BPF_LEN:
        return sizeof *data;
    default:
        return step->k;
    }
}

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b) {
    switch (operation) {
    case BPF_ADD:
        return a + b;
    case BPF_SUB:
        return a - b;
    case BPF_MUL:
        return a * b;
    case BPF_DIV:
        return a / b;
    case BPF_AND:
        return a & b;
    case BPF_OR:
        return a | b;
    case BPF_XOR:
        return a ^ b;
    case BPF_LSH:
        return a << b % 32;
    case BPF_RSH:
        return a >> b % 32;
    default:
        return -a;
    }
}

static uint32_t steps_to_skip(const struct sock_filter *step, uint32_t a, uint32_t b) {
    unsigned test = BPF_OP(step->code);
    bool holds = test == BPF_JEQ   ? a == b
                 : test == BPF_JGT ? a > b
                 : test == BPF_JGE ? a >= b
                                   : a & b;
    return test == BPF_JA ? step->k : holds ? step->jt : step->jf;
}

/* Returns one of the SECCOMP_RET_ actions. */
static uint32_t action_for(const struct pp_filter *filter, long number, const long arguments[6]) {
    struct seccomp_data data;
    data.nr = (int)number;
    data.arch = OWN_ARCHITECTURE;
    data.instruction_pointer = (uintptr_t)pp_system_call;
    pp_copy(data.args, arguments, sizeof data.args);
    uint32_t memory[BPF_MEMWORDS];
    pp_zero(memory, sizeof memory);
    uint32_t a = 0, x = 0;
    for (const struct sock_filter *step = filter->code;; step++) {
        uint32_t operand = BPF_SRC(step->code) == BPF_X ? x : step->k;
        switch (BPF_CLASS(step->code)) {
        case BPF_LD:
            a = load(step, &data, memory);
            break;
        case BPF_LDX:
            x = load(step, &data, memory);
            break;
        case BPF_ST:
        case BPF_STX:
            memory[step->k] = BPF_CLASS(step->code) == BPF_ST ? a : x;
            break;
        case BPF_ALU:
            if (BPF_OP(step->code) == BPF_DIV && !operand)
                return SECCOMP_RET_KILL_THREAD;
            a = calculate(BPF_OP(step->code), a, operand);
            break;
        case BPF_JMP:
            step += steps_to_skip(step, a, operand);
            break;
        case BPF_MISC:
            a = x = BPF_MISCOP(step->code) == BPF_TAX ? a : x;
            break;
        default:
            return (BPF_RVAL(step->code) == BPF_A ? a : step->k) & SECCOMP_RET_ACTION_FULL;
        }
    }
}

static bool lets_through(uint32_t action) {
    return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

/* ---- The program's filters ---- */

struct pp_filter *pp_copy_filter(const struct sock_fprog *program, bool *has_no_room) {
    if (!pp_can_read(program, sizeof *program) || !program->len || program->len > BPF_MAXINSNS)
        return NULL;
    size_t size = program->len * sizeof *program->filter;
    if (!pp_can_read(program->filter, size) ||
        BPF_CLASS(program->filter[program->len - 1].code) != BPF_RET)
        return NULL;
    for (uint32_t i = 0; i < program->len; i++)
        if (!is_well_formed(&program->filter[i], program->len - i - 1))
            return NULL;
    struct pp_filter *filter = pp_map_pages(sizeof *filter + size);
    *has_no_room = !filter;
    if (filter) {
        filter->length = program->len;
        pp_copy(filter->code, program->filter, size);
    }
    return filter;
}

const char *pp_first_forbidden(const struct pp_filter *filter, const struct pp_needed_call *calls) {
    for (; calls->name; calls++) {
        uint32_t action = action_for(filter, calls->number, calls->arguments);
        if (!lets_through(action) && !(action == SECCOMP_RET_ERRNO && calls->may_fail))
            break;
    }
    return calls->name;
}

bool pp_filter_kills_threads(const struct pp_filter *filter) {
    for (const struct sock_filter *step = filter->code; step < filter->code + filter->length;
         step++)
        if (BPF_CLASS(step->code) == BPF_RET &&
            (BPF_RVAL(step->code) == BPF_A ||
             (step->k & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_KILL_THREAD))
            return true;
    return false;
}

void pp_obey_filter(struct pp_filter *filter) {
    pp_enter_critical();
    filter->earlier = newest;
    filter->is_installed = true;
    pp_publish(&newest, filter);
    pp_leave_critical();
}

bool pp_obeys_filters(void) {
    return pp_load(&newest);
}

/* ---- The runtime's calls ---- */

void pp_count_busy_threads(int change) {
    __atomic_add_fetch(&busy_threads, change, __ATOMIC_SEQ_CST);
}

void pp_end_system_calls(void) {
    enum { TRIES = 1000, PAUSE_NS = 1000000 };
    for (int i = 0; i < TRIES; i++) {
        int32_t none = 0;
        if (__atomic_compare_exchange_n(&busy_threads, &none, HAVE_ENDED, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
            return;
        struct timespec pause = {0, PAUSE_NS};
        pp_syscall(SYS_nanosleep, &pause, NULL);
    }
    __atomic_or_fetch(&busy_threads, HAVE_ENDED, __ATOMIC_SEQ_CST);
}

/* A call that a filter would merely fail is not made either. The filter's errno may be 0, which
   would look like success. */
__attribute__((noinline)) static bool filters_allow(long number, const long arguments[6]) {
    for (const struct pp_filter *filter = pp_load(&newest); filter; filter = filter->earlier)
        if (pp_load(&filter->is_installed) && !lets_through(action_for(filter, number, arguments)))
            return false;
    return true;
}

long pp_system_call(long number, long a, long b, long c, long d, long e, long f) {
    if ((pp_load(&busy_threads) & HAVE_ENDED) ||
        (pp_load(&newest) && !filters_allow(number, (const long[]){a, b, c, d, e, f})))
        return -EPERM;
    return pp_syscall6(number, a, b, c, d, e, f);
}
