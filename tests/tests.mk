# Tests are found by name: test_*.c and test_*.sh, in these FOLDERS and the folders within them. See tests/README.md.

SIM     := $(call objects,$(call sources,tests/sim/kernel))
SUPPORT := $(call objects,$(call sources,tests/support))

named_tests = $(wildcard $(foreach folder,$1,tests/$(folder)/test_*.$2 tests/$(folder)/*/test_*.$2))
programs_of = $(patsubst %.c,$(BUILD)/%,$(call named_tests,$1,c))
tests_of    = $(call programs_of,$1) $(call named_tests,$1,sh)

WORKLOADS := $(patsubst tests/workload/%.c,$(BUILD)/workload/%,$(wildcard tests/workload/*.c))
FOLDERS   := unit sim live screen

$(BUILD)/obj/tests/%.o: INCLUDES = -Isrc -Iui -Itests

$(BUILD)/libsupport.a: $(SUPPORT)

$(BUILD)/hwtop-sim: $(MAIN) $(SIM) $(LIBRARIES)
	$(link) $(UI_LIBS)

# A workload's counts are known only while nothing instruments it.
$(BUILD)/workload/% $(BUILD)/obj/tests/workload/%.o: override CFLAGS := \
    $(filter-out -fsanitize% --coverage,$(CFLAGS))

$(BUILD)/workload/%: $(BUILD)/obj/tests/workload/%.o
	$(link) -pthread

# Live tests meet the real kernel; every other test program meets the simulated one.
$(BUILD)/tests/live/%: $(BUILD)/obj/tests/live/%.o $(BUILD)/libsupport.a $(LIBRARIES) $(OS)
	$(link) $(TEST_LIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SIM) $(BUILD)/libsupport.a $(LIBRARIES)
	$(link) $(TEST_LIBS)

.PHONY: test test-programs check test-sanitize test-valgrind coverage test-guest test-guest-x86 guest-programs \
        test-package test-fleet test-old-toolchain bench soak

test-programs: $(BUILD)/hwtop $(BUILD)/hwtop-sim $(WORKLOADS) $(call programs_of,$(FOLDERS))

test: ## install what is missing, then run the unit, simulator, live and screen tests
	@$(DEPS) build test
	@$(MAKE) $(JOBS) check

check: test-programs ## the same tests, installing nothing
	@BUILD=$(abspath $(BUILD)) tests/run $(call tests_of,$(FOLDERS))

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

test-sanitize: ## the same tests under ASan and UBSan
	@$(DEPS) build test
	@$(MAKE) $(JOBS) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' check

test-valgrind: ## the program's main uses under valgrind
	@$(DEPS) build test memory
	@$(MAKE) $(JOBS) $(BUILD)/hwtop $(BUILD)/hwtop-sim $(WORKLOADS)
	@BUILD=$(abspath $(BUILD)) tests/run tests/release/test_valgrind.sh

test-package: ## the tarball, the Debian package and make install
	@$(DEPS) build test deb
	@BUILD=$(abspath $(BUILD)) tests/run tests/release/test_package.sh

test-fleet: ## the service, the rules and the dashboard, with the Prometheus on the PATH
	@$(DEPS) build test fleet
	@$(MAKE) $(JOBS) $(BUILD)/hwtop $(BUILD)/hwtop-sim
	@BUILD=$(abspath $(BUILD)) tests/run tests/release/test_fleet.sh

test-old-toolchain: ## build and test with GCC 8, glibc 2.28 and libprocps 3.3
	@$(DEPS) build test
	@BUILD=$(abspath $(BUILD)) tests/release/old_toolchain.sh

# Runs as another user cannot write their counts, and would say so on stderr.
coverage: ## the tests again, then the engine's line coverage
	@$(DEPS) build test
	@find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || :
	@GCOV_ERROR_FILE=/dev/null $(MAKE) $(JOBS) BUILD=$(BUILD)/coverage CFLAGS='-O0 -g --coverage' check
	@tests/release/coverage.sh $(BUILD)/coverage

$(BUILD)/meter: $(BUILD)/obj/tests/bench/meter.o
	$(link) -lutil

bench: ## measure hwtop's cost beside its peers; ONLY=PATTERN picks some
	@$(DEPS) build test peers bench x86
	@$(MAKE) $(JOBS) $(BUILD)/hwtop $(BUILD)/hwtop-sim $(BUILD)/meter $(WORKLOADS)
	@BUILD=$(abspath $(BUILD)) tests/bench/bench.sh

soak: ## ten minutes of task churn, random keys and resizes; SOAK_SECONDS changes that
	@$(DEPS) build test
	@$(MAKE) $(JOBS) $(BUILD)/hwtop $(WORKLOADS)
	@BUILD=$(abspath $(BUILD)) tests/bench/soak.sh

GUEST_BUILD := $(BUILD)/guest

guest-programs:
	@eval "$$(tests/guest/pmu-guest env)" && $(MAKE) BUILD=$(GUEST_BUILD) \
	    CC="$$CC" AR="$$AR" CFLAGS="$$CFLAGS -O2 -Werror" LDFLAGS="$$LDFLAGS" \
	    $(GUEST_BUILD)/hwtop $(WORKLOADS:$(BUILD)/%=$(GUEST_BUILD)/%)

test-guest: ## cross-build for arm64, and test on Linux with an emulated PMU
	@$(DEPS) build test guest
	@$(MAKE) $(JOBS) guest-programs
	@BUILD=$(abspath $(BUILD)) tests/run $(wildcard tests/guest/test_*.sh)

test-guest-x86: ## test on Linux's Intel and AMD drivers and a modelled PMU; GUESTS=all for every pair
	@$(DEPS) build test x86
	@$(MAKE) $(JOBS) $(BUILD)/hwtop $(WORKLOADS)
	@tests/guest-x86/x86-guest setup
	@BUILD=$(abspath $(BUILD)) tests/run $(wildcard tests/guest-x86/test_*.sh)
