/* Marks the first segment of an ELF file executable. It holds the dynamic symbols, so the file then
   has the layout that linkers give AArch64's libraries. */
#include "program.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

int main(int argc, char **argv) {
    CHECK(argc == 2);
    char *file = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    CHECK(file != MAP_FAILED);
    Elf64_Phdr *segment = (Elf64_Phdr *)(file + ((Elf64_Ehdr *)file)->e_phoff);
    while (segment->p_type != PT_LOAD)
        segment++;
    segment->p_flags |= PF_X;
}
