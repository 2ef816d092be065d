# catalog/remedies.txt becomes a table in C, so a line of an unknown kind does not compile.

GENERATED += $(BUILD)/gen/remedies.inc

$(BUILD)/gen/remedies.inc: catalog/remedies.txt
	@mkdir -p $(@D)
	@awk '/^[a-z]+ / { printf "{HINT_%s, \"%s\"},\n", toupper($$1), substr($$0, length($$1) + 2) }' $< >$@
