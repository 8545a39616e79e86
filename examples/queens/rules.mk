.PHONY: example-queens
example-queens: product ## compare the remaps of examples/queens under three schemes of windows
	@mkdir -p build/examples
	$(Q)PCSAMP=$(PCSAMP) examples/queens/compare build/examples
