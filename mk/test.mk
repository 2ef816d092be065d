# The test suites. CONTRIBUTING.md says what belongs in each.

SANITIZED := $(BUILD)/asan
SANITIZE := -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
# Small programs that the end-to-end tests run inside the jail. They are never sanitized.
TEST_PROGRAMS := $(patsubst tests/programs/%.c,$(BUILD)/tests/bin/%,$(wildcard tests/programs/*.c))
# Stockade with a supervisor that attacks it, and the same with that supervisor unconfined.
ROGUES := $(BUILD)/tests/bin/rogue $(BUILD)/tests/bin/rogue-unconfined
# Stockade with a wall of its jail taken out.
BREACHED := $(BUILD)/tests/bin/breached
# Started first, so that no processor is idle at the end.
LONGEST := tests/e2e/managers-authority.bats
# The longest files, which only `make check-slow` runs.
SLOW := $(addprefix tests/cli/,$(addsuffix .bats,action agent agent-budget approvals corpus-fleet corpus-run differential \
	environment git measure measure-origins measure-verdicts mismatches npm-extension outside peek pnp restart shims-project)) \
	$(addprefix tests/real/,compare.bats downloaders.bats measure.bats nub.bats project.bats) tests/e2e/cache.bats tests/e2e/faults.bats tests/e2e/hostile.bats

# Those that `make check-slow` also runs in a jail whose egress is by proxy.
BY_PROXY := $(addprefix tests/,e2e/network.bats e2e/proxy.bats e2e/canaries.bats real/downloaders.bats)

# What runs on a Mac: the back end's own tests, the canaries, the real packages and the differential suite.
UNIT_ON_MACOS := $(patsubst %,$(BUILD)/tests/unit/os/%_test.run,contracts channel)
ON_MACOS := $(addprefix tests/e2e/,seatbelt.bats canaries.bats managers-canaries.bats project-canaries.bats) \
	$(addprefix tests/real/,npm.bats gyp.bats patch.bats) tests/cli/differential.bats

# Real packages over the simulated kernel. Their tests assume Linux's tools or a network namespace.
OVER_SEATBELT := $(addprefix tests/,real/compare.bats real/downloaders.bats real/project.bats slow/no-substitutes.bats \
	e2e/limits.bats)

# Every typed command under every manager.
TYPED := $(wildcard tests/slow/shims-*.bats) tests/slow/init.bats tests/slow/outside.bats

.PHONY: check check-macos check-shims check-slow downloads sanitized test-build test-programs unit
check:
	@scripts/setup.sh check --packages-only
	@$(MAKE) -j$$(($(JOBS) + 1)) WERROR=-Werror TIDY_NODES=8000 downloads test-build test-programs lint sanitized
	@$(MAKE) -j$(JOBS) WERROR=-Werror dist
	@$(MAKE) -j$(JOBS) -O BUILD=$(SANITIZED) CFLAGS="$(SANITIZE)" unit fuzz-short
	@tests/run.sh --matrix $(LONGEST) $(filter-out $(LONGEST) $(SLOW),$(wildcard tests/real/*.bats tests/cli/*.bats tests/e2e/*.bats))

# A job of its own, so that the network's delays pass while the compiler works.
downloads:
	@scripts/setup.sh check

check-slow:
	@scripts/setup.sh check
	@scripts/setup.d/10-node.sh old
	@$(MAKE) -j$(JOBS) all test-programs dist sanitized cross-macos
	@$(MAKE) -j$(JOBS) -O unit
	@MANAGERS=all tests/run.sh --tier full,landlock --user root,ordinary \
		$(filter-out %/hostile.bats $(TYPED),$(wildcard tests/real/*.bats tests/slow/*.bats tests/e2e/*.bats))
	@MANAGERS=all tests/run.sh --tier full --user ordinary \
		$(addprefix tests/cli/,$(addsuffix .bats,differential environment approvals mismatches git peek pnp npm-extension))
	@MANAGERS=all tests/run.sh --tier proxy --user ordinary $(BY_PROXY)
	@MANAGERS=npm-11 tests/run.sh --tier proxy --user ordinary tests/slow/prebuilt.bats
	@tests/run.sh --tier proxy --user ordinary --filter '^(downloaders|cypress|Prisma [56] generates under npm)$$' \
		tests/real/compare.bats tests/slow/prisma.bats
	@tests/run.sh --tier seatbelt --user ordinary $(OVER_SEATBELT)
	@MANAGERS=all tests/run.sh --tier seatbelt --user ordinary --filter 'under pnpm 12|directory of its own' \
		tests/slow/managers.bats tests/real/gyp.bats
	@tests/run.sh --user ordinary --sanitized $(filter-out tests/real/%,$(SLOW))
	@MANAGERS=all ROUNDS=$${ROUNDS:-40} tests/run.sh --tier full,landlock --user ordinary tests/e2e/hostile.bats

# On Linux, it runs them over the simulated kernel.
check-macos:
	@scripts/setup.sh check
	@$(MAKE) -j$(JOBS) all $(if $(filter linux,$(SYSTEM)),seatbelt)
	@status=0; $(MAKE) -k $(UNIT_ON_MACOS) || status=1; tests/run.sh --tier seatbelt --user ordinary $(ON_MACOS) && exit $$status

check-shims:
	@scripts/setup.sh check
	@$(MAKE) -j$(JOBS) all test-programs
	@MANAGERS=$${MANAGERS:-all} tests/run.sh --tier full,landlock --user ordinary $(TYPED)

sanitized:
	@$(MAKE) BUILD=$(SANITIZED) CFLAGS="$(SANITIZE)" test-build

test-build: all $(UNIT_TESTS)
test-programs: $(TEST_PROGRAMS) $(ROGUES) $(BREACHED)
unit: $(UNIT_TESTS:=.run)

%_test.run: %_test
	@$<

$(BUILD)/tests/%.o: LANGUAGE += -Itests $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags cmocka))

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(UNIT_SUPPORT) $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs cmocka)

# These have macOS's facts in place of this system's.
MACOS_FACTS := $(addprefix $(BUILD)/src/os/macos/,platform.o system_dirs.o system_paths.o)
$(BUILD)/tests/unit/%/on_macos_test: $(BUILD)/tests/unit/%/on_macos_test.o $(UNIT_SUPPORT) $(MACOS_FACTS) $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS) -lcmocka

$(BUILD)/tests/bin/%: $(BUILD)/tests/programs/%.o
	@mkdir -p $(@D)
	@$(LINK) -pthread -o $@ $<

$(ROGUES): $(BUILD)/src/cli/main.o $(BUILD)/tests/rogue/supervisor.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) -Wl,--wrap=dispatch_call,--wrap=event_log_finish,--wrap=self_test_require $(UNCONFINED) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/bin/rogue-unconfined: private UNCONFINED := \
	-Wl,--wrap=landlock_enforce,--wrap=filter_restrict,--wrap=capability_keep_only

$(BREACHED): $(BUILD)/src/cli/main.o $(BUILD)/tests/rogue/walls.o $(ARCHIVE)
	@mkdir -p $(@D)
	@$(LINK) $$(sed -n 's/^WRAP(\(.*\));/-Wl,--wrap=\1/p' tests/rogue/walls.c) -o $@ $^ $(LDLIBS)
