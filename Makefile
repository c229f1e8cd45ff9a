# `make help` lists the targets. Everything that is made goes to $(BUILD).

VERSION := 1.0.0

BUILD      ?= build
PKG_CONFIG ?= pkg-config
CFLAGS     ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings \
            -Wcast-qual -Wstrict-prototypes -Wmissing-prototypes
PACKAGES := inih jansson zlib libproc2

pkg = $(shell $(PKG_CONFIG) --silence-errors $1)
# Other people's headers are not ours to warn about.
pkg_cflags = $(patsubst -I%,-isystem %,$(filter -I%,$(call pkg,--cflags $1)))

LANGUAGE    := -std=gnu11 -D_GNU_SOURCE -DHWTOP_VERSION='"$(VERSION)"' -Iinclude \
               $(call pkg_cflags,$(PACKAGES) ncursesw)
ENGINE_LIBS  = $(call pkg,--libs $(PACKAGES)) -lpfm -lm
UI_LIBS      = $(call pkg,--libs ncursesw) $(ENGINE_LIBS)
TEST_LIBS    = $(call pkg,--libs cmocka) $(UI_LIBS) -pthread

sources = $(sort $(wildcard $(foreach folder,$1,$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)

OS      := $(call objects,$(call sources,src/os))
ENGINE  := $(filter-out $(OS),$(call objects,$(call sources,src))) \
           $(addprefix $(BUILD)/obj/builtin/,metrics.o cpus.o presets.o)
MAIN    := $(call objects,ui/main.c)
UI      := $(filter-out $(MAIN),$(call objects,$(call sources,ui))) $(BUILD)/obj/builtin/themes.o
LIBRARIES := $(BUILD)/libui.a $(BUILD)/libhwtop.a

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/hwtop

say = @printf '  %-5s %s\n' $1 $2;
ifdef V
say =
endif
link = $(call say,LD,$@) mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^
compile = $(call say,CC,$<) mkdir -p $(@D) && \
    $(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/hwtop: $(MAIN) $(LIBRARIES) $(OS)
	$(link) $(UI_LIBS) $(LDLIBS)

$(BUILD)/libhwtop.a: $(ENGINE)
$(BUILD)/libui.a: $(UI)
$(BUILD)/%.a:
	$(call say,AR,$@) rm -f $@ && $(AR) qcs $@ $^

# ui/ gets no path into src/, so it sees the engine through include/ alone.
$(BUILD)/obj/src/%.o: INCLUDES = -Isrc
$(BUILD)/obj/ui/%.o: INCLUDES = -Iui

$(BUILD)/obj/%.o: %.c
	$(compile)

$(BUILD)/obj/builtin/%.o: $(BUILD)/builtin/%.c
	$(compile)

# Each table depends on its folder too, to notice a file that was removed.
$(BUILD)/builtin/metrics.c: src/catalog/metrics $(wildcard src/catalog/metrics/*.ini)
$(BUILD)/builtin/cpus.c: src/catalog/cpus $(wildcard src/catalog/cpus/*.ini)
$(BUILD)/builtin/presets.c: src/catalog/presets $(wildcard src/catalog/presets/*.ini)
$(BUILD)/builtin/themes.c: themes $(wildcard themes/*.ini)
$(BUILD)/builtin/%.c: src/embed.sh
	$(call say,EMBED,$*) mkdir -p $(@D) && sh $< builtin_$* $(sort $(filter %.ini,$^)) >$@

clean:
	rm -rf $(BUILD)

include tests/tests.mk man/man.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
