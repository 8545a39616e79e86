# $SAPC_TOOLS: the lab's headers, library and start-up files.

SAPC := $(RUNTIME)/sapc
SAPC_HEADERS := $(patsubst sapc/%,$(SAPC)/%,$(wildcard sapc/include/*.h))
SAPC_LIBC := $(SAPC)/libc/libc.a

# Course kernels clear .bss when they please, so the library keeps nothing there.
SAPC_CFLAGS := $(TARGET_CFLAGS) -fno-omit-frame-pointer -fno-zero-initialized-in-bss \
    -Wa,--noexecstack -Isapc/include -iquote sapc/lib -MMD -MP

SAPC_IRQS := 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
SAPC_ENVELOPES := $(SAPC_IRQS:%=build/sapc/lib/cpu/irq%inthand.o)
SAPC_MEMBERS := $(patsubst %.c,build/%.o,$(sort $(wildcard sapc/lib/*/*.c))) $(SAPC_ENVELOPES)

build/sapc/%.o: sapc/%.c
	$(call step,CC)
	$(Q)$(TARGET_CC) $(SAPC_CFLAGS) -c $< -o $@

$(SAPC_ENVELOPES): build/sapc/lib/cpu/irq%inthand.o: sapc/lib/cpu/inthand.S
	$(call step,AS)
	$(Q)$(TARGET_CC) $(SAPC_CFLAGS) -DIRQ=$* -c $< -o $@

$(SAPC_LIBC): $(SAPC_MEMBERS)
	$(call step,AR)
	$(Q)rm -f $@ && $(TARGET_AR) qcs $@ $^

$(SAPC_HEADERS): $(SAPC)/%: sapc/%
	$(Q)mkdir -p $(@D) && cp $< $@

PRODUCT += $(SAPC_HEADERS) $(SAPC_LIBC)
