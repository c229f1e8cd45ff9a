# libFuzzer targets: tests/fuzz/fuzz_NAME.c, which starts from the files in tests/fuzz/seeds/NAME.

FUZZERS      ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 300

.PHONY: fuzz

fuzz: ## fuzz each parser for FUZZ_SECONDS; FUZZERS picks some
	@$(DEPS) build test clang
	@$(MAKE) $(JOBS) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
	    $(FUZZERS:%=fuzz-%)

$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(SIM) $(BUILD)/libsupport.a $(LIBRARIES)
	$(link) -fsanitize=fuzzer $(TEST_LIBS)

# What a run learns stays in the build folder. An input that fails is saved there too.
fuzz-%: $(BUILD)/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	@XDG_CONFIG_HOME=$(abspath $(BUILD))/no-config $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	    -rss_limit_mb=1024 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* tests/fuzz/seeds/$* \
	    >$(BUILD)/$*.log 2>&1 || { tail -n 60 $(BUILD)/$*.log; exit 1; }
	@printf '%-12s %s\n' $* "$$(grep '^Done' $(BUILD)/$*.log)"
