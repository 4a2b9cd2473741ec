/* The HTML report without its data, as one C string. */
        .section .rodata
        .globl  html_page
        .type   html_page, %object
html_page:
        .incbin "export/html/page.html"
        .ascii  "<style>\n"
        .incbin "export/html/page.css"
        .ascii  "</style>\n<script>\n'use strict';\n"
        .incbin "export/html/parts.js"
        .incbin "export/html/view.js"
        .incbin "export/html/table.js"
        .incbin "export/html/history.js"
        .incbin "export/html/tree.js"
        .incbin "export/html/frames.js"
        .incbin "export/html/flame.js"
        .incbin "export/html/counter.js"
        .incbin "export/html/source.js"
        .incbin "export/html/profile.js"
        .incbin "export/html/findings.js"
        .incbin "export/html/descriptors.js"
        .incbin "export/html/locks.js"
        .incbin "export/html/waits.js"
        .incbin "export/html/memory.js"
        .incbin "export/html/processes.js"
        .incbin "export/html/diff.js"
        .incbin "export/html/report.js"
        .asciz  "</script>\n"
        .size   html_page, . - html_page

        .section .note.GNU-stack, "", %progbits
