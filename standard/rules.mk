# The standard C library: newlib, and the system calls under it. `make run` does without.

NEWLIB_ARCHIVE ?= $(lastword $(sort $(wildcard /usr/src/newlib/newlib-*.tar.*)))
NEWLIB := $(RUNTIME)/newlib
NEWLIB_LICENCE := build/share/doc/pcsampler/COPYING.NEWLIB
STANDARD := $(RUNTIME)/standard
STANDARD_HEADERS := $(addprefix $(RUNTIME)/,$(wildcard standard/include/*.h standard/include/*/*.h))
STANDARD_INCLUDES := -U__linux__ -U__unix__ -isystem standard/include -isystem $(NEWLIB)/include
# main and what it calls may use SSE, which wants the stack aligned.
STANDARD_CFLAGS := $(TARGET_CFLAGS) -march=i486 -mpreferred-stack-boundary=4 -Wa,--noexecstack \
    -nostdinc $(STANDARD_INCLUDES) -iwithprefix include -iquote . -MMD -MP
STANDARD_OBJECTS := $(patsubst %,build/standard/%.o,console descriptors files memory process \
    setjmp time cplusplus)

# The script does nothing if its own text, the archive and the compiler are as they were.
$(NEWLIB)/recipe: standard/build-newlib $(NEWLIB_ARCHIVE)
	$(Q)CROSS=$(CROSS) $< $(NEWLIB_ARCHIVE) $(@D)

$(NEWLIB_LICENCE): $(NEWLIB)/recipe
	$(Q)mkdir -p $(@D) && cp $(NEWLIB)/COPYING.NEWLIB $@

define standard_compile
$(call step,CC)
$(Q)$(TARGET_CC) $(STANDARD_CFLAGS) -c $< -o $@
endef

build/standard/%.o: standard/%.c $(NEWLIB)/recipe $(STANDARD_HEADERS)
	$(standard_compile)
build/standard/%.o: standard/%.S
	$(standard_compile)
build/standard/cplusplus.o: STANDARD_CFLAGS += -Dkprintf=printf
build/standard/cplusplus.o: sapc/lib/runtime/cplusplus.c $(NEWLIB)/recipe
	$(standard_compile)

$(STANDARD)/standard-start.o: build/standard/entry.o build/standard/start.o
	$(call step,LD)
	$(Q)$(TARGET_LD) -r $^ -o $@

$(STANDARD_HEADERS): $(RUNTIME)/%: %
	$(Q)mkdir -p $(@D) && cp $< $@

$(STANDARD)/standard.ld: ld/standard.ld
	$(call step,CP)
	$(Q)cp $< $@

# pcsamp takes this file to mean that all is there.
$(STANDARD)/libsystem.a: $(STANDARD_OBJECTS) | $(STANDARD)/standard-start.o $(STANDARD)/standard.ld
	$(call step,AR)
	$(Q)rm -f $@ && $(TARGET_AR) rcsD $@ $^

.PHONY: standard-c no-standard-c
standard-c: $(STANDARD)/libsystem.a $(NEWLIB_LICENCE) ## build the standard C library

all: $(if $(NEWLIB_ARCHIVE),standard-c,no-standard-c)
no-standard-c:
	@echo "The standard C library is left out, for want of newlib's source; \`make setup\` adds it."

STANDARD_TIDY := $(addprefix tidy/,$(wildcard standard/*.c tests/programs/standard/*.c))
$(STANDARD_TIDY): $(NEWLIB)/recipe
$(STANDARD_TIDY): TIDY_TARGET = --target=i386-elf -std=gnu11 -nostdlibinc -I. $(STANDARD_INCLUDES)
