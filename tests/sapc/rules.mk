# The parts of the SAPC library that touch no hardware, built for the host under the sanitizers.
# Each name gains the prefix sapc_, so that a test can call the host's function beside it.

SAPC_PORTABLE := $(filter-out %/strdup.c,$(wildcard sapc/lib/string/*.c)) \
    $(patsubst %,sapc/lib/stdlib/%.c,bsearch modf qsort strtol) \
    $(patsubst %,sapc/lib/stdio/%.c,decimal doscan ecvt field format format_float \
        format_to_memory snprintf sscanf)

build/sanitized/sapc.o: $(SAPC_PORTABLE) $(wildcard sapc/include/*.h sapc/lib/*.h sapc/lib/*/*.h)
	$(call step,CC)
	$(Q)$(CC) -std=gnu11 -ffreestanding -Isapc/include $(SANITIZE) -r $(SAPC_PORTABLE) -o $@
	$(Q)nm -g --defined-only $@ | awk '{ print $$3, "sapc_" $$3 }' | \
	    objcopy --redefine-syms /dev/stdin $@

$(patsubst %.c,build/%,$(wildcard tests/unit/sapc_*_test.c)): build/sanitized/sapc.o
