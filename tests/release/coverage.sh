#!/bin/bash
# usage: coverage.sh BUILD_FOLDER
# Prints the engine's least covered files and its line coverage, and fails under 90%.
set -euo pipefail

find "$1/obj/src" -name '*.gcno' -exec gcov --no-output {} + 2>/dev/null | awk -F"[':% ]+" '
    /^File/ { file = $2 }
    /^Lines executed/ && file ~ /^src.*\.c$/ {
        lines += $5; covered += $3 * $5 / 100
        if ($3 < 90) printf "%5.1f%%  %s\n", $3, file | "sort -n"
        file = ""
    }
    END {
        close("sort -n")
        printf "%5.1f%%  of the %d lines in src/\n", 100 * covered / lines, lines
        exit covered < 0.9 * lines
    }'
