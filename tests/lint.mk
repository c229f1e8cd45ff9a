# The linters read all the code, tests too.

C_FILES := $(call sources,src ui tests man)
HEADERS := $(shell find include src ui tests -name '*.h')
SCRIPTS := $(shell find .ci src ui tests -name '*.sh' -o -name '*.bash' -o -name run) \
           tests/guest/pmu-guest tests/guest-x86/x86-guest

# SC2317 takes a function that is found by its name, as every test is, for unreachable.
SHELLCHECK_FLAGS := --external-sources --source-path=SCRIPTDIR --exclude=SC2317

# The analyser spends most of its default budget of 225,000 steps a function on unrolling loops.
TIDY_FLAGS := -Isrc -Iui -Itests -Xclang -analyzer-config -Xclang max-nodes=50000

.PHONY: lint format tidy typecheck

lint: ## clang-format, clang-tidy, shellcheck and mandoc
	@$(DEPS) build test lint
	@clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	@shellcheck $(SHELLCHECK_FLAGS) $(SCRIPTS)
	@mandoc -Tlint -Wwarning man/*.[157]
	@$(MAKE) $(JOBS) --keep-going tidy

format: ## rewrite the code as clang-format wants it
	@clang-format -i $(C_FILES) $(HEADERS)

# The PMU model compiles only inside QEMU's tree.
tidy: $(patsubst %,$(BUILD)/tidy/%.ok,$(filter-out %/pmu-model.c,$(C_FILES)))

$(BUILD)/tidy/%.ok: % .clang-tidy $(HEADERS)
	$(call say,TIDY,$<) mkdir -p $(@D) && \
	    clang-tidy --quiet $< -- $(LANGUAGE) $(TIDY_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

typecheck: ## build with gcc and with clang, taking every warning as an error
	@$(DEPS) build clang
	@for compiler in gcc clang; do $(MAKE) $(JOBS) BUILD=$(BUILD)/$$compiler CC=$$compiler \
	    CFLAGS='-O2 -Werror' $(BUILD)/$$compiler/hwtop || exit; done
