# $SAPC_TOOLS: the lab's headers, library, start-up files, tools and examples.

SAPC := $(RUNTIME)/sapc
SAPC_HEADERS := $(patsubst sapc/%,$(SAPC)/%,$(wildcard sapc/include/*.h))
# The lab's two generations of makefile look in libc/ and lib/. They differ in _doprnt alone.
SAPC_LIBC := $(SAPC)/libc/libc.a
SAPC_AOUT_LIBC := $(SAPC)/lib/libc.a

# Every call keeps its frame, for profiles. Course kernels clear .bss when they please, so the
# library keeps nothing there.
SAPC_CFLAGS := $(TARGET_CFLAGS) -fno-omit-frame-pointer -fno-optimize-sibling-calls \
    -fno-zero-initialized-in-bss -Wa,--noexecstack -Isapc/include -MMD -MP

# An .opc object is of the a.out generation, and an .o of the ELF one.
build/sapc/%.opc: SAPC_CFLAGS += -DSAPC_AOUT
define sapc_compile
$(call step,CC)
$(Q)$(TARGET_CC) $(SAPC_CFLAGS) -MF $@.d -c $< -o $@
endef

build/sapc/%.o: sapc/%.c
	$(sapc_compile)
build/sapc/%.o: sapc/%.S
	$(sapc_compile)
build/sapc/%.opc: sapc/%.c
	$(sapc_compile)
build/sapc/%.opc: sapc/%.S
	$(sapc_compile)

SAPC_IRQS := 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
SAPC_ENVELOPES := $(SAPC_IRQS:%=build/sapc/lib/cpu/irq%inthand.o)
$(SAPC_ENVELOPES): SAPC_CFLAGS += -DIRQ=$*
$(SAPC_ENVELOPES): build/sapc/lib/cpu/irq%inthand.o: sapc/lib/cpu/inthand.S
	$(sapc_compile)

SAPC_SOURCES := $(sort $(wildcard sapc/lib/*.h sapc/lib/*/*))
SAPC_MEMBERS := $(patsubst %.c,build/%.o,$(filter %.c,$(filter-out sapc/lib/start/%,$(SAPC_SOURCES))))

$(SAPC_LIBC): $(SAPC_MEMBERS) $(SAPC_ENVELOPES)
$(SAPC_AOUT_LIBC): $(SAPC_MEMBERS:%/doprnt.o=%/doprnt.opc) $(SAPC_ENVELOPES)
$(SAPC_LIBC) $(SAPC_AOUT_LIBC):
	$(call step,AR)
	$(Q)rm -f $@ && $(TARGET_AR) qcs $@ $^

# The rest is copied.
sapc_copy = $(Q)mkdir -p $(@D) && cp $< $@
SAPC_STARTUPS := $(foreach name,startup0 startup startup1,$(name).o $(name).opc)
SAPC_SCRIPTS := $(patsubst sapc/%,$(SAPC)/%,$(wildcard sapc/bin/*))
SAPC_BINUTILS := $(addprefix $(SAPC)/bin/i386-,ar objcopy objdump ranlib size strip)
SAPC_EXAMPLES := $(SAPC)/examples/pctest.c $(patsubst examples/lab/%,$(SAPC)/examples/%, \
    $(wildcard $(addprefix examples/lab/,makefile *.[chs] *.script */makefile */*.[chs])))

$(SAPC_HEADERS) $(SAPC_SCRIPTS): $(SAPC)/%: sapc/%
	$(sapc_copy)
$(SAPC_BINUTILS): sapc/bin/i386-nm
	$(sapc_copy)
$(SAPC)/timing/timepack.h: sapc/include/timepack.h
	$(sapc_copy)
$(SAPC_STARTUPS:%=$(SAPC)/lib/%): $(SAPC)/lib/%: build/sapc/lib/start/%
	$(sapc_copy)
$(SAPC_STARTUPS:%=$(SAPC)/libc/%): $(SAPC)/libc/%: build/sapc/lib/start/%
	$(sapc_copy)
$(SAPC)/src/%: sapc/lib/%
	$(sapc_copy)
$(SAPC)/examples/%: examples/lab/%
	$(sapc_copy)
$(SAPC)/examples/pctest.c: pctest.c
	$(sapc_copy)

PRODUCT += $(SAPC_HEADERS) $(SAPC_LIBC) $(SAPC_AOUT_LIBC) $(SAPC_SCRIPTS) $(SAPC_BINUTILS) \
    $(SAPC_STARTUPS:%=$(SAPC)/lib/%) $(SAPC_STARTUPS:%=$(SAPC)/libc/%) $(SAPC)/timing/timepack.h \
    $(SAPC_SOURCES:sapc/lib/%=$(SAPC)/src/%) $(SAPC_EXAMPLES)
