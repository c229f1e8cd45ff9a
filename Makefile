# `make help` lists the targets. Everything that is made goes to $(BUILD).

VERSION := 1.1.0

BUILD      ?= build
PKG_CONFIG ?= pkg-config
CFLAGS     ?= -O2 -g -D_FORTIFY_SOURCE=2
MAKEFLAGS  += --no-print-directory --no-builtin-rules

DEPS := src/tools/deps.sh
# For the targets that build through a second make, unless the user chose a number of jobs.
JOBS  = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings \
            -Wcast-qual -Wstrict-prototypes -Wmissing-prototypes
HARDEN_CODE := -fPIE -fstack-protector-strong -fstack-clash-protection
HARDEN_LINK := -pie -Wl,-z,relro,-z,now,--as-needed

pkg = $(shell $(PKG_CONFIG) $1 2>/dev/null)
# Other people's headers are not ours to warn about.
pkg_cflags = $(patsubst -I%,-isystem %,$(filter -I%,$(call pkg,--cflags $1)))

# RHEL 8 and 9 and Ubuntu 22.04 have libprocps, which libproc2 replaced.
PROCPS   := $(firstword $(foreach name,libproc2 libprocps,$(if $(call pkg,--modversion $(name)),$(name))) libproc2)
PACKAGES := inih jansson zlib $(PROCPS)

LANGUAGE    := -std=gnu11 -D_GNU_SOURCE -DHWTOP_VERSION='"$(VERSION)"' -Iinclude \
               $(if $(filter libprocps,$(PROCPS)),-DHAVE_LIBPROCPS) \
               $(call pkg_cflags,$(PACKAGES) ncursesw)
ENGINE_LIBS  = $(call pkg,--libs $(PACKAGES)) -ldl -lm
UI_LIBS      = $(call pkg,--libs ncursesw) $(ENGINE_LIBS)
TEST_LIBS    = $(call pkg,--libs cmocka) $(UI_LIBS) -lpfm -pthread

sources = $(sort $(wildcard $(foreach folder,$1,$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

OS      := $(call objects,$(call sources,src/os/linux))
ENGINE  := $(filter-out $(OS),$(call objects,$(call sources,src))) \
           $(addprefix $(BUILD)/obj/builtin/,metrics.o cpus.o generated.o presets.o)
MAIN    := $(call objects,ui/main.c)
UI      := $(filter-out $(MAIN),$(call objects,$(call sources,ui))) $(BUILD)/obj/builtin/themes.o
LIBRARIES := $(BUILD)/libui.a $(BUILD)/libhwtop.a

.PHONY: all run demo help clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/hwtop ## build the program, and install nothing

run: ## install what is missing, build, and open the dashboard with ARGS
	@$(DEPS) build
	@$(MAKE) $(JOBS) $(BUILD)/hwtop
	@$(BUILD)/hwtop $(ARGS)

demo: ## the same on a simulated machine, named by HWTOP_SIM
	@$(DEPS) build
	@$(MAKE) $(JOBS) $(BUILD)/hwtop-sim
	@HWTOP_SIM_SET="vary $$HWTOP_SIM_SET" $(BUILD)/hwtop-sim $(ARGS)

help: ## this list
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 16

say = @printf '  %-5s %s\n' $1 $2;
ifdef V
say =
endif
link = $(call say,LD,$@) mkdir -p $(@D) && $(CC) $(HARDEN_LINK) $(CFLAGS) $(LDFLAGS) -o $@ $^
compile = $(call say,CC,$<) mkdir -p $(@D) && \
    $(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(HARDEN_CODE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/hwtop: $(MAIN) $(LIBRARIES) $(OS) | $(BUILD)/layered
	$(link) $(UI_LIBS) $(LDLIBS)

$(BUILD)/libhwtop.a: $(ENGINE)
$(BUILD)/libui.a: $(UI)
$(BUILD)/%.a:
	$(call say,AR,$@) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/libraries-found:
	@$(PKG_CONFIG) --print-errors --exists $(PACKAGES) ncursesw || \
	    { echo "Libraries are missing. '$(DEPS) build' installs them." >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

$(BUILD)/layered: src/tools/layers.awk src/layers.txt $(MAIN) $(LIBRARIES) $(OS)
	@awk -f $< src/layers.txt $$(find include src ui -name '*.[ch]') >&2
	@touch $@

$(BUILD)/obj/src/%.o: INCLUDES = -Isrc
$(BUILD)/obj/ui/%.o: INCLUDES = -Iui

$(BUILD)/obj/%.o: %.c | $(BUILD)/libraries-found
	$(compile)

# These hold the version, which is set above.
$(call objects,$(shell grep -rl HWTOP_VERSION src ui)): Makefile

$(BUILD)/obj/builtin/%.o: $(BUILD)/builtin/%.c
	$(compile)

# Each table depends on its folder too, to notice a file that was removed.
$(BUILD)/builtin/metrics.c: src/catalog/metrics $(wildcard src/catalog/metrics/*.ini)
$(BUILD)/builtin/cpus.c: src/catalog/cpus $(wildcard src/catalog/cpus/*.ini)
$(BUILD)/builtin/generated.c: src/catalog/generated $(wildcard src/catalog/generated/*.ini)
$(BUILD)/builtin/presets.c: src/catalog/presets $(wildcard src/catalog/presets/*.ini)
$(BUILD)/builtin/themes.c: themes $(wildcard themes/*.ini)
$(BUILD)/builtin/%.c: src/tools/embed.sh
	$(call say,EMBED,$*) mkdir -p $(@D) && sh $< builtin_$* $(sort $(filter %.ini,$^)) >$@

clean: ## remove all that was made
	rm -rf $(BUILD)

include tests/tests.mk tests/lint.mk tests/fuzz/fuzz.mk man/man.mk src/tools/release.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
