#!/bin/sh
# octal.sh FILE: prints a file as C's string literals. GNU's od and BSD's space their columns differently.
od -An -v -to1 "$1" | awk 'NF { line = ""; for (i = 1; i <= NF; i++) line = line "\\" $i; print "\"" line "\"" }'
