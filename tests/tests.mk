# Tests are found by name: tests/FOLDER/test_*.c and test_*.sh. See tests/README.md.

SIM     := $(call objects,$(call sources,tests/sim/kernel))
SUPPORT := $(call objects,$(call sources,tests/support))

programs_of = $(patsubst %.c,$(BUILD)/%,$(wildcard $(foreach folder,$1,tests/$(folder)/test_*.c)))
tests_of = $(call programs_of,$1) $(wildcard $(foreach folder,$1,tests/$(folder)/test_*.sh))

WORKLOADS := $(patsubst tests/workload/%.c,$(BUILD)/workload/%,$(wildcard tests/workload/*.c))
FOLDERS   := unit sim live screen

$(BUILD)/obj/tests/%.o: INCLUDES = -Isrc -Iui -Itests

$(BUILD)/libsupport.a: $(SUPPORT)

$(BUILD)/hwtop-sim: $(MAIN) $(SIM) $(LIBRARIES)
	$(link) $(UI_LIBS)

$(BUILD)/workload/%: $(BUILD)/obj/tests/workload/%.o
	$(link) -pthread

# Live tests meet the real kernel; every other test program meets the simulated one.
$(BUILD)/tests/live/%: $(BUILD)/obj/tests/live/%.o $(BUILD)/libsupport.a $(LIBRARIES) $(OS)
	$(link) $(TEST_LIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SIM) $(BUILD)/libsupport.a $(LIBRARIES)
	$(link) $(TEST_LIBS)

.PHONY: test-programs check check-guest

test-programs: $(BUILD)/hwtop $(BUILD)/hwtop-sim $(WORKLOADS) $(call programs_of,$(FOLDERS))

check: test-programs
	@BUILD=$(abspath $(BUILD)) tests/run $(call tests_of,$(FOLDERS))

GUEST_BUILD := $(BUILD)/guest

guest-programs:
	@eval "$$(tests/guest/pmu-guest env)" && $(MAKE) --no-print-directory BUILD=$(GUEST_BUILD) \
	    CC="$$CC" AR="$$AR" CFLAGS="$$CFLAGS -O2 -Werror" LDFLAGS="$$LDFLAGS" \
	    $(GUEST_BUILD)/hwtop $(WORKLOADS:$(BUILD)/%=$(GUEST_BUILD)/%)

check-guest: guest-programs
	@BUILD=$(abspath $(BUILD)) tests/run $(wildcard tests/guest/test_*.sh)
