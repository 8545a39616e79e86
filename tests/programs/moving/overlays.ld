/* Two overlays that share a window of their own, and are loaded after the code. */
SECTIONS
{
    overlay_store = .;
    OVERLAY 0x380000 : AT(overlay_store) {
        .red { *(.red) }
        .blue { *(.blue) }
    }
    overlay_window = ADDR(.red);
    . = LOADADDR(.blue) + SIZEOF(.blue);
}
INSERT AFTER .text;
