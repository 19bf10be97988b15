/* Nothing reads these: the tools' version strings, and unwind tables in a program that aborts. */
SECTIONS { /DISCARD/ : { *(.comment) *(.eh_frame) } } INSERT AFTER .bss;
