# catalog/toolchain.txt becomes a table in C, so a line of an unknown kind does not compile.

GENERATED += $(BUILD)/gen/toolchain.inc

$(BUILD)/gen/toolchain.inc: catalog/toolchain.txt
	@mkdir -p $(@D)
	@awk '/^[^#]/ { printf "ROW(ROW_%s", toupper($$1); for (i = 2; i <= NF; i++) printf ", \"%s\"", $$i; print ")," }' $< >$@
