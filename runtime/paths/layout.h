/* The offsets and constants that assembly code uses. hooks.c checks them against the structs. */
#ifndef PROFPLUG_RUNTIME_LAYOUT_H
#define PROFPLUG_RUNTIME_LAYOUT_H

#define PP_LOCAL_SHADOW 0
#define PP_LOCAL_SHORTCUTS 8
#define PP_LOCAL_SHORTCUT_MASK 16
#define PP_SHADOW_LIMIT 4
#define PP_SHADOW_FIRST_FRAME 16
#define PP_FRAME_BYTES 24
#define PP_FRAME_NODE 4
#define PP_FRAME_SP 8
#define PP_HELD_BIT 0x4000000
#define PP_UNTIMED_BIT 0x10000000
#define PP_NODE_CALLS 32
#define PP_UNIT_SHIFT 6
#define PP_RUNTIME_COUNTING 12
#define PP_CLOCKED_WORDS 0x110

/* Spreads the shortcuts of different callers; an odd number of 16-byte entries. */
#define PP_SHORTCUT_STRIDE 0x9e3770

#endif
