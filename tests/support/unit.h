/* What every unit test includes: cmocka, and a throw-away directory to stand in. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define UNIT_TEST(name) static void name(void **state __attribute__((unused)))

/* A test that runs with a new, empty directory as its working directory. */
#define unit_in_directory(name) cmocka_unit_test_setup_teardown(name, unit_enter, unit_leave)
int unit_enter(void **state);
int unit_leave(void **state);

/* Writes a file, with any directories above it. */
void unit_write(const char *path, const char *text);
void unit_assert_file(const char *path, const char *text);
void unit_assert_contains(const char *text, const char *part);
