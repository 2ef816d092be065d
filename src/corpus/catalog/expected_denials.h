/* An entry's "ignore", from the records of its package. */
#pragma once

#include "corpus/records/results.h"

/*
 * Adds what some record did without and none needs, at any version and on any system. So a part of a grant
 * that a release does not get is still missed aloud.
 */
void expected_denials_collate(const struct results *package, struct expected *expected);
