# `make iso`: pctest on a GRUB image, to boot a PC from a CD or a USB stick.

.PHONY: iso
iso: build/pctest.iso ## make build/pctest.iso, which boots a real PC

build/pctest.iso: build/pctest.lnx examples/iso/grub.cfg examples/iso/make-iso
	$(call step,ISO)
	$(Q)examples/iso/make-iso $< $@

test-programs: build/pctest.iso
