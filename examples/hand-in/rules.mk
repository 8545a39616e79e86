# What the course's assignment collects.

HAND_IN := pcsampler.c pcsampler.h irq0.s pctest.c pcsamp.txt examples/hand-in/makefile \
    examples/hand-in/README

.PHONY: hand-in
hand-in: $(HAND_IN) ## write build/hand-in/: the assignment's files, which build by themselves
	$(Q)mkdir -p build/hand-in && cp $^ build/hand-in/
	@echo 'Wrote build/hand-in/. To build it, anywhere: eval "$$(pcsamp env)"; make'
