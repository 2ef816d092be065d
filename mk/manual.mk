# Man pages, completions and schemas. What they say of commands and options comes from the command table.

MAN_PAGES := $(patsubst man/%.scd,$(BUILD)/man/%,$(wildcard man/*.scd))
COMPLETIONS := $(BUILD)/completion/stockade.bash $(BUILD)/completion/stockade.zsh
SHARE = $(DESTDIR)$(PREFIX)/share
ZSH_FUNCTIONS ?= site-functions

$(BUILD)/gen/make-manual: $(BUILD)/src/cli/manual_main.o $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BUILD)/gen/commands.scd: $(BUILD)/gen/make-manual
	@$< scdoc >$@

$(BUILD)/man/%: man/%.scd $(BUILD)/gen/commands.scd
	@mkdir -p $(@D)
	@sed -e '/^@COMMANDS@$$/{r $(BUILD)/gen/commands.scd' -e d -e '}' $< | scdoc >$@

$(BUILD)/completion/stockade.%: $(BUILD)/gen/make-manual
	@mkdir -p $(@D)
	@$< $* >$@

.PHONY: manual install-manual install-man-pages uninstall-manual
manual: $(MAN_PAGES) $(COMPLETIONS)

install: install-manual install-man-pages
install-manual: $(COMPLETIONS)
	mkdir -p "$(SHARE)/bash-completion/completions" && install -m 644 $(BUILD)/completion/stockade.bash "$(SHARE)/bash-completion/completions/stockade"
	mkdir -p "$(SHARE)/zsh/$(ZSH_FUNCTIONS)" && install -m 644 $(BUILD)/completion/stockade.zsh "$(SHARE)/zsh/$(ZSH_FUNCTIONS)/_stockade"
	mkdir -p "$(SHARE)/stockade" && install -m 644 schemas/*.json "$(SHARE)/stockade"
	mkdir -p "$(SHARE)/doc/stockade" && install -m 644 docs/*.md "$(SHARE)/doc/stockade"

ifeq ($(shell command -v scdoc),)
install-man-pages:
	@echo "The man pages are left out: making them takes scdoc."
else
install-man-pages: $(MAN_PAGES)
	mkdir -p "$(SHARE)/man/man1" && install -m 644 $(filter %.1,$^) "$(SHARE)/man/man1"
	mkdir -p "$(SHARE)/man/man5" && install -m 644 $(filter %.5,$^) "$(SHARE)/man/man5"
endif

uninstall: uninstall-manual
uninstall-manual:
	rm -rf "$(SHARE)/stockade" "$(SHARE)/doc/stockade"
	rm -f "$(SHARE)/bash-completion/completions/stockade" "$(SHARE)/zsh/$(ZSH_FUNCTIONS)/_stockade" \
		$(foreach page,$(notdir $(MAN_PAGES)),"$(SHARE)/man/man$(subst .,,$(suffix $(page)))/$(page)")
