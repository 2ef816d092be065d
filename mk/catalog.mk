# The built-in catalog. It is checked and indexed here, so that a run parses only the entries that it asks for.
# `make CATALOG=FILE` builds another one in.

CATALOG ?= catalog/catalog.json
EMBED_SOURCES := $(filter src/base/% src/os/%,$(SOURCES)) $(addprefix src/policy/,embed_main.c anchor.c \
	catalog_check.c expected.c grant.c grant_check.c host.c identity.c semver.c sensitive.c shape.c)

$(BUILD)/gen/embed-catalog: $(EMBED_SOURCES:%.c=$(BUILD)/%.o)
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/gen/catalog.json: FORCE
	@mkdir -p $(@D)
	@cmp -s "$(CATALOG)" $@ || cat "$(CATALOG)" >$@

$(BUILD)/gen/catalog.inc: $(NATIVE)/gen/embed-catalog $(BUILD)/gen/catalog.json
	@$< "$(CATALOG)" >$@

$(BUILD)/src/policy/catalog.o: $(BUILD)/gen/catalog.inc

GENERATED += $(BUILD)/gen/home_scratch.inc

$(BUILD)/gen/home_scratch.inc: catalog/home-scratch.txt
	@mkdir -p $(@D)
	@sed -n 's/^[^#].*/"&",/p' $< >$@

GENERATED += $(BUILD)/gen/prefixes.inc

$(BUILD)/gen/prefixes.inc: catalog/prefixes.txt
	@mkdir -p $(@D)
	@awk '/^[a-z]/ { printf "{ROW_%s, \"%s\"},\n", toupper($$1), $$2 }' $< >$@
