# For format_machine.h, the contract with Tutor.
HOST_CPPFLAGS += -iquote startup
