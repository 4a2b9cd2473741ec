// A line is
//
//     ROLE [RESOURCE] [it =] FUNCTION(MARKER, ...) [== VALUE]     # a comment
#include "track_file.h"

#include "names.h"

vec<declaration> declarations;

namespace {

constexpr size_t largest_file = 1 << 20;
constexpr size_t longest_resource = 40;

constexpr unsigned it = 1 << MARK_IT, old = 1 << MARK_OLD, size = 1 << MARK_SIZE,
                   count = 1 << MARK_COUNT, pool = 1 << MARK_POOL;

const struct role_rules {
    const char *name, *example;
    unsigned needs, may_have; // markers
    bool has_outcome;         // its result may be tested
    bool yields_it;           // `it` need not be known before the call
} roles[] = {
    {"lock", "lock spin_lock(it)", it, 0, true, false},
    {"trylock", "trylock spin_try(it) == 1", it, 0, true, false},
    {"unlock", "unlock spin_unlock(it)", it, 0, false, false},
    {"init", "init spin_init(it)", it, 0, false, false},
    {"alloc", "alloc it = pool_alloc(_, size)", it | size, count | pool, true, true},
    {"realloc", "realloc it = pool_grow(_, old, size)", it | old | size, count | pool, true, true},
    {"free", "free pool_free(_, it)", it, pool, false, false},
    {"clear", "clear pool_destroy(pool)", pool, 0, false, false},
    {"acquire", "acquire CONNECTION it = db_connect()", it, 0, true, true},
    {"release", "release CONNECTION db_close(it)", it, 0, false, false},
    {"measure", "measure malloc_usable_size(it)", it, 0, false, false},
};

// A `measure` line declares no calls. Later lines of its file that have no `size` use its function.
constexpr auto measure_role = PP_ROLES;
const char *latest_measure;

const char *const markers[MARKERS] = {"it", "old", "size", "count", "pool"};

bool is_name_byte(char c) {
    return ISIDNUM(c) || c == '$' || (c & 0x80);
}

bool is_word(const char *word, const char *wanted) {
    return !strcasecmp(word, wanted);
}

// Reads one line. Each step returns what is wrong, or null.
class line_parser {
  public:
    line_parser(const char *text, declaration &line) : at(text), line(line) {}

    const char *parse() {
        if (const char *fault = read_role())
            return fault;
        const char *fault = nullptr;
        for (auto step :
             {&line_parser::read_resource, &line_parser::read_function,
              &line_parser::read_arguments, &line_parser::read_test, &line_parser::check_markers})
            fault = fault ? fault : (this->*step)();
        return fault ? join(fault, "; an example is: ", rules().example) : nullptr;
    }

  private:
    const char *at;
    declaration &line;

    const role_rules &rules() const {
        return roles[line.role];
    }

    bool take(const char *text) {
        at += strspn(at, " ");
        bool is_there = !strncmp(at, text, strlen(text));
        at += is_there ? strlen(text) : 0;
        return is_there;
    }

    // Empty if no word comes next.
    char *take_word() {
        const char *start = at += strspn(at, " ");
        while (is_name_byte(*at))
            at++;
        return xstrndup(start, at - start);
    }

    const char *expected(const char *what) {
        at += strspn(at, " ");
        return join(join("expected ", what), *at ? join(" before '", at, "'") : " at the end");
    }

    const char *read_role() {
        const char *word = take_word();
        const char *known = "";
        for (unsigned role = 0; role <= measure_role; role++) {
            line.role = static_cast<pp_role>(role);
            if (is_word(word, roles[role].name))
                return nullptr;
            known = join(known, role ? ", " : "", roles[role].name);
        }
        return join(*word ? join("there is no role '", word, "'") : expected("a role"),
                    "; a line starts with one of ", known);
    }

    const char *read_resource() {
        if (line.role != PP_ROLE_ACQUIRE && line.role != PP_ROLE_RELEASE)
            return nullptr;
        char *name = take_word();
        if (!*name || take("=") || take("(") || take("::"))
            return "the name of the resource is missing";
        for (char *letter = name; *letter; letter++) {
            if (!ISIDNUM(*letter) || !ISALPHA(*name) || strlen(name) > longest_resource)
                return "the name of a resource is a letter and at most 39 more letters, digits "
                       "and underscores, all in ASCII";
            *letter = static_cast<char>(TOUPPER(*letter));
        }
        line.resource = name;
        if (is_among(name, {"FD", "MEM", "MAP", "THREAD"}))
            return join(name, "_LIVE is one of profplug's own counters, so choose another name");
        return nullptr;
    }

    bool skip_template_arguments() {
        int depth = take("<");
        for (; depth && *at; at++)
            depth += (*at == '<') - (*at == '>');
        return !depth;
    }

    const char *read_function() {
        const char *start = at;
        if (is_word(take_word(), "it") && take("="))
            line.operands[MARK_IT].place = operand::result;
        else
            at = start;
        const char *name = "";
        take("::");
        do {
            const char *tilde = take("~") ? "~" : "";
            const char *word = take_word();
            if (!*word || ISDIGIT(*word))
                return expected("the name of a function");
            if (!strcmp(word, "operator")) {
                word = join(word, " ", take_word());
                word = take("[") && take("]") ? join(word, " []") : word;
            }
            name = join(name, *name ? "::" : "", join(tilde, word));
            if (!skip_template_arguments())
                return expected("'>'");
        } while (take("::"));
        line.function = xstrdup(name);
        return take("(") ? nullptr : expected("'('");
    }

    const char *mark(marker which, operand value) {
        if (line.operands[which])
            return join("'", markers[which], "' is given twice");
        line.operands[which] = value;
        return nullptr;
    }

    const char *read_argument() {
        bool is_behind = take("*");
        const char *word = take_word();
        if (is_behind && !is_word(word, "it"))
            return "only 'it' may follow '*'";
        // In a pool's member function the subject is the pool, unless nothing else is named.
        if (is_word(word, "this")) {
            has_this = true;
            return nullptr;
        }
        unsigned position = line.argument_count++;
        for (unsigned i = 0; i < MARKERS; i++)
            if (is_word(word, markers[i]))
                return mark(static_cast<marker>(i),
                            {is_behind ? operand::output_argument : operand::argument, position});
        if (!*word)
            return expected("an argument");
        return strcmp(word, "_") ? join("'", word, "' marks nothing: write _ to skip an argument")
                                 : nullptr;
    }

    bool has_this = false;

    const char *read_arguments() {
        if (take(")"))
            return nullptr;
        do {
            if (const char *fault = read_argument())
                return fault;
        } while (take(","));
        if (!take(")"))
            return expected("',' or ')'");
        bool is_pool = ((rules().needs | rules().may_have) & pool) &&
                       (line.operands[MARK_IT] || !(rules().needs & it));
        return has_this ? mark(is_pool ? MARK_POOL : MARK_IT, {operand::this_pointer, 0}) : nullptr;
    }

    const char *read_value() {
        const char *start = at;
        const char *word = take_word();
        line.tested_value = is_word(word, "true");
        if (line.tested_value || is_word(word, "false") || is_word(word, "null"))
            return nullptr;
        char *end = nullptr;
        errno = 0;
        line.tested_value = strtoll(start, &end, 0);
        bool is_number = end != start && !errno && !is_name_byte(*end);
        at = is_number ? end : start;
        return is_number ? nullptr : expected("a whole number, true, false or NULL");
    }

    const char *read_test() {
        line.test = take("==") ? EQ_EXPR : take("!=") ? NE_EXPR : ERROR_MARK;
        if (const char *fault = line.test ? read_value() : nullptr)
            return fault;
        take(";");
        if (at[strspn(at, " ")])
            return expected("the end of the line");
        if (line.test && !rules().has_outcome)
            return join("the result of '", rules().name, "' cannot be tested");
        if (!line.test && line.role == PP_ROLE_TRYLOCK)
            return "'trylock' needs the result that means success";
        return nullptr;
    }

    const char *check_markers() {
        if (line.role == measure_role &&
            (line.argument_count != 1 || has_this ||
             line.operands[MARK_IT].place != operand::argument || strstr(line.function, ":")))
            return "'measure' needs a C function that takes only 'it'";
        if ((rules().needs & size) && !line.operands[MARK_SIZE] && !line.operands[MARK_COUNT])
            line.measure = latest_measure;
        for (unsigned i = 0; i < MARKERS; i++) {
            if (line.operands[i] && !((rules().needs | rules().may_have) & 1 << i))
                return join(join("'", rules().name, "' takes no '"), markers[i], "'");
            if (!line.operands[i] && (rules().needs & 1 << i) && !(i == MARK_SIZE && line.measure))
                return join(join("'", rules().name, "' needs '"), markers[i], "'");
        }
        auto place = line.operands[MARK_IT].place;
        if (!rules().yields_it && (place == operand::result || place == operand::output_argument))
            return join("'", rules().name, "' needs 'it' to be an argument");
        return nullptr;
    }
};

bool have_one_subject(const declaration &a, const declaration &b) {
    if (a.resource || b.resource)
        return a.resource && b.resource && !strcmp(a.resource, b.resource);
    return is_lock_role(a.role) == is_lock_role(b.role);
}

bool say_the_same(const declaration &a, const declaration &b) {
    return a.role == b.role && !memcmp(a.operands, b.operands, sizeof a.operands) &&
           a.test == b.test && a.tested_value == b.tested_value;
}

// A build may well name one file twice, so a mere repeat is passed over.
const char *add_declaration(const declaration &line) {
    for (const declaration &earlier : declarations)
        if (!strcmp(earlier.function, line.function) && have_one_subject(earlier, line))
            return say_the_same(earlier, line)
                       ? nullptr
                       : join(line.function, " is declared otherwise at ", earlier.where);
    declarations.safe_push(line);
    return nullptr;
}

// Turns every kind of blank into spaces, and cuts off the comment.
void normalise_line(char *line) {
    for (const char *blank : {"\t", "\f", "\v", "\xc2\xa0", "\xef\xbb\xbf", "\xe2\x80\x8b"})
        for (char *at = line; (at = strstr(at, blank));)
            memset(at, ' ', strlen(blank));
    line[strcspn(line, "#")] = '\0';
    for (size_t length = strlen(line); length && line[length - 1] == ' ';)
        line[--length] = '\0';
}

bool read_line(const char *path, unsigned number, char *text) {
    normalise_line(text);
    if (!*text)
        return true;
    declaration line = {};
    line.function = "";
    line.where = xasprintf("%s:%u", path, number);
    const char *fault = line_parser(text, line).parse();
    if (!fault && line.role == measure_role)
        latest_measure = line.function;
    else if (!fault)
        fault = add_declaration(line);
    if (fault)
        error("%s: %s", line.where, fault);
    return !fault;
}

// Null after an error.
char *read_text(const char *path) {
    char *text = XCNEWVEC(char, largest_file + 2);
    FILE *file = fopen(path, "r");
    size_t length = file ? fread(text, 1, largest_file + 1, file) : 0;
    const char *fault = !file || ferror(file) ? xstrerror(errno)
                        : strlen(text) != length
                            ? "it is not UTF-8 text; if it is UTF-16, save it again as UTF-8"
                        : length > largest_file ? "it is larger than 1 MiB"
                                                : nullptr;
    if (file)
        fclose(file);
    if (!fault)
        return text;
    error("profplug cannot read the track file %qs: %s", path, fault);
    free(text);
    return nullptr;
}

bool has_counterpart(const declaration &line, std::initializer_list<pp_role> wanted) {
    for (const declaration &other : declarations)
        for (pp_role role : wanted)
            if (other.role == role && have_one_subject(line, other))
                return true;
    return false;
}

// Without its `free` or `unlock` line, every `alloc` or `lock` would look like a leak or misuse.
const char *missing_counterpart(const declaration &line) {
    switch (line.role) {
    case PP_ROLE_LOCK:
    case PP_ROLE_TRYLOCK:
        return has_counterpart(line, {PP_ROLE_UNLOCK}) ? nullptr : "an unlock";
    case PP_ROLE_UNLOCK:
        return has_counterpart(line, {PP_ROLE_LOCK, PP_ROLE_TRYLOCK}) ? nullptr : "a lock";
    case PP_ROLE_ACQUIRE:
        return has_counterpart(line, {PP_ROLE_RELEASE}) ? nullptr
                                                        : join("a release of ", line.resource);
    case PP_ROLE_RELEASE:
        return has_counterpart(line, {PP_ROLE_ACQUIRE}) ? nullptr
                                                        : join("an acquire of ", line.resource);
    default:
        return nullptr;
    }
}

} // namespace

const char *role_name(pp_role role) {
    return roles[role].name;
}

const char *marker_name(marker mark) {
    return markers[mark];
}

bool read_track_file(const char *path) {
    char *text = read_text(path);
    bool is_good = text;
    char *rest = text;
    latest_measure = nullptr;
    for (unsigned number = 1; rest && *rest; number++) {
        char *line = rest;
        char *end = line + strcspn(line, "\r\n");
        rest = end + (*end == '\r');
        rest += *rest == '\n';
        *end = '\0';
        is_good &= read_line(path, number, line);
    }
    free(text);
    return is_good;
}

bool check_declared_pairs() {
    bool is_good = true;
    for (const declaration &line : declarations) {
        if (const char *missing = missing_counterpart(line)) {
            error("%s: no line declares %s to go with %s", line.where, missing, line.function);
            is_good = false;
        }
    }
    return is_good;
}
