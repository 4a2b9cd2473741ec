/* Four bytes that the plugin points at the module's pp_bootstrap, then the constructor. */
ENTRY(bootstrap)
SECTIONS {
  .text 0x10000 : SUBALIGN(4) { link_to_module = .; LONG(0) *(.entry) *(.text .text.* .rodata .rodata.*) }
  .unexpected : { *(.data .data.* .bss .bss.* .got) }
  /DISCARD/ : { *(.note.* .comment .eh_frame) }
}
ASSERT(bootstrap == link_to_module + 4, "the constructor must follow the link")
ASSERT(SIZEOF(.unexpected) == 0, "the bootstrap must have no data")
