/* Moves an ELF file's program headers to the end of the file, as patchelf does when they have no
   room to grow. With debug information, that is far beyond the part that is loaded. */
#include "../program.h"

#include <elf.h>
#include <fcntl.h>

int main(int argc, char **argv) {
    enum { MOST_SEGMENTS = 32, DEBUG_SIZE = 8 << 20 };
    CHECK(argc == 2);
    int file = open(argv[1], O_RDWR);
    Elf64_Ehdr header;
    Elf64_Phdr segments[MOST_SEGMENTS];
    CHECK(read(file, &header, sizeof header) == sizeof header && header.e_phnum <= MOST_SEGMENTS);
    ssize_t size = (ssize_t)(header.e_phnum * sizeof *segments);
    CHECK(pread(file, segments, size, (off_t)header.e_phoff) == size);
    header.e_phoff = lseek(file, DEBUG_SIZE, SEEK_END);
    CHECK(write(file, segments, size) == size);
    CHECK(pwrite(file, &header, sizeof header, 0) == sizeof header);
}
