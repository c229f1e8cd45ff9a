#!/bin/sh
# usage: embed.sh TABLE FILE.ini...
# Prints C that defines TABLE, an array of struct builtin_file holding the files.
set -eu
table=$1
shift
echo '#include "hwtop/ini.h"'
echo "extern const struct builtin_file ${table}[];"
echo "const struct builtin_file ${table}[] = {"
for file; do
    echo "{\"$(basename "$file" .ini)\", \"\""
    sed 's/\r$//; s/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
    echo '},'
done
echo '{0}};'
