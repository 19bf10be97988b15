/* A small Cortex-M4. The stack is at the bottom of RAM, so that an overflow faults. */
MEMORY {
    FLASH : ORIGIN = 0x08000000, LENGTH = 512K
    RAM : ORIGIN = 0x20000000, LENGTH = 64K
}

ENTRY(reset)

SECTIONS {
    .text : {
        LONG(stack_top)
        LONG(reset | 1)
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
    } > FLASH

    .stack (NOLOAD) : {
        stack_bottom = .;
        . += 16K;
        stack_top = .;
    } > RAM

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.*)
        . = ALIGN(4);
        bss_end = .;
    } > RAM

    .data : { *(.data .data.*) } > RAM AT > FLASH

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab.*) }
}

ASSERT(SIZEOF(.data) == 0, "the start-up code copies no initialised statics")
