# catalog/credentials.txt becomes a table in C, so a line of an unknown kind does not compile.

GENERATED += $(BUILD)/gen/credentials.inc

$(BUILD)/gen/credentials.inc: catalog/credentials.txt
	@mkdir -p $(@D)
	@awk '/^[a-z]/ { sized = $$3 ~ /^[0-9]+$$/; for (i = 2; i <= NF - sized; i++) \
		printf "{CREDENTIAL_%s, %d, \"%s\"},\n", toupper($$1), sized ? $$3 : 0, $$i }' $< >$@

# The filters and the merge as a command, to compare with the real git and package managers.
test-programs: $(BUILD)/tests/bin/settings

$(BUILD)/tests/bin/settings: $(BUILD)/tests/drivers/settings.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LDLIBS)
