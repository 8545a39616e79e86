# The pcsamp command. Every C file under host/ and format/ is part of it.

HOST_PACKAGES := glib-2.0 libdw libelf zlib capstone jansson
HOST_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -DPCSAMP_VERSION='"$(VERSION)"' -Ihost -iquote . \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(HOST_PACKAGES) 2>/dev/null))
# libiberty is there for its demanglers.
HOST_LIBS := $(shell pkg-config --libs $(HOST_PACKAGES) 2>/dev/null) -liberty -lm
CFLAGS ?= -O2 -g
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

HOST_SOURCES := $(sort $(shell find host -name '*.c') $(addprefix host/,$(wildcard format/*.c)))
HOST_OBJECTS := $(HOST_SOURCES:%.c=build/%.o)
SANITIZED_OBJECTS := $(HOST_SOURCES:%.c=build/sanitized/%.o)

build/host/%.o: host/%.c
	$(call step,CC)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) -MMD -MP -c $< -o $@

build/sanitized/host/%.o: host/%.c
	$(call step,CC)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(SANITIZE) $(WARNINGS) -MMD -MP -c $< -o $@

build/host/format/%.o: format/%.c
	$(call step,CC)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) -MMD -MP -c $< -o $@

build/sanitized/host/format/%.o: format/%.c
	$(call step,CC)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(SANITIZE) $(WARNINGS) -MMD -MP -c $< -o $@

$(PCSAMP): $(HOST_OBJECTS)
	$(call step,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

$(PCSAMP)-sanitized: $(SANITIZED_OBJECTS)
	$(call step,LD)
	$(Q)$(CC) $(SANITIZE) $^ $(HOST_LIBS) -o $@

# For unit tests, which link only the parts that they call.
build/sanitized/libhost.a: $(filter-out %/main.o,$(SANITIZED_OBJECTS))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

PRODUCT += $(PCSAMP)
include $(wildcard host/*/rules.mk)
