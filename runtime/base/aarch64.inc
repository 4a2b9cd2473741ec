/* What each of the runtime's AArch64 assembly files needs. */
#define FUNCTION(name) .globl name; .hidden name; .type name, %function; name: hint 34 /* bti c */

/* Says that the file's code suits branch target identification. */
        .pushsection .note.gnu.property, "a"
        .balign 8
        .long 4, 16, 5
        .asciz "GNU"
        .long 0xc0000000, 4, 1, 0
        .popsection

        .section .note.GNU-stack, "", %progbits
        .text
