# The reader's property test holds it against the target's own writer.

build/sanitized/sampler/%.o: sampler/%.c
	$(call step,CC)
	$(Q)$(CC) -std=gnu11 -iquote . $(SANITIZE) -MMD -MP -c $< -o $@

build/tests/unit/capture_test: $(patsubst %,build/sanitized/sampler/%.o,crc packet sample_packets)
