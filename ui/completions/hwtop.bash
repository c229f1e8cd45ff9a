# shellcheck shell=bash disable=SC2034 # _init_completion sets the locals
# bash completion for hwtop. Options and names come from the program itself.

# The first column of a listing, without its heading and its indented remarks.
_hwtop_names() { # PROGRAM KIND
    "$1" "--list-$2" 2>/dev/null | awk 'NR > 1 && /^[^ ]/ { print $1 }'
}

_hwtop_figures() { # PROGRAM
    _hwtop_names "$1" metrics
    _hwtop_names "$1" events
}

# The words that --help lists between bars for an option.
_hwtop_choices() { # PROGRAM OPTION
    "$1" --help | sed -z 's/|\n */|/g' | awk -v option="$2" '$1 == option { print $3 }' |
        tr -s '|;' '\n'
}

# Offers those lines of its input that complete the last item of a list. They are never expanded.
_hwtop_offer() { # TYPED
    local item=${1##*[,=]} head name

    head=${1%"$item"}
    while IFS= read -r name; do
        [[ $name == "$item"* ]] || continue
        name=$head$name
        # bash replaces only what follows the last : or =.
        COMPREPLY+=("${name:${#1} - ${#_hwtop_tail}}")
    done
}

_hwtop() {
    local cur prev words cword split index
    _init_completion -s -n : || return
    local program=${words[0]} _hwtop_tail=${cur##*[:=]}

    for ((index = 1; index < COMP_CWORD; index++)); do
        if [[ ${COMP_WORDS[index]} == -- ]]; then
            _command_offset $((index + 1))
            return
        fi
    done
    case $prev in
    -p | --pid) _hwtop_offer "$cur" < <(ps -e -o pid= -o comm= | awk '{ print $1 } NF == 2 { print $2 }') ;;
    -u | --user) _hwtop_offer "$cur" < <(compgen -u) ;;
    -e | --event) _hwtop_offer "$cur" < <(_hwtop_names "$program" events) ;;
    -M | --metric) _hwtop_offer "$cur" < <(_hwtop_names "$program" metrics) ;;
    --sort | --fail-if) _hwtop_offer "$cur" < <(_hwtop_figures "$program") ;;
    -P | --preset)
        _hwtop_offer "$cur" < <(_hwtop_names "$program" presets)
        [[ $cur != */* ]] || _filedir ini
        ;;
    --theme)
        _hwtop_offer "$cur" < <(_hwtop_names "$program" themes)
        [[ $cur != */* ]] || _filedir ini
        ;;
    -G | --cgroup) _hwtop_offer "$cur" < <(find /sys/fs/cgroup -type d -printf '/%P\n' 2>/dev/null) ;;
    --by | --format) _hwtop_offer "$cur" < <(_hwtop_choices "$program" "$prev") ;;
    -o | --output | --record | --replay | --baseline) _filedir ;;
    --against | --prepare) _hwtop_offer "$cur" < <(compgen -c -- "$cur") ;;
    --control)
        _hwtop_offer "$cur" < <(printf '%s\n' fifo: fd:)
        compopt -o nospace
        ;;
    -r | --repeat | --warmup | --td-level | -D | --start-after | -x | --field-separator) ;;
    -t | --tid | -C | --cpu | -d | --delay | -I | -n | --iterations | --top | --cpu-model) ;;
    *) _hwtop_offer "$cur" < <("$program" --help | sed -nE 's/^ +(-., )?(--?[[:alpha:]-]+).*/\2/p') ;;
    esac
}

complete -F _hwtop hwtop
