# Helper programs. Loading libcurl costs more than the rest of a launch, so a command that needs it is a program of
# its own, which `stockade` executes. src/cli/commands/NAME.c then has no `run`, and src/cli/NAME_main.c calls frame_helper.

HELPERS := $(patsubst src/cli/%_main.c,$(BUILD)/stockade-%,$(filter-out %/manual_main.c,$(wildcard src/cli/*_main.c)))
PROGRAMS += $(HELPERS)

$(HELPERS): $(BUILD)/stockade-%: $(BUILD)/src/cli/%_main.o $(ARCHIVE)
	$(LINK) -o $@ $^ $(LDLIBS)

$(HELPERS): private LIBRARIES += libcurl
$(BUILD)/tests/%: private LIBRARIES += libcurl
$(BUILD)/src/egress/client.o: private LIBRARY_FLAGS += $(shell pkg-config --cflags libcurl)

.PHONY: install-helpers uninstall-helpers
install: install-helpers
install-helpers: $(HELPERS)
	$(if $^,mkdir -p "$(DESTDIR)$(PREFIX)/libexec/stockade" && install -m 755 $^ "$(DESTDIR)$(PREFIX)/libexec/stockade")

uninstall: uninstall-helpers
uninstall-helpers:
	rm -rf "$(DESTDIR)$(PREFIX)/libexec/stockade"
