#include "analysis/source_text.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { TAB_COLUMNS = 4 };

FILE *open_source(const char *file, const char *folder) {
    struct stat status;
    const char *path = folder ? text_format("%s/%s", folder, file) : file;
    for (const char *rest = file; stat(path, &status) != 0 && (rest = strchr(rest, '/'));)
        path = text_format("%s/%s", folder ? folder : ".", ++rest);
    errno = ENOENT;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

const char *source_line_text(const char *line) {
    const char *text = "";
    for (size_t length; line[length = strcspn(line, "\t\r\n")] == '\t'; line += length + 1) {
        text = text_format("%s%.*s", text, (int)length, line);
        text = text_format("%s%*s", text, (int)(TAB_COLUMNS - strlen(text) % TAB_COLUMNS), "");
    }
    return text_format("%s%.*s", text, (int)strcspn(line, "\r\n"), line);
}
