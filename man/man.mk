# hwtop-metrics.7 is made from the catalog and committed, so that a cross build needs no generator.

$(BUILD)/obj/man/%.o: INCLUDES = -Isrc

$(BUILD)/generate-metrics: $(BUILD)/obj/man/generate-metrics.o $(BUILD)/libhwtop.a $(OS)
	$(link) $(ENGINE_LIBS)

.PHONY: man

man: $(BUILD)/generate-metrics ## regenerate hwtop-metrics.7
	$< >$(BUILD)/hwtop-metrics.7 && mv $(BUILD)/hwtop-metrics.7 man/

test-programs: $(BUILD)/generate-metrics

.PHONY: screenshot

screenshot: $(BUILD)/tests/screen/screenshot ## redraw the README's pictures
	$< >$(BUILD)/screenshot.svg && mv $(BUILD)/screenshot.svg man/
	$< functions >$(BUILD)/functions.svg && mv $(BUILD)/functions.svg man/
