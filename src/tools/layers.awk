# usage: awk -f layers.awk LAYERS FILE...
# Fails on an include that LAYERS does not allow, and on curses in the engine.

function refuse(why) {
    printf "%s:%d: %s\n", FILENAME, FNR, why
    failed = 1
}

function part_of(path,    prefix, best) {
    if (path in owner)
        return owner[path]
    for (prefix in level)
        if (index(path, prefix) == 1 && length(prefix) > length(best))
            best = prefix
    return best
}

NR == FNR {
    for (i = 1; i <= NF && $1 != "#"; i++) {
        count = split($i, words, /[=,]/)
        level[words[1]] = FNR
        for (j = 2; j <= count; j++)
            owner["include/hwtop/" words[j] ".h"] = words[1]
    }
    next
}

FNR == 1 && (own = part_of(FILENAME)) == "" { refuse("this file has no place in " ARGV[1]) }

/^ *# *include.*(curses|<term\.h)/ && FILENAME !~ /^ui\// { refuse("the engine may not use curses") }

/^ *# *include *"/ {
    split($0, words, "\"")
    root = words[2] ~ /^hwtop\// ? "include/" : FILENAME ~ /^ui\// ? "ui/" : "src/"
    other = part_of(root words[2])
    if (words[2] ~ /^\/|\.\.\// || (FILENAME ~ /^include\// && root != "include/"))
        refuse("ui/ may reach the engine only through include/")
    else if (other != own && (other == "" || level[other] >= level[own]))
        refuse(own " may not include " words[2] "; see " ARGV[1])
}

END { exit failed }
