.PHONY: example-jit
example-jit: product ## profile examples/jit, a compiler whose code cache reuses its memory
	@mkdir -p build/examples
	$(Q)$(PCSAMP) cc -O2 $(wildcard examples/jit/*.c) -o build/examples/jit.lnx
	$(Q)$(PCSAMP) record -o build/examples/jit.capture build/examples/jit.lnx
