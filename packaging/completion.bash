# Bash completion for headroom. The words come from the program's own help and lists.
_headroom_words() {
    local program=$1 command=${COMP_WORDS[1]} word=$2
    if ((COMP_CWORD == 1)); then
        "$program" --help | awk '$1 == "headroom" { print $2 }'
    elif [[ $word == -* ]]; then
        "$program" "$command" --help | grep -oE -- '--[a-z][a-z-]+'
    elif [[ $command != run && $command != submit && $command != list ]]; then
        return
    elif ((COMP_CWORD == 2)); then
        "$program" list | awk '/^  / { print $1 }'
    elif [[ $word == *=* ]]; then
        "$program" list "${COMP_WORDS[2]}" | sed -n "s/^  ${word%%=*} .*: \(.* | .*\)/\1/p" | tr -d '|'
    else
        "$program" list "${COMP_WORDS[2]}" | awk '/^  / && $1 != "key" { print $1 "=" }'
    fi
}

_headroom() {
    local word=${COMP_LINE:0:COMP_POINT}
    word=${word##* }
    [[ $word =~ ^[a-zA-Z0-9_=-]*$ ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$(_headroom_words "$1" "$word" 2>/dev/null)" -- "${word#*=}")
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _headroom headroom
