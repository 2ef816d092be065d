# The seccomp filters are compiled here, not at each launch, so the program does not link libseccomp.

BUILD_CC ?= $(CC)

ifeq ($(SYSTEM),linux)
GENERATED += $(BUILD)/gen/filters.inc
endif

$(BUILD)/gen/make-filters: src/jail/linux/filter_main.c src/jail/linux/filter_table.h src/jail/linux/filter.h
	@mkdir -p $(@D)
	@$(BUILD_CC) $(LANGUAGE) $(WARNINGS) -O1 -o $@ $< $(shell pkg-config --cflags --libs libseccomp)

$(BUILD)/gen/filters.inc: $(BUILD)/gen/make-filters
	@$< >$@

$(BUILD)/src/jail/linux/filter.o: $(BUILD)/gen/filters.inc
